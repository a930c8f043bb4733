"""Another person's function as a process, which an ordinary run can step, rewind and edit."""

import hashlib
import math
import sys
import time
import weakref
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.process import Memory, Moment, Process, from_clock
from gridlab.engine.tape import BY_POLICY, MOVE, NEVER
from gridlab.engine.task import Task
from gridlab.errors import Error, OwnFault
from gridlab.jit import record_type
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import CUT, FINISHED, GOING, extended
from gridlab.mdp.model import MDP
from gridlab.own.answers import Table, first
from gridlab.own.env import terminal_values
from gridlab.own.messages import Picture, Play
from gridlab.own.names import ACTION_VALUES, POLICY, VALUES
from gridlab.own.recording import Archive, Recording
from gridlab.own.scenes import scene_of
from gridlab.setting import Settings

_CLOCK = record_type("step pictures began into episode t state cuts", "earned discount")
"""`began` is the picture at which the function was last started. `into` counts the moves made of the next one."""
_PATIENCE, _SLICE = 0.03, 0.004
"""Seconds that one call may wait for its first iteration, and go on with further ones."""


def values_of(tables: list[Table], mdp: MDP, policy: np.ndarray | None) -> np.ndarray | None:
    """By state. Action values are weighed by the policy, if there is one, and otherwise the best counts."""
    if values := first(tables, VALUES):
        return values.numbers
    if (q := action_values_of(tables)) is None:
        return None
    if policy is None:
        return (
            np.where(mdp.available | ~mdp.live[:, None], q, -np.inf).max(1) if len(mdp.dynamics.choices) else q.max(1)
        )
    with np.errstate(all="ignore"):
        return np.where(policy > 0, policy * q, 0).sum(1)


def action_values_of(tables: list[Table]) -> np.ndarray | None:
    """Of the two of Double Q-learning, their mean."""
    found = [table.numbers for table in tables if table.form == ACTION_VALUES]
    return (found[0] + found[1]) / 2 if len(found) == 2 else next(iter(found), None)


def chances_of(policy: Table, mdp: MDP) -> np.ndarray:
    """A state that is left out chooses evenly."""
    return np.where(policy.given, policy.numbers, exact.evenly(mdp.available | ~mdp.live[:, None]))


