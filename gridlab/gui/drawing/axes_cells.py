"""The cells of states with coordinates. Detail gives way as they get small."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes_actions import action_colours, amounts, best_actions, blended, signs, undecided
from gridlab.gui.drawing.axes_layout import HOLE, Panel
from gridlab.gui.drawing.scale import Scale, field, ink_on
from gridlab.gui.theme import Theme
from gridlab.runs.snapshot import Snapshot

_CELLS_FROM, _SMALLEST_TYPE = 5, 9
_MOST_CELLS = 3000


def draw_cells(painter: QPainter, panel: Panel, shot: Snapshot, view: str, scale: Scale, theme: Theme) -> None:
    """A hole is left blank, and a terminal has a frame."""
    small = min(panel.cell) < _CELLS_FROM or panel.states.size > _MOST_CELLS
    states = panel.sampled(painter.device().devicePixelRatioF()) if small else panel.states
    numbers, mdp = field(shot, view), shot.mdp
    colours = scale.colours(np.zeros(states.shape) if numbers is None or view == "policy" else numbers[states], theme)
    if small:
        if view == "policy" and mdp:
            best = best_actions(shot, states)
            shown = best.any(-1) & ~undecided(mdp, states, best)
            colours[shown] = blended(action_colours(mdp.actions, theme), best[shown] / best[shown].sum(-1)[:, None])
        return draw_pixels(painter, panel.box, np.where(states == HOLE, QColor(theme.paper).rgb(), colours))

    gap = 0 if min(panel.cell) < 12 else 1 if view == "action-values" else 0.5
    for row, column in np.argwhere(states != HOLE).tolist():
        state, colour, box = states[row, column], int(colours[row, column]), glyphs.inset(panel.rect(row, column), gap)
        painter.fillRect(box, QColor(colour))
        if mdp is None or numbers is None:
            continue
        if not mdp.deciding[state]:
            painter.setPen(glyphs.pen(theme.soft, 1))
            painter.setBrush(glyphs.NO_BRUSH)
            painter.drawRect(glyphs.inset(box, min(panel.cell) * 0.1))
        elif view == "policy":
            _policy(painter, box, panel, shot, state, theme)
        elif view == "action-values" and shot.q is not None:
            _action_values(painter, box, panel, shot, state, scale, theme)
        else:
            if view == "values" and box.height() >= 30 and (text := _best_signs(panel, shot, state)):
                box, below = _slices(box.adjusted(0, box.height() * 0.12, 0, -box.height() * 0.08), 2, stacked=True)
                _write(painter, below, text, colour, opacity=0.7)
            _write(painter, box, scale.label(float(numbers[state]), _digits(box)), colour)


def crowded(panel: Panel, shot: Snapshot, view: str) -> bool:
    """Whether its cells are too small for this view's numbers. A row of states has a plot of them instead."""
    width, height = panel.cell
    if view == "policy" or panel.reach or shot.mdp is None:
        return False
    lines = len(shot.mdp.actions) if view == "action-values" and shot.q is not None else 1
    return panel.states.size > _MOST_CELLS or width < 3 * _SMALLEST_TYPE or height - 2 < lines * _SMALLEST_TYPE


def draw_pixels(painter: QPainter, box: QRectF, colours: np.ndarray) -> None:
    for axis, count in enumerate(colours.shape):  # viewers of PDF and SVG blur a small image when they enlarge it
        colours = colours.repeat(4 if count < 200 else 1, axis)
    painter.drawImage(box, glyphs.image(colours))


def _decided(shot: Snapshot, state: int) -> list[int]:
    """The best actions, unless all tie."""
    assert shot.mdp is not None
    best = best_actions(shot, state)
    return [] if undecided(shot.mdp, state, best) else np.flatnonzero(best).tolist()


def _best_signs(panel: Panel, shot: Snapshot, state: int) -> str:
    assert shot.mdp is not None
    return " ".join(signs(shot.mdp, panel.layers)[action] for action in _decided(shot, state))


def _policy(painter: QPainter, box: QRectF, panel: Panel, shot: Snapshot, state: int, theme: Theme) -> None:
    """A stripe for each of the best actions."""
    assert shot.mdp is not None
    actions, colours = _decided(shot, state), action_colours(shot.mdp.actions, theme)
    for action, stripe in zip(actions, _slices(box, len(actions), stacked=False), strict=True):
        painter.fillRect(stripe, QColor(colour := int(colours[action])))
        sign = signs(shot.mdp, panel.layers)[action]
        idle = sign == "0" and amounts(shot.mdp.actions) is not None
        _write(painter, stripe, sign, colour, opacity=0.35 if idle else 1, largest=20)


def _action_values(
    painter: QPainter, box: QRectF, panel: Panel, shot: Snapshot, state: int, scale: Scale, theme: Theme
) -> None:
    """A stripe for each action, in their order. The best have a dot, and one that the state lacks is blank."""
    assert shot.mdp is not None
    assert shot.q is not None
    q, best, has = shot.q[state], _decided(shot, state), shot.mdp.available[state]
    colours = np.where(has, scale.colours(q, theme), QColor(theme.paper).rgb()).tolist()
    if len(q) > box.width():
        return
    stacked = box.height() / len(q) >= _SMALLEST_TYPE
    for action, stripe in enumerate(_slices(box, len(q), stacked)):
        painter.fillRect(stripe, QColor(colours[action]))
        if stacked and has[action]:
            sign = f"{signs(shot.mdp, panel.layers)[action]}  " * (box.width() >= 56)
            text = sign + scale.label(float(q[action]), min(_digits(box), 3))
            _write(painter, stripe.adjusted(4, 0, 0, 0), text, colours[action], opacity=1 if action in best else 0.7)
        if action in best:
            mark = QRectF(0, 0, *[min(3, stripe.width())] * 2)
            mark.moveCenter(QPointF(stripe.x() + 3, stripe.center().y()) if stacked else stripe.center())
            painter.fillRect(mark, ink_on(colours[action]))


def _slices(box: QRectF, count: int, stacked: bool) -> list[QRectF]:
    width, height = (box.width(), box.height() / count) if stacked else (box.width() / max(count, 1), box.height())
    steps = ((0, k * height) if stacked else (k * width, 0) for k in range(count))
    return [QRectF(box.x() + x, box.y() + y, width, height) for x, y in steps]


def _digits(box: QRectF) -> int:
    return 4 if box.width() >= 76 else 3 if box.width() >= 50 else 2


def _write(painter: QPainter, box: QRectF, text: str, on: int, opacity: float = 1, largest: int = 15) -> None:
    """Only if it fits in type that can be read."""
    pixels = min(box.height() * 0.62, box.width() * (0.55 if largest > 15 else 0.34), largest)
    needed = QFontMetricsF(glyphs.font(_SMALLEST_TYPE)).horizontalAdvance(text)
    if box.height() >= _SMALLEST_TYPE and box.width() > max(needed, _SMALLEST_TYPE):
        glyphs.write(painter, box, text, max(pixels, _SMALLEST_TYPE), glyphs.faded(ink_on(on), opacity))
