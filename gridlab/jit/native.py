"""A kernel's machine code, from the cache or from the compiler's process. Only here and there is Numba imported."""

import contextlib
import hashlib
import os
import pickle
import threading
import uuid
import zlib
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.jit.linking import Hooks, fingerprint, link

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_loading = threading.Lock()


class NotLoaded(Exception):
    """There is no machine code for arguments of these types yet."""


class Order(Future[bool]):
    """Its result says whether the machine code is loaded. Without it, the kernel goes on being interpreted."""

    cached = False


class Native:
    def __init__(self, function: Any, hooks: Hooks) -> None:
        self._function, self._hooks = function, hooks
        self._orders: dict[Any, Order] = {}
        self.call: Any = None
        """Numba's dispatcher, once it has something to run."""

    def order(self, arguments: tuple[Any, ...]) -> Order:
        """Have the code for such arguments loaded, on another thread."""
        signature, new = tuple(map(_kind, arguments)), Order()
        if (order := self._orders.setdefault(signature, new)) is new:
            name = hashlib.sha256(repr((fingerprint(self._function, self._hooks), signature)).encode()).hexdigest()
            path = cache_folder() / f"{self._function.__name__}-{name[:24]}"
            order.cached = os.path.isfile(path)
            threading.Thread(target=self._fill, args=(order, signature, path), daemon=True).start()
        return order

    def _fill(self, order: Order, signature: Any, path: Path) -> None:
        from gridlab.jit import compiler

        try:
            with contextlib.suppress(Exception):  # missing, damaged, or made by another Numba or processor
                self._load(path.read_bytes())
                return order.set_result(True)
            order.cached = False
            if code := compiler.ask(self._function.__module__, self._function.__name__, self._hooks, signature, path):
                self._load(code)
            order.set_result(bool(code))
        except BaseException as problem:
            order.set_exception(problem)

    def _load(self, code: bytes) -> None:
        with _loading:
            import numba
            from numba.core.compiler import CompileResult
            from numba.core.compiler_lock import global_compiler_lock

            call = self.call or numba.njit(**_OPTIONS)(self._function)
            call.compile = _refuse
            made_for, result = pickle.loads(zlib.decompress(code))
            if made_for != _machine(call):
                raise NotLoaded
            with global_compiler_lock:
                call.add_overload(CompileResult._rebuild(call.targetctx, *pickle.loads(result)))
            self.call = call


def _refuse(signature: Any) -> None:
    raise NotLoaded


def build(function: Any, hooks: Hooks, signature: Any, path: Path) -> bytes:
    """Compile, and keep the result in the cache if it has room. It is compressed for the sake of the checksum."""
    import numba
    from numba.core.serialize import dumps

    call = numba.njit(**_OPTIONS)(link(function, hooks, _inlined))
    call.compile(tuple(numba.typeof(_example(kind)) for kind in signature))
    (result,) = call.overloads.values()
    code = zlib.compress(pickle.dumps((_machine(call), dumps(result._reduce()))), 1)
    draft = path.with_name(uuid.uuid4().hex)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(code)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return code


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("gridlab", appauthor=False), "kernels")


def _inlined(helper: Any) -> Any:
    import numba

    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(helper)


def _machine(call: Any) -> Any:
    import numba

    return numba.__version__, np.__version__, call.targetctx.codegen().magic_tuple()


def _kind(argument: Any) -> Any:
    """All that Numba's type of an argument depends on, found without importing Numba."""
    if isinstance(argument, tuple):
        return type(argument), tuple(map(_kind, argument))
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return argument.dtype, (argument.ndim, layout, flags.writeable)
    return np.asarray(argument).dtype, None


def _example(kind: Any) -> Any:
    of, form = kind
    if isinstance(of, type):
        return tuple.__new__(of, map(_example, form))
    if form is None:
        return np.zeros(1, of)[0]
    ndim, layout, writeable = form
    table = np.zeros((4,) * ndim, of, layout.replace("A", "C"))[..., :: 1 + (layout == "A")]
    table.flags.writeable = writeable
    return table
