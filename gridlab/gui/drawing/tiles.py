"""The marks of tiles. Each tells its tile by shape, so that none depends on colour.

They keep to a cell's corners, since its middle has the number and its edges have the arrows.
"""

import functools
import math
import re
import zlib
from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.glyphs import NO_BRUSH, NO_PEN, faded, inset, part, pen, pill, signed
from gridlab.gui.drawing.scale import ink_on
from gridlab.gui.theme import LIGHT, Theme
from gridlab.problems.grid.tile import KEY_COLOURS, Tile

_ROOMY = 32
"""The side of a cell, in pixels, from which it has a number."""
_TOP_LEFT, _TOP_RIGHT, _BOTTOM_LEFT, _BOTTOM_RIGHT = _CORNERS = (0, 0), (0, 1), (1, 0), (1, 1)
_ICE = "#35b6d9"


def draw_tile(
    painter: QPainter,
    box: QRectF,
    kind: Tile,
    ink: QColor,
    theme: Theme,
    crowded: bool = False,
    spent: bool = False,
    locked: bool = False,
    wedged: bool = False,
) -> None:
    """With `crowded`, the middle of even a small cell is in use. With `wedged`, so is the middle of each side.

    With `spent`, its key is held, its door is open or its coin is gone. A `locked` door has the middle for its lock.
    """
    side = box.width()
    if kind.restart:
        _cliff(painter, box, kind, theme)
    if kind.terminal:
        painter.setBrush(NO_BRUSH)
        painter.setPen(pen(ink, max(side * 0.022, 1)))
        for margin in (0.04, 0.095):
            painter.drawRoundedRect(inset(box, side * margin), side * 0.04, side * 0.04)
    moves = not (kind.terminal or kind.restart)
    if moves and kind.slip:
        painter.setBrush(NO_BRUSH)
        painter.setPen(pen(faded(_ICE, 0.55), max(side * 0.04, 1.2)))
        painter.drawRoundedRect(inset(box, max(side * 0.02, 0.6)), side * 0.03, side * 0.03)
    if kind.door:
        _door_frame(painter, box, kind.door, ink, spent)
    if side < _ROOMY and not crowded and kind == Tile(kind.reward, once=True):
        return _coin(painter, inset(box, side * 0.1), _pay(kind), theme, spent)
    badge(painter, box, kind, theme, spent, wedged)
    if large_lock := locked and moves and side >= _ROOMY:
        _lock(painter, inset(box, side * 0.28), kind.door, ink, False)

    marks: list[tuple[object, tuple[int, int], Callable[[QRectF], None]]] = [
        (kind.start, _BOTTOM_LEFT, lambda spot: _start(painter, spot, ink)),
        (any(kind.wind) and not kind.restart, _BOTTOM_RIGHT, lambda spot: _wind(painter, _square(spot), kind, ink)),
        (kind.key, _TOP_RIGHT, lambda spot: _key(painter, spot, kind.key, ink, spent)),
        (kind.door and not large_lock, _TOP_RIGHT, lambda spot: _lock(painter, _square(spot), kind.door, ink, spent)),
        (kind.label, _TOP_LEFT, lambda spot: _label(painter, spot, kind.label, ink, None if moves else theme)),
        (moves and kind.slip is not None, _BOTTOM_RIGHT, lambda spot: _ground(painter, _square(spot), kind, ink)),
    ]
    marks = [mark for mark in marks if mark[0]]
    paid = bool(_pay(kind) or kind.once) and moves
    if side < _ROOMY and len(marks) == 1 and moves and not (crowded or paid):
        return marks[0][2](inset(box, side * (0.06 if kind.key else 0.17)))
    taken = [_TOP_LEFT] * paid + [_TOP_RIGHT] * bool(kind.jump)
    for _, wanted, draw in marks:
        for corner in [corner for corner in (wanted, *_CORNERS) if corner not in taken][:1]:
            taken.append(corner)
            draw(_corner(box, *corner, wedged))


def mark_start(painter: QPainter, box: QRectF, ink: QColor, wedged: bool) -> None:
    """Once more, over whatever has come to lie on it."""
    _start(painter, _corner(box, *_BOTTOM_LEFT, wedged), ink)


def _start(painter: QPainter, spot: QRectF, ink: QColor) -> None:
    pill(painter, _square(spot), "S", ink)


def _corner(box: QRectF, low: int, right: int, wedged: bool) -> QRectF:
    """Between the numbers of wedges it is smaller, since a mark that hid a minus sign would change a value."""
    wide, high, margin = (
        (0.28, 0.21, 0.015) if wedged else (0.37, 0.27, 0.04) if box.width() >= _ROOMY else (0.42, 0.4, 0)
    )
    return part(box, 1 - margin - wide if right else margin, 1 - margin - high if low else margin, wide, high)


def _square(spot: QRectF) -> QRectF:
    spare = (spot.width() - spot.height()) / 2
    return spot.adjusted(spare, 0, -spare, 0)


