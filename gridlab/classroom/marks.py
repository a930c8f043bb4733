"""A class's marks, and the tables that they are saved as."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from gridlab import disk
from gridlab.classroom.assignment import added
from gridlab.errors import counted, listing, printable
from gridlab.formats import tables
from gridlab.kinds import Kind

_DETAILS = ("world", "row", "col", "expected", "actual", "cause", "message")
_POINTS = ("points", "out_of", "total", "feedback")
_FOR_PROGRAMS = ("file", "verdict", *_DETAILS, "student", "algorithm", "function", *_POINTS)
_FOR_PEOPLE = ("student", "algorithm", "verdict", *_POINTS, "file", "function", *_DETAILS)
_TABS = tables.Dialect("\t", infinity=tables.EXCEL.infinity)
_WIDTHS = {"student": 30, "algorithm": 18, "feedback": 90, "file": 30, "function": 18, "text": 90}
_LONGEST_CELL = 32_767


class Mark(NamedTuple):
    """One student's result for one algorithm. The fields from `world` on are those of a `Verdict`."""

    student: str
    algorithm: str
    verdict: str
    """'pass', 'fail', 'error' if there was nothing to load, or 'unmarked' if the student is not the reason."""
    points: float | None
    out_of: float
    feedback: str
    """One line: the verdict, its cause and any remarks."""
    file: str
    message: str
    text: str
    """The whole feedback, for a font of fixed width."""
    function: str = ""
    world: str | None = None
    row: int | None = None
    col: int | None = None
    expected: float | None = None
    actual: float | None = None
    cause: str = ""


class Marks(tuple[Mark, ...]):
    """In the order of the students, then of the algorithms. `pandas.DataFrame(marks)` makes a table of them."""

    stopped = False
    """Whether the marking was cancelled before its end."""

    def __repr__(self) -> str:
        return self.summary

    @property
    def totals(self) -> dict[str, float | None]:
        """By student. None while any of their work is unmarked, since a part would pass for the whole."""
        points: dict[str, list[Any]] = {}
        for mark in self:
            points.setdefault(mark.student, []).append(mark.points)
        return {student: None if None in each else added(each) for student, each in points.items()}

    @property
    def summary(self) -> str:
        totals, short = self.totals, {mark.student for mark in self if mark.verdict != "pass"}
        counts = Counter(
            "not marked" if total is None else "did not pass" if student in short else "passed"
            for student, total in totals.items()
        )
        parts = [f"{counts[word]:,} {word}" for word in ("passed", "did not pass", "not marked") if counts[word]]
        return f"{'Stopped. ' * self.stopped}{counted(len(totals), 'student')}: {listing(parts) or 'no marks'}."

    def lines(self, dialect: tables.Dialect = tables.PLAIN) -> list[str]:
        """CSV for programs."""
        return [tables.text_row(row, dialect) for row in self._rows(_FOR_PROGRAMS)]

    def save(self, path: disk.FilePath, dialect: tables.Dialect | None = None) -> None:
        """A workbook if the name ends in .xlsx. Else CSV: in `dialect`, or as any Excel reads it.

        That is UTF-16 with tabs. Excel splits UTF-8 at the system's list separator, and a line `sep=,` makes it
        forget the encoding.
        """
        if disk.located(path).suffix.lower() == ".xlsx":
            data = self._workbook()
        elif dialect:
            data = (dialect.opening + "".join(self.lines(dialect))).encode(errors="replace")
        else:
            lines = ("\t".join(map(_in_any_locale, row)) + "\r\n" for row in self._rows(_FOR_PEOPLE))
            data = ("\ufeff" + "".join(lines)).encode("utf-16-le")
        with disk.replacing(path, Kind.MARKS) as file:
            file.write(data)

    def _rows(self, columns: tuple[str, ...]) -> Iterator[Iterable[Any]]:
        totals = self.totals
        yield columns
        for mark in self:
            cells = mark._asdict() | {"total": totals[mark.student]}
            yield [_whole(cells[name]) if name in _POINTS else cells[name] for name in columns]

    def _workbook(self) -> bytes:
        from openpyxl import Workbook
        from openpyxl.styles import Font

        book = Workbook()
        book.properties.creator, book.properties.title = "GridLab", "Marks"
        book.remove(book.active)
        sheets = {"Marks": self._rows((*_FOR_PEOPLE, "text")), "Totals": [("student", "total"), *self.totals.items()]}
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for top, row in enumerate(rows, 1):
                for left, value in enumerate(row, 1):
                    if isinstance(value, float) and not math.isfinite(value):
                        value = _in_any_locale(value)
                    if isinstance(value, str):  # or a name that begins with = would be a formula
                        sheet.cell(top, left, printable(value)[:_LONGEST_CELL]).data_type = "s"
                    else:
                        sheet.cell(top, left, value)
            for cell in sheet[1]:
                cell.font = Font(bold=True)
                sheet.column_dimensions[cell.column_letter].width = _WIDTHS.get(cell.value, 10)
            sheet.freeze_panes = "B2"
        book.save(data := io.BytesIO())
        return data.getvalue()


def _whole(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _in_any_locale(cell: Any) -> str:
    """2.5 is written 25E-1. Where the decimal mark is a comma, Excel takes 2.5 for the second of May."""
    if isinstance(cell, float) and math.isfinite(cell):
        number = Decimal(f"{cell + 0.0:.12g}")
        exponent = int(number.as_tuple().exponent)
        return f"{number.scaleb(-exponent):f}" + f"E{exponent}" * bool(exponent)
    text = tables.text_row([cell], _TABS)[:-1]
    # LibreOffice offers to split at commas and semicolons too.
    return f'"{text}"' if {",", ";"} & set(text) and not text.startswith('"') else text
