"""Running a kernel as plain Python. It only lacks Numba's way to reach a record's field: `clock.step`."""

import functools
from collections.abc import Callable
from typing import Any, cast

import numpy as np

Record = Any
"""The one element of a structured array. Kernels say `clock.step`, Python says `clock["step"]`."""


@functools.cache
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
        table = cast(np.ndarray, argument.base)
        assert len(table) == 1, "A record must be the only one of its array."
        return _Records(table)[0]
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        return _Records(argument)
    return np.float64(argument) if isinstance(argument, float) else argument  # which may be divided by 0


@functools.cache
def _record_class(names: tuple[str, ...]) -> type:
    """NumPy's own `record` is far slower, and hides fields such as `size` behind its attributes."""

    def field(column: int) -> property:
        def write(record: Any, value: Any) -> None:
            record.columns[column][record.row] = value

        return property(lambda record: record.columns[column][record.row], write)

    class Record:
        __slots__ = ("columns", "row")

        def __init__(self, columns: list[np.ndarray], row: int) -> None:
            self.columns, self.row = columns, row

        def __repr__(self) -> str:
            return repr({name: getattr(self, name).item() for name in names})

    return type("Record", (Record,), {"__slots__": (), **{name: field(column) for column, name in enumerate(names)}})


class _Records:
    def __init__(self, table: Any) -> None:
        self._table, self._class = table, _record_class(table.dtype.names)
        self._columns = [table[name] for name in table.dtype.names]

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, place: Any) -> Any:
        return _Records(self._table[place]) if type(place) is slice else self._class(self._columns, place)

    def __setitem__(self, place: int, record: Any) -> None:
        for column, source in zip(self._columns, record.columns, strict=True):
            column[place] = source[record.row]
