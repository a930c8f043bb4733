"""The marks within a cell. Each tells its tile by shape, so that none depends on colour."""

import contextlib
import functools
import math
from collections.abc import Iterator
from contextvars import ContextVar

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gridlab.errors import printable
from gridlab.gui.drawing.scale import ink_on
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.tile import Tile

CENTRED = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextDontClip)
NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
CHANCES_FROM = 56
"""The size of a cell, in pixels, from which a policy's chances are written in it."""
_NOTED: ContextVar[list[QRectF] | None] = ContextVar("noted", default=None)


@functools.lru_cache(256)
def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(max(pixels, 1))
    made.setWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    return made


@functools.lru_cache(4096)
def fitting_font(text: str, pixels: int, width: int, bold: bool = False) -> QFont:
    needed = QFontMetricsF(font(pixels, bold)).horizontalAdvance(text)
    return font(pixels if needed <= width else int(pixels * width / needed), bold)


def write(painter: QPainter, box: QRectF, text: str, pixels: float, ink: QColor | str, bold: bool = False) -> None:
    """Centred, and smaller if it would not fit."""
    text = printable(text)
    fitting = text, int(pixels), int(box.width()), bold
    painter.setFont(fitting_font(*fitting))
    painter.setPen(QColor(ink))
    painter.drawText(box, CENTRED, text)
    if (noted := _NOTED.get()) is not None:
        noted.append(_inked(*fitting).translated(box.center()))


@functools.lru_cache(4096)
def _inked(text: str, pixels: int, width: int, bold: bool) -> QRectF:
    """Around the origin, with a little air."""
    used = fitting_font(text, pixels, width, bold)
    across, down = QFontMetricsF(used).horizontalAdvance(text) + 3, used.pixelSize() + 2
    return QRectF(-across / 2, -down / 2, across, down)


@contextlib.contextmanager
def noting() -> Iterator[list[QRectF]]:
    """The boxes of all that is written meanwhile."""
    boxes: list[QRectF] = []
    token = _NOTED.set(boxes)
    try:
        yield boxes
    finally:
        _NOTED.reset(token)


