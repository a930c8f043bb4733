"""What stands around states with coordinates: the axes' names and labels, and the key to a policy's colours."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.errors import printable
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes_actions import action_colours, amounts, signs
from gridlab.gui.drawing.axes_layout import Layers
from gridlab.gui.theme import Theme
from gridlab.mdp.model import MDP

Align = Qt.AlignmentFlag
_LONGEST = 12


def room_for(labels: Sequence[str], text: float) -> float:
    """The width of the widest label, judged by a sample."""
    sample = (*labels[:: len(labels) // 30 + 1], labels[-1])
    return max(map(QFontMetricsF(glyphs.font(int(text * 0.9))).horizontalAdvance, map(_short, sample))) if text else 0


def draw_across(painter: QPainter, box: QRectF, name: str, labels: Sequence[str], text: float, theme: Theme) -> None:
    """Under the box."""
    step = box.width() / len(labels)
    for place in range(0, len(labels), glyphs.one_in(step, room_for(labels, text) + text * 0.5)):
        spot = QRectF(box.x() + (place + 0.5) * step - 100, box.bottom() + text * 0.15, 200, text * 1.3)
        write_label(painter, spot, labels[place], Align.AlignHCenter, text, theme)
    glyphs.write(painter, QRectF(box.x(), box.bottom() + text * 1.4, box.width(), text * 1.4), name, text, theme.ink)


def draw_down(
    painter: QPainter, box: QRectF, name: str, labels: Sequence[str], upward: bool, text: float, theme: Theme
) -> None:
    """To the left of the box. The labels are from the top, and with `upward` they are counted from the bottom."""
    step = box.height() / len(labels)
    every = glyphs.one_in(step, text * 1.15)
    # Labels that count from 1 read better at 10, 20, 30 than at 1, 11, 21.
    for place in range((every - 1) * (labels[-upward] == "1"), len(labels), every):
        row = len(labels) - 1 - place if upward else place
        spot = QRectF(box.x() - 200 - text * 0.4, box.y() + (row + 0.5) * step - text, 200, 2 * text)
        write_label(painter, spot, labels[row], Align.AlignRight, text, theme)
    write_upright(painter, box, room_for(labels, text), name, text, theme)


def write_upright(painter: QPainter, box: QRectF, room: float, name: str, text: float, theme: Theme) -> None:
    """An axis's name, to the left of labels that take this much room."""
    painter.save()
    painter.translate(box.x() - room - text * 1.3, box.center().y())
    painter.rotate(-90)
    length = box.height() + 2 * text
    glyphs.write(painter, QRectF(-length / 2, -text, length, 2 * text), name, text, theme.ink)
    painter.restore()


def write_label(painter: QPainter, box: QRectF, label: str, side: Align, text: float, theme: Theme) -> None:
    painter.setFont(glyphs.font(int(text * 0.9)))
    painter.setPen(QColor(theme.soft))
    painter.drawText(box, side | Align.AlignVCenter, _short(label))


def draw_key(painter: QPainter, box: QRectF, mdp: MDP, layers: Layers, text: float, theme: Theme) -> None:
    """A swatch for each action, or for as many as fit. The largest amount is on top."""
    numbers, colours = amounts(mdp.actions), action_colours(mdp.actions, theme)
    order = list(range(len(colours))) if numbers is None else (-numbers).argsort().tolist()
    line = text * 1.45
    order = order[:: glyphs.one_in(max(box.height() - line, line) / len(order), line)]
    top = box.center().y() - line * (len(order) - 1) / 2
    write_label(painter, QRectF(box.x(), top - line, box.width(), line), "action", Align.AlignLeft, text, theme)
    for place, action in enumerate(order):
        swatch = glyphs.inset(QRectF(box.x(), top + place * line, line, line), 1)
        painter.fillRect(swatch, QColor(int(colours[action])))
        if numbers is None and len(sign := signs(mdp, layers)[action]) <= 2:
            glyphs.write(painter, swatch, sign, text * 0.85, theme.ink)
        beside = swatch.adjusted(line + text * 0.25, 0, box.width(), 0)
        write_label(painter, beside, mdp.actions[action], Align.AlignLeft, text, theme)


def _short(label: str) -> str:
    label = printable(label[: _LONGEST + 1])
    label = label if len(label) <= _LONGEST else label[: _LONGEST - 1] + "…"
    return "−" + label[1:] if label.startswith("-") else label
