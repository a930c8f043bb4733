"""Finding the header of a table whose lines are moves or outcomes, whatever its columns are called."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gridlab.errors import Error, quote
from gridlab.formats.rows import Rows
from gridlab.formats.separators import separators, split_lines
from gridlab.numbers import read_number

_SPELLINGS = {
    "state": "s from from_state current_state",
    "action": "a",
    "probability": "p prob chance pr",
    "next_state": "sp s' s′ s’ s2 s_prime sprime s_next next to to_state nextstate new_state",
    "reward": "r",
    "end": "done terminal terminated is_terminal is_done ends",
}
_USUAL = {other: name for name, others in _SPELLINGS.items() for other in others.split()}


class Header(NamedTuple):
    top: int
    separator: str
    names: list[str]

    def check(self, needed: Sequence[str], optional: Sequence[str], example: Sequence[str]) -> None:
        for name in (*needed, *optional):
            if self.names.count(name) > 1:
                raise Error(f"the column {quote(name)} stands twice.")
            if name not in self.names and name in needed:
                raise Error(f"the column {quote(name)} is missing. The header reads {','.join(example)}.")

    def titles(self, lines: Sequence[str]) -> list[str]:
        """As they are typed, and all of them: `names` has only the start of a long line."""
        try:
            return [title.strip() for title in next(split_lines([lines[self.top]], self.separator))]
        except csv.Error as problem:
            raise Error(f"line {self.top + 1}: {problem}.") from None

    @property
    def state_places(self) -> list[int]:
        """Of the columns that say which state a line is about."""
        return [self.names.index(name) for name in (("state",) if "state" in self.names else ("row", "col"))]

    def columns(self, lines: Sequence[str]) -> Rows:
        """What stands below it. Its faults wait for `Rows.check`."""
        return Rows.of(lines, self.top + 1, self.separator, self.names)

    def rows(self, lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        """Each line's number and its cells, one for each column."""
        (rows := self.columns(lines)).check()
        return iter(rows)


def find_header(lines: Sequence[str], fits: Callable[[set[str]], bool]) -> Header | None:
    """The first line whose columns fit. A title may stand above it."""
    for top, line in enumerate(lines[:100]):
        for separator in separators([line[:1000]]):
            cells: list[str] = next(split_lines([line[:1000]], separator), [])
            # Every map is searched for a header too, and its rows repeat a few symbols.
            typed = {cell: re.sub(r"[ -]+", "_", cell.strip().lower()).replace("column", "col") for cell in set(cells)}
            given = set(typed.values())
            # A short spelling gives way to a column that has the full name.
            names = {
                cell: name if _USUAL.get(name) in given else _USUAL.get(name, name) for cell, name in typed.items()
            }
            if fits(set(names.values())):
                return Header(top, separator, [names[cell] for cell in cells])
    return None


def ends(text: str) -> str:
    """'terminal', 'cut' or '' from the ways in which people write that an episode is over."""
    word = text.lower()
    return "terminal" if word in ("true", "1", "1.0", "yes") else "" if word in ("false", "0", "0.0", "no") else word


def number_under(column: str, text: str, decimal: str, plain: str | None = None) -> float:
    """The number in a cell of this column. `plain` is read in place of its text."""
    try:
        if math.isnan(value := read_number(text if plain is None else plain, decimal).value):
            raise Error(f"must be a number, not {quote(text)}.")
    except Error as problem:
        raise Error(f"{column} {problem}") from None
    return value
