"""Tables of words laid out as text, one line a row: the form of `map`, `policy` and `behaviour`."""

import numbers
from collections.abc import Callable, Sequence

import numpy as np

from gridlab.errors import Error, counted, quote

MAX_CELLS = 2048 * 2048


def check_size(rows: int, columns: int) -> None:
    if not all(isinstance(size, numbers.Integral) and size >= 1 for size in (rows, columns)):
        raise Error(f"A world needs a whole number of rows and of columns, at least 1, not {rows}×{columns}.")
    if int(rows) * int(columns) > MAX_CELLS:
        raise Error(f"{rows:,}×{columns:,} is past the limit of {MAX_CELLS:,} cells (2048×2048).")


def read_layout(key: str, text: str, code_of: Callable[[str], int]) -> np.ndarray:
    """The code of each word, as a table. Empty lines and extra spaces do not count."""
    if not isinstance(text, str):
        raise Error(f"{key} must be text between ''' marks, one line a row, not {quote(text)}.")
    lines = list(filter(str.strip, text.splitlines()))
    if not lines:
        raise Error(f"{key} is empty.")
    columns = len(lines[0].split())
    check_size(len(lines), columns)
    table = np.empty((len(lines), columns), np.int32)
    codes: dict[str, int] = {}
    for row, line in enumerate(lines):
        words = line.split()
        for word in dict.fromkeys(words) if not codes.keys() >= set(words) else ():
            try:
                codes[word] = code_of(word)
            except Error as problem:
                raise Error(f"{key}, cell ({row}, {words.index(word)}): {problem}") from None
        if len(words) != columns:
            raise Error(f"{key}: row {row} has {counted(len(words), 'cell')}, but row 0 has {columns:,}.")
        table[row] = np.fromiter(map(codes.__getitem__, words), np.int32, columns)
    return table


def write_layout(table: np.ndarray, words: Sequence[str]) -> str:
    """The inverse of `read_layout`, with the columns lined up where the words are short."""
    padded = np.array(_padded(np.bincount(table.ravel()), words), object)
    return "".join(" ".join(padded[row].tolist()).rstrip() + "\n" for row in table)


def layout_bytes(table: np.ndarray, words: Sequence[str]) -> int:
    """The most that `write_layout` gives, in UTF-8."""
    counts = np.bincount(table.ravel(), minlength=len(words))
    return int(counts @ [len(word.encode()) + 1 for word in _padded(counts, words)])


def _padded(counts: np.ndarray, words: Sequence[str]) -> list[str]:
    width = max(len(words[code]) for code in np.flatnonzero(counts).tolist())
    return [word.ljust(width if width <= 3 else 0) for word in words]
