"""A sheet of a workbook as the text that copying it would give: cells between tabs."""

import csv
import io
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from gridlab.errors import Error, listing, quote

_MOST_CELLS = 2**24
_TOO_LARGE = f"The sheet is larger than the limit of {_MOST_CELLS:,} cells."
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}[1-9]\d{0,6}:[A-Z]{1,3}[1-9]\d{0,6})"')
_BLACK, _WHITE = {"000000", "theme1", "indexed0", "indexed8"}, {"FFFFFF", "theme0", "indexed1", "indexed9"}


def read_sheet(data: bytes, wanted: Callable[[str], object] | None = None) -> tuple[str, tuple[str, ...]]:
    """The text and the notes of a sheet that begins as `wanted`, or else of the one that was open on saving."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Book(data).read(wanted)
    except (Error, MemoryError):
        raise
    except Exception:  # the library lets through whatever its ZIP and XML readers raise
        raise Error("This workbook is damaged, or is none. Save it again as .xlsx or CSV.") from None


class _Book:
    def __init__(self, data: bytes) -> None:
        self._data, self._ruled = data, False
        self._fills: dict[str, tuple[str, str]] = {}
        """Each colour's symbol, and a cell that has it."""
        self._behind: dict[tuple[int, int], str] = {}
        """The colours of cells that hold something too."""
        self._boxed: set[tuple[int, int]] = set()
        """The empty cells with a border all round."""

    def read(self, wanted: Callable[[str], object] | None) -> tuple[str, tuple[str, ...]]:
        book = self._open(results=False)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        shown.sort(key=lambda sheet: sheet is not book.active)
        heads = {sheet: _text(list(itertools.islice(self._rows(sheet, bool(wanted)), 100))) for sheet in shown}
        filled = [sheet for sheet in shown if heads[sheet].strip()] or shown[:1]
        table = next((sheet for sheet in filled if wanted and wanted(heads[sheet])), None)
        sheet, self._fills, self._behind, self._boxed, self._ruled = table or filled[0], {}, {}, set(), False
        rows = list(self._rows(sheet, bool(wanted) and not table, whole=True))
        self._tell_apart(rows)
        _spread(rows, _merged(sheet))
        notes = ["Empty cells with a border all round belong to the map."] * _take_in(rows, self._boxed)
        if others := [quote(other.title) for other in filled if other is not sheet]:
            notes.append(f"The sheet {quote(sheet.title)} is read, and not {listing(others)}.")
        if named := [f"{name} is the colour of {cell}" for name, cell in self._fills.values()]:
            notes.append(f"In the map, {listing(named)}.")
        if self._ruled:
            notes.append("The cells' borders are not read as walls.")
        return _text(rows), tuple(notes)

    def _open(self, results: bool) -> Any:
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
        return book

    def _rows(self, sheet: Any, drawn: bool, whole: bool = False) -> Iterator[list[str]]:
        results, room = None, _MOST_CELLS
        for number, cells in enumerate(sheet.iter_rows()):
            if (room := room - len(cells) - 1) < 0:
                raise Error(_TOO_LARGE)
            formulas = [place for place, cell in enumerate(cells) if whole and cell.data_type == "f"]
            if formulas and results is None:  # the library gives formulas or their results, but not both
                results = itertools.islice(self._open(results=True)[sheet.title].iter_rows(), number, None)
            cells = cells if results is None else next(results)
            for cell in map(cells.__getitem__, formulas):
                if cell.value is None and cell.data_type == "n":
                    raise Error(
                        f"The formula in {cell.coordinate} has no result. Open the workbook, and save it again."
                    )
            row = [self._cell(cell, drawn) for cell in cells]
            while row and not row[-1]:
                row.pop()
            yield row

    def _cell(self, cell: Any, drawn: bool) -> str:
        styled = drawn and getattr(cell, "has_style", False)
        if styled and not self._ruled:
            self._ruled = any(side and side.style for side in (cell.border.right, cell.border.bottom))
        colour = _colour(cell) if styled else ""
        if cell.value is None:
            sides = ("left", "right", "top", "bottom") if styled and not colour else ()
            if sides and all(getattr(getattr(cell.border, side), "style", None) for side in sides):
                self._boxed.add((cell.row - 1, cell.column - 1))
            return colour and self._symbol(colour, cell.row - 1, cell.column - 1)
        if colour:
            self._behind[cell.row - 1, cell.column - 1] = colour
        # Excel shows 15 digits.
        return f"{cell.value:.15g}" if isinstance(cell.value, float) else " ".join(str(cell.value).splitlines())

    def _symbol(self, colour: str, row: int, column: int) -> str:
        from openpyxl.utils import get_column_letter

        if colour not in self._fills:
            name = "█" if colour in _BLACK else f"@{len(self._fills) + 1}"
            self._fills[colour] = name, f"{get_column_letter(column + 1)}{row + 1}"
        return self._fills[colour][0]

    def _tell_apart(self, rows: list[list[str]]) -> None:
        """Cells that hold the same and differ only in their fill are different symbols, such as 0 and 0█."""
        texts = {(y, x): rows[y][x] for y, x in self._behind if x < len(rows[y])}
        everywhere = Counter(itertools.chain(*rows) if texts else ())
        alike = Counter((text, self._behind[place]) for place, text in texts.items())
        for (y, x), text in texts.items():
            if alike[text, self._behind[y, x]] < everywhere[text]:
                rows[y][x] += self._symbol(self._behind[y, x], y, x)


