"""What stands around the grid: row and column numbers, a thin grid's values, and the colour bar."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.board import NUMBERS_FROM, wedge_numbers_from
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.scale import Scale, field
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import ARROWS
from gridlab.runs.snapshot import Snapshot


def grid_area(whole: QRectF, shape: tuple[int, int], text: float, bar: bool) -> QRectF:
    """The room that is left for the cells, with type `text` pixels high."""
    left = text * (1 + 0.65 * len(str(shape[0] - 1)))
    return whole.adjusted(left, text * 1.7, -text * (6.8 if bar else 0.7), -text * 0.7)


def draw_axes(painter: QPainter, at: Geometry, text: float, theme: Theme, called: Mapping[int, str]) -> None:
    """Along a single row or column, a cell's label takes the place of its number if it fits."""
    shown, (rows, columns) = at.shown, at.visible
    metrics = QFontMetricsF(glyphs.font(int(text * 0.9)))

    def name(place: int, alone: bool, width: float) -> str:
        label = called.get(place) if alone else None
        return label if label and metrics.horizontalAdvance(label) <= width else str(place)

    painter.setFont(glyphs.font(int(text * 0.9)))
    painter.setPen(QColor(theme.soft))
    every = glyphs.one_in(at.size, text * (0.5 + 0.7 * len(str(max(at.shape)))))
    for row in range(-(-rows.start // every) * every, rows.stop, every):
        if shown.top() <= (y := at.centre(row, 0).y()) <= shown.bottom():
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            words = name(row, at.shape[1] == 1, text * 1.2)
            painter.drawText(QRectF(shown.left() - 100 - text * 0.45, y - text, 100, 2 * text), flags, words)
    for column in range(-(-columns.start // every) * every, columns.stop, every):
        if shown.left() <= (x := at.centre(0, column).x()) <= shown.right():
            words = name(column, at.shape[0] == 1, min(at.size * every - 4, 100))
            painter.drawText(QRectF(x - 50, shown.top() - text * 1.5, 100, text * 1.4), glyphs.CENTRED, words)


def draw_beside(
    painter: QPainter, at: Geometry, shot: Snapshot, view: str, scale: Scale, text: float, theme: Theme
) -> bool:
    """The numbers that a single row or column has no room for, below it or to its left. Returns whether they fit."""
    numbers, mdp, shown = field(shot, view), shot.mdp, at.shown
    if numbers is None or mdp is None or 1 not in at.shape or view == "policy":
        return False
    by_action = view == "action-values" and shot.q is not None
    table = shot.q if by_action and shot.q is not None else numbers[:, None]
    across, small = at.shape[0] == 1, min(text * 0.92, at.size * 0.95)
    upright = not across or at.size >= text * 2.1
    depth = text * (1.3 if across and upright else 3)
    room = at.area.bottom() - shown.bottom() if across else shown.left() - at.area.left() - text * 2.6
    if at.size >= (wedge_numbers_from(mdp.actions) if by_action else NUMBERS_FROM):
        return False
    if small < 8 or room < depth * table.shape[1]:
        return False
    visible = at.visible[across]
    for column in range(table.shape[1]):
        line = shown.bottom() + depth * (column + 0.55)
        line = line if across else shown.left() - text * 2.6 - depth * (table.shape[1] - column - 0.5)
        if by_action:
            x, y = (shown.left() - text * 0.8, line) if across else (line, shown.top() - text * 0.8)
            glyphs.write(painter, QRectF(x - 20, y - 20, 40, 40), ARROWS[mdp.actions[column]], text, theme.soft)
        for state in range(at.states.start + visible.start, at.states.start + visible.stop):
            centre = at.centre(*at.cell_of(state))
            if (mdp.live if by_action else mdp.present)[state] and shown.contains(centre):
                painter.save()
                painter.translate(*((centre.x(), line) if across else (line, centre.y())))
                painter.rotate(0 if upright else -90)
                width = at.size - 2 if across and upright else depth - 2
                words = scale.label(float(table[state, column]), 2)
                glyphs.write(painter, QRectF(-width / 2, -text, width, 2 * text), words, small, theme.ink)
                painter.restore()
    return True


def draw_colour_bar(painter: QPainter, shown: QRectF, room: float, scale: Scale, text: float, theme: Theme) -> None:
    """To the right of `shown` and within a height of `room`."""
    height = min(max(shown.height() * 0.6, text * 7), room - text)
    bar = QRectF(shown.right() + text * 2.1, shown.center().y() - height / 2, text * 0.9, height)
    colours = scale.colours(np.linspace(scale.high / 2, scale.low / 2, 256) * 2, theme)
    painter.drawImage(bar, glyphs.image(colours[:, None]))
    painter.setPen(QColor(theme.line))
    painter.setBrush(glyphs.NO_BRUSH)
    painter.drawRect(bar)
    painter.setFont(glyphs.font(int(text * 0.9)))
    painter.setPen(QColor(theme.soft))
    zero = scale.high / 2 / (scale.high / 2 - scale.low / 2)
    ticks = [(0.0, scale.high), (1.0, scale.low), *[(zero, 0.0)] * (text < zero * height < height - text)]
    for share, value in ticks:
        beyond = ("≥" if value > 0 else "≤") * (scale.open_ends and abs(value) == scale.reach)
        box = QRectF(bar.right() + text * 0.35, bar.top() + share * height - text, text * 6, 2 * text)
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, beyond + scale.label(value, 3))
    painter.save()
    painter.translate(bar.left() - text * 0.75, bar.center().y())
    painter.rotate(-90)
    painter.drawText(QRectF(-200, -text, 400, 2 * text), glyphs.CENTRED, scale.meaning)
    painter.restore()
