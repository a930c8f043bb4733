"""A table of symbols: what every kind of map file comes down to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from gridlab.errors import Error
from gridlab.formats.maps.lattice import Lattice
from gridlab.numbers import may_be_thousands, number_in

EMPTY = "empty"
"""The symbol of a space, or of a cell with nothing in it."""
_MOST_SYMBOLS = 1000


@dataclass(frozen=True, eq=False)
class Table:
    codes: np.ndarray
    """Each cell's place in `symbols`."""
    symbols: tuple[str, ...]
    kind: Literal["characters", "sheet", "picture"]
    notes: tuple[str, ...]
    suspects: frozenset[str] = frozenset()
    """Symbols that the layout leaves in doubt, whatever they mean."""
    legend: Mapping[str, str | float] = field(default_factory=dict)
    """The meanings that are beyond doubt."""
    hints: Mapping[str, str] = field(default_factory=dict)
    """What is known of a symbol that is in doubt."""
    slip: float = 0
    thin_walls: np.ndarray | None = None
    lattice: Lattice | None = None
    """Where the cells lie in a picture, if they were found."""

    def meaning(self, legend: Mapping[str, str | float], hints: Mapping[str, str] = {}) -> "Table":
        sure = {symbol: it for symbol, it in legend.items() if symbol in self.counts and symbol not in self.suspects}
        return replace(self, legend=sure, hints=hints)

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.symbols, np.bincount(self.codes.ravel()).tolist(), strict=True))

    def where(self, symbols: Iterable[str]) -> np.ndarray:
        return np.isin(self.symbols, list(symbols))[self.codes]


def compact(codes: np.ndarray, symbols: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """The same table with each symbol listed once, and only if a cell has it."""
    used = np.bincount(codes.ravel(), minlength=len(symbols)) > 0
    kept = tuple(dict.fromkeys(symbol for symbol, here in zip(symbols, used, strict=True) if here))
    places = {symbol: place for place, symbol in enumerate(kept)}
    return np.array([places.get(symbol, 0) for symbol in symbols], np.int32)[codes], kept


def check_symbols(count: int) -> None:
    if count > _MOST_SYMBOLS:
        raise Error(f"This has more than {_MOST_SYMBOLS:,} different symbols, which is too many for a map.")


def spelled(value: float) -> str:
    return repr(value).removesuffix(".0")


def symbol_of(cell: str, decimal: str = ".") -> str:
    """One spelling for all that mean the same, such as '1', ' 1 ' and '1.0'. A plus stays: it marks a reward."""
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        cell = cell[1:-1].strip()
    value = number_in(cell)
    if value is None or may_be_thousands(cell, decimal):
        return cell or EMPTY
    return "+" * (cell[0] == "+" and value > 0) + spelled(value)
