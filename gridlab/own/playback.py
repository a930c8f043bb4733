"""A student's function as a process, which an ordinary run can step, rewind and edit."""

import hashlib
import sys
import time
import weakref

import numpy as np

from gridlab import exact
from gridlab.engine.declaration import Settings
from gridlab.engine.process import Memory, Moment, Process
from gridlab.engine.tape import NEVER, record_type
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.own.answers import ACTION_VALUES, ACTIONS, Answer
from gridlab.own.env import Scene, terminal_values
from gridlab.own.messages import Play, Program
from gridlab.own.recording import Archive, Recording

_CLOCK = record_type("step iteration round began")
"""`began` is the iteration at which the function was last started."""
_PATIENCE, _SLICE = 0.03, 0.004
"""Seconds that one call may wait for its first iteration, and go on with further ones."""


class RunSettings(Settings):
    """A run's settings, which carry its recordings to its twins: unseeded code would not do the same twice."""

    archive: Archive | None = None
    inherited: Archive | None = None

    def __reduce__(self) -> tuple[type, tuple[Settings]]:
        return dict, (dict(self),)


def scene_of(task: Task, settings: Settings) -> Scene:
    mdp = task.mdp
    starts = np.flatnonzero(mdp.deciding) if settings.get("starts") == "anywhere" else mdp.dynamics.starts
    most = settings.get("max_episode_steps") or max(1000, 10 * mdp.states)
    policy = task.policy(settings.get("policy", "painted"))
    patient = "policy" in settings and "max_episode_steps" in settings and not settings["max_episode_steps"]
    can_end = exact.can_finish(mdp, policy > 0) if patient else np.zeros(mdp.states, bool)
    return Scene(mdp, policy, starts[mdp.deciding[starts]], most, settings.get("seed", 0), can_end)


class StudentProcess(Process):
    """One yield is one step and one iteration. The tables come from a recording, which a child process fills."""

    may_end_any_iteration = True

    def __init__(self, program: Program, learns: bool, predicts: bool, task: Task, settings: Settings) -> None:
        self.program, self.predicts = program, predicts
        self.units = ("yield", "episode" if learns else "sweep")
        self.curves = ("step", "rms_error", *(("return", "length") if learns else ("delta",)))
        inherited = getattr(settings, "inherited", None)
        self._archive, self._is_twin = inherited or Archive(), inherited is not None
        if isinstance(settings, RunSettings):
            settings.archive = self._archive
        self._started: list[Recording] = []
        weakref.finalize(self, _stop_all, self._started)
        super().__init__(task, settings)

    def attach(self, task: Task) -> None:
        super().attach(task)
        self._scene = scene = scene_of(task, self.settings)
        if self.learns:
            self.counted &= exact.reachable(self.mdp, scene.policy > 0 if self.predicts else None, scene.starts)
        # A rewound run compiles its edited worlds anew, so a recording is known by what the world holds.
        digest = hashlib.sha256(repr((self.program, self.mdp.gamma, scene.max_episode_steps, scene.seed)).encode())
        for table in (*self.mdp.dynamics, self.mdp.terminal, scene.policy, scene.starts):
            digest.update(table.tobytes())
        self._digest = digest.digest()

    def remember(self) -> Memory:
        return {"clock": np.zeros(1, _CLOCK), "V": np.zeros(self.mdp.states + 2)}

    def adapt(self) -> None:
        self.clock["began"] = self.clock["iteration"]
        self.values[:-2] = np.where(self.mdp.deciding, self.values[:-2], terminal_values(self.mdp))
        _stop_all(self._started)

    @property
    def _recording(self) -> Recording:
        key, recordings = (int(self.clock["began"]), self._digest), self._archive.recordings
        if key not in recordings:
            recordings[key] = Recording(self._archive, Play(self.program, self._scene))
        return recordings[key]

    @property
    def _place(self) -> int:
        return int(self.clock["iteration"] - self.clock["began"])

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
            iteration, before = recording[self._place], self.values
            self._show(iteration.answer)
            clock["step"] = clock["iteration"] = clock["iteration"] + 1
            with np.errstate(all="ignore"):
                delta = np.abs(self.values - before)[self.values != before].max(initial=0)
            points.append(
                [clock["step"], self.error()[0], *((iteration.earned, iteration.length) if self.learns else (delta,))]
            )
        if self._unattended and self.failure:
            raise Error(self.failure)
        return np.reshape(points, (-1, len(self.curves)))

    def _show(self, answer: Answer) -> None:
        mdp, shown = self.mdp, {"clock": self.memory["clock"]}
        if answer.form == ACTIONS:
            shown["policy"] = answer.policy(mdp)
            same = self._place > 0 and np.array_equal(shown["policy"], self.memory.get("policy", ()))
            shown["V"] = self.values if same else self._earned_by(shown["policy"])
        else:
            shown["V"] = np.append(answer.values(mdp, self._scene.policy if self.predicts else None), [0, 0])
        if answer.form == ACTION_VALUES:
            shown["Q"] = np.pad(answer.table + terminal_values(mdp)[:, None], ((0, 2), (0, 0)))
        self.memory = shown

    def _earned_by(self, policy: np.ndarray) -> np.ndarray:
        try:
            return exact.evaluate(self.mdp, policy, self.task.check).values
        except Error:
            return np.append(np.where(self.mdp.deciding, np.nan, terminal_values(self.mdp)), [0, 0])

    @property
    def starts(self) -> np.ndarray:
        return self._scene.starts

    def choices(self, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if "policy" in self.memory:
            return self.memory["policy"] > 0, self.memory["policy"].copy()
        return super().choices(q)

    @property
    def last(self) -> Moment:
        limit = self.settings[self.units[1] + "s"]
        return Moment(iteration=NEVER if limit is None else limit)

    @property
    def stopped(self) -> str:
        if self.clock["iteration"] >= self.last.iteration:
            return f"that is the limit of {self.units[1]}s"
        recording = self._recording
        if not recording.ended or self._place < len(recording):
            return ""
        if recording.ended.failure:
            return "" if self._unattended else self.failure.rstrip(".")  # unattended, `advance` raises it
        return f"{self.program.function} finished"

    @property
    def failure(self) -> str:
        """One line on what went wrong, once the run has come that far; otherwise ''."""
        recording = self._recording
        return recording.ended.failure if recording.ended and self._place >= len(recording) else ""

    @property
    def output(self) -> str:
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
