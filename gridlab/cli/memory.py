"""Telling when a failure comes from a lack of memory."""

import errno
import mmap
import sys

from gridlab.errors import Error

_LEAST = 512 * 2**20
"""Of address space. With less, OpenBLAS and LLVM hang or abort the process as they load, and nothing can be caught."""


def too_little() -> bool:
    """Whether a limit, as from ulimit -v, leaves no room to start."""
    if sys.platform != "linux":
        return False
    import resource

    return 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _LEAST


def ran_out(problem: BaseException | None) -> bool:
    """Whether this, or a failure that led to it, is a lack of memory."""
    if problem is None or (isinstance(problem, Error) and _has_room()):  # then its own message has the cause
        return False
    number = getattr(problem, "errno", None)
    if isinstance(problem, MemoryError) or number == errno.ENOMEM:
        return True
    # A library that cannot be mapped and a thread that cannot start do not say why, so look at what is left.
    vague = type(problem) in (ImportError, OSError, RuntimeError, SystemError) and number is None
    return (vague and not _has_room()) or ran_out(problem.__cause__ or problem.__context__)


def _has_room() -> bool:
    try:
        mmap.mmap(-1, 256 * 2**20).close()  # more than the largest library, LLVM
    except (OSError, MemoryError):
        return False
    return True
