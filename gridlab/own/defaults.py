"""What a defaultdict gives for a missing key, found without changing the course of the code that owns it."""

import builtins
import contextlib
import dis
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from gridlab.own.names import role_of

_PURE = (float, int, list, dict, len, range, defaultdict, np.zeros, np.ones, np.full, np.array)
_PARTS = re.compile(
    r"(?i)zeros|ones|full|array|float\d*|fromkeys|n|actions|action_space|q_?0|init(ial)?_(q|v|value)|[qv]_init"
)


def default_of(thing: Any) -> Any:
    """None unless it is plainly the same each time. Asking for a random one would use up the code's own draws."""
    if isinstance(thing, defaultdict) and _is_plain(factory := thing.default_factory):
        with contextlib.suppress(Exception):
            return factory()  # type: ignore[misc]
    return None


def _is_plain(factory: Any) -> bool:
    if not isinstance(factory, FunctionType) or (names := _names_in(factory.__code__)) is None:
        return False
    space = vars(builtins) | factory.__globals__
    with contextlib.suppress(ValueError):  # a variable that has no value yet
        cells = (cell.cell_contents for cell in factory.__closure__ or ())
        used = itertools.chain(map(space.get, names), cells, factory.__defaults__ or ())
        return all(not callable(one) or one in _PURE for one in used)
    return False


@functools.lru_cache(64)
def _names_in(code: CodeType) -> list[str] | None:
    """The globals that it reads. None if it uses an attribute that is not known to be harmless, or writes outside."""
    steps = list(_steps(code))
    parts = (step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD"))
    writes = any(step.opname in ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR") for step in steps)
    if writes or not all(_PARTS.fullmatch(part) or role_of(part) == "nA" for part in parts):
        return None
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
