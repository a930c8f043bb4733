"""Another person's function as a process, which an ordinary run can step, rewind and edit."""

import contextlib
import math
import sys
import time
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.process import Memory, Moment, Process, from_clock
from gridlab.engine.settings import STEPS
from gridlab.engine.tape import NEVER
from gridlab.engine.task import Task
from gridlab.errors import Error, OwnFault
from gridlab.jit import record_type
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import CUT, extended
from gridlab.own.answers import Table, first
from gridlab.own.env import MOVE as GIVEN
from gridlab.own.env import terminal_values
from gridlab.own.messages import Picture, Play
from gridlab.own.names import ACTION_VALUES, POLICY
from gridlab.own.recording import Archive, Recording
from gridlab.own.scenes import digest_of, scene_of
from gridlab.own.translation import action_values_of, chances_of, offered, spelled_out, values_of
from gridlab.setting import Settings

_CLOCK = record_type("step pictures began into episode t state cuts", "earned discount paid_before paid regret")
"""`began` is the picture at which the function was last started. `into` counts the moves made of the next one."""
Sums = tuple[float, float]
"""The total reward and the regret."""
_PATIENCE, _SLICE = 0.03, 0.004
"""Seconds that one call may wait for its first iteration, and go on with further ones."""


class StudentProcess(Process):
    """An iteration is a picture of a recording, which a child process fills. A learner's steps are its moves."""

    may_end_any_iteration = True

    def __init__(self, algorithm: Any, task: Task, settings: Settings) -> None:
        self.program, self._archive, self._is_twin = algorithm.program, Archive(), False
        self._started: list[Recording] = []
        self._open: tuple[object, Picture, np.ndarray, np.ndarray] | None = None
        self._evaluated: tuple[object, np.ndarray] = None, np.empty(0)
        self._start_error: float | None = None
        self._ahead, self._unseen, self._disowned = NEVER, False, ("", 0, 0)
        weakref.finalize(self, _stop_all, self._started)
        super().__init__(algorithm, task, settings)

    def follow(self, other: "StudentProcess") -> None:
        """Unseeded code would not do the same twice."""
        self._archive, self._is_twin = other._archive, True

    def attach(self, task: Task) -> None:
        super().attach(task)
        self._scene = scene = scene_of(task, self.settings)
        self._paid = terminal_values(self.mdp)
        self._policy = scene.policy if self.algorithm.predicts else None
        if self.algorithm.learns:
            allowed = scene.policy > 0 if self.algorithm.predicts else None
            self.counted &= exact.reachable(self.mdp, allowed, scene.starts.states)
        self._digest = digest_of(scene)

    def remember(self) -> Memory:
        memory = {"clock": np.zeros(1, _CLOCK), "V": extended(np.zeros(self.mdp.states))}
        memory["clock"]["episode"], memory["clock"]["state"] = -1, -1
        return memory | ({"visits": np.zeros(self.mdp.states, np.int64)} if self.algorithm.learns else {})

    def adapt(self) -> None:
        clock = self.clock
        clock["began"], clock["into"], clock["t"] = clock["pictures"], 0, 0
        self.values[:] = np.where(self.mdp.deciding, self.values, self._paid)
        _stop_all(self._started)

    def same_past(self, other: Settings) -> bool:
        """The function is told its number of episodes, and may plan its steps by that."""
        return self.algorithm.job(None, other) == self.algorithm.job(None, self.settings)

    @property
    def recording(self) -> Recording:
        key, recordings = (int(self.clock["began"]), self._digest), self._archive.recordings
        if key not in recordings:
            order = Play(self.algorithm.job(self._scene, self.settings), closely=not self._in_one_go)
            recordings[key] = Recording(self._archive, self.algorithm.pool, order)
        return recordings[key]

    @property
    def _place(self) -> int:
        return int(self.clock["pictures"] - self.clock["began"])

    @property
    def _unattended(self) -> bool:
        """Whether it is run straight to its end, where nobody would look at `failure` and `output`."""
        return not self._is_twin and (len(self.tape.updates) == 1 or self.algorithm.pool.keeps)

    @property
    def _in_one_go(self) -> bool:
        """Whether whole pictures will do, as many as there are. A limit of moves may fall within one."""
        return self._unattended and self.last.step == NEVER

    # Running

    def prepare(self, iterations: int, check: Callable[[], None]) -> None:
        self._ahead = max(iterations, 1)
        recording = self._asked(self._ahead if self.last.step == NEVER else 1)
        while not (recording.wait(0, _PATIENCE) or recording.ended):
            check()
        if len(recording):
            self._show(recording[0].start)

    def _asked(self, pictures: int) -> Recording:
        if (recording := self.recording).ask(int(pictures - self.clock["began"])):
            self._started.append(recording)
        return recording

    @np.errstate(all="ignore")
    def advance(self, goal: Moment) -> np.ndarray:
        clock, most = self.clock, min(self.last.iteration, self._ahead)
        until, goal = min(goal.iteration, most), goal._replace(step=min(goal.step, self.last.step))
        # A picture takes a step at the least. Someone who is watching gets no prints from further ahead.
        ahead = max(int(goal.step - clock["step"]) * int(clock["pictures"] + 1) // int(clock["step"] + 50), 1)
        recording = self._asked(most if self._in_one_go else min(until, int(clock["pictures"]) + ahead))
        points: list[list[float]] = []
        if recording.wait(self._place, _PATIENCE):
            if not self._place and not clock["into"]:
                self._show(recording[0].start)
                self._start_error = self._start_error if clock["pictures"] else self._error_of(self.values)
            end = min(len(recording), int(until - clock["began"]))
            points = [] if clock["into"] else self._go_over(recording, end, goal.step)
            if not points and self._place < end and clock["step"] < goal.step:
                points = self._go_into(recording, int(goal.step - clock["step"]))
        if self._unattended and self.failure:
            raise (OwnFault if recording.ended and recording.ended.ours else Error)(self.failure)
        return np.reshape(points, (-1, len(self.curves)))

    def _go_over(self, recording: Recording, end: int, last_step: int) -> list[list[float]]:
        """Whole pictures, for a slice of time. Only the last is shown, and their moves are counted in one go."""
        pictures, points, values, step = list[Picture](), list[list[float]](), self.values, int(self.clock["step"])
        sums = self._sums
        deadline, exits = time.perf_counter() + _SLICE, self.mdp.exits.any()
        for place in range(self._place, end):
            picture = recording[place]
            moves = spelled_out(self.mdp, picture.moves)[0] if exits else picture.moves
            if (step := step + max(len(moves), 1)) > last_step:
                break
            before, values = values, self._values_in(picture.tables)
            pictures.append(picture)
            sums = self._summed(sums, moves)
            points.append(self._point(step, moves, values, before, sums))
            if time.perf_counter() > deadline or not len(moves):
                break
        if pictures:
            self._note(spelled_out(self.mdp, np.frombuffer(b"".join(it.moves.data for it in pictures), GIVEN))[0])
            self._complete(pictures)
        return points

    def _go_into(self, recording: Recording, steps: int) -> list[list[float]]:
        """Up to so many steps into the next picture. At its end, the point of its curves."""
        clock, into = self.clock, int(self.clock["into"])
        if not self._open or self._open[0] != (recording, self._place):
            picture = recording[self._place]
            self._open = (recording, self._place), picture, *spelled_out(self.mdp, picture.moves)
        _, picture, moves, last_rows = self._open
        self._note(moves[into : into + steps])
        if into + steps < len(moves):
            clock["into"] = into + steps
            due = last_rows[picture.changes[:, 0].astype(int)]
            self._change(picture.changes[(due >= into) & (due < into + steps)])
            return []
        before = self.values
        self._complete([picture])
        return [self._point(int(clock["step"]), moves, self.values, before, self._sums)]

    def _complete(self, pictures: list[Picture]) -> None:
        clock, last = self.clock, pictures[-1]
        self._show(last.tables)
        clock["pictures"], clock["into"] = clock["pictures"] + len(pictures), 0
        clock["step"] += not len(last.moves)
        self._unseen |= not all(picture.tables for picture in pictures)
        if last.note:
            self._disowned = last.note, int(clock["began"]), int(clock["pictures"])

    def _point(self, step: int, moves: np.ndarray, values: np.ndarray, before: np.ndarray, sums: Sums) -> list[float]:
        error = self._error_of(values)
        if not self.algorithm.learns:
            return [step, error, np.abs(values - before)[values != before].max(initial=0)]
        point = [step, error, math.nan, math.nan, math.nan, *sums, math.nan]
        if len(moves):
            rewards = moves["reward"]
            point[2:5] = float((rewards * self.mdp.gamma ** moves["t"]).sum()), len(moves), float(rewards.sum())
            point[-1] = np.count_nonzero(self._regrets(moves) == 0) / len(moves)
        return point[: len(self.curves)]

    @property
    def _sums(self) -> Sums:
        return float(self.clock["paid"]), float(self.clock["regret"])

    def _regrets(self, moves: np.ndarray) -> np.ndarray:
        gaps = self.gaps
        return gaps[moves["state"].astype(int), moves["action"].astype(int)] if len(gaps) else np.zeros(len(moves))

    def _summed(self, sums: Sums, moves: np.ndarray) -> Sums:
        """Move by move, so that the last bits do not depend on how many come at once."""
        if not len(moves) or "total_reward" not in self.curves:
            return sums
        paid, regret = np.append(sums[0], moves["reward"]), np.append(sums[1], self._regrets(moves))
        return paid.cumsum()[-1], regret.cumsum()[-1]

    def _error_of(self, values: np.ndarray) -> float:
        gaps = (values - self.truth)[self.counted]
        return math.sqrt(gaps @ gaps / len(gaps)) if len(gaps) else math.nan

    def amend(self, curves: Any) -> None:
        """Its start values are known only once it runs, and a wrongly watched table only at its end."""
        _, began, ended = self._disowned
        if self._start_error is not None:
            curves.start_with("rms_error", math.nan if ended and not began else self._start_error)
        if began < ended == self.clock["pictures"]:
            curves.forget("rms_error", began, ended - 1)

    def _note(self, moves: np.ndarray) -> None:
        """Count the moves, and put them on the tape."""
        if not len(moves):
            return
        clock, last, firsts = self.clock, moves[-1], moves["t"] == 0
        moves["step"] = clock["step"] + 1 + np.arange(len(moves))
        moves["episode"] = clock["episode"] + firsts.cumsum()
        moves["regret"], ring = self._regrets(moves), self.tape.moves
        ring[moves["step"][-len(ring) :] % len(ring)] = moves[-len(ring) :]
        latest = moves[-1 - min(last["t"], len(moves) - 1) :]
        earned = float(latest["reward"] @ self.mdp.gamma ** latest["t"])
        clock["earned"] = earned + (clock["earned"] if latest["t"][0] else 0)
        clock["step"], clock["episode"], clock["t"] = last["step"], last["episode"], (last["t"] + 1) * (not last["end"])
        clock["state"] = last["next"] if last["next"] < self.mdp.states else last["state"]
        clock["cuts"] += np.count_nonzero(moves["end"] == CUT)
        clock["paid"], clock["regret"] = self._summed(self._sums, moves)
        np.add.at(self.memory["visits"], moves["state"], 1)

    def _change(self, changes: np.ndarray) -> None:
        if not len(changes):
            return
        states, actions = changes[:, 1:3].T.astype(int)
        if actions[0] < 0:
            self.values[states] = changes[:, 3] + self._paid[states]
        elif "Q" in self.memory:
            self.memory["Q"][states, actions] = changes[:, 3] + self._paid[states]
            q = Table("", ACTION_VALUES, self.memory["Q"], np.empty(0))
            self.values[:] = values_of([q], self.mdp, self._policy)

    def _show(self, tables: list[Table]) -> None:
        shown = {name: it for name, it in self.memory.items() if name in ("clock", "visits")}
        shown["V"] = extended(self._values_in(tables))
        if policy := first(tables, POLICY):
            shown["policy"] = chances_of(policy, self.mdp)
        if (q := action_values_of(tables)) is not None:
            shown["Q"] = q + self._paid[:, None]
        self.memory = shown

    def _values_in(self, tables: list[Table]) -> np.ndarray:
        """A terminal shows what the table holds for it, and what it pays on leaving. What was not seen is NaN."""
        if (values := values_of(tables, self.mdp, self._policy)) is not None:
            return np.where(self.mdp.present, values, 0) + self._paid
        if table := first(tables, POLICY):
            policy = chances_of(table, self.mdp)
            with contextlib.suppress(Error):
                if self._evaluated[0] != (key := (self._digest, policy.tobytes())):
                    self._evaluated = key, exact.evaluate(self.mdp, policy, self.task.check).values
                return self._evaluated[1].copy()
        return np.where(self.mdp.deciding, np.nan, self._paid)

    # Looking

    moves, cuts, earned = from_clock("t"), from_clock("cuts"), from_clock("earned")

    @property
    def agent(self) -> int | None:  # type: ignore[override]
        return state if (state := int(self.clock["state"])) >= 0 else None

    @property
    def disowned(self) -> bool:  # type: ignore[override]
        return bool(self._disowned[0])

    @property
    def has_policy(self) -> bool:  # type: ignore[override]
        if self.algorithm.predicts or self.memory.keys() & {"policy", "Q"}:
            return True
        return not (self.algorithm.learns or np.isnan(self.values).any())

    @property
    def note(self) -> str:  # type: ignore[override]
        title, cure = self.program.title, "yield it after each episode"
        if self.disowned:
            return f"{self._disowned[0]}, so the error is unknown until its end. To see it, {cure}."
        if self._unseen:
            return f"The table of {title} could not be seen while it ran, so its error is unknown there. " + (
                f"Keep it in a variable named Q or V, or {cure}."
            )
        if not self.algorithm.learns and self._place == 1 and self.stopped and not self.recording[0].start:
            return f"The sweeps of {title} could not be seen, so it counts as one. To see them, yield after each."
        return ""

    def progress(self) -> tuple[bool, ...]:
        return False, bool(self.clock["into"])

    def action_values(self) -> np.ndarray | None:
        if "Q" in self.memory:
            return offered(self.memory["Q"], self.mdp)
        return None if self.algorithm.learns else look_ahead(self.mdp, self.values)

    def q_of(self, state: int) -> np.ndarray | None:
        if "Q" not in self.memory:
            return super().q_of(state)
        q = self.memory["Q"]
        return (offered(q, self.mdp) if len(self.mdp.dynamics.choices) else q)[state].copy()

    def extras(self) -> dict[str, np.ndarray]:
        return {"visits": self.memory["visits"].copy()} if self.algorithm.learns else {}

    @property
    def now(self) -> Moment:
        return Moment(int(self.clock["step"]), int(self.clock["pictures"]), 0)

    @property
    def last(self) -> Moment:
        limits = self.settings.maybe(STEPS), self.algorithm.limit(self.settings)
        return Moment(*(NEVER if limit is None else limit for limit in limits))

    @property
    def stopped(self) -> str:
        if self.clock["pictures"] >= self.last.iteration:
            return f"that is the limit of {self.algorithm.units[1]}s"
        if self.clock["step"] >= self.last.step:
            return "that is the limit of moves"
        if not self._archive.recordings:
            return ""
        recording = self.recording
        if not recording.ended or self._place < len(recording):
            return ""
        if recording.ended.failure:
            return "" if self._unattended else self.failure.rstrip(".")  # unattended, `advance` raises it
        return f"{self.program.title} finished"

    @property
    def failure(self) -> str:  # type: ignore[override]
        """One line on what went wrong, once the run has come that far; otherwise ''."""
        recording = self.recording
        failure = recording.ended.failure if recording.ended and self._place >= len(recording) else ""
        return f"{self.program.title} in {failure}" if failure and self.program.pickled else failure

    @property
    def output(self) -> str:  # type: ignore[override]
        """What the function has printed, then its error, if any."""
        recording = self.recording
        if not (recording.ended and self.failure):
            return recording.printed
        return "\n".join(filter(None, [recording.printed.rstrip("\n"), recording.ended.traceback]))

    def close(self) -> None:
        ran = bool(self._started)
        _stop_all(self._started)
        if ran and self._unattended and not self.algorithm.pool.keeps:
            print(self.recording.last_words(), end="", file=sys.stderr)


def _stop_all(recordings: list[Recording]) -> None:
    while recordings:
        recordings.pop().stop()
