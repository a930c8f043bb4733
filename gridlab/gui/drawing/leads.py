"""A card beside a cell that says where each action can lead, with what chance and reward."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.errors import printable
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.theme import Theme
from gridlab.mdp.model import MDP
from gridlab.runs.leads import Lead, leads_from
from gridlab.wording import figure

_MOST_LINES = 18
_HEAD = ("", "chance", "leads to", "reward")
Line = tuple[str, str, str, str]


def lines_of(mdp: MDP, state: int) -> list[Line]:
    """An action, a chance, a place and a reward. Where there are too many, the least likely are summed up."""
    actions, lines = leads_from(mdp, state), []
    most = _MOST_LINES if sum(map(len, actions.values())) <= _MOST_LINES else max(_MOST_LINES // len(actions), 2)
    for action, leads in actions.items():
        kept = leads if len(leads) <= most else leads[: most - 1]
        for place, lead in enumerate(kept):
            reward = figure(lead.reward) + f" ± {figure(lead.noise)}" * bool(lead.noise)
            lines.append((mdp.space.sign(action) * (not place), figure(lead.chance), _place(mdp, state, lead), reward))
        if rest := leads[len(kept) :]:
            lines.append(("", figure(sum(lead.chance for lead in rest)), f"{len(rest)} others", ""))
    return lines


def _place(mdp: MDP, state: int, lead: Lead) -> str:
    size = mdp.space.layer_size

    def name(to: int) -> str:
        """The layer is named only where it changes."""
        return mdp.label(to % size if to // size == state // size else to)[:48]

    if lead.next == mdp.end:
        return "the end"
    if lead.next == mdp.restart or lead.next != lead.landed:
        return f"cliff {name(lead.landed)}, then {'a start' if lead.next == mdp.restart else name(lead.next)}"
    return "stays here" if lead.next == state else name(lead.next) + ", the end" * (not mdp.live[lead.next])


def draw_leads(
    painter: QPainter, at: Geometry, within: QRectF, mdp: MDP, state: int, text: float, theme: Theme
) -> None:
    """The cells that it names get a frame, and the card keeps clear of them if it can."""
    if not (lines := lines_of(mdp, state)):
        return
    near = at.box_of(state)
    painter.setBrush(glyphs.NO_BRUSH)
    for landed in {lead.landed for leads in leads_from(mdp, state).values() for lead in leads} - {state}:
        if at.area.intersects(box := at.box_of(landed)):
            near = near.united(box)
            for colour, width in ((theme.paper, 3.5), (theme.accent, 1.8)):
                painter.setPen(glyphs.pen(colour, width))
                painter.drawRoundedRect(glyphs.inset(box, min(at.size * 0.09, 6)), 4, 4)
    table = [_HEAD, *lines]
    pixels = max(int(min(text * 0.95, (within.height() - 8) / (len(table) + 1) / 1.35)), 7)
    metrics, pitch, pad = QFontMetricsF(glyphs.font(pixels, True)), pixels * 1.35, pixels * 0.7
    widths = [max(map(metrics.horizontalAdvance, column)) + pad for column in zip(*table, strict=True)]
    card = _beside(near, at.box_of(state), at.shown, QSizeF(sum(widths) + pad, len(table) * pitch + pad), within)
    painter.setPen(glyphs.pen(theme.accent, 1))
    painter.setBrush(QColor(theme.paper))
    painter.drawRoundedRect(card, 6, 6)
    for number, line in enumerate(table):
        left, top = card.x() + pad, card.y() + pad / 2 + number * pitch
        if line[0]:
            painter.setPen(glyphs.pen(theme.line, 1))
            painter.drawLine(QPointF(left, top), QPointF(card.right() - pad, top))
        inks = (theme.ink, theme.ink, theme.ahead, theme.reward) if number else (theme.soft,) * 4
        for column, (words, width, ink) in enumerate(zip(line, widths, inks, strict=True)):
            side = Qt.AlignmentFlag.AlignRight if column == 3 else Qt.AlignmentFlag.AlignLeft
            painter.setFont(glyphs.font(pixels, column == 0))
            painter.setPen(QColor(ink))
            box = QRectF(left, top, width - pad, pitch)
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, printable(words))
            left += width


def _beside(near: QRectF, own: QRectF, grid: QRectF, size: QSizeF, within: QRectF) -> QRectF:
    """On the side where it hides the least of its own cell, then of the cells around, then of the grid."""
    width, height, gap = size.width(), size.height(), 8
    x, y = own.center().x() - width / 2, own.center().y() - height / 2
    corners = [(x, near.top() - gap - height), (x, near.bottom() + gap)]
    corners += [(near.right() + gap, y), (near.left() - gap - width, y)]

    def placed(left: float, top: float) -> QRectF:
        left = max(min(left, within.right() - width - 2), within.left() + 2)
        top = max(min(top, within.bottom() - height - 2), within.top() + 2)
        return QRectF(round(left) + 0.5, round(top) + 0.5, width, height)

    def hidden(card: QRectF) -> list[float]:
        return [common.width() * common.height() for common in map(card.intersected, (own, near, grid))]

    return min((placed(*corner) for corner in corners), key=hidden)
