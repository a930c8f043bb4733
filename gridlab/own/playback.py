"""A student's function as a process, which an ordinary run can step, rewind and edit."""

import hashlib
import sys
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.process import Algorithm, Memory, Moment, Process
from gridlab.engine.settings import EPISODES, SWEEPS
from gridlab.engine.tape import NEVER
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.jit import record_type
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import Starts, extended
from gridlab.own.answers import ACTION_VALUES, ACTIONS, Answer
from gridlab.own.env import Scene, terminal_values
from gridlab.own.messages import Play, Program
from gridlab.own.recording import Archive, Recording
from gridlab.setting import Settings

_CLOCK = record_type("yields began")
"""`began` is the iteration at which the function was last started."""
_PATIENCE, _SLICE = 0.03, 0.004
"""Seconds that one call may wait for its first iteration, and go on with further ones."""


@dataclass(frozen=True, kw_only=True)
class StudentAlgorithm(Algorithm):
    recorded: bool = False
    estimates: tuple[str, ...] = ("values", "q", "policy")
    program: Program
    built_in: str
    """The name of the algorithm that the function is named after."""

    def begin(self, task: Task, settings: Settings) -> "StudentProcess":
        return StudentProcess(self, task, settings)

    @property
    def units(self) -> tuple[str, ...]:
        return "yield", super().units[1]

    @property
    def path(self) -> Path:
        return Path(self.program.path)


def scene_of(task: Task, settings: Mapping[str, Any]) -> Scene:
    mdp = task.mdp
    states, chances, _ = task.starts(settings.get("starts"))
    most = settings.get("max_episode_steps") or max(1000, 10 * mdp.states)
    policy = task.policy(settings.get("policy", "painted"))
    patient = "policy" in settings and "max_episode_steps" in settings and not settings["max_episode_steps"]
    can_end = exact.can_finish(mdp, policy > 0) if patient else np.zeros(mdp.states, bool)
    return Scene(
        mdp,
        policy,
        Starts.of(states[kept := mdp.deciding[states]], chances[kept]),
        most,
        settings.get("seed", 0),
        can_end,
    )


