"""States with coordinates on a page."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from gridlab.gui.drawing import axes, glyphs
from gridlab.gui.drawing.explained_states import draw_on_axes
from gridlab.gui.drawing.paper import TEXT, Drawing
from gridlab.gui.drawing.subject import Subject
from gridlab.gui.theme import LIGHT


def axes_drawing(subject: Subject) -> tuple[QSize, Drawing]:
    """Runs stand one below the other, since layers stand side by side."""
    shots, view, scale, side, across, explained, _ = subject
    text, caption, across = TEXT * min(side / 900, 1), 2 * TEXT * any(shots), across or 1
    panel = axes.axes_size(next(iter(shots.values())), text)

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            left, top = place % across * panel.width(), place // across * (panel.height() + caption)
            glyphs.write(painter, QRectF(left, top + 4, panel.width(), caption), title, TEXT * 1.1, LIGHT.ink)
            box = QRectF(left, top + caption, panel.width(), panel.height())
            panels = axes.draw_axes(painter, box, shot, view, scale, LIGHT, text)
            if explained:
                draw_on_axes(painter, panels, explained.told, LIGHT)
                explained.boxes = {s: cell for s in explained.states for one in panels for cell in one.rects([s])}
            axes.draw_agent(painter, panels, shot, LIGHT)

    return QSize(across * panel.width(), math.ceil(len(shots) / across) * (panel.height() + caption)), draw
