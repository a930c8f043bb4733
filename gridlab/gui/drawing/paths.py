"""Lines from cell to cell, which leave the numbers clear, and the greedy route that is made of them."""

import functools

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, QTransform

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import BITS, STEPS
from gridlab.problems.grid.regions import Cell
from gridlab.runs.snapshot import Snapshot

_HEAD = QPolygonF([QPointF(0, 0), QPointF(-2.1, 1.5), QPointF(-2.1, -1.5)])
_CLEAR = {"number": (0.365, 0.22), "arrow": (0.365, 0.365), "wedges": (0.365, 0.365)}
"""How far across and down a line keeps from the middle of a cell, by what stands there."""
_ASIDE = 0.3, 0.27
"""How far a line moves over, to pass between the numbers of wedges."""


def link(at: Geometry, one: Cell, other: Cell, around: str, ends: bool = False) -> list[QLineF]:
    """`around` is a key of `_CLEAR`, or '' for an unbroken line. With `ends` it stops at the last cell's frame."""
    start = at.centre(*one)
    if not around:
        return [QLineF(start, at.centre(*other))]
    parts = _parts(other[0] - one[0], other[1] - one[1], around, ends)
    return [QLineF(start + begin * at.size, start + end * at.size) for begin, end in parts]


@functools.lru_cache(512)
def _parts(down: int, right: int, around: str, ends: bool) -> list[tuple[QPointF, QPointF]]:
    """In cells, from the middle of the first."""
    points = np.linspace(0, 1, 100 * max(abs(down), abs(right)) + 1)[:, None] * (right, down)
    free = (np.abs(points - points.round()) > _CLEAR[around]).any(1)
    free &= (np.abs(points - (right, down)) > 0.365 * ends).any(1)
    points += np.multiply(_ASIDE, (not right, not down)) * (around == "wedges")
    edges = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2)
    return [(QPointF(*points[begin]), QPointF(*points[end - 1])) for begin, end in edges]


def routed_arrows(shot: Snapshot, at: Geometry) -> dict[int, int]:
    """By state, the bit of the action whose arrow the route stands in for."""
    if shot.route is None or shot.mdp is None:
        return {}
    cells, columns = at.shape[0] * at.shape[1], at.shape[1]
    moves = ((move, shot.mdp.actions[move.action]) for way in shot.route.ways for move in way.moves)
    return {
        move.state: BITS[action]
        for move, action in moves
        if (move.landed % cells - move.state % cells) in (0, STEPS[action][0] * columns + STEPS[action][1])
        and action != "stay"
    }


def draw_route(painter: QPainter, at: Geometry, shot: Snapshot, theme: Theme, around: str) -> None:
    """A bold arrow for each move from the grid's layer. Those that come round again have a warning's colour."""
    if shot.route is None or (mdp := shot.mdp) is None:
        return
    width, sight = min(max(at.size * 0.08, 2.5), 6), glyphs.inset(at.area, -at.size)
    lines: dict[str, list[QLineF]] = {theme.ink: [], theme.warning: []}
    heads: dict[str, list[QPolygonF]] = {theme.ink: [], theme.warning: []}
    band = QPainterPath()
    for way in shot.route.ways:
        for place, move in enumerate(way.moves):
            one, other = at.cell_of(move.state), at.cell_of(move.landed)
            start, (down, right) = at.centre(*one), STEPS[mdp.actions[move.action]]
            span = glyphs.inset(QRectF(start, at.centre(*other)).normalized(), -1)
            if move.next == mdp.end or not at.shows(move.state) or not sight.intersects(span):
                continue
            band.moveTo(start)
            band.lineTo(at.centre(*other))
            if one == other:  # into a wall
                toward = QPointF(right, down if down or right else 1) * at.size
                start += QPointF(_ASIDE[0] * (not right), _ASIDE[1] * (not down)) * at.size * (around == "wedges")
                parts = [QLineF(start + toward * 0.365 * bool(around), start + toward * 0.56)]
            else:
                parts = link(at, one, other, around, bool(mdp.terminal[move.landed] or move.landed != move.next))
            if way.loops_at(place) and way.loop == len(way.moves) - 2:  # there and back, side by side
                parts = [part.translated(QPointF(-down, right) * at.size * 0.15) for part in parts]
            colour, last = theme.warning if way.loops_at(place) else theme.ink, parts[-1]
            if around or place == len(way.moves) - 1 or not at.shows(move.landed):
                turn = QTransform().translate(last.x2(), last.y2()).rotate(-last.angle())
                heads[colour].append(turn.scale(width, width).map(_HEAD))
                last.setLength(max(last.length() - 2 * width, 0.1))
            lines[colour] += parts
    if around == "arrow":  # among large arrows, small ones alone would not stand out
        painter.strokePath(band, glyphs.pen(glyphs.faded(theme.ink, 0.18), at.size * 0.42))
    for halo in (2, 0):
        for colour in lines:
            ink = QColor(theme.paper if halo else colour)
            pen = glyphs.pen(ink, width + halo)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap if around else Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLines(lines[colour])
            painter.setPen(glyphs.pen(ink, 0.5 + halo))
            painter.setBrush(ink)
            for head in heads[colour]:
                painter.drawPolygon(head)
