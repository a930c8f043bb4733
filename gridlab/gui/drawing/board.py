"""A snapshot as a picture of the grid. Only what is visible is drawn, and detail gives way as cells get small."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.lettering import lettering
from gridlab.gui.drawing.paths import draw_route, routed_arrows
from gridlab.gui.drawing.same import Same
from gridlab.gui.drawing.scale import Scale, field, ink_on
from gridlab.gui.drawing.thin_walls import draw_thin_walls
from gridlab.gui.drawing.tiles import draw_jump, draw_tile, draw_wall
from gridlab.gui.theme import Theme
from gridlab.problems.grid.directions import BITS, STEPS
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import WALL_CODE, World
from gridlab.runs.snapshot import Snapshot

MARKS_FROM, NUMBERS_FROM, WEDGE_NUMBERS_FROM = 19, 34, 66
"""The sizes of a cell, in pixels, from which it shows arrows and tiles, its number, and each action's number."""
ARROWS_FROM = 7
"""The same for small arrows, where the policy is what is looked at."""
WITH_ARROWS = ("values", "action-values", "policy")
_MOST_MARKERS = 300


@dataclass(frozen=True)
class Board:
    world: World
    """What is drawn as tiles. While a person paints, it is ahead of the snapshot."""
    shot: Snapshot
    view: str
    scale: Scale
    theme: Theme
    layer: str = ""
    """'policy' or 'behaviour', to show those painted arrows instead of the snapshot's."""


