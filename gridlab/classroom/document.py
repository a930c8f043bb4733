"""The parts of a printed page, and how each is set in Markdown and in the HTML that Qt renders."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gridlab.errors import printable

_MARKUP = re.compile(r"[\\`*_<>|&~$#]|\](?=[(\[:])")
_INK, _QUIET, LINE = "#1d4f91", "#444444", "#9a9a9a"
_FILLS = {"": "#ffffff", "wall": "#6b6b6b", "special": "#e6e6e6", "changed": "#e3edfb"}
_RULED = f"border-collapse: collapse; border-color: {LINE}; border-style: solid; font-size: 9pt"
_WIDTH = 660
"""Of a page's text, in CSS pixels."""


def _md(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _html(text: str) -> str:
    return html.escape(printable(text)) or "&nbsp;"


def _md_table(rows: list[list[str]], align: str) -> str:
    head, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([head, "|" + f"{align}|" * len(rows[0]), *body])


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2

    def markdown(self) -> str:
        return f"{'#' * self.level} {_md(self.text)}"

    def html(self) -> str:
        size, above = {1: (19, 0), 2: (12, 16), 3: (10, 12)}[self.level]
        style = f"font-size: {size}pt; font-weight: 600; color: {_INK}"
        tag = f"h{self.level}"
        return f'<{tag} style="margin: {above}px 0 5px 0"><span style="{style}">{_html(self.text)}</span></{tag}>'


@dataclass(frozen=True)
class Paragraph:
    text: str
    formula: bool = False

    def markdown(self) -> str:
        return "> " * self.formula + _md(self.text)

    def html(self) -> str:
        style = "margin: 6px 0 8px 24px; font-size: 12pt" if self.formula else "margin: 4px 0 6px 0"
        return f'<p style="{style}">{_html(self.text)}</p>'


class Either(NamedTuple):
    """A sentence about something that a page draws, and Markdown spells with a sign."""

    drawn: str
    spelled: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str | Either]

    def markdown(self) -> str:
        return "\n".join(f"- {_md(item if isinstance(item, str) else item.spelled)}" for item in self.items)

    def html(self) -> str:
        texts = (item if isinstance(item, str) else item.drawn for item in self.items)
        items = "".join(f'<li style="margin-bottom: 2px">{_html(text)}</li>' for text in texts)
        return f'<ul style="margin: 6px 0 4px -18px">{items}</ul>'


class Square(NamedTuple):
    text: str
    fill: str = ""
    label: str = ""
    walled: tuple[str, ...] = ()
    """The sides that have a thin wall: 'top', 'right', 'bottom' or 'left'."""

    def markdown(self) -> str:
        marks = "▁" * ("bottom" in self.walled) + "┃" * ("right" in self.walled)
        text = _md(f"{self.label}{':' * bool(self.label)} {self.text} {marks}")
        return f"**{text}**" if self.fill == "changed" else text


class Grid(NamedTuple):
    title: str
    squares: list[list[Square]]
    names: tuple[str, ...] = ()
    """Of its rows, if it is one column of states."""
    layers: tuple[str, ...] = ()
    """What is held in each, if its rows are several layers, each below the last."""

    def apart(self) -> list["Grid"]:
        rows = len(self.squares) // max(len(self.layers), 1)
        parts = enumerate(self.layers)
        return [Grid(f"{self.title}, with {held}", self.squares[k * rows :][:rows]) for k, held in parts] or [self]


