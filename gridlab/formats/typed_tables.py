"""Reading a table of values as a person types it."""

import re
from typing import NamedTuple

import numpy as np

from gridlab.errors import Error, counted, quote
from gridlab.formats.separators import is_markup, separators, split
from gridlab.numbers import decimal_mark, number_in, read_number

_WORD = re.compile(r"(?!inf|wall|goal|nan)\b[^\W\d]{2,}|[=:]", re.IGNORECASE)
_MOST_CHARACTERS = 500_000
_PLAIN = str.maketrans({"│": "|", "\ufeff": "", "[": "", "]": "", "*": ""})


class Typed(NamedTuple):
    values: np.ndarray
    """NaN where no number stands."""
    decimals: np.ndarray


def read_typed(text: str, optional: np.ndarray) -> Typed:
    """A table of the shape of `optional`, which marks the cells that may be left out, such as walls."""
    lines = [line.rstrip("\r ") for line in text.translate(_PLAIN).replace(" / ", "\n").splitlines()]
    if len(text) > _MOST_CHARACTERS or max(map(len, lines), default=0) > _MOST_CHARACTERS // 20:
        raise Error("This is far too long for a table that was worked out by hand.")
    lines = [line for line in lines if (line.strip() or "\t" in line) and not is_markup(line)]
    if not lines:
        raise Error("The table is empty.")
    rows, columns = optional.shape
    problems: list[tuple[int, str]] = []
    likeliest, *others = separators(lines)
    # Spaces come first, so that a wall may be left out of a line that ends in a separator.
    for separator in dict.fromkeys([" ", likeliest, *others]):
        cells = _without_margins([_cells(line, separator) for line in lines], lines, optional.shape)
        found = [_row(row, spare) for row, spare in zip(cells, optional, strict=False)]
        good = [row for row in found if not isinstance(row, str)]
        if len(cells) != rows:
            problems.append((len(good), f"The table has {counted(len(cells), 'row')}"))
        elif len(good) < rows:
            place = next(place for place, row in enumerate(found) if isinstance(row, str))
            fitting = sum(len(row) == columns for row in cells)
            problems.append((len(good) + fitting, f"Row {place} of the table {found[place]}"))
        else:
            # Only now is 1,000 refused: sooner, the next separator would read it as 1 and 0.
            decimal = decimal_mark(likeliest, (word for row in good for word in row))
            entries = [[read_number(word, decimal, infinite=True)[:2] for word in row] for row in good]
            return Typed(*np.moveaxis(np.array(entries), -1, 0))
    raise Error(f"{max(problems, key=lambda problem: problem[0])[1]}. It should hold {rows}×{columns} numbers.")


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [word.rstrip(",;") for word in split(line, " ") if word not in ("|", ",", ";")]
    line = line.strip().removeprefix("|").removesuffix("|") if separator == "|" else line
    return [cell.strip() for cell in split(line, separator)]


def _without_margins(cells: list[list[str]], lines: list[str], shape: tuple[int, ...]) -> list[list[str]]:
    """Less any title, notes, and numbering of the rows and columns."""
    if len(cells) > shape[0]:
        labelled = [len(row) == shape[1] + 1 and not _WORD.search(" ".join(row[1:])) for row in cells]
        cells = [row for row, line, keep in zip(cells, lines, labelled, strict=True) if keep or not _WORD.search(line)]
    numbered = bool(cells) and _is_numbering([cell for cell in cells[0] if cell][-shape[1] :])
    if not any(map(any, cells[shape[0] + numbered :])):  # the empty rows that Excel leaves below a table
        cells = cells[: shape[0] + numbered]
    if len(cells) == shape[0] + 1 and numbered:
        cells = cells[1:]
    elif len(cells) == shape[0] + 1 and _is_numbering([cell for cell in cells[-1] if cell]):
        cells = cells[:-1]  # Russell and Norvig number the columns below, and the rows upward
    if all(len(row) == shape[1] + 1 for row in cells) and _is_numbering([row[0] for row in cells], either_way=True):
        cells = [row[1:] for row in cells]
    return cells


def _is_numbering(words: list[str], either_way: bool = False) -> bool:
    digits = [re.sub(r"^[^\W\d]*\s*|:$", "", word) for word in words]
    counts = [[str(first + n) for n in range(len(words))] for first in (0, 1)]
    return not any(digits) or digits in counts or (either_way and digits[::-1] in counts)


def _row(words: list[str], optional: np.ndarray) -> list[str] | str:
    """A word for each cell of a row, or what is wrong with it."""
    while len(words) > len(optional) and not words[-1]:
        words = words[:-1]
    if len(words) == (~optional).sum() < len(optional):
        rest = iter(words)
        words = ["" if spare else next(rest) for spare in optional]
    if len(words) != len(optional):
        return f"has {counted(len(words), 'cell')}"
    odd = [word for word in words if re.search(r"\d", word) and number_in(word) is None]
    return f"has {quote(odd[0])}, which is no number" if odd else words
