"""Numba compilation that waits for the first call, with a cache that cannot go stale.

A file can hold a kernel beside its declaration, and importing it does not import Numba.
"""

import dis
import functools
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parent
_lock = threading.RLock()


def hot_kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and allocates nothing, so it counts no references."""
    return cast(F, _Lazy(function, _nrt=False))


def inline(function: F) -> F:
    """Compile a helper into the kernels that call it. It allocates nothing, and Python cannot call it."""
    return cast(F, _Lazy(function, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True))


class _Lazy:
    def __init__(self, function: Any, **options: bool) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if "forceinline" in self._options:
            raise TypeError(f"{self._function.__name__} is inlined: only a kernel can call it")
        return (self._dispatcher or self.dispatcher())(*arguments)

    def dispatcher(self) -> Any:
        import numba

        with _lock:
            if self._dispatcher is None:
                # Numba finds callees among a function's globals, so they must be dispatchers by then.
                scope = self._function.__globals__
                for name in (op.argval for op in dis.get_instructions(self._function) if op.opname == "LOAD_GLOBAL"):
                    if isinstance(scope.get(name), _Lazy):
                        scope[name] = scope[name].dispatcher()
                folder = _cache_folder(Path(self._function.__code__.co_filename).parent)
                theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
                try:
                    jit = numba.njit(nogil=True, cache=bool(folder), error_model="numpy", **self._options)
                    self._dispatcher = jit(self._function)
                finally:
                    numba.config.CACHE_DIR = theirs
            return self._dispatcher


@functools.cache
def _cache_folder(package: Path) -> str:
    """A writable folder named after every source that a kernel in `package` may inline, or '' if there is none.

    Numba itself looks only at the kernel's own file. Kernels call helpers of their own package and of `mdp`.
    """
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for source in sorted({Path(__file__), *package.glob("*.py"), *(_ROOT / "mdp").glob("*.py")}):
        digest.update(source.read_bytes())
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("gridlab", appauthor=False)
    folder = Path(home, f"{package.name}-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)
