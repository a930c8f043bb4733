"""What pictures are made of: text that fits, pens, arrows, images and the agent."""

import contextlib
import functools
import math
import re
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gridlab.errors import printable
from gridlab.gui.drawing.scale import ink_on
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS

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


def whole_words(text: str, metrics: QFontMetricsF, width: float) -> str:
    """As many as fit, so that no number loses its last digits."""
    words, shown = re.findall(r"\([^)]*\)\S*|\S+", text), text
    while words and metrics.horizontalAdvance(shown) > width:
        words.pop()
        shown = " ".join([*words, "…"])
    return shown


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


def image(colours: np.ndarray, see_through: bool = False) -> QImage:
    """A pixel for each 0xAARRGGBB."""
    pixels, kinds = np.ascontiguousarray(colours, np.uint32), QImage.Format
    height, width = pixels.shape
    return QImage(pixels.data, width, height, kinds.Format_ARGB32 if see_through else kinds.Format_RGB32).copy()


def tint(opacities: np.ndarray, colour: str) -> QImage:
    """In one colour, from 0 to 255."""
    return image(opacities.astype(np.uint32) << 24 | np.uint32(QColor(colour).rgb() & 0xFFFFFF), see_through=True)


def one_in(step: float, room: float) -> int:
    """How many steps there are from label to label, if each needs this room: 1, 2, 5, 10, 20…"""
    return next(factor * 10**power for power in range(30) for factor in (1, 2, 5) if factor * 10**power * step >= room)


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


def pill(painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
    ink = ink_on(colour.rgb())
    painter.setPen(QPen(faded(ink, 0.8), box.height() / 22))
    painter.setBrush(colour)
    radius = min(box.height(), box.width()) / 2
    painter.drawRoundedRect(box, radius, radius)
    if box.height() >= 8:
        margin = box.width() * 0.08
        write(painter, box.adjusted(margin, 0, -margin, 0), text, box.height() * 0.72, ink, True)


def agent(painter: QPainter, centre: QPointF, size: float, theme: Theme) -> None:
    """A ring around the cell's number, with a dot for cells too small to have one."""
    radius = max(size * 0.36, 5)
    painter.setBrush(faded(theme.agent, 0.16 if size >= 34 else 1))
    for colour, width in ((theme.paper, 0.075), (theme.agent, 0.045)):
        painter.setPen(pen(colour, max(size, 30) * width))
        painter.drawEllipse(centre, radius, radius)
