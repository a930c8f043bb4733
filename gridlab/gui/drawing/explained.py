"""An explanation on the grid: the cell that was updated, and its terms in the colours that Explain gives them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.explain.arithmetic import Number
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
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
    terms = [number for step in told.steps for number in step.numbers()]
    placed = [number for number in terms if number.state is not None and number.state < cells]
    ahead = {int(number.state or 0): number for number in placed if number.role == "next value"}

    def box(state: int | None) -> QRectF:
        return at.rect(*divmod(state or 0, at.shape[1]))

    def frame(state: int | None, colour: str, weight: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        outline = glyphs.inset(box(state), weight * 0.6)
        for pen in (glyphs.pen(theme.paper, weight + 2), glyphs.pen(colour, weight, style))[
            style != Qt.PenStyle.SolidLine :
        ]:
            painter.setPen(pen)
            painter.drawRect(outline)

    painter.setBrush(glyphs.NO_BRUSH)
    for state in set(told.read) - ahead.keys() - {told.state}:
        frame(state, theme.ahead, width * 0.6, Qt.PenStyle.DotLine)
    for state in ahead.keys() - {told.state}:
        frame(state, theme.ahead, width)
    frame(told.state, theme.ink, width)
    if pointed and pointed.state is not None and pointed.state < cells:
        painter.fillRect(box(pointed.state), glyphs.faded(theme.flag, 0.55))
        frame(pointed.state, colour_of(pointed.role, theme) or theme.ink, width * 1.8)
    rewards = [number for number in placed if number.role == "reward"]
    if at.size < TAGS_FROM or len(rewards) > _MOST_TAGS:
        return
    text, before = min(max(at.size * 0.14, 10), 17), told.state
    gamma = next((number for number in terms[::-1] if number.role == "discount"), None)
    for state in ahead if gamma else ():
        corner = box(state).bottomRight() - QPointF(text * 1.9, text * 1.2)
        power = f"^{gamma.power}" * (gamma.power > 1)  # type: ignore[union-attr]
        _tag(painter, corner, f"×{exactly(gamma.value)}{power}", text, theme.discount, theme)  # type: ignore[union-attr]
    for number in rewards:  # on the edge that the move crosses
        one, other = box(before), box(number.state)
        near = 0 < (one.center() - other.center()).manhattanLength() < 2.1 * at.size
        spot = (one.center() + other.center()) / 2 if near else QPointF(other.center().x(), other.bottom() - text / 2)
        _tag(painter, spot, f"r = {figure(number.value)}", text, theme.reward, theme)
        before = number.state if told.learned else told.state  # type: ignore[assignment]


def _tag(painter: QPainter, centre: QPointF, words: str, text: float, colour: str, theme: Theme) -> None:
    box = QRectF(0, 0, QFontMetricsF(glyphs.font(int(text), True)).horizontalAdvance(words) + text * 0.8, text * 1.4)
    box.moveCenter(centre)
    painter.setPen(glyphs.pen(colour, 1.2))
    painter.setBrush(QColor(theme.paper))
    painter.drawRoundedRect(box, text * 0.4, text * 0.4)
    glyphs.write(painter, box, words, text, colour, True)
