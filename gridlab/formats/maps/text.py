"""Text as a table of symbols: find what separates the cells, split the lines, and square the rows off."""

import itertools
import re
import textwrap
from collections import Counter, defaultdict

import numpy as np

from gridlab.errors import Error, counted, quote
from gridlab.formats.maps import margins
from gridlab.formats.maps.table import EMPTY, Table, check_symbols, compact, symbol_of
from gridlab.formats.separators import NAMES, separators, without_markup
from gridlab.numbers import may_be_thousands, number_in
from gridlab.problems.grid.layout import MAX_CELLS, check_size

_FLOORS = frozenset("._-0")
_NO_MAP = "There is no map in this text."
_TOO_LARGE = f"The map is past the limit of {MAX_CELLS:,} cells (2048×2048)."


def text_table(text: str, sheet: bool = False) -> Table:
    """A workbook's `sheet` has tabs between its cells."""
    notes: list[str] = []
    lines = margins.without_underline(margins.without_brackets(text).split("\n"))
    separator = "\t" if sheet else separator_of(lines)
    if not separator and all(re.search(r"[a-z]{2} [a-z]{2}", it) and margins.is_prose(it) for it in _sample(lines)):
        raise Error(_NO_MAP)
    if not sheet:
        notes.append(f"Cells are separated by {NAMES[separator]}." if separator else "Each character is a cell.")
    lines, stated = margins.without_size(margins.without_titles(lines, _sample(lines), separator, notes), separator)
    return rows_table(_without_side_columns(lines) if sheet else lines, separator, notes, stated)


def rows_table(lines: list[str], separator: str, notes: list[str], stated: tuple[int, ...] = ()) -> Table:
    """From lines that are all rows. `stated` is the size that a header gives."""
    if not lines:
        raise Error(_NO_MAP)
    lines, separator, unsure = _unpadded(lines, separator, notes)
    codes, symbols, widths, unclear = _coded(lines, separator)
    codes, unsure_rows = _squared(codes, symbols, widths, lines, separator, notes)
    if separator:
        codes = margins.without_labels(codes, symbols, notes)
    check_size(*codes.shape)
    if stated:
        verdict = "" if sorted(stated) == sorted(codes.shape) else ", which is not the size of the map below it"
        notes.append(f"The header states the size {'×'.join(map(str, stated))}{verdict}.")
    codes, used = compact(codes, symbols)
    notes += [f"{quote(symbol)} could be thousands or decimals." for symbol in used if symbol in unclear][:1]
    suspects = frozenset(used) & (unclear | {EMPTY} if unsure or unsure_rows else unclear)
    return Table(codes, used, "sheet" if separator else "characters", (*notes,), suspects)


