"""Making and loading a kernel's machine code. Only here is Numba imported."""

import contextlib
import os
import pickle
import uuid
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.jit.linking import Hooks, link

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class NotLoaded(Exception):
    """There is no machine code for arguments of these types yet."""


def load(code: bytes, function: Any, call: Any) -> Any:
    """Numba's dispatcher, a new one or the one given, with this code added. It never compiles by itself."""
    import numba
    from numba.core.compiler import CompileResult
    from numba.core.compiler_lock import global_compiler_lock

    call = call or numba.njit(**_OPTIONS)(function)
    call.compile = _refuse
    made_for, result = pickle.loads(zlib.decompress(code))
    if made_for != _machine(call):
        raise NotLoaded
    with global_compiler_lock:
        call.add_overload(CompileResult._rebuild(call.targetctx, *pickle.loads(result)))
    return call


def warm_up() -> None:
    import numba

    _machine(numba.njit(_refuse))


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


def kind_of(argument: Any) -> Any:
    """All that Numba's type of an argument depends on, found without importing Numba."""
    if isinstance(argument, tuple):
        return type(argument), tuple(map(kind_of, argument))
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
