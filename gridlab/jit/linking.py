"""A kernel together with the helpers that it calls."""

import dis
import functools
import hashlib
import os
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
Hooks = tuple[tuple[Any, Any], ...]
"""Pairs of a helper and the one to call in its place. Numba cannot cache a kernel that is handed functions."""

_ROOT = Path(__file__).parents[1]


def inline(function: F) -> F:
    """Mark a helper, to be compiled into the kernels that call it. To Python it stays a plain function."""
    vars(function)["inlined"] = True
    return function


def _globals(function: Any) -> dict[str, Any]:
    names = (op.argval for op in dis.get_instructions(function) if op.opname == "LOAD_GLOBAL")
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


@functools.cache
def _helpers(function: Any, hooks: Hooks) -> dict[str, Any]:
    found = {name: getattr(it, "function", it) for name, it in _globals(function).items() if hasattr(it, "inlined")}
    # A helper that stands in for another may itself call that one.
    return {
        name: helper if (helper, function) in hooks else dict(hooks).get(helper, helper)
        for name, helper in found.items()
    }


def link(function: Any, hooks: Hooks, finish: Callable[[Any], Any] | None = None) -> Any:
    """A copy whose helpers, and theirs, are replaced as the hooks say, and then passed through `finish`."""
    if not (hooks or finish):
        return function
    helpers = {name: _finished(helper, hooks, finish) for name, helper in _helpers(function, hooks).items()}
    copy = types.FunctionType(function.__code__, function.__globals__ | helpers, None, function.__defaults__)
    copy.__qualname__ += "".join(f".{other.__module__}.{other.__name__}" for _, other in hooks)  # a symbol of its own
    return copy


@functools.cache
def _finished(function: Any, hooks: Hooks, finish: Callable[[Any], Any] | None) -> Any:
    return finish(link(function, hooks, finish)) if finish else link(function, hooks)


def fingerprint(function: Any, hooks: Hooks) -> str:
    """A digest of all that goes into its machine code: the folders of its helpers, and the constants that they read."""
    reached = list(_reached(function, hooks, set()))
    folders = {_ROOT / "jit", _ROOT / "mdp", *(Path(one.__code__.co_filename).parent for one in reached)}
    constants = [it for one in reached for it in _globals(one).values() if isinstance(it, int | float | np.generic)]
    parts = [one.__qualname__ for one in reached], constants, sorted(map(sources, folders))
    return hashlib.sha256(repr((parts, sys.version, os.environ.get("NUMBA_BOUNDSCHECK"))).encode()).hexdigest()


def _reached(function: Any, hooks: Hooks, seen: set[Any]) -> Iterator[Any]:
    if function not in seen:
        seen.add(function)
        yield function
        for helper in _helpers(function, hooks).values():
            yield from _reached(helper, hooks, seen)


@functools.cache
def sources(folder: Path, pattern: str = "*.py") -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob(pattern)))).hexdigest()
