"""Running a kernel as plain Python. It only lacks Numba's way to reach a record's field: `clock.step`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

Record = Any
"""One element of a structured array. Kernels say `clock.step`, Python says `clock["step"]`."""


def record_type(whole: str, real: str = "", bits: str = "") -> np.dtype:
    """A structured type from the names of its integer, float and unsigned fields."""
    kinds = (whole, "i8"), (real, "f8"), (bits, "u8")
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()])


@np.errstate(all="ignore")
def run(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    result = function(*map(_dressed, arguments))
    return tuple(np.asarray(part).item() for part in result) if isinstance(result, tuple) else np.asarray(result).item()


def _dressed(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_dressed, argument))
    if isinstance(argument, np.void):
        return _record_class(argument.dtype)(argument)
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        return _Records(argument)
    return np.float64(argument) if isinstance(argument, float) else argument  # which may be divided by 0


@functools.cache
def _record_class(dtype: np.dtype) -> type:
    """NumPy's own `record` is ten times slower, and hides fields such as `size` behind its attributes."""

    def field(name: str) -> property:
        def write(record: Any, value: Any) -> None:
            record.fields[name] = value

        return property(lambda record: record.fields[name], write)

    class Record:
        __slots__ = ("fields",)

        def __init__(self, fields: np.void) -> None:
            self.fields = fields

        def __repr__(self) -> str:
            return repr({name: self.fields[name].item() for name in dtype.names or ()})

    return type("Record", (Record,), {"__slots__": (), **{name: field(name) for name in dtype.names or ()}})


class _Records:
    def __init__(self, table: np.ndarray) -> None:
        self._table, self._class = table, _record_class(table.dtype)

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, place: Any) -> Any:
        return (_Records if isinstance(place, slice) else self._class)(self._table[place])

    def __setitem__(self, place: int, record: Any) -> None:
        self._table[place] = record.fields
