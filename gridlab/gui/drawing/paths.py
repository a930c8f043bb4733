"""Lines from cell to cell, which leave the numbers clear, and the greedy route that is made of them."""

import functools

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Cell, Geometry
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS
from gridlab.runs.snapshot import Snapshot

_HEAD = QPolygonF([QPointF(0.6, 0), QPointF(-1.7, 1.5), QPointF(-1.7, -1.5)])


def link(at: Geometry, one: Cell, other: Cell, clear: bool, aside: bool = False, ends: bool = False) -> list[QLineF]:
    """With `clear` it skips the middle of each cell. `aside` passes beside action values; `ends` stops at a terminal."""
    start = at.centre(*one)
    if not clear:
        return [QLineF(start, at.centre(*other))]
    parts = _parts(other[0] - one[0], other[1] - one[1], aside, ends)
    return [QLineF(start + begin * at.size, start + end * at.size) for begin, end in parts]


@functools.lru_cache(512)
def _parts(down: int, right: int, aside: bool, ends: bool) -> list[tuple[QPointF, QPointF]]:
    """In cells, from the middle of the first."""
    points = np.linspace(0, 1, 50 * max(abs(down), abs(right)) + 1)[:, None] * (right, down)
    free = (np.abs(points - points.round()) > ((0.35, 0.35) if aside else (0.34, 0.21))).any(1)
    free &= (np.abs(points - (right, down)) > 0.39 * ends).any(1)
    points += (0.3 * (not right) * aside, 0.27 * (not down) * aside)
    edges = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2)
    return [(QPointF(*points[begin]), QPointF(*points[end - 1])) for begin, end in edges]


def draw_route(painter: QPainter, at: Geometry, shot: Snapshot, theme: Theme, clear: bool, aside: bool) -> None:
    """A bold arrow for each move. Those that come round again have the colour of a warning."""
    if shot.route is None or (mdp := shot.mdp) is None:
        return
    width, sight = min(max(at.size * 0.075, 2), 6), glyphs.inset(at.area, -at.size)
    lines: dict[str, list[QLineF]] = {theme.ink: [], theme.warning: []}
    heads: dict[str, list[QPolygonF]] = {theme.ink: [], theme.warning: []}
    for way in shot.route.ways:
        for place, move in enumerate(way.moves):
            one, other = divmod(move.state, at.shape[1]), divmod(move.landed, at.shape[1])
            start, (down, right) = at.centre(*one), STEPS[mdp.actions[move.action]]
            if move.next == mdp.end or not sight.intersects(
                glyphs.inset(QRectF(start, at.centre(*other)).normalized(), -1)
            ):
                continue
            if one == other:  # into a wall
                toward = QPointF(right, down if down or right else 1) * at.size
                start += QPointF(0.3 * (not right), 0.27 * (not down)) * at.size * aside * clear
                parts = [QLineF(start + toward * 0.36 * clear, start + toward * 0.5)]
            else:
                parts = link(at, one, other, clear, aside, bool(mdp.terminal[move.landed] or move.landed != move.next))
            colour = theme.warning if way.loop is not None and place >= way.loop and not way.chancy else theme.ink
            lines[colour] += parts
            if clear or place == len(way.moves) - 1:
                turn = QTransform().translate(parts[-1].x2(), parts[-1].y2()).rotate(-parts[-1].angle())
                heads[colour].append(turn.scale(width, width).map(_HEAD))
    for halo in (2.5, 0):
        for colour in lines:
            ink = QColor(theme.paper if halo else colour)
            painter.setPen(glyphs.pen(ink, width + halo))
            painter.drawLines(lines[colour])
            painter.setPen(glyphs.pen(ink, 1 + halo))
            painter.setBrush(ink)
            for head in heads[colour]:
                painter.drawPolygon(head)