@dataclass(frozen=True)
class Grids:
    """Grids of one shape, side by side as far as they fit. Columns of states make one table."""

    grids: list[Grid]

    def _tables(self) -> list["Table"]:
        tables = []
        for first in range(0, len(self.grids) * bool(self.grids[0].names), 5):
            some = self.grids[first : first + 5]
            rows = zip(some[0].names, *([row[0].text for row in grid.squares] for grid in some), strict=True)
            columns = dict.fromkeys(["State", *(grid.title for grid in some)], 100 // (1 + len(some)))
            tables.append(Table(columns, list(map(list, rows)), roomy=not all(row[0].text for row in some[0].squares)))
        return tables

    def markdown(self) -> str:
        if tables := self._tables():
            return "\n\n".join(table.markdown() for table in tables)
        parts = []
        for title, squares, *_ in (part for grid in self.grids for part in grid.apart()):
            rows = [[f"**{place}**", *map(Square.markdown, row)] for place, row in enumerate(squares)]
            parts += [f"**{_md(title)}**", _md_table([["", *map(str, range(len(squares[0])))], *rows], ":-:")]
        return "\n\n".join(parts)

    def html(self) -> str:
        if tables := self._tables():
            return "".join(f'<p style="margin: 0; font-size: 5pt">&nbsp;</p>{table.html()}' for table in tables)
        grids = [part for grid in self.grids for part in grid.apart()]
        columns, layers = len(grids[0].squares[0]), len(self.grids[0].layers)
        side = _side(grids[0])
        abreast = max(_WIDTH // (side * columns + 30), 1)
        abreast = 1 << abreast.bit_length() - 1 if layers else abreast  # so that no line ends amid a table's layers
        lines = (grids[first : first + abreast] for first in range(0, len(grids), abreast))
        return "".join(
            '<table cellspacing="0" style="margin-top: 8px"><tr>'
            + "".join(f'<td style="padding-right: 10px">{_grid(grid, side)}</td>' for grid in line)
            + "</tr></table>"
            for line in lines
        )


@dataclass(frozen=True)
class Annotated:
    """Grids and their notes, which a page sets beside a single small grid."""

    grids: Grids
    notes: Bullets

    def markdown(self) -> str:
        return f"{self.grids.markdown()}\n\n{self.notes.markdown()}"

    def html(self) -> str:
        grid, *others = (part for grid in self.grids.grids for part in grid.apart())
        width = (_side(grid) + 1) * len(grid.squares[0]) + 30
        if others or width > _WIDTH // 2:
            return f"{self.grids.html()}\n{self.notes.html()}"
        return (
            f'<table width="100%" cellspacing="0"><tr><td width="{width}">{_grid(grid, _side(grid))}</td>'
            f'<td valign="middle">{self.notes.html()}</td></tr></table>'
        )


def _side(grid: Grid) -> int:
    return min(46 if len(grid.squares) < 8 else 38, (_WIDTH - 40) // len(grid.squares[0]) - 1)


def _grid(grid: Grid, side: int) -> str:
    """Qt has no height for a cell, so padding makes it about square."""
    longest = max(len(square.label + square.text) for row in grid.squares for square in row)
    size = min(10, max(side * 1.08 / max(longest, 1), 4))
    padding = max((side * 0.85 - size * 1.55) / 2, 2)
    label = f'align="center" valign="middle" style="font-size: 7pt; color: {_QUIET}"'
    columns = range(len(grid.squares[0]))
    rows = [
        f'<td></td><td colspan="{len(columns)}"><b>{_html(grid.title)}</b></td>',
        '<td width="14"></td>' + "".join(f'<td width="{side}" {label}>{column}</td>' for column in columns),
    ]
    style = f"border: 1px solid {_QUIET}; padding: {padding:.0f}px 0; font-size: {size:.1f}pt; white-space: nowrap"
    for place, row in enumerate(grid.squares):
        squares = (
            f'<td align="center" valign="middle" bgcolor="{_FILLS[fill]}" style="{style}'
            + "".join(f"; border-{edge}: 4px solid black" for edge in walled)
            + '">'
            + f'<sup style="color: {_INK}">{_html(name)}</sup>&nbsp;' * bool(name)
            + f"{_html('' if fill == 'wall' else text)}</td>"
            for text, fill, name, walled in row
        )
        rows.append(f"<td {label}>{place}</td>{''.join(squares)}")
    return f'<table cellspacing="0" style="border-collapse: collapse"><tr>{"</tr><tr>".join(rows)}</tr></table>'


@dataclass(frozen=True)
class Table:
    """In a cell of several lines the last is the point, and those before it are set small."""

    columns: dict[str, int]
    """Each column's title, and its share of the width in percent."""
    rows: list[list[str]]
    roomy: bool = False
    """Whether it leaves room for handwriting."""

    def markdown(self) -> str:
        cells = [["<br>".join(map(_md, cell.splitlines())) for cell in row] for row in self.rows]
        return _md_table([list(map(_md, self.columns)), *cells], "---")

    def html(self) -> str:
        padding = 9 if self.roomy else 2

        def cell(text: str) -> str:
            *notes, last = text.split("\n")
            small = (f'<span style="font-size: 8pt; color: {_QUIET}">{_html(note)}</span><br>' for note in notes)
            return f'<td style="padding: {padding}px 6px">{"".join(small)}{_html(last)}</td>'

        style = 'align="left" bgcolor="#efefef" style="padding: 3px 6px; font-size: 8.5pt"'
        head = "".join(f'<th width="{share}%" {style}>{_html(title)}</th>' for title, share in self.columns.items())
        body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in self.rows)
        opening = f'<table width="100%" cellspacing="0" border="1" style="{_RULED}">'
        return f"{opening}<thead><tr>{head}</tr></thead>{body}</table>"


Part = Heading | Paragraph | Bullets | Grids | Annotated | Table
