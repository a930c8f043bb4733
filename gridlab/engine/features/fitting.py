"""When the exact fits are worked out: once, on demand, and for the window on a thread of their own."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from gridlab.engine.features.fits import Fits
from gridlab.errors import Error
from gridlab.exact.loops import Check, carry_on

UNDER_WAY = "The exact fits are being worked out."
_MOMENT = 0.02
"""Seconds within which they still make the picture that asked for them."""
_turn = threading.Lock()


@dataclass
class Haste:
    wake: Callable[[], None]
    missed: bool = False
    """Whether any were not ready."""


_haste = ContextVar[Haste | None]("haste", default=None)


@contextlib.contextmanager
def without_waiting(wake: Callable[[], None]) -> Iterator[Haste]:
    """Slow fits are `UNDER_WAY` in here. Their thread calls `wake` when it is time to ask again."""
    token = _haste.set(haste := Haste(wake))
    try:
        yield haste
    finally:
        _haste.reset(token)


class Fitting:
    """One is worked on at a time and none queues, so those of worlds that were painted over are never begun."""

    def __init__(self, work: Callable[[Check], Fits] | str) -> None:
        """Text says why there are none."""
        self._state: Callable[[Check], Fits] | Fits | str = work
        self._thread: threading.Thread | None = None
        self._failed = False

    def result(self, check: Check) -> Fits | str:
        if callable(self._state) and (haste := _haste.get()) and not self._failed:
            if _turn.acquire(blocking=False):
                self._thread = threading.Thread(target=self._aside, args=(haste.wake,), daemon=True)
                self._thread.start()
                self._thread.join(_MOMENT)
            haste.missed |= callable(state := self._state)
            return UNDER_WAY if callable(state) else state
        while self._thread and self._thread.is_alive():
            check()
            self._thread.join(_MOMENT)
        return self._found(check)

    def _found(self, check: Check) -> Fits | str:
        if callable(state := self._state):
            try:
                state = state(check)
            except Error as problem:
                state = str(problem)
            self._state = state
        return state

    def _aside(self, wake: Callable[[], None]) -> None:
        try:
            self._found(carry_on)
        except BaseException:  # whoever asks next tries again, and gets to see it
            self._failed = True
        finally:
            _turn.release()
            wake()
