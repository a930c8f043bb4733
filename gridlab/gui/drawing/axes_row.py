"""The plots under states that lie in a row: their values and their policy, as in Sutton and Barto's Figure 4.3."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from gridlab.gui.drawing import axes_labels, glyphs
from gridlab.gui.drawing.axes_actions import amounts, best_actions, undecided
from gridlab.gui.drawing.axes_cells import draw_pixels
from gridlab.gui.drawing.axes_layout import Panel
from gridlab.gui.drawing.scale import Scale, field
from gridlab.gui.theme import Theme
from gridlab.runs.approximation import FITS
from gridlab.runs.snapshot import Snapshot

_MOST_DOTS = 4000


def draw_plots(
    painter: QPainter, panel: Panel, shot: Snapshot, view: str, scale: Scale, theme: Theme, text: float
) -> None:
    """They share the row's axis. The views of actions give all the room to those."""
    assert panel.reach is not None
    states, numbers, actions = panel.sampled(1)[0], QRectF(panel.reach), QRectF(panel.reach)
    if view not in ("policy", "action-values") and shot.mdp and len(shot.mdp.actions) == 1:
        return _numbers(painter, numbers, states, shot, view, scale, theme, text)
    if view not in ("policy", "action-values"):
        numbers.setHeight((panel.reach.height() - text * 1.2) / 2)
        actions.setTop(numbers.bottom() + text * 1.2)
        _numbers(painter, numbers, states, shot, view, scale, theme, text)
    _actions(painter, actions, states, shot, scale if view == "action-values" else None, theme, text)


def _frame(painter: QPainter, box: QRectF, theme: Theme) -> None:
    painter.setPen(glyphs.pen(theme.line, 1))
    painter.drawPolyline([box.topLeft(), box.bottomLeft(), box.bottomRight()])


def _across(box: QRectF, count: int) -> np.ndarray:
    return box.x() + (np.arange(count) + 0.5) * box.width() / count


def _numbers(
    painter: QPainter,
    box: QRectF,
    states: np.ndarray,
    shot: Snapshot,
    view: str,
    scale: Scale,
    theme: Theme,
    text: float,
) -> None:
    power = 10.0 ** math.floor(math.log10(max(scale.reach, 1e-300)))
    unit = power * (2 if scale.reach > 4 * power else 0.2)  # the ends are rounded outward, and halve evenly
    low, high = math.floor(scale.low / unit + 1e-9) * unit, math.ceil(scale.high / unit - 1e-9) * unit
    if not math.isfinite(low + high) or low == high:
        low, high = scale.low, scale.high

    @np.errstate(all="ignore")
    def height(numbers: np.ndarray) -> np.ndarray:
        return box.bottom() - box.height() * (numbers / 2 - low / 2) / (high / 2 - low / 2)

    _frame(painter, box, theme)
    ticks = np.array([low, high, 0 if low < 0 < high else low / 2 + high / 2])
    labels = [f"{tick + 0.0:.3g}" for tick in ticks.tolist()]
    for place, (label, y) in enumerate(zip(labels, height(ticks).tolist(), strict=True)):
        if place < 2 or box.top() + text < y < box.bottom() - text:
            painter.setPen(glyphs.pen(glyphs.faded(theme.line, 0.6), 1))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            spot = QRectF(box.x() - 200 - text * 0.4, y - text, 200, 2 * text)
            axes_labels.write_label(painter, spot, label, Qt.AlignmentFlag.AlignRight, text, theme)
    axes_labels.write_upright(painter, box, axes_labels.room_for(labels, text), scale.meaning, text, theme)
    numbers = field(shot, view)
    if shot.mdp is None or numbers is None:
        return
    lines = [(numbers, glyphs.pen(theme.accent, 2))]
    if view in ("values", *FITS) and shot.truth is not None and shot.truth is not numbers:
        beside = {"····  true": (shot.truth, glyphs.pen(theme.soft, 1.2, Qt.PenStyle.DotLine))}
        if view == "values" and shot.approximation and (best := shot.approximation.numbers("best-fit")) is not None:
            beside["-- best fit"] = best, glyphs.pen(theme.feature, 1.2, Qt.PenStyle.DashLine)
        lines[:0] = beside.values()
        for place, key in enumerate(beside):
            corner = QRectF(box.x() + text * 0.6, box.y() + place * text * 1.2, box.width(), text * 1.5)
            axes_labels.write_label(painter, corner, key, Qt.AlignmentFlag.AlignLeft, text, theme)
    for table, pen in lines:
        path, joined = QPainterPath(), False
        ys = height(np.where(shot.mdp.deciding[states], table[states], np.nan))
        for x, y in zip(_across(box, len(states)).tolist(), ys.tolist(), strict=True):
            if shown := box.top() - 1 <= y <= box.bottom() + 1:
                (path.lineTo if joined else path.moveTo)(x, y)
            joined = shown
        painter.strokePath(path, pen)


def _actions(
    painter: QPainter, box: QRectF, states: np.ndarray, shot: Snapshot, scale: Scale | None, theme: Theme, text: float
) -> None:
    """A dot for every best action, faint where all tie. With a scale, the action values lie under the dots."""
    mdp = shot.mdp
    _frame(painter, box, theme)
    if mdp is None:
        return
    numbers = amounts(mdp.actions)
    order = np.arange(len(mdp.actions)) if numbers is None else (-numbers).argsort()
    if text:
        name = "action" if scale else "policy's action"
        axes_labels.draw_down(painter, box, name, [mdp.actions[a] for a in order], numbers is not None, text, theme)
    if scale and shot.q is not None:
        offered = mdp.available[states] & mdp.deciding[states, None]
        colours = np.where(offered, scale.colours(shot.q[states], theme), QColor(theme.paper).rgb())
        draw_pixels(painter, box, colours.T[order])
    best = best_actions(shot, states)
    even, step = undecided(mdp, states, best), box.height() / len(order)
    size = min(max(min(box.width() / len(states), step * 1.5) * 0.75, 1.6), 10)
    ink, xs = theme.ink if scale else theme.accent, _across(box, len(states))
    for where, opacity in ((even, 0.18), (~even, 1)):
        columns, rows = (part[:: len(part) // _MOST_DOTS + 1] for part in np.nonzero(best[:, order] & where[:, None]))
        painter.setPen(glyphs.pen(glyphs.faded(ink, opacity), size))
        painter.drawPoints(list(map(QPointF, xs[columns].tolist(), (box.y() + (rows + 0.5) * step).tolist())))