def draw_wall(painter: QPainter, box: QRectF, theme: Theme) -> None:
    """Brickwork."""
    x, y, side = box.x(), box.y(), box.width()
    lines = [QLineF(x, y + side * k / 3, x + side, y + side * k / 3) for k in (1, 2)]
    for row, joints in enumerate(((0.5,), (0.25, 0.75), (0.5,))):
        lines += [QLineF(x + side * at, y + side * row / 3, x + side * at, y + side * (row + 1) / 3) for at in joints]
    painter.setPen(QPen(faded(theme.paper, 0.22), max(side / 60, 1)))
    painter.drawLines(lines)


def _cliff(painter: QPainter, box: QRectF, kind: Tile, theme: Theme) -> None:
    side = box.width()
    teeth = [QPointF(box.x() + side * k / 6, box.y() + side * (0.4 if k % 2 else 0.16)) for k in range(7)]
    painter.setPen(NO_PEN)
    painter.setBrush(QColor(theme.ramp[0]).darker(150))
    painter.drawPolygon([*teeth, box.bottomRight(), box.bottomLeft()])
    if side >= 24:
        glyphs.write(painter, part(box, 0.04, 0.42, 0.92, 0.54), _pay(kind) or "cliff", side * 0.26, "#ffffff", True)


def _pay(kind: Tile) -> str:
    return ("" if kind.reward is None else signed(kind.reward)) + (f" ±{kind.noise:g}" if kind.noise else "")


def badge(painter: QPainter, box: QRectF, kind: Tile, theme: Theme, spent: bool, wedged: bool) -> None:
    """What a tile pays. A cliff says so itself."""
    side, reward = box.width(), _pay(kind)
    colour = QColor(theme.soft if not kind.reward else theme.ramp[-1 if kind.reward > 0 else 0])
    if kind.terminal:
        pill(painter, part(box, 0.17, 0.18, 0.66, 0.36 if side >= _ROOMY else 0.64), reward or "end", colour)
    elif kind.once:
        wide = 0.26 if wedged else 0.33
        spot = part(box, 0.03, 0.03, wide, wide) if side >= _ROOMY else _square(_corner(box, *_TOP_LEFT, wedged))
        _coin(painter, spot, reward, theme, spent)
    elif reward and not kind.restart:
        wide = 0.4 if len(reward) < 5 else 0.62
        spot = part(box, 0.03, 0.04, wide, 0.24) if side >= _ROOMY else part(box, 0.1, 0.1, 0.8, 0.5)
        pill(painter, _corner(box, *_TOP_LEFT, wedged) if wedged else spot, reward, colour)


def _coin(painter: QPainter, box: QRectF, reward: str, theme: Theme, gone: bool) -> None:
    """Round, with a milled rim. One that is gone leaves a dotted ring."""
    side = box.width()
    painter.setPen(pen(theme.soft if gone else "#8a6200", max(side * 0.06, 1), _outline(gone)))
    painter.setBrush(faded(theme.paper, 0.5) if gone else QColor(theme.flag))
    painter.drawEllipse(inset(box, side * 0.03))
    if side >= 22 and not gone:
        painter.setPen(pen("#b98a0c", side * 0.03))
        painter.drawEllipse(inset(box, side * 0.12))
    if side >= 10 and not gone:
        glyphs.write(painter, inset(box, side * 0.13), reward, side * 0.55, LIGHT.ink, True)


def _outline(spent: bool) -> Qt.PenStyle:
    return Qt.PenStyle.DotLine if spent else Qt.PenStyle.SolidLine


@functools.lru_cache(256)
def key_colour(name: str) -> QColor:
    """Of a key and its doors."""
    named = QColor(KEY_COLOURS.get(name, name))
    return named if named.isValid() and named.alpha() == 255 else QColor(LIGHT.series[zlib.crc32(name.encode()) % 7])


def key_letters(name: str) -> str:
    """R for red, but Bl for black and K2 for key2."""
    if numbered := re.fullmatch(r"(\D?).*?(\d{1,2})", name):
        return numbered[1].upper() + numbered[2]
    return name[: 1 if name in KEY_COLOURS else 2].capitalize()


def _lettered(painter: QPainter, shape: QPainterPath, face: QRectF, name: str, ink: QColor, spent: bool) -> None:
    """A key or a lock, which is hollow once it is spent."""
    colour, side = key_colour(name), face.height()
    painter.setPen(pen(faded(ink, 0.55 if spent else 0.85), max(side * 0.05, 0.7)))
    painter.setBrush(faded(colour, 0.12 if spent else 1))
    painter.drawPath(shape)
    if side >= 7:
        letters = faded(ink, 0.6) if spent else ink_on(colour.rgb())
        glyphs.write(painter, inset(face, side * 0.08), key_letters(name), side * 0.82, letters, True)


@functools.cache
def _key_shape() -> QPainterPath:
    """Of width 1, around the line y = 0."""
    bow, blade = QPainterPath(), QPainterPath()
    bow.addEllipse(QRectF(0, -0.3, 0.6, 0.6))
    outline = (0.5, -0.08), (1, -0.08), (1, 0.26), (0.89, 0.26), (0.89, 0.08), (0.81, 0.08), (0.81, 0.22), (0.7, 0.22)
    blade.addPolygon(QPolygonF([QPointF(*point) for point in (*outline, (0.7, 0.08), (0.5, 0.08))]))
    large = QTransform.fromScale(100, 100)  # a union flattens curves, coarsely if they are small
    return large.inverted()[0].map(large.map(bow).united(large.map(blade)))


