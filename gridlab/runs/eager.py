"""A run that does not wait for a slow solve.

It goes ahead blind: it learns just the same, but measures nothing against the truth. Behind it comes the run that has
waited, over the same edits and steered moves. When that one has caught up, it takes the blind one's place.
"""

import math
import time
import weakref
from collections.abc import Callable

from gridlab.engine.process import Moment
from gridlab.engine.settings import GAMMA, POLICY
from gridlab.engine.solver import solver
from gridlab.engine.tape import blank_tape
from gridlab.engine.task import Policy, Task
from gridlab.runs.history import Event
from gridlab.runs.run import TAPE, Run
from gridlab.setting import Settings

MOST_AWAITED = 10_000
"""The states up to which a run waits for the truth, however long that takes."""
PATIENCE = 0.25
"""Seconds that a run on a larger world waits, so that a quick solve causes no flicker."""
_NO_WORLD = -2


class EagerRun(Run):
    """While it is `blind`, somebody has to call `catch_up` now and then, or `join`."""

    _waiter: "_Waiter | None" = None

    def _begin(self, task: Task, settings: Settings) -> None:
        before, self.blind = self.blind, self._slow(task, settings)
        try:
            super()._begin(task, settings)
        except BaseException:
            self.blind = before
            raise
        self._waiter = None

    def _slow(self, task: Task, settings: Settings) -> bool:
        """Another person's code cannot be gone over again, and the optimal policy cannot be followed blind."""
        if task.mdp.states <= MOST_AWAITED or not self.algorithm.recorded or "optimal" in _words(settings):
            return False
        return not solver.knows(task, _judged(self, settings), PATIENCE)

    def edit(self, task: Task) -> None:
        before = self.blind, self._waiter
        if self.now.step and self.fits(task):
            task = task.discounted(self.settings[GAMMA])
            if self._slow(task, self.settings) and not self.blind:
                self.blind, self._waiter = True, _Waiter.where(self)
        try:
            super().edit(task)
        except BaseException:
            self.blind, self._waiter = before
            raise

    def _add(self, event: Event) -> None:
        if self._waiter:
            self._waiter.turn_back(self.now, self._applied)
        super()._add(event)

    def finish(self, progress: Callable[[Run], None] = lambda run: None) -> None:
        """It may still be blind at its end."""
        while self.catch_up(0.1) or not self.advance(seconds=0.1):
            progress(self)

    def catch_up(self, seconds: float) -> bool:
        """Let the run that has waited work for a while. Returns whether it has more to do, and could go on at once."""
        if not self.blind:
            return False
        try:
            waiter = self._waiter = self._waiter or _Waiter.behind(self)
            if not waiter.reach(seconds):
                return True
        except _NotYet:
            return False
        waiter.process.tape = self.process.tape  # Explain reads nothing there that depends on the truth
        vars(self).update(vars(waiter), blind=False, _waiter=None, _origin=None)
        return False

    def join(self, progress: Callable[[Run], None] = lambda run: None) -> None:
        while self.blind:
            self.first_task.check()
            if not self.catch_up(0.05) and self.blind:
                solver.wait(0.05)
            progress(self)


class _NotYet(Exception):
    """The truth of the next world on the way is still being worked out."""


class _Waiter(Run):
    """Like a twin it shares the events of its origin, the blind run. Its curves and checkpoints are its own."""

    _origin: Run
    _fork: tuple[int, int] | None = None
    """If it has gone a way that its origin has given up: the step at which they part, and the events before that."""

    @classmethod
    def behind(cls, blind: Run) -> "_Waiter":
        waiter = cls(blind.first_task, blind.algorithm, blind.settings, blind.rewindable, blind.further)
        waiter._follow(blind)
        return waiter

    @classmethod
    def where(cls, run: Run) -> "_Waiter":
        """It stays at the last moment that was judged, so the past before that is not gone over again."""
        waiter = object.__new__(cls)
        vars(waiter).update(vars(run.frozen()))
        waiter.process.tape = blank_tape(TAPE if run.rewindable else 1)
        waiter._follow(run)
        return waiter

    def _follow(self, origin: Run) -> None:
        super()._follow(weakref.proxy(origin))  # in a circle, their tables would outlast them

    def _seen(self, task: Task, settings: Settings) -> Task:
        if task.mdp.states > MOST_AWAITED and not solver.knows(task, _judged(self, settings)):
            raise _NotYet
        return task

    def turn_back(self, moment: Moment, applied: int) -> None:
        """Forget the future, as its origin does at this moment."""
        if self.now.step > moment.step or self._applied > applied or self._fork:
            self._fork = min(self._fork or (moment.step, applied), (moment.step, applied))
        if self._in_force >= applied:
            self._in_force = _NO_WORLD
        self._forget(moment, applied)

    def reach(self, seconds: float) -> bool:
        """Work toward its origin's horizon, and from there back to where that stands. Returns whether it is there."""
        origin, deadline = self._origin, time.perf_counter() + seconds
        self.process.settings = origin.settings
        if self._fork:
            self._return_to(*self._fork)
            self._fork = None
        if self.horizon < origin.horizon and not self._go_to(origin.horizon, seconds):
            return False
        if self.now > origin.now:
            self.aim(Moment(step=origin.now.step))
        return self._go_to(origin.now, max(deadline - time.perf_counter(), 0))

    def _go_to(self, moment: Moment, seconds: float) -> bool:
        """A sweep that finds every value pinned takes no step."""
        return self.advance(Moment(step=moment.step), seconds) and self.advance(
            Moment(iteration=moment.iteration), math.inf
        )

    def _return_to(self, step: int, applied: int) -> None:
        before = self._unedited
        if before and (before.moment.step, before.applied) == (step, applied) and self.history.events[applied].packed:
            self._attach(applied)  # one edit takes the place of another, so the world before them needs no new solve
            self.process.restore(before.memory)
            self.process.adapt()
            self._applied = applied + 1
        else:
            self._restore(self.history.before(Moment(step=step + 1)))
            self._unedited = None

    def _apply(self, event: Event) -> None:
        if event.packed:
            self._attach(self._applied)
            if self._origin._unedited and event is self.history.events[-1]:  # the next edit may take its place
                self._unedited = self._checkpoint()
        super()._apply(event)


def _judged(run: Run, settings: Settings) -> Policy:
    """The policy whose values are the run's truth."""
    return settings[POLICY] if run.algorithm.predicts else "optimal"


def _words(settings: Settings) -> list[str]:
    return [value for value in settings.values() if isinstance(value, str)]
