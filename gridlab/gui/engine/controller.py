"""The worker thread, and the window's handle on it."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from gridlab import jit
from gridlab.engine.features.fitting import without_waiting
from gridlab.engine.solver import solver
from gridlab.errors import Error
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import SLICE, Lab
from gridlab.gui.engine.practice import PracticeLab, PracticeReporter
from gridlab.gui.engine.reporter import Reporter

_FRAME = 1 / 60
_PATIENCE = 0.06
"""Seconds that a solve may go on once a newer world is waiting. Short ones finish, so that painting shows results."""


class Interrupted(BaseException):
    """Breaks off long work. It is no `Exception`, so that nothing on its way catches it."""


class _Worker(QThread):
    """Takes commands, works a slice, and sends a frame if the last one has been drawn."""

    framed = Signal(object)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(32 * 2**20)  # macOS would give it 512 KiB
        self.commands: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self.quitting, self.overtaken, self.cancelled, self.drawn = (threading.Event() for _ in range(4))
        self.drawn.set()
        self._fitted = threading.Event()
        self.waited_at = -math.inf
        self.lab = PracticeLab(self.check)
        self.reporter = PracticeReporter(self.lab)
        self._taken, self._turn_began, self._frame_due = 0, 0.0, 0.0
        self._starved = False
        """Whether memory has run out since the last frame."""

    def check(self) -> None:
        overdue = self.overtaken.is_set() and time.perf_counter() - self._turn_began > _PATIENCE
        if overdue or self.quitting.is_set() or self.cancelled.is_set():
            raise Interrupted

    def _wait_for_compiler(self) -> None:
        """Only a large problem does."""
        self.waited_at = time.perf_counter()
        if self.quitting.is_set():
            raise Interrupted

    def run(self) -> None:
        jit.pace.watched, jit.pace.check = True, self._wait_for_compiler
        while not self.quitting.is_set():
            try:
                self._turn()
            except Interrupted:
                pass
            except Exception as problem:
                self._recover(problem)
        self.lab.close()
        solver.break_off()

    def _recover(self, problem: Exception) -> None:
        if isinstance(problem, MemoryError):
            self.failed.emit(MemoryError())  # without the traceback, which holds on to the memory
            self._starved = not self._starved
            if self._starved:  # the runs stay, unless even showing them fails
                return self.lab.halt()
        else:
            self.failed.emit(problem)
        if isinstance(problem, Error):
            return self.lab.pause()
        self.lab.abandon()
        self.drawn.clear()
        self.framed.emit(Frame(self.lab.look, answered=self._taken))

    def _wake_for_fits(self) -> None:
        self._fitted.set()
        self.commands.put(None)

    def _turn(self) -> None:
        lab = self.lab
        rest = lab.rest()
        if lab.changed and self.drawn.is_set():
            rest = min(rest, max(self._frame_due - time.perf_counter(), 0))
        with contextlib.suppress(queue.Empty):
            command = self.commands.get(timeout=None if rest == math.inf else rest)
            self._turn_began = time.perf_counter()
            while not self.quitting.is_set():
                self.overtaken.clear()
                if command:
                    self._taken, self._frame_due, lab.changed = self._taken + 1, 0.0, True
                    command()
                command = self.commands.get_nowait()
        self._turn_began = time.perf_counter()
        if self._fitted.is_set():
            self._fitted.clear()
            lab.changed = True
        self.check()
        interpreted = jit.Kernel.interpreting
        until_frame = self._frame_due - self._turn_began
        lab.slice = min(until_frame, SLICE) if until_frame > 0 else SLICE / 4
        lab.work()
        if lab.playing:  # plain Python holds the GIL, so leave the window as much time again
            time.sleep(min(jit.Kernel.interpreting - interpreted, SLICE))
        started = time.perf_counter()
        if lab.changed and self.drawn.is_set() and (started >= self._frame_due or not lab.working):
            with without_waiting(self._wake_for_fits) as haste:
                frame = self.reporter.frame()
            frame.awaits_fits = haste.missed
            frame.answered, lab.changed, self._starved = self._taken, False, False
            # A frame that is a little late does not delay the next, but pictures must not take much from a run.
            beat = self._frame_due if 0 < started - self._frame_due < _FRAME / 2 else started
            self._frame_due = max(beat + _FRAME, started + 5 * (time.perf_counter() - started))
            self.drawn.clear()
            self.framed.emit(frame)


class Controller(QObject):
    """At most one frame is on its way at a time, so a busy window skips pictures instead of falling behind."""

    framed = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame: Frame | None = None
        self._sent = 0
        self._jobs: list[Future[Any]] = []
        self._breath, self._owed = QTimer(self, singleShot=True, interval=0), False
        self._breath.timeout.connect(self._breathed)
        self._worker = _Worker()
        self._worker.framed.connect(self._deliver)
        self._worker.failed.connect(self.failed)

    def start(self) -> None:
        if not self._worker.quitting.is_set():
            self._worker.start()

    def send(self, method: Callable[..., Any], *arguments: Any, overtakes: bool = False) -> None:
        """Call a method of `Lab` on the worker. With `overtakes`, a long solve that it outdates is broken off."""
        self._sent += 1
        if overtakes:
            self._worker.overtaken.set()
        self._worker.commands.put(lambda: method(self._worker.lab, *arguments))

    def job(self, work: Callable[[Lab, Reporter], Any]) -> Future[Any]:
        """Work that reads the runs, such as an export. `cancel_job` breaks it off."""
        future: Future[Any] = Future()

        def do(lab: Lab) -> None:
            try:
                lab.sync()
                lab.join()
                future.set_result(work(lab, self._worker.reporter))
            except (Exception, Interrupted) as problem:
                future.set_exception(Error("Cancelled.") if isinstance(problem, Interrupted) else problem)
            self._worker.cancelled.clear()

        self._jobs = [*(job for job in self._jobs if not job.done()), future]
        self.send(do)
        if self._worker.quitting.is_set():
            self.shut_down()
        return future

    def cancel_job(self) -> None:
        self._worker.cancelled.set()
        self.send(lambda lab: self._worker.cancelled.clear())

    @property
    def current(self) -> bool:
        """Whether the last frame answers every command."""
        return self.frame is not None and self.frame.answered == self._sent

    @property
    def at_rest(self) -> bool:
        return self.current and self.frame is not None and not self.frame.working

    @property
    def idle(self) -> bool:
        """At rest, and with no truth still to come."""
        return self.at_rest and self.frame is not None and not self.frame.awaits_truth

    @property
    def compiling(self) -> bool:
        return time.perf_counter() - self._worker.waited_at < 0.2

    def shut_down(self) -> None:
        self._worker.quitting.set()
        self._worker.commands.put(None)
        self._worker.wait()
        for job in self._jobs:
            if not job.done():
                job.set_exception(Error("The window was closed."))

    def _deliver(self, frame: Frame) -> None:
        try:
            if not self._worker.quitting.is_set():
                self.frame = frame
                self.framed.emit(frame)
        finally:
            # Frames that follow each other without a gap would keep Qt's timers from ever having their turn.
            self._owed = self._breath.isActive()
            if not self._owed:
                self._breath.start()
                self._ask_for_more()

    def _breathed(self) -> None:
        if self._owed:
            self._owed = False
            self._ask_for_more()

    def _ask_for_more(self) -> None:
        self._worker.drawn.set()
        self._worker.commands.put(None)
