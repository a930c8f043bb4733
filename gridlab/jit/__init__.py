"""Kernels: one source that runs as plain Python at once, and as machine code when that is ready, with the same bits.

Small work is interpreted. Once that has taken a while, Numba compiles the kernel in another process, or it is read from
the cache, and the next call takes it up. Only large work waits. With the environment variable GRIDLAB_KERNELS set to
"interpreted" nothing is compiled, so that a debugger can stop in a kernel; with "compiled" every call waits.
"""

import functools
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, TypeVar, cast

import numpy as np

from gridlab.errors import Error
from gridlab.jit import interpreter, native
from gridlab.jit.interpreter import Record, record_type
from gridlab.jit.linking import Hooks, inline, link
from gridlab.jit.orders import Native

__all__ = ["Hooks", "Kernel", "Record", "hurry", "inline", "kernel", "link", "pace", "record_type"]

F = TypeVar("F", bound=Callable[..., Any])

_SMALL, _MEDIUM = 256, 5000
"""The states up to which interpreting is quicker than loading machine code, and than compiling it."""
LOADING = 0.3
"""About the seconds that it takes to import Numba."""
_TRIFLE = 0.005


class Pace(threading.local):
    """How this thread's kernels wait."""

    forced = os.environ.get("GRIDLAB_KERNELS", "")
    watched = False
    """Whether a person watches the work go on, so that it must not pause even to load machine code."""
    check: Callable[[], None] | None = None
    """Called while it waits. It may raise."""


pace = Pace()


def hurry() -> None:
    """Say that the work in hand would take longer interpreted than loading machine code does."""
    Kernel.interpreting += LOADING


def kernel(function: F) -> F:
    """A function that Python calls. Compiled, it releases the GIL, checks no bounds and must allocate nothing."""
    return cast(F, Kernel(inline(function)))


class Kernel:
    interpreting = 0.0
    """The seconds that all kernels have been interpreted for."""

    def __init__(self, function: Any, hooks: Hooks = ()) -> None:
        functools.update_wrapper(self, function)
        self.function, self.native, self._spent = function, Native(function, hooks), 0.0
        self._hooks = hooks

    @functools.cache  # noqa: B019
    def using(self, hooks: Hooks) -> "Kernel":
        """The same kernel with other helpers in place of some that it calls."""
        return Kernel(self.function, hooks) if hooks else self

    def __call__(self, *arguments: Any) -> Any:
        if self.native.call and pace.forced != "interpreted":
            try:
                return self.native.call(*arguments)
            except native.NotLoaded:
                pass
        if self._ready(arguments):
            return self.native.call(*arguments)
        started = time.perf_counter()
        try:
            return interpreter.run(self._plain, arguments)
        finally:
            self._spent += (seconds := time.perf_counter() - started)
            Kernel.interpreting += seconds

    @functools.cached_property
    def _plain(self) -> Callable[..., Any]:
        return link(self.function, self._hooks)

    def _ready(self, arguments: tuple[Any, ...]) -> bool:
        """Ask for machine code if that would pay, wait for it if that would, and say whether it is there."""
        size = np.inf if pace.forced == "compiled" else _size(arguments[0] if arguments else 0)
        pays = self._spent > _TRIFLE and (Kernel.interpreting > LOADING or "numba" in sys.modules)
        if pace.forced == "interpreted" or (size <= _SMALL and not pays):
            return False
        order = self.native.order(arguments)
        if size > _MEDIUM or (order.cached and (size > _SMALL or not pace.watched)):
            while not wait([order], 0.05).done:
                if pace.check:
                    pace.check()
            if size > _MEDIUM and not order.result():
                raise Error("The compiler's process failed, and this problem is too large to do without it.")
        return order.done() and order.result()


def _size(first: Any) -> int:
    """About the number of states, going by a kernel's first array, or as many as its `bulk` is worth."""
    if isinstance(first, tuple):
        return max(_size(first[0]), getattr(first, "bulk", 0))
    return max(len(first), first.size // 8) if isinstance(first, np.ndarray) else 0
