"""An explanation on the grid: the cell that was updated, and its terms in the colours that Explain gives them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gridlab.explain.arithmetic import Number
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.scale import field
from gridlab.gui.drawing.spread import spread_on_grid
from gridlab.gui.drawing.tags import Room
from gridlab.gui.theme import Theme
from gridlab.gui.typeset import colour_of
from gridlab.mdp.space import Space
from gridlab.runs.snapshot import Snapshot
from gridlab.wording import figure, raised

TAGS_FROM, _MOST_TAGS = 52, 4


def draw_explained(
    painter: QPainter, at: Geometry, told: Explanation | None, space: Space, theme: Theme, pointed: Number | None = None
) -> None:
    """`pointed` is the term under the pointer. A state whose layer is out of sight has a dashed frame."""
    if told is None or told.state is None or told.state >= space.size:
        return
    width = min(max(at.size * 0.04, 1.5), 4)
    ahead = {number.state or 0 for number in _placed(space, told, "next value")}

    def frame(state: int, colour: str, weight: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        if not at.shows(state):
            if style != Qt.PenStyle.SolidLine or not at.stands_in_for(state):
                return
            style = Qt.PenStyle.DashLine
        outline = glyphs.inset(_box(at, state), weight * 0.6)
        pens = glyphs.pen(theme.paper, weight + 2), glyphs.pen(colour, weight, style)
        for pen in pens if style == Qt.PenStyle.SolidLine else pens[1:]:
            painter.setPen(pen)
            painter.drawRect(outline)

    spread_on_grid(painter, at, told, space.size, theme)
    painter.setBrush(glyphs.NO_BRUSH)
    for state in {state for state in told.read if state < space.size} - ahead - {told.state}:
        frame(state, theme.ahead, width * 0.6, Qt.PenStyle.DotLine)
    for state in ahead - {told.state}:
        frame(state, theme.ahead, width)
    frame(told.state, theme.ink, width)
    if pointed and pointed.state is not None and at.shows(pointed.state):
        painter.fillRect(_box(at, pointed.state), glyphs.faded(theme.flag, 0.55))
        frame(pointed.state, colour_of(pointed.role, theme) or theme.ink, width * 1.8)


def draw_tags(
    painter: QPainter, at: Geometry, told: Explanation, space: Space, theme: Theme, room: Room
) -> list[Number]:
    """Each reward by the edge that its move crosses, and γ in the cells of next values. It returns the rewards."""
    if told.state is None or told.state >= space.size or at.size < TAGS_FROM or at.stands_in_for(told.state):
        return []
    text, tagged = _type_size(at), []
    rewards = _placed(space, told, "reward")
    if not told.learned:  # outcomes that pay alike share a tag
        rewards = [next(one for one in rewards if one.value == pay) for pay in dict.fromkeys(r.value for r in rewards)]
    if len(rewards) > _MOST_TAGS:
        return []
    before: int | None = told.state
    for number in rewards:
        one, other = _box(at, before), _box(at, number.state)
        near = 0 < (one.center() - other.center()).manhattanLength() < 2.1 * at.size
        spot = (one.center() + other.center()) / 2 if near else QPointF(other.center().x(), other.bottom() - text / 2)
        wordings = f"r = {figure(number.value)}", f"r={figure(number.value)}"
        if not _drawn(at, before) or room.tag(painter, wordings, spot, text, theme.reward, theme):
            tagged.append(number)
        before = number.state if told.learned else told.state
    if discounts := [number for step in told.steps for number in step.numbers() if number.role == "discount"]:
        power = discounts[-1].power
        words = "×γ" + raised(power) * (power > 1)  # its digits would pass for a chance
        for state in dict.fromkeys(number.state for number in _placed(space, told, "next value")):
            if not _drawn(at, state):
                continue
            cell = _box(at, state)
            corner = cell.bottomRight() - QPointF(text * 1.4, text * 1.15)
            room.tag(painter, [words], corner, text, theme.discount, theme, glyphs.inset(cell, text * 0.8))
    return tagged


def name_layers(
    painter: QPainter, at: Geometry, told: Explanation, shot: Snapshot, view: str, theme: Theme, room: Room
) -> None:
    """Each dashed frame names its state's layer, with the number there. The cell's own is of the layer in sight."""
    if told.state is None or shot.mdp is None or told.state >= shot.mdp.space.size or at.size < TAGS_FROM:
        return
    space, text = shot.mdp.space, _type_size(at)
    inks = {number.state: theme.ahead for number in _placed(space, told, "next value")} | {told.state: theme.ink}
    away = [(state, ink) for state, ink in inks.items() if state is not None and at.stands_in_for(state)]
    numbers = field(shot, view) if away else None
    for state, ink in away[:_MOST_TAGS]:
        cell, name = at.box_of(state), f"with {space.layer_name(state // space.layer_size)}"
        number = "" if numbers is None else f":\n{figure(float(numbers[state]))}"
        wordings = [name + number] * (len(name) <= 28) + [f"another layer{number}"]
        spot = QPointF(cell.center().x(), cell.top() + text * 1.3)
        room.tag(painter, wordings, spot, text, ink, theme, glyphs.inset(cell, text * 0.3))


def _type_size(at: Geometry) -> float:
    return min(max(at.size * 0.11, 10), 24)


def _drawn(at: Geometry, state: int | None) -> bool:
    return at.shows(state or 0) or at.stands_in_for(state or 0)


def _placed(space: Space, told: Explanation, role: str) -> list[Number]:
    """The terms of this role that belong to a cell."""
    terms = (number for step in told.steps for number in step.numbers() if number.role == role)
    return [number for number in terms if number.state is not None and number.state < space.size]


def _box(at: Geometry, state: int | None) -> QRectF:
    return at.box_of(state or 0)