def pen(colour: QColor | str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: QColor | str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def inset(box: QRectF, by: float) -> QRectF:
    return box.adjusted(by, by, -by, -by)


def part(box: QRectF, left: float, top: float, width: float, height: float) -> QRectF:
    """A part of a square cell, in shares of its side."""
    side = box.width()
    return QRectF(box.x() + left * side, box.y() + top * side, width * side, height * side)


def signed(reward: float) -> str:
    return (f"{reward:+.4g}" if reward else "0").replace("-", "−").replace("e+", "e")


@functools.lru_cache(2048)
def arrows(actions: tuple[str, ...], size: float, large: bool) -> QPainterPath:
    """Around the origin: small heads at the cell's edges, which leave room for a number, or whole arrows."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for action in actions:
        down, right = STEPS[action]
        if action == "stay":
            path.addEllipse(QPointF(0, 0 if large else 0.24 * size), *[size * (0.09 if large else 0.04)] * 2)
            continue
        tip = 0.54 if down and right else 0.45
        half = [(tip, 0), (tip - 0.11, 0.085)]
        if large:
            tip, tail = (0.3, -0.28) if len(actions) == 1 else (0.38, -0.03)
            head = 0.24 if len(actions) == 1 else 0.16
            half = [(tip, 0), (tip - head, head * 0.7), (tip - head, head * 0.2), (tail, head * 0.2)]
        outline = QPolygonF([QPointF(x, y) for x, y in (*half, *((x, -y) for x, y in reversed(half)))])
        path.addPolygon(QTransform().scale(size, size).rotateRadians(math.atan2(down, right)).map(outline))
    return path


def uneven_arrows(painter: QPainter, box: QRectF, chances: dict[str, float], ink: QColor, large: bool) -> None:
    """The likelier an action, the larger and darker its arrow. Whole arrows have their chances at their tips."""
    side, most = box.width(), max(chances.values())
    written = large and side >= CHANCES_FROM - 2  # less the gap between cells
    for action, chance in chances.items():
        share, (down, right) = chance / most, STEPS[action]
        size = side * (0.4 + 0.6 * share) * (0.58 if written else 1) if large else side
        path = arrows((action, action), size, large)  # each starts at the centre, as one among several does
        painter.fillPath(path.translated(box.center()), faded(ink, 0.2 + 0.65 * share))
        if written:
            spot = part(box, 0.35 + right * 0.35, 0.42 + (down * 0.37 if down or right else 0.16), 0.3, 0.16)
            write(painter, spot, chance_text(chance), max(side * 0.13, 9), ink)


def chance_text(chance: float) -> str:
    return f"{chance:.3g}".removeprefix("0") or "0"


@functools.lru_cache(512)
def darts(actions: tuple[str, ...], size: float) -> QPainterPath:
    """Around the origin, for cells too small for an arrow's shaft."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    shape = [(0.38, 0), (-0.3, 0.27), (-0.16, 0), (-0.3, -0.27)]
    shape = shape if len(actions) == 1 else [(0.46, 0), (0.1, 0.19), (0.1, -0.19)]
    for down, right in (STEPS[action] for action in actions):
        if down or right:
            turn = QTransform().scale(size, size).rotateRadians(math.atan2(down, right))
            path.addPolygon(turn.map(QPolygonF([QPointF(*point) for point in shape])))
        else:
            path.addEllipse(QPointF(), size * 0.15, size * 0.15)
    return path


def tag(painter: QPainter, centre: QPointF, reward: float, text: float, theme: Theme) -> None:
    """A reward that has just been paid."""
    words = signed(reward)
    box = QRectF(0, 0, QFontMetricsF(font(int(text), True)).horizontalAdvance(words) + text, text * 1.4)
    box.moveCenter(centre)
    _pill(painter, box, words, QColor(theme.agent))


def wall(painter: QPainter, box: QRectF, theme: Theme) -> None:
    """Brickwork."""
    x, y, side = box.x(), box.y(), box.width()
    lines = [QLineF(x, y + side * k / 3, x + side, y + side * k / 3) for k in (1, 2)]
    for row, joints in enumerate(((0.5,), (0.25, 0.75), (0.5,))):
        lines += [QLineF(x + side * at, y + side * row / 3, x + side * at, y + side * (row + 1) / 3) for at in joints]
    painter.setPen(QPen(faded(theme.paper, 0.22), max(side / 60, 1)))
    painter.drawLines(lines)


def tile(painter: QPainter, box: QRectF, kind: Tile, ink: QColor, theme: Theme, crowded: bool = False) -> None:
    """With `crowded`, the middle of the cell is in use even on a terminal."""
    side = box.width()
    if kind.restart:
        teeth = [QPointF(box.x() + side * k / 6, box.y() + side * (0.4 if k % 2 else 0.16)) for k in range(7)]
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(theme.ramp[0]).darker(150))
        painter.drawPolygon([*teeth, box.bottomRight(), box.bottomLeft()])
        if side >= 24:
            write(painter, part(box, 0.04, 0.42, 0.92, 0.54), _pay(kind) or "cliff", side * 0.26, "#ffffff", True)
        return
    if kind.terminal:
        painter.setBrush(NO_BRUSH)
        painter.setPen(pen(ink, max(side * 0.022, 1)))
        for margin in (0.04, 0.095):
            painter.drawRoundedRect(inset(box, side * margin), side * 0.04, side * 0.04)
    badge(painter, box, kind, theme, crowded)
    if kind.start:
        disc = part(box, 0.05, 0.69, 0.26, 0.26) if side >= 32 else inset(box, side * 0.17)
        _pill(painter, disc, "S", ink)
    if any(kind.wind):
        _wind(painter, part(box, 0.68, 0.68, 0.28, 0.28) if side >= 32 else inset(box, side * 0.2), kind.wind, ink)


