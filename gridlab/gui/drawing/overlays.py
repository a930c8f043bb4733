"""What lies on top of the cells: a diagnosis's marks, and the agent with its trail."""

import itertools
import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QImage, QPainter

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.board import MARKS_FROM, NUMBERS_FROM, WEDGE_NUMBERS_FROM
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS
from gridlab.runs.snapshot import Snapshot


def draw_marks(painter: QPainter, at: Geometry, mask: np.ndarray, theme: Theme) -> None:
    """A folded corner on each cell that a diagnosis is about, or a tint where cells are small."""
    rows, columns = at.visible
    every = max(int(1 / at.size), 1)
    shown = mask.reshape(at.shape)[rows, columns][::every, ::every]
    painter.save()
    painter.setClipRect(at.area)
    if at.size < MARKS_FROM:
        tint = shown * np.uint32(glyphs.faded(theme.flag, 0.4).rgba())
        image = QImage(tint.data, tint.shape[1], tint.shape[0], QImage.Format.Format_ARGB32)
        painter.drawImage(
            at.rect(rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start), image
        )
    else:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(glyphs.pen(theme.wall, 0.6))
        painter.setBrush(QColor(theme.flag))
        side = min(at.size * 0.3, 20)
        for row, column in np.argwhere(shown).tolist():
            corner = glyphs.inset(at.rect(rows.start + row, columns.start + column), 1.5).topRight()
            painter.drawPolygon([corner, corner - QPointF(side, 0), corner + QPointF(0, side)])
    painter.restore()


def draw_trail(
    painter: QPainter, at: Geometry, shot: Snapshot, theme: Theme, glide: float = 1.0, dot: bool = False
) -> None:
    """The episode's path, and the agent a share `glide` of the way through its last move."""
    if shot.agent is None or shot.trail is None or shot.mdp is None:
        return
    mdp, centre = shot.mdp, at.centre(*shot.mdp.space.coordinates(shot.agent))
    moves = shot.trail[-400:]
    path = [at.centre(*mdp.space.coordinates(state)) for state in moves["state"].tolist()]
    if len(moves):
        last = moves[-1]
        landed = (
            mdp.landed(last["state"], last["outcome"]) if mdp.landing is not None and last["outcome"] >= 0 else None
        )
        arrived = last["state"] if last["next"] == mdp.end else last["next"]
        end = at.centre(*mdp.space.coordinates(arrived))
        if arrived == last["state"] and last["next"] != mdp.end and last["outcome"] >= 0:  # a bump, or a fall
            down, right = STEPS[mdp.directions[last["outcome"]]]
            centre = end + QPointF(right, down) * at.size * 0.3 * math.sin(math.pi * glide)
        elif landed is not None and landed != arrived and glide < 1:
            centre = path[-1] + (at.centre(*mdp.space.coordinates(landed)) - path[-1]) * min(glide * 1.4, 1)
        else:
            centre = path[-1] + (end - path[-1]) * glide
        path.append(centre)
    painter.save()
    painter.setClipRect(at.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for age, (one, other) in enumerate(itertools.pairwise(reversed(path))):
        painter.setPen(glyphs.pen(glyphs.faded(theme.agent, 0.2 + 0.45 * 0.95**age), max(at.size * 0.06, 2)))
        step = QLineF(one, other)
        clear = 0.33 * at.size * (at.size >= NUMBERS_FROM)  # a line through a number strikes it out
        if step.length() > 2 * clear and not (dot and at.size >= WEDGE_NUMBERS_FROM):
            painter.drawLine(step.pointAt(clear / step.length()), step.pointAt(1 - clear / step.length()))
    glyphs.agent(painter, centre, min(at.size * 0.3, 30) if dot else at.size, theme)
    painter.restore()
