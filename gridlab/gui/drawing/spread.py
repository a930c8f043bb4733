"""Where one update has spread through shared features. A mark is as strong as its state's share of the change."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes_layout import HOLE, Panel
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.graph import Graph, draw_ring
from gridlab.gui.drawing.graph_plan import spot
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.drawing.tags import Room
from gridlab.gui.theme import Theme

_FRAMES_FROM, _AMOUNTS_FROM, _MOST_AMOUNTS = 19, 52, 60


def _shares(told: Explanation, states: int) -> np.ndarray | None:
    """Of the largest change, with their signs."""
    if told.spread is None or len(told.spread) != states or not 0 < (most := abs(told.spread).max()) < np.inf:
        return None
    return told.spread / most


def _ink(share: float, theme: Theme) -> QColor:
    return glyphs.faded(theme.feature, 0.3 + 0.7 * abs(share))


def _amount(change: float) -> str:
    return "+" * (change > 0) + Scale(high=abs(change)).label(change, 4 if 0.001 <= abs(change) < 0.1 else 3)


def _frame(painter: QPainter, cell: QRectF, share: float, theme: Theme) -> None:
    side = min(cell.width(), cell.height())
    painter.setBrush(glyphs.NO_BRUSH)
    width = min(max(side * 0.025, 1.3), 2.2)
    for pen in (
        glyphs.pen(glyphs.faded(theme.paper, 0.6 * abs(share)), width + 1),
        glyphs.pen(_ink(share, theme), width, Qt.PenStyle.DashLine),
    ):
        painter.setPen(pen)
        painter.drawRect(glyphs.inset(cell, min(side * 0.1, 5)))


def _wash(painter: QPainter, box: QRectF, shares: np.ndarray, theme: Theme) -> None:
    """For cells that are too small for frames."""
    painter.drawImage(box, glyphs.tint(np.where(shares, 50 + 110 * abs(shares), 0), theme.feature))


def _moved(at: Geometry, told: Explanation, shares: np.ndarray) -> Iterator[int]:
    """The other cells in sight."""
    rows, columns = at.visible
    down, across = np.nonzero(shares[at.states].reshape(at.shape)[rows, columns])
    states = at.states.start + (down + rows.start) * at.shape[1] + across + columns.start
    return (state for state in states.tolist() if state != told.state)


def spread_on_grid(painter: QPainter, at: Geometry, told: Explanation, states: int, theme: Theme) -> None:
    if (shares := _shares(told, states)) is None or at.shown.isEmpty():
        return
    if at.size >= _FRAMES_FROM:
        for state in _moved(at, told, shares):
            _frame(painter, at.box_of(state), shares[state], theme)
        return
    rows, columns = at.visible
    seen, every = shares[at.states].reshape(at.shape)[rows, columns], max(int(1 / at.size), 1)
    _wash(painter, at.rect(rows.start, columns.start, *seen.shape), seen[::every, ::every], theme)


def amounts_on_grid(painter: QPainter, at: Geometry, told: Explanation, states: int, theme: Theme, room: Room) -> None:
    if at.size < _AMOUNTS_FROM or (shares := _shares(told, states)) is None:
        return
    text = min(max(at.size * 0.11, 10), 20)
    for state in sorted(_moved(at, told, shares), key=lambda state: -abs(shares[state]))[:_MOST_AMOUNTS]:
        cell = at.box_of(state)
        corner = cell.topLeft() + QPointF(text * 2.6, text * 1.1)
        middle = cell.adjusted(text * 2.2, text * 0.6, -text * 2.2, -text * 0.6)
        words = [_amount(float(told.spread[state]))]
        room.tag(painter, words, corner, text, theme.feature, theme, middle)


def spread_on_graph(painter: QPainter, graph: Graph, told: Explanation) -> None:
    plan, theme = graph.plan, graph.theme
    if (shares := _shares(told, len(plan.centres))) is None:
        return
    for state in set(np.flatnonzero(shares).tolist()) - {told.state}:
        draw_ring(painter, plan, state, _ink(shares[state], theme), 2, 11, Qt.PenStyle.DashLine)
        box = QRectF(0, 0, 80, 18)
        box.moveCenter(spot(plan.centres[state]) - QPointF(0, plan.radius + 22))
        glyphs.write(painter, box, _amount(float(told.spread[state])), 14, theme.feature, True)


def spread_on_axes(painter: QPainter, panels: Sequence[Panel], told: Explanation, theme: Theme) -> None:
    if not panels or (shares := _shares(told, len(panels[0].layers.spots))) is None:
        return
    for panel in panels:
        if min(panel.cell) >= _FRAMES_FROM:
            for row, column in np.argwhere((panel.states != HOLE) & (panel.states != told.state)).tolist():
                if share := shares[panel.states[row, column]]:
                    _frame(painter, panel.rect(row, column), share, theme)
        elif panel.reach:
            _profile(painter, panel, shares[panel.sampled(1)[0]], theme)
        else:
            states = panel.sampled(1)
            _wash(painter, panel.box, np.where(states == HOLE, 0, shares[states]), theme)


def _profile(painter: QPainter, panel: Panel, shares: np.ndarray, theme: Theme) -> None:
    """Under a long row of states, the change as a hill."""
    assert panel.reach is not None
    top, bottom = panel.box.bottom() + 2, panel.reach.top() - 2
    low, high = min(shares.min(), 0), max(shares.max(), 0)
    if low == high:
        return
    edges = np.linspace(panel.box.left(), panel.box.right(), len(shares) + 1).repeat(2)
    heights = bottom - (np.pad(shares.repeat(2), 1) - low) / (high - low) * (bottom - top)
    painter.setPen(glyphs.NO_PEN)
    painter.setBrush(glyphs.faded(theme.feature, 0.75))
    painter.drawPolygon(QPolygonF(list(map(QPointF, edges.tolist(), heights.tolist()))))