class StudentProcess(Process):
    """One yield is one step and one iteration. The tables come from a recording, which a child process fills."""

    may_end_any_iteration = True

    def __init__(self, algorithm: StudentAlgorithm, task: Task, settings: Settings) -> None:
        self.program, self._archive, self._is_twin = algorithm.program, Archive(), False
        self._started: list[Recording] = []
        weakref.finalize(self, _stop_all, self._started)
        super().__init__(algorithm, task, settings)

    def follow(self, other: "StudentProcess") -> None:
        """Unseeded code would not do the same twice."""
        self._archive, self._is_twin = other._archive, True

    def attach(self, task: Task) -> None:
        super().attach(task)
        self._scene = scene = scene_of(task, self.settings)
        if self.algorithm.learns:
            self.counted &= exact.reachable(
                self.mdp, scene.policy > 0 if self.algorithm.predicts else None, scene.starts.states
            )
        # A rewound run compiles its edited worlds anew, so a recording is known by what the world holds.
        digest = hashlib.sha256(repr((self.program, self.mdp.gamma, scene.max_episode_steps, scene.seed)).encode())
        tables = (part for part in self.mdp.dynamics if isinstance(part, np.ndarray))
        for table in (*tables, *self.mdp.starts, self.mdp.terminal, scene.policy, *scene.starts):
            digest.update(table.tobytes())
        self._digest = digest.digest()

    def remember(self) -> Memory:
        return {"clock": np.zeros(1, _CLOCK), "V": extended(np.zeros(self.mdp.states))}

    def adapt(self) -> None:
        self.clock["began"] = self.clock["yields"]
        self.values[:] = np.where(self.mdp.deciding, self.values, terminal_values(self.mdp))
        _stop_all(self._started)

    @property
    def _recording(self) -> Recording:
        key, recordings = (int(self.clock["began"]), self._digest), self._archive.recordings
        if key not in recordings:
            recordings[key] = Recording(self._archive, Play(self.program, self._scene))
        return recordings[key]

    @property
    def _place(self) -> int:
        return int(self.clock["yields"] - self.clock["began"])

    @property
    def _unattended(self) -> bool:
        """Whether it is run straight to its end, where nobody would look at `failure` and `output`."""
        return len(self.tape.updates) == 1 and not self._is_twin

    def advance(self, goal: Moment) -> np.ndarray:
        recording, clock = self._recording, self.clock
        until = min(goal.step, goal.iteration, self.last.iteration) - int(clock["began"])
        if recording.ask(until):
            self._started.append(recording)
        points: list[list[float]] = []
        recording.wait(self._place, _PATIENCE)
        deadline = time.perf_counter() + _SLICE
        while self._place < min(until, len(recording)) and (not points or time.perf_counter() < deadline):
            yielded, before = recording[self._place], self.values
            self._show(yielded.answer)
            clock["yields"] = clock["yields"] + 1
            with np.errstate(all="ignore"):
                delta = np.abs(self.values - before)[self.values != before].max(initial=0)
            points.append(
                [
                    clock["yields"],
                    self.error()[0],
                    *((yielded.earned, yielded.length) if self.algorithm.learns else (delta,)),
                ]
            )
        if self._unattended and self.failure:
            raise Error(self.failure)
        return np.reshape(points, (-1, len(self.algorithm.curves)))

    def _show(self, answer: Answer) -> None:
        mdp, shown = self.mdp, {"clock": self.memory["clock"]}
        if answer.form == ACTIONS:
            shown["policy"] = answer.policy(mdp)
            same = self._place > 0 and np.array_equal(shown["policy"], self.memory.get("policy", ()))
            shown["V"] = self.memory["V"] if same else extended(self._earned_by(shown["policy"]))
        else:
            shown["V"] = extended(answer.values(mdp, self._scene.policy if self.algorithm.predicts else None))
        if answer.form == ACTION_VALUES:
            shown["Q"] = answer.table + terminal_values(mdp)[:, None]
        self.memory = shown

    def _earned_by(self, policy: np.ndarray) -> np.ndarray:
        try:
            return exact.evaluate(self.mdp, policy, self.task.check).values
        except Error:
            return np.where(self.mdp.deciding, np.nan, terminal_values(self.mdp))

    def action_values(self) -> np.ndarray | None:
        if "Q" in self.memory:
            return self.memory["Q"].copy()
        return None if self.algorithm.learns else look_ahead(self.mdp, self.values)

    @property
    def now(self) -> Moment:
        return Moment(yields := int(self.clock["yields"]), yields, 0)

    @property
    def last(self) -> Moment:
        limit = self.settings[EPISODES if self.algorithm.learns else SWEEPS]
        return Moment(iteration=NEVER if limit is None else limit)

    @property
    def stopped(self) -> str:
        if self.clock["yields"] >= self.last.iteration:
            return f"that is the limit of {self.algorithm.units[1]}s"
        recording = self._recording
        if not recording.ended or self._place < len(recording):
            return ""
        if recording.ended.failure:
            return "" if self._unattended else self.failure.rstrip(".")  # unattended, `advance` raises it
        return f"{self.program.function} finished"

    @property
    def failure(self) -> str:  # type: ignore[override]
        """One line on what went wrong, once the run has come that far; otherwise ''."""
        recording = self._recording
        return recording.ended.failure if recording.ended and self._place >= len(recording) else ""

    @property
    def output(self) -> str:  # type: ignore[override]
        """What the function has printed, then its error, if any."""
        recording = self._recording
        if not (recording.ended and self.failure):
            return recording.printed
        return "\n".join(filter(None, [recording.printed.rstrip("\n"), recording.ended.traceback]))

    def close(self) -> None:
        ran = bool(self._started)
        _stop_all(self._started)
        if ran and self._unattended:
            print(self._recording.last_words(), end="", file=sys.stderr)


def _stop_all(recordings: list[Recording]) -> None:
    while recordings:
        recordings.pop().stop()
