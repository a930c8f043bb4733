"""The rows of a table in text, read by columns: a long table repeats a few words, and each is understood only once."""

import csv
import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.formats.separators import is_markup, split_lines

EMPTY = 0
"""The code of an empty cell."""


@dataclass(frozen=True)
class Rows:
    """What is wrong with a row is only noted, so that `check` can name the first such row, whatever its column."""

    names: Sequence[str]
    words: np.ndarray
    """Each distinct text. A cell holds one that is stripped."""
    codes: np.ndarray
    """[column, row]: which of `words` a cell holds."""
    lines: np.ndarray
    """The number of each row's last line."""
    faults: list[tuple[int, Error]] = field(default_factory=list)
    """Each with its line."""

    @classmethod
    def of(cls, lines: Sequence[str], top: int, separator: str, names: Sequence[str]) -> "Rows":
        """Those after the first `top` lines. Empty rows and drawn rules are left out."""
        words, cells, sizes, numbers, faults = _split(lines, top, separator)
        ends, width = sizes.cumsum(), len(names)
        codes = np.zeros((width, len(sizes)), cells.dtype)
        for column in range(min(width, sizes.max(initial=0))):
            codes[column] = cells.take(ends - sizes + column, mode="clip") * (sizes > column)
        rows, long = cls(names, words, codes, numbers, faults), np.flatnonzero(sizes > width)
        if len(long):
            held = np.append(0, (cells != EMPTY).cumsum())
            for line in numbers[long[held[ends[long]] > held[(ends - sizes)[long] + width]][:1]].tolist():
                text = f"line {line} has more cells than the header. Is there a comma in a number or a name?"
                faults.append((line, Error(text)))
        kept = rows.each(lambda row: _begins_a_row(words[codes[0, row]]), codes[0], kind=bool)
        texts = map("".join, words[codes[:, ~kept].T].tolist())
        kept[~kept] = [bool(text.strip("-: \t\xa0")) and not is_markup(text) for text in texts]
        return rows.only(kept)

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells."""
        return zip(self.lines.tolist(), self.words[self.codes.T].tolist(), strict=True)

    def only(self, mask: np.ndarray) -> "Rows":
        return self if mask.all() else replace(self, codes=self.codes[:, mask], lines=self.lines[mask])

    def column(self, name: str) -> np.ndarray:
        """Its codes. One that is missing is empty."""
        place = dict(zip(self.names, itertools.count())).get(name)
        return np.full(len(self), EMPTY) if place is None else self.codes[place]

    def distinct(self, name: str) -> list[str]:
        """A column's words, in the order in which they first stand."""
        column = self.column(name)
        return self.words[column[_firsts(column)]].tolist()

    def read(self, name: str, function: Callable[[str], Any], where: Any = None, kind: type = int) -> np.ndarray:
        """What a function makes of each word of a column."""
        words, column = self.words, self.column(name)
        return self.each(lambda row: function(words[column[row]]), column, where=where, kind=kind)

    def each(self, function: Callable[[int], Any], *keys: Any, where: Any = None, kind: type = int) -> np.ndarray:
        """A function of each row, called only for the first of those that agree in all keys, which count from 0.

        Rows that are not in the mask `where` get 0, and so may those from the first for which it raises an `Error`.
        """
        key = np.zeros(len(self), int)
        for part in keys:
            key = key * (int(part.max(initial=0)) + 1) + part
            if key.max(initial=0) > 4 * len(key) + len(self.words):
                key = np.unique(key, return_inverse=True)[1]
        key = key + 1 if where is None else (key + 1) * where
        firsts, results = _firsts(key), list[Any]()
        firsts = firsts[key[firsts] > 0]
        try:
            results.extend(map(function, firsts.tolist()))
        except Error as problem:
            self._note(firsts[len(results)], str(problem))
        table: np.ndarray = np.zeros(key.max(initial=0) + 1, kind)
        table[key[firsts[: len(results)]]] = results
        return table[key]

    def refuse(self, mask: np.ndarray, why: Callable[[int], str]) -> None:
        if mask.any():
            self._note(row := int(mask.argmax()), why(row))

    def _note(self, row: int, text: str) -> None:
        self.faults.append((int(self.lines[row]), Error(f"line {self.lines[row]}: {text}")))

    def check(self) -> None:
        """Raise the fault of the first line that has one and, of several, that which was noted first."""
        if self.faults:
            raise min(self.faults, key=lambda fault: fault[0])[1]


def _split(lines: Sequence[str], top: int, separator: str) -> tuple[Any, ...]:
    """The words; the codes of all cells in turn; each row's number of cells and its line; what broke it off."""
    reader = split_lines(itertools.islice(lines, top, None), separator)
    codes = defaultdict(itertools.count(EMPTY + 1).__next__, {"": EMPTY})
    sizes, numbers, faults = array("q"), array("q"), []

    def rows() -> Iterator[list[str]]:
        try:
            for cells in filter(None, reader):
                sizes.append(len(cells))
                numbers.append(reader.line_num)
                yield cells
        except csv.Error as problem:
            faults.append((line := top + reader.line_num, Error(f"line {line}: {problem}.")))

    cells = np.fromiter(map(codes.__getitem__, itertools.chain.from_iterable(rows())), np.int32)
    stripped, plain = np.fromiter(map(str.strip, codes), object), np.arange(len(codes), dtype=np.int32)
    padded = stripped != np.fromiter(codes, object)
    plain[padded] = list(map(codes.__getitem__, stripped[padded]))
    return np.fromiter(codes, object), plain[cells], np.array(sizes), top + np.array(numbers), faults


def _begins_a_row(word: str) -> bool:
    return word.isalnum() or (any(map(str.isalnum, word)) and not is_markup(word))


def _firsts(key: np.ndarray) -> np.ndarray:
    """The places, in order, where a number stands for the first time."""
    first = np.full(key.max(initial=0) + 1, len(key))
    np.minimum.at(first, key, np.arange(len(key)))
    return np.sort(first[first < len(key)])
