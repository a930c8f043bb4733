"""An explanation on the grid: the cell that was updated, and its terms in the colours that Explain gives them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gridlab.explain.arithmetic import Number
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.tags import Room
from gridlab.gui.theme import Theme
from gridlab.gui.typeset import colour_of
from gridlab.wording import exactly, figure

TAGS_FROM, _MOST_TAGS = 52, 4


def draw_explained(
    painter: QPainter, at: Geometry, told: Explanation | None, theme: Theme, pointed: Number | None = None
) -> None:
    """`pointed` is the term under the pointer."""
    cells = at.shape[0] * at.shape[1]
    if told is None or told.state is None or told.state >= cells:
        return
    width = min(max(at.size * 0.04, 1.5), 4)
    ahead = {number.state or 0 for number in _placed(at, told, "next value")}

    def frame(state: int | None, colour: str, weight: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        outline = glyphs.inset(_box(at, state), weight * 0.6)
        for pen in (glyphs.pen(theme.paper, weight + 2), glyphs.pen(colour, weight, style))[
            style != Qt.PenStyle.SolidLine :
        ]:
            painter.setPen(pen)
            painter.drawRect(outline)

    painter.setBrush(glyphs.NO_BRUSH)
    for state in {*told.read} - ahead - {told.state}:
        frame(state, theme.ahead, width * 0.6, Qt.PenStyle.DotLine)
    for state in ahead - {told.state}:
        frame(state, theme.ahead, width)
    frame(told.state, theme.ink, width)
    if pointed and pointed.state is not None and pointed.state < cells:
        painter.fillRect(_box(at, pointed.state), glyphs.faded(theme.flag, 0.55))
        frame(pointed.state, colour_of(pointed.role, theme) or theme.ink, width * 1.8)


def draw_tags(painter: QPainter, at: Geometry, told: Explanation | None, theme: Theme, room: Room) -> list[Number]:
    """Each reward by the edge that its move crosses, and γ in the cells of next values. It returns the rewards."""
    if told is None or told.state is None or told.state >= at.shape[0] * at.shape[1] or at.size < TAGS_FROM:
        return []
    rewards = _placed(at, told, "reward")
    if not told.learned:  # outcomes that pay alike share a tag
        rewards = [next(one for one in rewards if one.value == pay) for pay in dict.fromkeys(r.value for r in rewards)]
    if len(rewards) > _MOST_TAGS:
        return []
    text, tagged = min(max(at.size * 0.11, 10), 24), []
    before: int | None = told.state
    for number in rewards:
        one, other = _box(at, before), _box(at, number.state)
        near = 0 < (one.center() - other.center()).manhattanLength() < 2.1 * at.size
        spot = (one.center() + other.center()) / 2 if near else QPointF(other.center().x(), other.bottom() - text / 2)
        wordings = f"r = {figure(number.value)}", f"r={figure(number.value)}"
        if room.tag(painter, wordings, spot, text, theme.reward, theme):
            tagged.append(number)
        before = number.state if told.learned else told.state
    if discounts := [number for step in told.steps for number in step.numbers() if number.role == "discount"]:
        gamma = discounts[-1]
        words = f"×{exactly(gamma.value)}" + f"^{gamma.power}" * (gamma.power > 1)
        for state in dict.fromkeys(number.state for number in _placed(at, told, "next value")):
            cell = _box(at, state)
            corner = cell.bottomRight() - QPointF(text * 1.7, text)
            room.tag(painter, [words], corner, text, theme.discount, theme, glyphs.inset(cell, text * 0.3))
    return tagged


def _placed(at: Geometry, told: Explanation, role: str) -> list[Number]:
    """The terms of this role that belong to a cell."""
    terms = (number for step in told.steps for number in step.numbers() if number.role == role)
    return [number for number in terms if number.state is not None and number.state < at.shape[0] * at.shape[1]]


def _box(at: Geometry, state: int | None) -> QRectF:
    return at.rect(*divmod(state or 0, at.shape[1]))
