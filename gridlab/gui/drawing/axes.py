"""A snapshot of states with coordinates, as grids with labelled axes or as a row with plots."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from gridlab.gui.drawing import axes_labels, glyphs, margins
from gridlab.gui.drawing.axes_cells import draw_cells
from gridlab.gui.drawing.axes_layout import Layers, Panel, layers_of
from gridlab.gui.drawing.axes_row import draw_plots
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import Theme
from gridlab.runs.snapshot import Snapshot

KEY = 7.2
"""The width of the colour bar or the key, in heights of the type."""
_FEW = 20
"""Up to so many layers are all drawn."""


def axes_size(shot: Snapshot, text: float = 15) -> QSize:
    """A good size for a figure of `draw_axes`."""
    layers = _layers(shot)
    if layers.in_a_row:
        return QSize(int(60 * text), int(36 * text))
    count, (rows, columns) = len(_usual(shot)), layers.states.shape[1:]
    across = count if count <= 3 else layers.sizes[-1] if 3 <= layers.sizes[-1] <= 5 else math.ceil(count**0.5)
    down, (left, top, right, bottom) = math.ceil(count / across), _margins(layers, text)
    cell = min(76 * text / (columns * across), 64 * text / (rows * down), 4.4 * text)
    width, height = max(columns * cell, 8 * text), max(rows * cell * (0.8 if cell > text else 1), 8 * text)
    aside = 3.4 * text * bool(len(_aside(shot)))
    return QSize(int(across * (width + left + right) + KEY * text), int(down * (height + top + bottom) + aside))


def draw_axes(
    painter: QPainter,
    rect: QRectF,
    shot: Snapshot,
    view: str,
    scale: Scale,
    theme: Theme,
    text: float = 15,
    shown: Sequence[int] | None = None,
    key: bool = True,
) -> list[Panel]:
    """`shown` are the layers: by default all if they are few, else the agent's. With `text` 0 it has no labels."""
    layers = _layers(shot)
    area = rect.adjusted(0, 0, -KEY * text * key, 0)
    panels = arranged(area, shot, _usual(shot) if shown is None else shown, text)
    painter.save()
    for panel in panels:
        box, aside = panel.box, panel.first == layers.states.size
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        draw_cells(painter, panel, shot, "values" if panel.reach and view == "action-values" else view, scale, theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if panel.reach:
            draw_plots(painter, panel, shot, view, scale, theme, text)
        if text and aside:
            axes_labels.draw_across(painter, box, "", [layers.space.name(s) for s in panel.states[0]], text, theme)
        elif text:
            axes_labels.draw_across(painter, panel.reach or box, *layers.across, text, theme)
            if not layers.in_a_row:
                axes_labels.draw_down(painter, box, *layers.down, layers.upward, text, theme)
            title = layers.title(panel.first // layers.states[0].size)
            above = QRectF(box.x() - text, box.y() - text * 1.7, box.width() + 2 * text, text * 1.6)
            glyphs.write(painter, above, title, text, theme.ink)
    if key and text and shot.mdp:
        draw_scale(painter, panels, shot, view, scale, theme, text)
    painter.restore()
    return panels


def draw_scale(
    painter: QPainter, panels: Sequence[Panel], shot: Snapshot, view: str, scale: Scale, theme: Theme, text: float
) -> None:
    """To the right of the panels: the colour bar, or the key to a policy."""
    whole = QRectF()
    for panel in panels:
        whole |= panel.box | (panel.reach or panel.box)
    if view == "policy" and shot.mdp:
        box = QRectF(whole.right() + text * 1.2, whole.y(), KEY * text, whole.height())
        axes_labels.draw_key(painter, box, shot.mdp, _layers(shot), text, theme)
    else:
        margins.draw_colour_bar(painter, whole, whole.height(), scale, text, theme)


def draw_agent(painter: QPainter, panels: Sequence[Panel], shot: Snapshot, theme: Theme) -> None:
    """A frame, which leaves the cell's number clear."""
    outline(painter, panels, [] if shot.agent is None else [shot.agent], theme.agent, 3, theme.paper, rounded=True)


def outline(
    painter: QPainter,
    panels: Sequence[Panel],
    states: Sequence[int],
    colour: str,
    width: float,
    halo: str,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    rounded: bool = False,
) -> None:
    """Frames around those states that are in sight, large enough to be seen however small the cells are."""
    pens = [glyphs.pen(halo, width + 2), glyphs.pen(colour, width, style)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(glyphs.NO_BRUSH)
    for panel in panels:
        for cell in panel.rects(states):
            box = QRectF(0, 0, max(cell.width() - width / 2, 7), max(cell.height() - width / 2, 7))
            box.moveCenter(cell.center())
            radius = min(box.width(), box.height()) / 2 * rounded
            for pen in pens:
                painter.setPen(pen)
                painter.drawRoundedRect(box, radius, radius)
            if panel.reach and len(states) == 1:
                painter.setPen(glyphs.pen(glyphs.faded(colour, 0.45), 1, style))
                painter.drawLine(
                    QPointF(box.center().x(), box.bottom()), QPointF(box.center().x(), panel.reach.bottom())
                )


def arranged(area: QRectF, shot: Snapshot, shown: Sequence[int], text: float) -> list[Panel]:
    """In as many columns as give the largest cells. States that stand aside come under the rest."""
    layers, aside = _layers(shot), _aside(shot)
    area = area.adjusted(0, 0, 0, -3.4 * text * bool(len(aside)))
    left, top, right, bottom = _margins(layers, text)
    rows, columns = layers.states.shape[1:]

    def cell(across: int) -> tuple[float, float]:
        width = max(area.width() / across - left - right, 1) / columns
        height = max(area.height() / math.ceil(len(shown) / across) - top - bottom, 1) / rows
        # A cell may be wider than high, for its number. Small ones take all the room that there is.
        return min(width, max(1.7 * height, 2.4 * text), 130), min(height, max(width, 1.6 * text), 100)

    if layers.in_a_row:
        box = area.adjusted(left, top, -right, -bottom)
        box.setSize(box.size().expandedTo(QSize(20, 6 * int(text)).toSizeF()))
        strip = QRectF(box.x(), box.y(), box.width(), text * (2.6 if box.width() / columns > 2 * text else 1.4))
        panels = [Panel(strip, layers.states[0], 0, layers, box.adjusted(0, strip.height() + text * 1.2, 0, 0))]
    else:
        across = max(range(len(shown), 0, -1), key=lambda count: min(cell(count)))
        width, height = (side * count for side, count in zip(cell(across), (columns, rows), strict=True))
        step = QPointF(width + left + right, height + top + bottom)
        corner = area.center() - QPointF(step.x() * across, step.y() * math.ceil(len(shown) / across)) / 2
        panels = [
            Panel(
                QRectF(
                    corner.x() + left + k % across * step.x(), corner.y() + top + k // across * step.y(), width, height
                ),
                layers.states[layer],
                layer * rows * columns,
                layers,
            )
            for k, layer in enumerate(shown)
        ]
    if len(aside) and text:
        box = QRectF(panels[0].box.x(), area.bottom(), min(6 * text * len(aside), area.width() - left), 1.8 * text)
        panels.append(Panel(box, aside[None], layers.states.size, layers))
    return panels


def _layers(shot: Snapshot) -> Layers:
    assert shot.problem is not None
    return layers_of((shot.mdp or shot.problem).space)


def _aside(shot: Snapshot) -> np.ndarray:
    """Terminals alone, such as "end", are not worth the room."""
    aside = _layers(shot).aside
    return aside if shot.mdp and shot.mdp.deciding[aside].any() else aside[:0]


def _usual(shot: Snapshot) -> Sequence[int]:
    layers = _layers(shot)
    state = shot.agent if shot.agent is not None else shot.mdp.starts.states[0] if shot.mdp else 0
    return range(len(layers)) if len(layers) <= _FEW else [layers.holding(state) or 0]


def _margins(layers: Layers, text: float) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    labels = 3.4 * text if layers.in_a_row else axes_labels.room_for(layers.down.labels, text)
    return labels + 2.2 * text or 2, (1.9 if layers.others else 0.7) * text, 0.7 * text or 2, 3 * text
