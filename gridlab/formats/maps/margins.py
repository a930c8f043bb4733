"""What stands around a map and is no part of it: titles, headers, brackets from code, and a sheet's labels."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from gridlab.errors import Error, counted, quote
from gridlab.formats.maps.guess import WORDS
from gridlab.formats.maps.table import EMPTY, symbol_of
from gridlab.formats.separators import split
from gridlab.numbers import number_in
from gridlab.problems.grid.layout import MAX_CELLS

_SIZE = re.compile(r"""[ \t"]*([1-9]\d{0,6})(?:[ \t"]*[,;|x×\t\n ][ \t"]*([1-9]\d{0,6}))?[ \t",;|]*""", re.I)
_CODE = re.compile(r"\s*+(?:\w++\s*+=\s*+)?(?:[\w.]*array)?(?=[\[({])")
_INNERMOST = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
_STRING = re.compile(r"""["']([^"'\n]*+)["']""")
_RULE = re.compile(
    r"(?:\b(?:gamma|γ|discount|noise|slip|\w*reward|cost|start|goal|end|terminal|wall|wind)s?\W*|=[\s(\[+−.-]*)\d", re.I
)
"""Such as 'discount 0.9', 'start: (2, 0)' or 'G = +10'."""


def without_brackets(text: str) -> str:
    """A line for each row of nested lists, or of a list of strings."""
    if opening := _CODE.match(text):
        code = text[opening.end() :]
        lists = _INNERMOST.findall(code)
        if len(lists) == 1 and not _STRING.search(code) and ";" in code.partition("]")[0]:  # MATLAB's rows
            lists = lists[0].strip("; \n").split(";")
        rows = [" ".join(row.split("\n")).strip().removesuffix(",") for row in lists]
        if not _INNERMOST.sub("", code).strip("[](){},; \t\n") and all(re.search(r"\S[\s,]|\"|'", row) for row in rows):
            text = "\n".join(rows)
    if text.lstrip().startswith(("'", '"')):
        strings = _STRING.findall(text)
        one_a_line = all(len(_STRING.findall(line)) <= 1 for line in text.split("\n"))
        # Strings of one length side by side are rows; quoted cells are short, or numbers, or words.
        rows_in_a_line = "\n" not in text.strip() and len({*map(len, strings)}) == 1 and not WORDS.intersection(strings)
        rows_in_a_line = rows_in_a_line and len(strings[0]) > 1 and symbol_of(strings[0])[0] not in "+-"
        if (one_a_line or rows_in_a_line) and not _STRING.sub("", text).strip(", \t\n"):
            return "\n".join(strings)
    return text


def without_underline(lines: list[str]) -> list[str]:
    """Leave out a rule below a title, if the map has no use for its character."""
    for place, line in enumerate(map(str.strip, lines[1:5]), 1):
        below = lines[place + 1 :]
        if re.fullmatch(r"([-=~*_])\1{2,}", line) and is_prose(lines[place - 1]):
            unused = not any(re.search(re.escape(line[0]) + r"(?!\d)", row) for row in below)
            return lines[:place] + below if unused else lines
    return lines


def is_prose(line: str) -> bool:
    """Whether a line has a word, rather than a run of cells such as SFFH."""
    for word in re.findall(r"[^\W\d_]{2,}", line[:300].lower()):
        rare = set(word) - set("sfhgwx")
        if word not in WORDS and len(rare) >= 2 and (len(set(word)) >= 3 or not word.isascii()):
            return True
    return False


def cells_of(line: str, separator: str) -> list[str]:
    """With no separator, each character is a cell. Of a huge line, only enough to be refused."""
    return split(line, separator, 2 * MAX_CELLS) if separator else list(line[: 2 * MAX_CELLS])


def is_blank(line: str, separator: str) -> bool:
    return not line.strip(' \t"' + separator)


def is_size(line: str) -> bool:
    return bool(_SIZE.fullmatch(line))


def without_titles(lines: list[str], sample: list[str], separator: str, notes: list[str]) -> list[str]:
    """Leave out empty rows and prose at both ends. `sample` holds lines that are surely rows."""
    rows = [cells_of(line, separator) for line in sample]
    known, widths = set(map(symbol_of, set().union(*rows))), set(map(len, rows))

    def outside(line: str) -> bool:
        if not is_prose(line):
            return is_blank(line, separator)
        cells = cells_of(line.removeprefix("# ") if separator else line, separator)
        shared = [symbol in known for symbol in map(symbol_of, cells) if symbol != EMPTY]
        return not any(shared) or (len(cells) not in widths and 2 * sum(shared) <= len(shared))

    first = next((place for place, line in enumerate(lines) if not outside(line)), len(lines))
    past = next((place for place in range(len(lines), first, -1) if not outside(lines[place - 1])), first)
    around = [line for line in lines[:first] + lines[past:] if not is_blank(line, separator)]

    def like_a_row(line: str) -> bool:
        cells = [cell.strip() for cell in cells_of(line, separator)]
        words = len(cells) > 1 and len(cells) in widths and all(cell and " " not in cell for cell in cells)
        # Between spaces, a title can have as many words as a row has cells, but it does not repeat them.
        return bool(separator) and words and (separator != " " or len(set(cells)) < len(cells))

    if first < past:
        _check_skipped(around, lines[first:past], like_a_row)
    for where, margin in (("above", lines[:first]), ("below", lines[past:])):
        if prose := [line.strip(' \t"' + separator) for line in margin if not is_blank(line, separator)]:
            notes.append(f"The text {where} the map is skipped: {quote(' / '.join(prose))}.")
        elif any(line.strip() for line in margin):
            notes.append(f"Empty rows {where} the map are skipped.")
    return lines[first:past]


def _check_skipped(skipped: list[str], kept: list[str], like_a_row: Callable[[str], bool] = lambda line: False) -> None:
    """Only a few lines of prose may be left out: anything more could change what the file means."""
    for line in skipped:
        numeric = [number_in(word) is not None for word in re.findall(r"[^\s,;|:()\[\]]+", line[:300])]
        if _RULE.search(line[:300]) or sum(numeric) > max(1, len(numeric) / 2) or like_a_row(line):
            raise Error(
                f"The line {quote(line.strip())} looks like data, but is no row of a map. "
                "If the rest is a map, remove this line."
            )
    if len(skipped) > 2 * len(kept) or sum(map(len, skipped)) > max(sum(map(len, kept)), 200):
        raise Error(
            f"Most of this is not a map: {counted(len(skipped), 'line')} of other text, "
            f"such as {quote(skipped[0].strip())}. If there is a map in it, remove the rest."
        )


def skipped(around: list[str], kept: list[str]) -> list[str]:
    """The note on text around a map, if it may be left out."""
    _check_skipped(around, kept)
    return [f"The text around the map is skipped: {quote(' / '.join(map(str.strip, around)))}."] * bool(around)


def without_size(lines: list[str], separator: str) -> tuple[list[str], tuple[int, ...]]:
    """The lines below a stated size such as '3,5', and that size."""
    for count in (2, 1):
        size = _SIZE.fullmatch("\n".join(lines[:count]))
        body = [line for line in lines[count:] if not is_blank(line, separator)] if size else []
        if not (size and body):
            continue
        stated = int(size[1]), int(size[2] or size[1])
        widths = {len(cells_of(line.rstrip(), separator)) for line in body[:50]}
        fits = stated[0] > 1 and any(sorted(stated) == sorted((len(body), width)) for width in widths)
        unlike_a_row = not separator or len(cells_of(lines[0], separator)) not in widths
        if fits or (count == 1 and size[2] and unlike_a_row and size[1] not in "".join(body[:50])):
            return lines[lines.index(body[0], count) :], stated
    return lines, ()


def without_labels(codes: np.ndarray, symbols: Sequence[str], notes: list[str]) -> np.ndarray:
    """Leave out the numbers or letters that a spreadsheet or pandas puts above the columns and beside the rows."""

    def counting(part: np.ndarray, least: int) -> bool:
        labels = [symbols[code].lower() for code in part[:26]]
        runs = (list(map(str, range(26))), list(map(str, range(1, 27))), list("abcdefghijklmnopqrstuvwxyz"))
        return len(labels) >= least and any(labels == run[: len(labels)] for run in runs)

    if symbols[codes[0, 0]] == EMPTY and counting(codes[0, 1:], 2) and counting(codes[1:, 0], 2):
        notes.append("The first row and the first column are labels.")
        return codes[1:, 1:]
    if len(codes) > 1 and counting(codes[0], 5):
        notes.append("The first row holds the columns' labels.")
        codes = codes[1:]
    if codes.shape[1] > 1 and counting(codes[:, 0], 5):
        notes.append("The first column holds the rows' labels.")
        codes = codes[:, 1:]
    return codes
