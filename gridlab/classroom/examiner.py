"""Having a child process try a function on the check's worlds, and what can come of that."""

import math
import queue
import tempfile
import threading
import time
from dataclasses import dataclass
from typing import Any

from gridlab.classroom.trials import Trial
from gridlab.errors import OwnFault
from gridlab.own.calling import Job
from gridlab.own.messages import Attempt, Ended, Try
from gridlab.own.outline import Outline
from gridlab.own.program import Convention, Program
from gridlab.own.scenes import meeting
from gridlab.own.supervisor import Child
from gridlab.own.top_level import Number

_STARTING = 120
"""Seconds for Python to start, on the busiest machine."""


@dataclass
class Failed(Exception):
    headline: str
    cause: str = ""
    topic: str = ""
    trial: Trial | None = None
    details: str = ""
    state: int | None = None
    expected: float | None = None
    actual: float | None = None


class Cancelled(Exception):
    pass


class Examiner:
    """It keeps one child for a file. What the code writes lands in a folder that is thrown away."""

    program: Program
    convention: Convention
    outline: Outline

    def __init__(self, seconds: float, cancel: threading.Event) -> None:
        self.seconds, self._cancel = seconds, cancel
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._child: Child | None = None
        self.arguments: dict[str, Any] = {}
        self.numbers: tuple[Number, ...] = ()

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child.drain()  # Windows removes no folder that a process is still in
        self._folder.cleanup()

    def meet(self, program: Program) -> None:
        """A function's own defaults are kept, unless they would hide a mistake or cut the work short."""
        self.program, self.outline = program, Outline(program.source.tree())
        self.arguments, self.numbers = {}, ()
        for one in program.parameters:
            own = one.default if isinstance(one.default, int | float) else None
            match one.role:
                case "alpha" if own in (0.5, 1) or (own is None and one.required):
                    self.arguments[one.name] = 0.3
                case "epsilon" if own == 0 or (own == 1 and self.steady("epsilon")):
                    self.arguments[one.name] = 0.2
                case "theta" if own and own > 0.01:
                    self.arguments[one.name] = 0.01
                case "max_iterations" | "max_steps" | "sweeps" if own and math.isfinite(own):
                    self.arguments[one.name] = max(int(own), 200)
                case "n":
                    self.arguments[one.name] = 3
        if "n-step" in program.algorithm and len(self.outline.named_numbers("n", True)) == 1:
            self.numbers = (Number("n", 3),)
        self._start()

    def _start(self) -> None:
        if not self._child:
            self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
            self._child = Child(self.program.source.name, self._replies.put, self._folder.name)
        self.convention = self._ask(meeting(Job(self.program, None, self.arguments)), None, self.seconds)  # type: ignore[arg-type]

    def steady(self, role: str) -> bool:
        return self.outline.steady(role, self.outline.functions.get(self.program.function, self.outline.tree))

    def given(self, role: str) -> float | None:
        """The number that plays this role, as far as the file says."""
        if parameter := self.program.parameter(role):
            own = self.arguments.get(parameter.name, parameter.default)
            return own if isinstance(own, int | float) else None
        written = {node.value for node in self.outline.named_numbers(role, self.program.learns)}
        return float(written.pop()) if len(written) == 1 else None  # type: ignore[arg-type]

    def attempt(self, trial: Trial, seed: int = 0, total: int = 0, seconds: float = 0, **how: Any) -> Attempt:
        """`total` is the number of episodes to hand in, and the most that the file may set for itself."""
        if not self._child:
            self._start()
        arguments, numbers = dict(self.arguments), self.numbers
        if total and (episodes := self.program.parameter("episodes")):
            arguments[episodes.name] = total
        elif total:
            numbers += (Number("episodes", total, at_most=True),)
        job = Job(self.program, trial.scene(self.convention, seed), arguments, numbers)
        return self._ask(Try(job, **how), trial, min(seconds or self.seconds, self.seconds))

    def _ask(self, order: object, trial: Trial | None, seconds: float) -> Any:
        child, waited, looked = self._child, 0.0, time.monotonic()
        assert child
        child.send(order)
        spent = child.seconds if child.ready else None
        while not self._cancel.is_set():
            try:
                reply = self._replies.get(timeout=0.02)
            except queue.Empty:
                if spent is None and child.ready:
                    spent, waited = child.seconds, 0.0
                # A long gap between two looks is the machine's: it was asleep, or swapping.
                waited, looked = waited + min(time.monotonic() - looked, 0.1), time.monotonic()
                if spent is None and waited > _STARTING:
                    raise OwnFault(f"GridLab could not start Python to run {self.program.source.name}.") from None
                # Time on the processor counts, so that a busy machine fails nobody.
                if spent is not None and (child.seconds - spent > seconds or waited > 30 + 10 * seconds):
                    self._drop()
                    raise self._too_slow(trial, seconds) from None
                continue
            if not isinstance(reply, Ended):
                return reply
            if reply.ours:
                raise OwnFault(reply.failure)
            if reply.traceback == reply.failure:  # it has died
                self._drop()
            details = reply.traceback if "\n" in reply.traceback else ""
            raise Failed(reply.failure, reply.failure, "result" if reply.unreadable else "error", trial, details)
        raise Cancelled

    def _drop(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _too_slow(self, trial: Trial | None, seconds: float) -> Failed:
        hint = "Does every episode end, and are there not too many?" if self.program.learns else "Do its loops end?"
        if self.program.algorithm == "policy-iteration":
            hint += " Rounding can switch between tied actions for ever, so keep one unless another is clearly better."
        where = f" on “{trial.world.name}”" if trial else ""
        limit = f"{seconds:g} second{'s' * (seconds != 1)}"
        return Failed(f"{self.program.title} did not finish within {limit}{where}. {hint}", hint, "time", trial)
