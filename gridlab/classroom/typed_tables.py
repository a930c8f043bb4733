"""Reading a table of values as a person types it."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gridlab.errors import Error, counted, quote

_NUMBER = re.compile(r"[-+]?(?:\d+\.?(\d*)|\.(\d+))(?:e([-+]?\d{1,3}))?", re.ASCII)
_FRACTION = re.compile(r"([-+]?\d{1,15})/([1-9]\d{0,15})", re.ASCII)
_WORD = re.compile(r"(?!inf|wall|goal|nan)\b[^\W\d]{2,}|[=:]", re.IGNORECASE)
_MOST_CHARACTERS = 500_000
_PLAIN = str.maketrans({"−": "-", "–": "-", "│": "|", "\ufeff": "", "[": "", "]": "", "*": ""})


class Entry(NamedTuple):
    value: float
    """NaN where no number stands."""
    decimals: float
    """How many were written; infinite for a fraction."""


class Typed(NamedTuple):
    values: np.ndarray
    decimals: np.ndarray


def read_typed(text: str, optional: np.ndarray) -> Typed:
    """A table of the shape of `optional`, which marks the cells that may be left out, such as walls."""
    lines = [line.rstrip("\r ") for line in text.translate(_PLAIN).replace(" / ", "\n").splitlines()]
    if len(text) > _MOST_CHARACTERS or max(map(len, lines), default=0) > _MOST_CHARACTERS // 20:
        raise Error("This is far too long for a table that was worked out by hand.")
    lines = [line for line in lines if (line.strip() or "\t" in line) and not _is_rule(line)]
    if not lines:
        raise Error("The table is empty.")
    rows, columns = optional.shape
    problems: list[tuple[int, str]] = []
    for split in _splitters():
        cells = _without_margins([[cell.strip() for cell in split(line)] for line in lines], lines, optional.shape)
        found = [_row(row, spare) for row, spare in zip(cells, optional, strict=False)]
        good = [row for row in found if not isinstance(row, str)]
        if len(cells) != rows:
            problems.append((len(good), f"The table has {counted(len(cells), 'row')}"))
        elif len(good) < rows:
            place = next(place for place, row in enumerate(found) if isinstance(row, str))
            fitting = sum(len(row) == columns for row in cells)
            problems.append((len(good) + fitting, f"Row {place} of the table {found[place]}"))
        else:
            return Typed(*np.moveaxis(np.array(good), -1, 0))
    raise Error(f"{max(problems, key=lambda problem: problem[0])[1]}. It should hold {rows}×{columns} numbers.")


def _is_rule(line: str) -> bool:
    """Whether it is a drawn line, or the fence of a block of code."""
    drawn = re.fullmatch(r"[-+=|:_\s─-╿]+", line) and re.search(r"[-=_─═]{2}|\|:?-:?\|", line)
    return bool(drawn) or line.startswith("```")


def _splitters() -> Iterator[Callable[[str], list[str]]]:
    """Commas come last, since they may be decimal commas."""
    yield lambda line: [word.rstrip(",;") for word in line.split() if word not in ("|", ",", ";")]
    yield lambda line: line.strip().removeprefix("|").removesuffix("|").split("|")
    for separator in "\t;,":
        yield lambda line, separator=separator: _fields(line, separator)  # type: ignore[misc]


def _fields(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _without_margins(cells: list[list[str]], lines: list[str], shape: tuple[int, ...]) -> list[list[str]]:
    """Less any title, notes, and numbering of the rows and columns."""
    if len(cells) > shape[0]:
        labelled = [len(row) == shape[1] + 1 and not _WORD.search(" ".join(row[1:])) for row in cells]
        cells = [row for row, line, keep in zip(cells, lines, labelled, strict=True) if keep or not _WORD.search(line)]
    if len(cells) == shape[0] + 1 and _is_numbering([cell for cell in cells[0] if cell][-shape[1] :]):
        cells = cells[1:]
    if all(len(row) == shape[1] + 1 for row in cells) and _is_numbering([row[0] for row in cells]):
        cells = [row[1:] for row in cells]
    return cells


def _is_numbering(words: list[str]) -> bool:
    digits = [re.sub(r"^[^\W\d]*\s*|:$", "", word) for word in words]
    return not any(digits) or any(digits == [str(first + n) for n in range(len(words))] for first in (0, 1))


def _row(words: list[str], optional: np.ndarray) -> list[Entry] | str:
    """A row's entries, or what is wrong with it."""
    while len(words) > len(optional) and not words[-1]:
        words = words[:-1]
    if len(words) == (~optional).sum() < len(optional):
        rest = iter(words)
        words = ["" if spare else next(rest) for spare in optional]
    if len(words) != len(optional):
        return f"has {counted(len(words), 'cell')}"
    entries = [_entry(word) for word in words]
    for word, entry in zip(words, entries, strict=True):
        if math.isnan(entry.value) and re.search(r"\d", word):
            return f"has {quote(word)}, which is no number"
    return entries


def _entry(word: str) -> Entry:
    word = word.lower().replace(",", ".")
    if number := _NUMBER.fullmatch(word):
        return Entry(float(word), len(number[1] or number[2] or "") - int(number[3] or 0))
    if fraction := _FRACTION.fullmatch(word):
        return Entry(int(fraction[1]) / int(fraction[2]), math.inf)
    if word.lstrip("+-") in ("inf", "infinity", "∞"):
        return Entry(-math.inf if word.startswith("-") else math.inf, math.inf)
    return Entry(math.nan, math.nan)
