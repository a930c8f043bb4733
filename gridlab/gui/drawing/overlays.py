"""What lies on top of the cells: a diagnosis's marks, and the agent with its trail."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gridlab.gui.drawing import glyphs, tiles
from gridlab.gui.drawing.board import MARKS_FROM, NUMBERS_FROM, in_the_middle, is_spent
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.paths import draw_route, link
from gridlab.gui.drawing.tags import Room
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS
from gridlab.runs.snapshot import Snapshot

_ELSEWHERE = 0.35


def draw_marks(painter: QPainter, at: Geometry, mask: np.ndarray, theme: Theme) -> None:
    """A folded corner on each cell that a diagnosis is about, or a tint where cells are small."""
    rows, columns = at.visible
    every = max(int(1 / at.size), 1)
    shown = mask[at.states].reshape(at.shape)[rows, columns][::every, ::every]
    painter.save()
    painter.setClipRect(at.area)
    if at.size < MARKS_FROM:
        box = at.rect(rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start)
        painter.drawImage(box, glyphs.tint(shown * np.uint8(102), theme.flag))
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
    painter: QPainter,
    at: Geometry,
    shot: Snapshot,
    theme: Theme,
    room: Room,
    glide: float = 1.0,
    dot: bool = False,
) -> QPointF | None:
    """The episode's path, unless the greedy route is shown, and the agent a share `glide` through its last move.

    What lies in a layer that is out of sight is drawn faintly.
    It returns where that move has landed, if it paid a reward or was a fall.
    """
    if shot.agent is None or shot.trail is None or shot.mdp is None:
        return None
    most = 1 if shot.route else 400 if at.size >= 3 else 100  # on tiny cells more would only thicken a blot
    mdp, moves = shot.mdp, shot.trail[-most:]
    arrived = np.where(moves["next"] == mdp.end, moves["state"], moves["next"])
    landed = arrived.copy()
    if mdp.landing is not None:
        known = moves["outcome"] >= 0
        landed[known] = mdp.landed(moves["state"][known], moves["outcome"][known])
    cells = [list(map(at.cell_of, states.tolist())) for states in (moves["state"], landed, arrived)]
    legs, centre = list(zip(*cells, strict=True)), at.centre(*at.cell_of(shot.agent))
    painter.save()
    painter.setClipRect(glyphs.inset(at.area, -3))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    crossed, around = set(), in_the_middle(at.size, "action-values" if dot else "values")
    for age, (one, other, back) in enumerate(() if shot.route else reversed(legs)):
        own = at.shows(state := int(moves["state"][-1 - age]))
        if one != other and (own or at.stands_in_for(state)) and (one, other, own) not in crossed:
            crossed.add((one, other, own))
            painter.setOpacity(1 if own else _ELSEWHERE)
            painter.setPen(glyphs.pen(glyphs.faded(theme.agent, 0.3 + 0.45 * 0.95**age), max(at.size * 0.06, 2)))
            painter.drawLines(lines := link(at, one, other, around, other != back))
            room.spare(lines, painter.pen().widthF() + 2)
    here = int(arrived[-1]) if legs else shot.agent
    if not (at.shows(here) or at.stands_in_for(here)):
        painter.restore()
        return None
    painter.setOpacity(1 if at.shows(here) else _ELSEWHERE)
    if legs:
        start, end, back = (at.centre(*cell) for cell in legs[-1])
        centre, last = start + (end - start) * glide, moves[-1]
        if end != back:  # a fall: the agent is seen to reach the cliff before it is put back
            centre = start + (end - start) * min(glide * 2.5, 1) if glide < 1 else back
            if not shot.route:
                _fall(painter, at.rect(*legs[-1][1]), at.rect(*legs[-1][2]), theme)
        elif start == end and last["next"] != mdp.end and last["outcome"] >= 0:  # a bump
            down, right = STEPS[mdp.directions[last["outcome"]]]
            centre = end + QPointF(right, down) * at.size * 0.3 * math.sin(math.pi * glide)
    cell = at.cell_of(here)
    kind = shot.world.tile_at(*cell) if shot.world else None
    dot &= not (kind and kind.terminal)  # which has no wedges, and a number in its middle
    roomy, box = at.size >= NUMBERS_FROM, glyphs.inset(at.rect(*cell), 1)
    wider = 0.24 * glide if kind and kind.terminal and roomy else 0  # around a terminal's badge
    glyphs.agent(painter, centre, min(at.size * 0.3, 30) if dot else at.size * (1 + wider), theme)
    if kind and not kind.restart and roomy:  # or the ring would cross what they say
        painter.setOpacity(1)
        wedged = dot and around == "wedges"
        tiles.badge(painter, box, kind, theme, is_spent(shot, kind, at.state_at(cell)), wedged)
        if kind.start:
            tiles.mark_start(painter, box, QColor(theme.ink), wedged)
        if wider:  # the route's last arrowhead
            painter.setClipRect(glyphs.inset(box, -3), Qt.ClipOperation.IntersectClip)
            draw_route(painter, replace(at, area=box), shot, theme, around)
    painter.restore()
    rest = at.centre(*cell)  # not where it glides, or tags would dodge it
    room.spare([QLineF(rest, rest)], min(at.size * 0.25, 25) if dot else at.size * 0.66)
    return end if legs and (last["reward"] or end != back) else None


def draw_paid(
    painter: QPainter, at: Geometry, landed: QPointF, reward: float, text: float, theme: Theme, room: Room
) -> None:
    """A badge with the last move's reward."""
    if at.area.contains(landed):
        spot = landed + QPointF(max(at.size * 0.28, text), -max(at.size * 0.36, text))
        room.tag(painter, [glyphs.signed(reward)], spot, text, theme.agent, theme, filled=True)


def _fall(painter: QPainter, cliff: QRectF, start: QRectF, theme: Theme) -> None:
    """A frame around the cliff's cell, and a dashed way back along the edge of its row."""
    width = max(cliff.width() * 0.05, 1.5)
    one, other = (box.center() + QPointF(0, box.height() * 0.4) for box in (cliff, start))
    painter.setBrush(glyphs.NO_BRUSH)
    for colour, extra, style in ((theme.paper, 2, Qt.PenStyle.SolidLine), (theme.agent, 0, Qt.PenStyle.DashLine)):
        painter.setPen(glyphs.pen(colour, width + extra, style))
        painter.drawLine(one, other)
        painter.setPen(glyphs.pen(colour, width + extra))
        painter.drawRoundedRect(glyphs.inset(cliff, width / 2), 2 * width, 2 * width)