class StudentProcess(Process):
    """An iteration is a picture of a recording, which a child process fills. A learner's steps are its moves."""

    may_end_any_iteration = True

    def __init__(self, algorithm: Any, task: Task, settings: Settings) -> None:
        self.program, self._archive, self._is_twin = algorithm.program, Archive(), False
        self._started: list[Recording] = []
        self._open: tuple[object, Picture, np.ndarray, np.ndarray] | None = None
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
        # A rewound run compiles its edited worlds anew, so a recording is known by what the world holds.
        digest = hashlib.sha256(repr((self.mdp.gamma, scene.max_episode_steps, scene.seed)).encode())
        tables = (part for part in self.mdp.dynamics if isinstance(part, np.ndarray))
        for table in (*tables, *self.mdp.starts, self.mdp.terminal, scene.policy, *scene.starts):
            digest.update(table.tobytes())
        self._digest = digest.digest()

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
            order = Play(self.algorithm.job(self._scene, self.settings), closely=not self._unattended)
            recordings[key] = Recording(self._archive, self.algorithm.pool, order)
        return recordings[key]

    @property
    def _place(self) -> int:
        return int(self.clock["pictures"] - self.clock["began"])

    @property
    def _unattended(self) -> bool:
        """Whether it is run straight to its end, where nobody would look at `failure` and `output`."""
        return not self._is_twin and (len(self.tape.updates) == 1 or self.algorithm.pool.keeps)

    # Running

    def advance(self, goal: Moment) -> np.ndarray:
        recording, clock = self.recording, self.clock
        most, until = self.last.iteration, min(goal.iteration, self.last.iteration)
        # A picture takes a step at the least. Someone who is watching gets no prints from further ahead.
        ahead = max((goal.step - clock["step"]) * (clock["pictures"] + 1) // (clock["step"] + 50), 1)
        wanted = most if self._unattended else min(until, clock["pictures"] + ahead)
        if recording.ask(int(wanted - clock["began"])):
            self._started.append(recording)
        points: list[list[float]] = []
        recording.wait(self._place, _PATIENCE)
        deadline = time.perf_counter() + _SLICE
        while self._place < len(recording) and clock["pictures"] < until and clock["step"] < goal.step:
            if point := self._go_into(recording, int(goal.step - clock["step"])):
                points.append(point)
            if time.perf_counter() > deadline:
                break
        if self._unattended and self.failure:
            raise (OwnFault if recording.ended and recording.ended.ours else Error)(self.failure)
        return np.reshape(points, (-1, len(self.algorithm.curves)))

    def _go_into(self, recording: Recording, steps: int) -> list[float] | None:
        """Up to so many steps into the next picture. At its end, the point of its curves."""
        clock, into = self.clock, int(self.clock["into"])
        if not self._open or self._open[0] != (recording, self._place):
            picture = recording[self._place]
            self._open = (recording, self._place), picture, *self.spelled_out(picture.moves)
        _, picture, moves, last_rows = self._open
        if not into and picture.start:
            self._show(picture.start)
        made, before = moves[into : into + steps], self.values
        self._note(made)
        if into + steps < len(moves):
            clock["into"] = into + steps
            due = last_rows[picture.changes[:, 0].astype(int)]
            self._change(picture.changes[(due >= into) & (due < into + steps)])
            return None
        self._show(picture.tables)
        clock["pictures"], clock["into"], clock["step"] = clock["pictures"] + 1, 0, clock["step"] + (not len(moves))
        gaps = (self.values - self.truth)[self.counted]
        with np.errstate(all="ignore"):
            error = math.sqrt(gaps @ gaps / len(gaps)) if len(gaps) and picture.tables else math.nan
            if not self.algorithm.learns:
                return [clock["step"], error, np.abs(self.values - before)[self.values != before].max(initial=0)]
        latest = (clock["earned"], moves["t"][-1] + 1) if len(moves) else (math.nan, math.nan)
        return [clock["step"], error, *latest]

    def spelled_out(self, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Moves as the tape has them, where leaving a terminal is a move too; and the last row of each given one."""
        mdp, moves = self.mdp, np.zeros(len(given), MOVE)
        for name in ("t", "state", "action", "outcome", "next", "end", "reward"):
            moves[name] = given[name]
        moves["chooser"] = BY_POLICY
        if not mdp.exits.any():
            return moves, np.arange(len(moves))
        leaves = np.append(mdp.exits, False)[moves["next"]]
        moves, last_rows = moves.repeat(1 + leaves), (1 + leaves).cumsum() - 1
        moves["end"][last_rows[leaves] - 1] = GOING
        exits = moves[last_rows[leaves]]
        exits["t"], exits["state"], exits["reward"] = exits["t"] + 1, exits["next"], given["exit"][leaves]
        exits["action"], exits["outcome"], exits["next"], exits["end"] = 0, 0, mdp.end, FINISHED
        moves[last_rows[leaves]] = exits
        return moves, last_rows

    def _note(self, moves: np.ndarray) -> None:
        """Count the moves, and put them on the tape."""
        if not len(moves):
            return
        clock, last, firsts = self.clock, moves[-1], moves["t"] == 0
        moves["step"] = clock["step"] + 1 + np.arange(len(moves))
        moves["episode"] = clock["episode"] + firsts.cumsum()
        ring = self.tape.moves
        ring[moves["step"][-len(ring) :] % len(ring)] = moves[-len(ring) :]
        latest = moves[-1 - min(last["t"], len(moves) - 1) :]
        earned = float(latest["reward"] @ self.mdp.gamma ** latest["t"])
        clock["earned"] = earned + (clock["earned"] if latest["t"][0] else 0)
        clock["step"], clock["episode"], clock["t"] = last["step"], last["episode"], (last["t"] + 1) * (not last["end"])
        clock["state"] = last["next"] if last["next"] < self.mdp.states else last["state"]
        clock["cuts"] += np.count_nonzero(moves["end"] == CUT)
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
        """A terminal shows what the table holds for it, and what it pays on leaving."""
        if not tables:
            return
        mdp, shown = self.mdp, {name: it for name, it in self.memory.items() if name in ("clock", "visits")}
        if policy := first(tables, POLICY):
            shown["policy"] = chances_of(policy, mdp)
        if (values := values_of(tables, mdp, self._policy)) is not None:
            shown["V"] = extended(np.where(mdp.present, values, 0) + self._paid)
        else:
            same = self._place > 0 and np.array_equal(shown["policy"], self.memory.get("policy", ()))
            shown["V"] = self.memory["V"] if same else extended(self._earned_by(shown["policy"]))
        if (q := action_values_of(tables)) is not None:
            shown["Q"] = q + self._paid[:, None]
        self.memory = shown

    def _earned_by(self, policy: np.ndarray) -> np.ndarray:
        try:
            return exact.evaluate(self.mdp, policy, self.task.check).values
        except Error:
            return np.where(self.mdp.deciding, np.nan, self._paid)

    # Looking

    moves, cuts, earned = from_clock("t"), from_clock("cuts"), from_clock("earned")

    @property
    def agent(self) -> int | None:  # type: ignore[override]
        return state if (state := int(self.clock["state"])) >= 0 else None

    def progress(self) -> tuple[bool, ...]:
        return False, bool(self.clock["into"])

    def action_values(self) -> np.ndarray | None:
        if "Q" in self.memory:
            return np.where(self.mdp.available | ~self.mdp.live[:, None], self.memory["Q"], np.nan)
        return None if self.algorithm.learns else look_ahead(self.mdp, self.values)

    def q_of(self, state: int) -> np.ndarray | None:
        return self.memory["Q"][state].copy() if "Q" in self.memory else super().q_of(state)

    def extras(self) -> dict[str, np.ndarray]:
        return {"visits": self.memory["visits"].copy()} if self.algorithm.learns else {}

    @property
    def now(self) -> Moment:
        return Moment(int(self.clock["step"]), int(self.clock["pictures"]), 0)

    @property
    def last(self) -> Moment:
        limit = self.algorithm.limit(self.settings)
        return Moment(iteration=NEVER if limit is None else limit)

    @property
    def stopped(self) -> str:
        if self.clock["pictures"] >= self.last.iteration:
            return f"that is the limit of {self.algorithm.units[1]}s"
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
        return recording.ended.failure if recording.ended and self._place >= len(recording) else ""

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