def _pay(kind: Tile) -> str:
    return ("" if kind.reward is None else signed(kind.reward)) + (f" ±{kind.noise:g}" if kind.noise else "")


def badge(painter: QPainter, box: QRectF, kind: Tile, theme: Theme, crowded: bool = False) -> None:
    """What a tile pays."""
    side, reward = box.width(), _pay(kind)
    colour = QColor(theme.soft if not kind.reward else theme.ramp[-1 if kind.reward > 0 else 0])
    if kind.terminal and not crowded:
        _pill(painter, part(box, 0.17, 0.18, 0.66, 0.36 if side >= 32 else 0.64), reward or "end", colour)
    elif reward:
        wide = 0.4 if len(reward) < 5 else 0.62
        _pill(
            painter, part(box, 0.03, 0.04, wide, 0.24) if side >= 32 else part(box, 0.1, 0.1, 0.8, 0.5), reward, colour
        )


def _pill(painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
    ink = ink_on(colour.rgb())
    painter.setPen(QPen(faded(ink, 0.8), box.height() / 22))
    painter.setBrush(colour)
    radius = min(box.height(), box.width()) / 2
    painter.drawRoundedRect(box, radius, radius)
    if box.height() >= 8:
        margin = box.width() * 0.08
        write(painter, box.adjusted(margin, 0, -margin, 0), text, box.height() * 0.72, ink, True)


def _wind(painter: QPainter, box: QRectF, wind: tuple[int, int], ink: QColor) -> None:
    """A chevron for each cell of push, up to three."""
    count, side = min(max(map(abs, wind)), 3), box.width()
    turn = QTransform().translate(box.center().x(), box.center().y()).rotateRadians(math.atan2(*wind)).scale(side, side)
    painter.setPen(pen(faded(ink, 0.75), max(side * 0.1, 1)))
    for place in range(count):
        x = (place - (count - 1) / 2) * 0.3
        painter.drawPolyline(
            turn.map(QPolygonF([QPointF(x - 0.12, -0.3), QPointF(x + 0.14, 0), QPointF(x - 0.12, 0.3)]))
        )


def jump(painter: QPainter, origin: QRectF, target: QRectF, theme: Theme) -> None:
    """A dashed arc from a ring to an arrowhead, clear of the cells' numbers."""
    side = origin.width()
    start, end = (QPointF(box.x() + side * 0.84, box.y() + side * 0.18) for box in (origin, target))
    across = QLineF(start, end).normalVector()
    across.setLength(side * 0.35)
    bend = (start + end) / 2 + (QPointF(across.dx(), across.dy()) if start != end else QPointF(side * 0.3, 0))
    arc = QPainterPath(start)
    arc.quadTo(bend, end)
    width = max(side * 0.025, 1.2)
    painter.strokePath(arc, pen(faded(theme.paper, 0.7), width * 2.2))
    painter.strokePath(arc, pen(theme.agent, width, Qt.PenStyle.DashLine))
    painter.setPen(pen(theme.agent, width))
    painter.setBrush(QColor(theme.paper))
    painter.drawEllipse(start, width * 2.4, width * 2.4)
    turn = QTransform().translate(end.x(), end.y()).rotate(-QLineF(bend, end).angle()).scale(width, width)
    painter.setBrush(QColor(theme.agent))
    painter.drawPolygon(turn.map(QPolygonF([QPointF(1, 0), QPointF(-4, 2.2), QPointF(-4, -2.2)])))


def agent(painter: QPainter, centre: QPointF, size: float, theme: Theme) -> None:
    """A ring around the cell's number, with a dot for cells too small to have one."""
    radius = max(size * 0.36, 5)
    painter.setBrush(faded(theme.agent, 0.16 if size >= 34 else 1))
    for colour, width in ((theme.paper, 0.075), (theme.agent, 0.045)):
        painter.setPen(pen(colour, max(size, 30) * width))
        painter.drawEllipse(centre, radius, radius)
