"""Thin walls: as lines while they can be told apart, and as an image once they are many and small."""

import functools

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.same import Same
from gridlab.gui.theme import Theme
from gridlab.problems.grid.regions import Cell
from gridlab.problems.grid.thin_walls import DOWN, RIGHT

_LINES_FROM, _FEW = 8, 3000
"""Lines are drawn from this size of a cell, in pixels, or for up to so many walls in sight."""


def draw_thin_walls(painter: QPainter, at: Geometry, table: np.ndarray | None, theme: Theme) -> None:
    if table is None:
        return
    rows, columns = (slice(max(span.start - 1, 0), span.stop) for span in at.visible)
    box = at.rect(rows.start, columns.start, *table[rows, columns].shape)
    sight = rows.start, rows.stop, columns.start, columns.stop
    made = _made(Same(table), sight, (box.x(), box.y()), at.size, painter.device().devicePixelRatioF(), theme)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if isinstance(made, QImage):
        painter.drawImage(box, made)
    else:
        painter.setPen(QPen(QColor(theme.ink), _width(at.size), Qt.PenStyle.SolidLine, Qt.PenCapStyle.SquareCap))
        painter.drawLines(made)
    painter.restore()


@functools.lru_cache(4)
def _made(
    table: Same[np.ndarray],
    sight: tuple[int, ...],
    corner: tuple[float, float],
    size: float,
    density: float,
    theme: Theme,
) -> QImage | list[QLineF]:
    """It is kept, since the walls stay as they are while a run plays."""
    right, below = (table.thing[slice(*sight[:2]), slice(*sight[2:])] & side > 0 for side in (RIGHT, DOWN))
    if size >= _LINES_FROM or np.count_nonzero(right) + np.count_nonzero(below) <= _FEW:
        return _lines(*corner, size, right, below)
    return _image(size * density, right, below, theme)


def draw_aimed_edge(painter: QPainter, at: Geometry, corners: tuple[Cell, Cell], theme: Theme) -> None:
    """See-through, so that it shows whether a wall is there."""
    painter.setPen(glyphs.pen(glyphs.faded(theme.flag, 0.7), _width(at.size) + 4))
    painter.drawLine(*(at.rect(*corner).topLeft() for corner in corners))


def _width(size: float) -> int:
    return min(max(round(size * 0.075), 1 + (size >= 12)), 9)


def _runs(walls: np.ndarray) -> list[list[int]]:
    """For each unbroken run along a row: the grid line after that row, and where it begins and ends."""
    row, place = np.nonzero(np.diff(walls, axis=1, prepend=False, append=False))
    return np.stack([row[::2] + 1, place[::2], place[1::2]], 1).tolist()


def _lines(x: float, y: float, size: float, right: np.ndarray, below: np.ndarray) -> list[QLineF]:
    lines = [QLineF(x + a * size, y + k * size, x + b * size, y + k * size) for k, a, b in _runs(below)]
    return lines + [QLineF(x + k * size, y + a * size, x + k * size, y + b * size) for k, a, b in _runs(right.T)]


def _image(size: float, right: np.ndarray, below: np.ndarray, theme: Theme) -> QImage:
    """`size` is in the device's pixels. A wall takes its cell's last pixel or, if that leaves no floor, shades it."""
    down, across = (np.arange(max(round(count * size), 1)) for count in right.shape)
    rows, columns = down * right.shape[0] // len(down), across * right.shape[1] // len(across)
    if size >= 2:
        last_row, last_column = (np.diff(cells, append=-1) != 0 for cells in (rows, columns))
        upright, level = (walls[rows].take(columns, 1) for walls in (right, below))
        opacity = (upright & last_column | level & last_row[:, None]) * np.uint8(min(60 * size, 255))
    else:
        count = right.view(np.uint8) + below.view(np.uint8)
        if size >= 1:
            count = count[rows].take(columns, 1)
        else:
            count = np.add.reduceat(np.add.reduceat(count, columns, 1, np.uint32), rows, 0, np.uint32)
        # A lone wall is dark, and a maze is light enough for the values to show through.
        opacity = (count * np.float32(min(200 * min(size, 1), 60 / count.mean()))).clip(0, 255)
    return glyphs.tint(opacity, theme.ink)