def _colour(cell: Any) -> str:
    """A name for its fill, or '' if that is white."""
    if not getattr(cell.fill, "patternType", None):
        return ""
    colour = cell.fill.fgColor
    name = colour.value[-6:].upper() if colour.type == "rgb" else f"{colour.type}{colour.value}"
    name += f"{colour.tint:+.2f}" * bool(colour.tint)
    return "" if name in _WHITE else name


def _merged(sheet: Any) -> list[Any]:
    """The ranges of merged cells, which the library leaves out when it reads row by row."""
    from openpyxl.worksheet.cell_range import CellRange

    found, part = set[bytes](), b""
    with sheet._get_source() as source:
        while more := source.read(2**20):
            part = part[-100:] + more
            found.update(_MERGED.findall(part) if b"mergeCell" in part else ())
    return [CellRange(it.decode()) for it in sorted(found)]


def _spread(rows: list[list[str]], merged: list[Any]) -> None:
    """Each cell of a merged range holds what the range shows. A title across the table stays in one."""
    room = _MOST_CELLS
    for area in merged:
        top, left, width = area.min_row - 1, area.min_col - 1, area.size["columns"]
        text = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        if not text:
            continue
        alone = not any(rows[top][:left] + rows[top][area.max_col :])
        if alone and width > 1 and (" " in text or (len(text) > 4 and text[0].isalpha() and not any(rows[:top]))):
            del rows[top][left + 1 :]  # its fill
            continue
        if (room := room - area.max_col * area.size["rows"]) < 0:
            raise Error(_TOO_LARGE)
        rows += [[] for _ in range(area.max_row - len(rows))]
        for row in rows[top : area.max_row]:
            row += [""] * (left - len(row))
            row[left : area.max_col] = [text] * width


def _take_in(rows: list[list[str]], boxed: set[tuple[int, int]]) -> bool:
    """Where ruled cells are left empty for floor, those around all that is written or filled are floor too."""
    used = [(y, x) for y, row in enumerate(rows if boxed else ()) for x, cell in enumerate(row) if cell]
    if not used:
        return False
    down, across = (range(min(places), max(places) + 1) for places in zip(*used, strict=True))
    inside = sum(y in down and x in across for y, x in boxed)
    if inside in (0, len(boxed)):
        return False
    for y, x in boxed:
        rows[y] += [""] * (x + 1 - len(rows[y]))
        rows[y][x] = rows[y][x] or "."
    return True


def _text(rows: list[list[str]]) -> str:
    """Empty columns beside the table go. Empty rows above it stay, so that a line's number is the row's."""
    while rows and not rows[-1]:
        rows.pop()
    left = min((next(place for place, cell in enumerate(row) if cell) for row in rows if row), default=0)
    width, text = max(map(len, rows), default=0), io.StringIO()
    if width * len(rows) > _MOST_CELLS:
        raise Error(_TOO_LARGE)
    squared = ((row + [""] * (width - len(row)))[left:] if row or width > left + 1 else [] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(squared)
    return text.getvalue()