def draw_board(painter: QPainter, at: Geometry, board: Board) -> list[QRectF]:
    """It returns where it has written."""
    written: list[QRectF] = []
    if at.shown.isEmpty():
        return written
    painter.save()
    painter.setClipRect(at.area)
    numbers = field(board.shot, board.view)
    if numbers is not None:
        numbers = numbers[at.states].reshape(at.shape)
    if at.size >= MARKS_FROM:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        with glyphs.noting() as written:
            _cells(painter, at, board, numbers)
        draw_thin_walls(painter, at, board.world.thin_walls, board.theme)
    else:
        _pixels(painter, at, board, numbers)
        draw_thin_walls(painter, at, board.world.thin_walls, board.theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if at.size >= ARROWS_FROM and (board.view == "policy" or board.layer):
            _darts(painter, at, board, numbers)
        side = max(at.size, 13)
        for row, column in _special_cells(Same(board.world))[0]:
            box = glyphs.inset(at.rect(row, column), (at.size - side) / 2)
            kind = board.world.tile_at(row, column)
            spent = is_spent(board.shot, kind, at.state_at((row, column)))
            draw_tile(painter, box, kind, QColor(board.theme.ink), board.theme, spent=spent)
    for origin, target in _special_cells(Same(board.world))[1]:
        draw_jump(painter, at.rect(*origin), at.rect(*target), board.theme)
    if not board.layer:
        draw_route(painter, at, board.shot, board.theme, in_the_middle(at.size, board.view))
    painter.restore()
    return written


def is_spent(shot: Snapshot, kind: Tile, state: int) -> bool:
    """Whether, in this state's layer, the tile's key is held, its door is open or its coin is gone."""
    if not (kind.key or kind.door or kind.once) or shot.world is None:
        return False
    space = shot.world.space
    layer, cell = divmod(state, space.layer_size)
    if kind.once and cell in space.coins:
        return bool(layer >> len(space.keys) + space.coins.index(cell) & 1)
    return bool(layer & space.bit_of_key(kind.key or kind.door))


def in_the_middle(size: float, view: str) -> str:
    """What a line across a cell has to keep clear of."""
    if size < NUMBERS_FROM:
        return ""
    if view == "action-values" and size >= WEDGE_NUMBERS_FROM:
        return "wedges"
    return "arrow" if view == "policy" else "number"


def wedge_numbers_from(actions: tuple[str, ...]) -> float:
    """The size of a cell from which every action has its number."""
    return 2 + WEDGE_NUMBERS_FROM * (1 if all(_wedge(action, actions)[2] > 0.3 for action in actions) else 1.4)


def _colours(board: Board, codes: np.ndarray, numbers: np.ndarray | None) -> np.ndarray:
    """Cells that have no value, or too little room for marks, take their tile's colour."""
    colours = board.scale.colours(np.zeros(codes.shape) if numbers is None else numbers, board.theme)
    colours[codes == WALL_CODE] = QColor(board.theme.wall).rgb()
    return colours


def _pixels(painter: QPainter, at: Geometry, board: Board, numbers: np.ndarray | None) -> None:
    """One pixel of an image for each cell, or for each pixel of the screen if those are fewer."""
    rows, columns = at.visible
    counts = rows.stop - rows.start, columns.stop - columns.start
    density = min(at.size * painter.device().devicePixelRatioF(), 1)

    def sampled(table: np.ndarray) -> np.ndarray:
        table = table[rows, columns]
        for axis, count in enumerate(counts if density < 1 else ()):
            table = table.take(np.linspace(0, count - 1, math.ceil(count * density)).round().astype(int), axis)
        return table

    codes = sampled(board.world.cells)
    if density < 1 and np.count_nonzero(shown := board.world.cells[rows, columns]) < shown.size / 20:
        # A thin wall would fall between the samples. Where tiles are few, each claims its pixel.
        down, across = np.divmod(np.flatnonzero(shown != 0), counts[1])
        codes[down * codes.shape[0] // counts[0], across * codes.shape[1] // counts[1]] = shown[down, across]
    colours = _colours(board, codes, None if numbers is None else sampled(numbers))
    own = _tile_colours(Same(board.world), board.theme)
    if own.any():
        tinted = own.take(codes)
        np.copyto(colours, tinted, where=tinted > 0)
    # Viewers of PDF and SVG blur a small image when they enlarge it.
    if at.size >= 2 and not isinstance(painter.device(), QImage):
        colours = colours.repeat(4, 0).repeat(4, 1)
    painter.drawImage(at.rect(rows.start, columns.start, *counts), glyphs.image(colours))


def _visible_states(at: Geometry) -> np.ndarray:
    rows, columns = at.visible
    firsts = at.states.start + np.arange(rows.start, rows.stop)[:, None] * at.shape[1]
    return firsts + np.arange(columns.start, columns.stop)


def _darts(painter: QPainter, at: Geometry, board: Board, numbers: np.ndarray | None) -> None:
    """The likeliest actions."""
    states, codes = _visible_states(at), board.world.cells[at.visible]
    colours = _colours(board, codes, None if numbers is None else numbers[at.visible])
    taken, _, uneven = _arrows(board, states)
    decides = np.array([not (kind.terminal or kind.restart) for kind in board.world.tiles.values()])[codes]
    shown = decides & (codes != WALL_CODE) & (taken > 0)
    if board.shot.mdp and not board.layer:
        shown &= board.shot.mdp.present[states]
    for state, bits, colour in zip(*(table[shown].tolist() for table in (states, taken, colours)), strict=True):
        if chances := uneven.get(state):
            bits = sum(BITS[action] for action, chance in chances.items() if chance == max(chances.values()))
        path = glyphs.darts(_actions(bits), at.size).translated(at.centre(*at.cell_of(state)))
        painter.fillPath(path, glyphs.faded(ink_on(colour), 0.25 if bits == _all_bits(board.world.actions) else 0.8))


def _cells(painter: QPainter, at: Geometry, board: Board, numbers: np.ndarray | None) -> None:
    world, shot, theme, size = board.world, board.shot, board.theme, at.size
    rows, columns = at.visible
    codes = world.cells[rows, columns]
    states = _visible_states(at)
    shown = np.zeros(codes.shape) if numbers is None else numbers[rows, columns]
    colours = _colours(board, codes, shown)
    taken, tied, uneven = _arrows(board, states, board.view == "policy" and size >= glyphs.CHANCES_FROM)
    tiles, plain = list(world.tiles.values()), world.tiles["."]
    gap = 1.0 if size >= NUMBERS_FROM else 0.5
    with_numbers = numbers is not None and size >= NUMBERS_FROM and board.view != "policy"
    wedges = board.view == "action-values" and shot.q is not None and not board.layer
    numbered = wedges and in_the_middle(size, board.view) == "wedges"
    neutral = QColor(theme.ramp[2]).rgb()
    routed = routed_arrows(shot, at) if with_numbers and not board.layer else {}

    down, across = np.mgrid[rows, columns] * size + gap
    tables = (states, at.origin.x() + across, at.origin.y() + down, codes, shown, colours, taken, tied)
    side, every = size - 2 * gap, _all_bits(world.actions)
    label, pixels = lettering(board.scale, shown.ravel().tolist() if with_numbers else [], size, side * 0.64)
    cells = zip(*(table.ravel().tolist() for table in tables), strict=True)
    for state, x, y, code, number, colour, bits, tied_bits in cells:
        box, kind = QRectF(x, y, side, side), tiles[code]
        spent = kind is not plain and is_spent(shot, kind, state)
        locked = bool(kind.door) and not (spent or board.layer)
        colour = neutral if kind.restart or locked else colour
        painter.fillRect(box, QColor(colour))
        if code == WALL_CODE:
            if size >= NUMBERS_FROM:
                draw_wall(painter, box, theme)
            continue
        ink, decides = ink_on(colour), not (kind.terminal or kind.restart or locked)
        if wedges and decides:
            _wedges(painter, box, board, state, bits)
        elif decides and state in uneven:
            glyphs.uneven_arrows(painter, box, uneven[state], ink, not with_numbers)
        elif decides:
            own = bits & ~routed.get(state, 0)
            for some, strength in ((tied_bits, 0.22), (own, 0.3 if bits == every else 0.85)):
                if some:
                    path = glyphs.arrows(_actions(some), size, not with_numbers).translated(box.center())
                    painter.fillPath(path, _faded_ink(colour, strength))
        if kind is not plain:
            crowded = bool(bits) and not locked
            draw_tile(painter, box, kind, ink, theme, crowded, spent, locked, wedged=numbered and decides)
        if with_numbers and kind.terminal and not locked:
            glyphs.write(painter, glyphs.part(box, 0.14, 0.56, 0.72, 0.3), label(number), min(size * 0.22, pixels), ink)
        elif with_numbers and decides and not wedges:
            glyphs.write(painter, glyphs.part(box, 0.18, 0, 0.64, 1), label(number), pixels, ink)


def _arrows(
    board: Board, states: np.ndarray, even: bool = False
) -> tuple[np.ndarray, np.ndarray, dict[int, dict[str, float]]]:
    """The bits of the actions that are taken in these states and of those that only tie, and the uneven chances.

    With `even`, also the chances of actions that share a state evenly.
    """
    world, shot, none = board.world, board.shot, np.zeros_like(states)
    if board.layer:
        cells = np.divmod(states % world.cells.size, world.shape[1])
        actions, chances = world.actions, world.chances(board.layer, cells)
        best = chances > 0
    elif shot.mdp is None or shot.policy is None or shot.best is None or board.view not in WITH_ARROWS:
        return none, none, {}
    else:
        actions, chances, best = shot.mdp.actions, shot.policy[states], shot.best[states]
    weights = np.array([BITS[action] for action in actions])
    taken = (chances > 0) @ weights
    mixed = ((chances > 0) & (chances < (1 if even else chances.max(-1, keepdims=True)) - 1e-6)).any(-1)
    uneven = {
        state: {action: chance for action, chance in zip(actions, row, strict=True) if chance > 0}
        for state, row in zip(states[mixed].tolist(), chances[mixed].tolist(), strict=True)
    }
    return taken, (best @ weights) & ~taken, uneven


def _wedges(painter: QPainter, box: QRectF, board: Board, state: int, taken: int) -> None:
    """Each action's value in the part of the cell that it points to."""
    assert board.shot.q is not None
    assert board.shot.mdp is not None
    q, actions, side, centre = board.shot.q[state], board.shot.mdp.actions, box.width(), box.center()
    for action, value, colour in sorted(
        zip(actions, q.tolist(), board.scale.colours(q, board.theme).tolist(), strict=True),
        key=lambda one: one[0] == "stay",
    ):
        outline, spot, room = _wedge(action, actions)
        painter.setPen(glyphs.pen(board.theme.paper, 0.8))
        painter.setBrush(QColor(colour))
        painter.drawPolygon(QPolygonF([centre + point * side for point in outline]))
        best = bool(taken & BITS[action]) and taken != _all_bits(actions)
        if side >= WEDGE_NUMBERS_FROM * (1 if room > 0.3 else 1.4):
            label = QRectF(0, 0, room * side, side)
            label.moveCenter(centre + spot * side)
            glyphs.write(painter, label, board.scale.label(value, 3), side * 0.14, ink_on(colour), best)
        elif best:
            painter.fillPath(glyphs.arrows((action,), side, False).translated(centre), ink_on(colour))


@functools.cache
def _wedge(action: str, actions: tuple[str, ...]) -> tuple[list[QPointF], QPointF, float]:
    """In a cell of side 1 around the origin: the outline, the place of its number, and the width for that."""
    down, right = STEPS[action]
    if action == "stay":
        return [QPointF(x, y) * 0.14 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], QPointF(), 0.26
    narrow = any(all(STEPS[other]) for other in actions)
    spread, angle = math.pi / (8 if narrow else 4), math.atan2(down, right)
    edge = [QPointF(math.cos(turn), math.sin(turn)) for turn in (angle - spread, angle, angle + spread)]
    outline = [QPointF(), *(point * 0.5 / max(abs(point.x()), abs(point.y())) for point in edge)]
    return outline, QPointF(right * (0.34 if narrow else 0.29), down * 0.36), 0.29 if narrow else 0.38


@functools.lru_cache(1024)
def _faded_ink(colour: int, opacity: float) -> QColor:
    return glyphs.faded(ink_on(colour), opacity)


@functools.cache
def _actions(bits: int) -> tuple[str, ...]:
    return tuple(name for name, bit in BITS.items() if bits & bit)


@functools.cache
def _all_bits(actions: tuple[str, ...]) -> int:
    return sum(BITS[action] for action in actions) if len(actions) > 1 else -1


@functools.lru_cache(2)
def _tile_colours(same: Same[World], theme: Theme) -> np.ndarray:
    def colour(kind: Tile) -> int:
        if not (kind.terminal or kind.restart):
            return 0
        return QColor(theme.soft if not kind.reward else theme.ramp[-1 if kind.reward > 0 else 0]).darker(140).rgb()

    return np.array([colour(kind) for kind in same.thing.tiles.values()], np.uint32)


@functools.lru_cache(2)
def _special_cells(same: Same[World]) -> tuple[list[tuple[int, int]], list[tuple[tuple[int, int], tuple[int, int]]]]:
    """The cells to mark however small they get, unless they are many; and the first jumps with their targets."""
    world = same.thing
    places = np.flatnonzero(world.cells.ravel() > WALL_CODE)
    codes = world.cells.ravel()[places]

    def among(wanted: list[bool]) -> np.ndarray:
        return places[np.array(wanted)[codes]]

    tiles = world.tiles.values()
    marked = among([kind != world.tiles["."] and not kind.restart for kind in tiles])
    if len(marked) > _MOST_MARKERS:
        marked = among(
            [bool(kind.start or kind.key or kind.door or (kind.terminal and (kind.reward or 0) > 0)) for kind in tiles]
        )
    jumps = among([bool(kind.jump) and not kind.terminal for kind in tiles])[:_MOST_MARKERS]
    cells = [
        [divmod(place, world.shape[1]) for place in group.tolist()] for group in (marked[: _MOST_MARKERS + 1], jumps)
    ]
    return cells[0] * (len(marked) <= _MOST_MARKERS), [(cell, world.tile_at(*cell).jump or cell) for cell in cells[1]]
