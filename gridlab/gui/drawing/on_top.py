"""The agent, its trail and the tags, in the order that keeps the tags legible."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.board import WITH_ARROWS, in_the_middle
from gridlab.gui.drawing.explained import TAGS_FROM, draw_tags, name_layers
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.overlays import draw_paid, draw_trail
from gridlab.gui.drawing.paths import link
from gridlab.gui.drawing.spread import amounts_on_grid
from gridlab.gui.drawing.tags import Room
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import STEPS
from gridlab.runs.snapshot import Snapshot

_MOST_SPARED = 12


def draw_on_top(
    painter: QPainter,
    at: Geometry,
    shot: Snapshot,
    view: str,
    theme: Theme,
    written: Iterable[QRectF],
    told: Explanation | None = None,
    paid: float = 0,
    glide: float = 1.0,
) -> None:
    """`written` is where the numbers stand. `paid` is the size of type for the last reward, if it is to be shown."""
    room = Room(at, written)
    landed = draw_trail(painter, at, shot, theme, room, glide, view == "action-values")
    if told and told.state is not None and shot.route:
        for move in (move for way in shot.route.ways for move in way.moves if move.state in (told.state, *told.read)):
            one, other = map(at.cell_of, (move.state, move.landed))
            if one != other and at.shows(move.state):
                room.spare(link(at, one, other, in_the_middle(at.size, view)), min(at.size * 0.24, 18))
    if told and told.state is not None and at.size >= TAGS_FROM:
        _spare_arrows(room, at, shot, view, list(dict.fromkeys([told.state, *told.read]))[:_MOST_SPARED])
        name_layers(painter, at, told, shot, view, theme, room)
    tagged = draw_tags(painter, at, told, shot.mdp.space, theme, room) if told and shot.mdp else []
    if paid and landed is not None and shot.trail is not None:
        last = shot.trail[-1]
        same = told is not None and told.state == last["state"]
        if not any(one.value == last["reward"] and (same or one.state == last["next"]) for one in tagged):
            draw_paid(painter, at, landed, float(last["reward"]), paid, theme, room)
    if told and shot.mdp:
        amounts_on_grid(painter, at, told, shot.mdp.states, theme, room)


def _spare_arrows(room: Room, at: Geometry, shot: Snapshot, view: str, states: list[int]) -> None:
    """The arrows of the likeliest actions, in the cells of these states."""
    if shot.mdp is None or shot.policy is None or view not in WITH_ARROWS:
        return
    tail, width = (0, 0.2) if view == "policy" else (0.38, 0.18)
    for cell in (at.cell_of(state) for state in states if state < shot.mdp.space.size):
        centre, state = at.centre(*cell), at.state_at(cell)
        chances = shot.policy[state].tolist() if shot.mdp.live[state] else []
        for action, chance in zip(shot.mdp.actions, chances, strict=False):
            if 0 < chance == max(chances):
                toward = QPointF(*STEPS[action][::-1]) * at.size
                room.spare([QLineF(centre + toward * tail, centre + toward * 0.38)], at.size * width)