def _key(painter: QPainter, box: QRectF, name: str, ink: QColor, held: bool) -> None:
    place = QTransform().translate(box.x(), box.center().y()).scale(box.width(), box.width())
    _lettered(painter, place.map(_key_shape()), place.mapRect(QRectF(0, -0.3, 0.6, 0.6)), name, ink, held)


def _lock(painter: QPainter, box: QRectF, name: str, ink: QColor, opened: bool) -> None:
    side, body, shackle = box.width(), part(box, 0.04, 0.32, 0.92, 0.72), QPainterPath()
    bend = part(box, 0.24 - 0.42 * opened, 0.02, 0.52, 0.56)
    shackle.arcMoveTo(bend, 0)
    shackle.arcTo(bend, 0, 180)
    painter.strokePath(shackle, pen(faded(ink, 0.5 if opened else 0.9), max(side * 0.11, 1)))
    shape = QPainterPath()
    shape.addRoundedRect(body, side * 0.12, side * 0.12)
    _lettered(painter, shape, body, name, ink, opened)


def _door_frame(painter: QPainter, box: QRectF, name: str, ink: QColor, opened: bool) -> None:
    side = box.width()
    width = max(side * 0.05, 2)
    painter.setBrush(NO_BRUSH)
    if not opened:  # an edge, for a door of the cell's own colour
        painter.setPen(pen(faded(ink, 0.6), max(side * 0.01, 0.6)))
        painter.drawRect(inset(box, width))
    frame = pen(key_colour(name), width * (0.6 if opened else 1), _outline(opened))
    frame.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    painter.setPen(frame)
    painter.drawRect(inset(box, width / 2))


def _label(painter: QPainter, box: QRectF, text: str, ink: QColor, plate: Theme | None) -> None:
    """A long one gets smaller, and is then cut short. On a terminal or a cliff it has a plate, and more room."""
    if box.height() < 6:
        return
    pixels, short = min(box.height() * 0.85, 30), len(text) < 4
    box = _square(box) if len(text) == 1 else box
    if plate:
        box = box.adjusted(0, -box.height() * 0.1, 0 if short else box.width() * 0.6, -box.height() * 0.35)
        pixels, ink = pixels * 0.75, QColor(plate.ink)
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(plate.paper))
        painter.drawRoundedRect(box, pixels / 4, pixels / 4)
    if not short:
        least = QFontMetricsF(glyphs.font(int(max(pixels * 0.4, min(pixels, 8)))))
        cut = least.elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
        text = max(cut, text[0] + "…", key=len)
    glyphs.write(painter, box, text, pixels, ink, short)


def _ground(painter: QPainter, box: QRectF, kind: Tile, ink: QColor) -> None:
    """A snowflake where moves slip, and gravel where they never do."""
    side, centre = box.width(), box.center()
    if not kind.slip:
        painter.setPen(pen(faded(ink, 0.7), max(side * 0.2, 1.5)))
        spots = (-0.3, 0.25), (0, 0.25), (0.3, 0.25), (-0.15, -0.03), (0.15, -0.03)
        return painter.drawPoints([centre + QPointF(*spot) * side for spot in spots])
    arm = [QLineF(0, 0, 0, 0.46)] + [QLineF(0, 0.25, way, 0.38) for way in (-0.13, 0.13) if side >= 14]
    place = QTransform().translate(centre.x(), centre.y()).scale(side, side)
    painter.setPen(pen(faded(ink, 0.8), max(side * 0.06, 1)))
    painter.drawLines([QTransform(place).rotate(turn).map(line) for turn in range(0, 360, 60) for line in arm])


def _wind(painter: QPainter, box: QRectF, kind: Tile, ink: QColor) -> None:
    """A chevron for each cell of push, up to three. A gusty wind has a wave behind them."""
    count, side, gusty = min(max(map(abs, kind.wind)), 3), box.width(), bool(kind.gust)
    turn = QTransform().translate(box.center().x(), box.center().y()).rotateRadians(math.atan2(*kind.wind))
    turn.scale(side, side)
    painter.setPen(pen(faded(ink, 0.75), max(side * 0.1, 1)))
    for place in range(count + gusty):
        x = (place - (count + gusty - 1) / 2) * (0.3 if count + gusty < 4 else 0.25)
        points = [(x - 0.12, -0.3), (x + 0.14, 0), (x - 0.12, 0.3)]
        if gusty and not place:
            points = [(x - 0.1 + 0.07 * math.sin(k * math.pi / 4), k * 0.05) for k in range(-8, 9)]
        painter.drawPolyline(turn.map(QPolygonF([QPointF(*point) for point in points])))


def draw_jump(painter: QPainter, origin: QRectF, target: QRectF, theme: Theme) -> None:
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