def plain(text: str) -> str:
    """One kind of line end and of space, and nothing invisible."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ").rstrip("\x1a\n")
    text = re.sub("[\ufeff\ufe0f\u200b]", "", text)
    if text.count("\n") > MAX_CELLS:
        raise Error(_TOO_LARGE)
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        raise Error(f"This is not a text map: it has the control character {quote(control[0])}.")
    return without_markup(text)


def _without_side_columns(lines: list[str]) -> list[str]:
    """A sheet has no edge, so a column that held only a title or a footnote is no part of the map."""
    filled = [line for line in lines if line.strip("\t")]
    left = min((len(line) - len(line.lstrip("\t")) for line in filled), default=0)
    right = min((len(line) - len(line.rstrip("\t")) for line in filled), default=0)
    return [line[left : len(line) - right] for line in lines]


def _sample(lines: list[str]) -> list[str]:
    """Some lines that are surely rows, to learn the layout from."""
    filled = list(itertools.islice((line[:20_000] for line in lines if line.strip(' \t",;')), 100))
    if not filled:
        raise Error(_NO_MAP)
    rows = [line for line in filled if not margins.is_prose(line)] or filled
    return rows[1:] if len(rows) > 1 and margins.is_size(rows[0]) else rows


def separator_of(lines: list[str]) -> str:
    """What stands between the cells; '' if each character is one."""
    sample = _sample(lines)
    if (mark := separators(sample)[0]) != " ":
        return mark
    rows = [line.split() for line in sample]
    if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
        return ""
    words = {symbol_of(word) for word in set().union(*rows)}
    # A run such as ## or XXX is several cells of a maze, whose spaces are cells too.
    if any(number_in(word) is None and re.search(r"\W.|.\W|^(.)\1|(.)\2\2", word) for word in words):
        return ""
    if words & _FLOORS:
        return " "
    if len({*map(len, rows)}) > 1:
        return " " if _pitch(sample) > 1 else ""
    # Among nothing but walls, a start and a goal, the spaces must be the floor.
    return "" if {word.lower() for word in words} <= {*"#xw%|sgabe"} else " "


def _pitch(lines: list[str]) -> int:
    """2 or 3 if the cells stand that far apart, so that a missing one is a space; otherwise 1."""
    for pitch in (2, 3):
        used = [any(line[offset::pitch].strip() for line in lines) for offset in range(pitch)]
        if sum(used) == 1:
            return pitch
    return 1


def _unpadded(lines: list[str], separator: str, notes: list[str]) -> tuple[list[str], str, bool]:
    """The lines without the spaces that are no cells, their separator, and whether an indent is in doubt."""
    if separator == " " and (pitch := _pitch(lines)) > 1 and len({len(line.split()) for line in lines} - {0}) > 1:
        offset = (len(lines[0]) - len(lines[0].lstrip())) % pitch
        lines, separator = [line.rstrip()[offset::pitch] for line in lines], ""
    if separator:
        return lines, separator, False
    trimmed = [line.rstrip() for line in lines]
    if max(map(len, trimmed)) < max(map(len, lines)):
        notes.append("Spaces past the last column are skipped.")
    if not all(line[0].isspace() for line in trimmed if line):
        return trimmed, "", False
    flush = textwrap.dedent("\n".join(trimmed))
    if " " in flush:
        notes.append("Every line begins with spaces, which count as cells. If they are an indent, remove it.")
        return trimmed, "", True
    notes.append("The indent is skipped.")
    return flush.split("\n"), "", False


def _coded(lines: list[str], separator: str) -> tuple[np.ndarray, list[str], np.ndarray, set[str]]:
    """Codes, with 0 for an empty or missing cell; their symbols; each row's width; and the symbols such as 1,000."""
    room = MAX_CELLS * 1.01  # labels and empty columns have yet to go
    if separator != " " and sum(line.count(separator) - 1 for line in lines) > room:
        raise Error(_TOO_LARGE)
    spellings: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
    rows, widest, filled = [], 0, 0
    for line in lines:
        cells = margins.cells_of(line, separator) if line.strip() or (separator in line and separator == "\t") else []
        widest, filled = max(widest, len(cells)), filled + bool(cells)
        if widest * max(filled, len(lines) // 2) > room:
            raise Error(_TOO_LARGE)
        rows.append(np.fromiter(map(spellings.__getitem__, cells), np.int32, len(cells)))
        check_symbols(len(spellings))
    widths = np.array([len(row) for row in rows])
    codes = np.zeros((len(rows), widest), np.int32)
    codes[np.arange(widest) < widths[:, None]] = np.concatenate(rows)
    decimal = "" if separator == ";" else "."  # a map can ask, so between semicolons it trusts neither mark
    symbols = [symbol_of(cell, decimal) for cell in spellings]
    unclear = {symbol_of(cell, decimal) for cell in spellings if may_be_thousands(cell.strip("'\" \t"), decimal)}
    first_spelling = np.array([symbols.index(symbol) for symbol in symbols], np.int32)
    return first_spelling[codes], symbols, widths, unclear


def _squared(
    codes: np.ndarray, symbols: list[str], widths: np.ndarray, lines: list[str], separator: str, notes: list[str]
) -> tuple[np.ndarray, bool]:
    """Settle short rows, empty rows and empty outer columns. Also says whether the empty cells are in doubt."""
    filled = codes != 0
    rows, columns = filled.any(1), np.flatnonzero(filled.any(0))
    if not len(columns):
        raise Error(_NO_MAP)
    left, right = columns[0], columns[-1] + 1
    gaps = (~filled & (np.arange(codes.shape[1]) < widths[:, None]))[rows, left:right].any()
    has_floor = not _FLOORS.isdisjoint(symbols) and "|" not in symbols  # beside bars, a dash is a wall
    unsure = False
    if separator and right - left < codes.shape[1]:
        if has_floor or not gaps or separator == "|":
            notes.append("Empty columns beside the map are skipped.")
            codes, widths = codes[:, left:right], np.minimum(widths, right) - left * (widths > 0)
        else:
            notes.append("An outer column is wholly empty, and counts as cells. Remove it if it is no part of the map.")
            unsure = right < codes.shape[1]  # some programs end every line with a separator

    # An editor trims a maze's row of spaces to nothing, so there an empty line is a row.
    double_spaced = len(rows) > 3 and not rows[1::2].any()
    keep = widths > 0 if separator or not gaps or double_spaced else np.ones(len(rows), bool)
    if not keep.all():
        heights = [len(list(run)) for kept, run in itertools.groupby(keep) if kept]
        if len(heights) > 1 and min(heights) > 1 and len(set(heights)) == 1:
            raise Error(f"An empty line follows row {heights[0] - 1}. Remove it, or keep one map in each file.")
        notes.append("Empty lines within the map are skipped.")

    if (widths[keep] != codes.shape[1]).any():
        if not gaps or has_floor:
            usual = Counter(widths[keep].tolist()).most_common(1)[0][0]
            if len(odd := np.flatnonzero(keep & (widths != usual))):
                row = odd[0]
                raise Error(f"Row {row}, {quote(lines[row])}, has {counted(widths[row], 'cell')}; others have {usual}.")
        notes.append("Short rows are filled up with empty cells.")
    if (keep & ~rows).any() and not gaps and has_floor:
        unsure = True
        notes.append("A row within the map is wholly empty. Remove it if it is no part of the map.")
    return codes[keep], unsure
