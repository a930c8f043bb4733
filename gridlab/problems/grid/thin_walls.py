"""Walls on the edges between cells. A table holds, for each cell, the sum of the bits of its walled sides."""

from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.problems.grid.directions import BITS, OTHER_NAMES, STEPS
from gridlab.problems.grid.layout import read_layout, write_layout
from gridlab.problems.grid.numbers import pair

SIDES = ("up", "right", "down", "left")
UP, RIGHT, DOWN, LEFT = (BITS[side] for side in SIDES)
_SIGNS = (".", "|", "_", "_|")
"""Of a cell's right and lower side, where the walls are laid out like the map."""
_MOST_LISTED = 200


def side_bit(side: Any) -> int:
    name = OTHER_NAMES.get(str(side).lower(), str(side).lower())
    if name not in SIDES:
        raise Error(unknown("side", side, SIDES))
    return BITS[name]


def paired(table: np.ndarray, keep: bool = True) -> np.ndarray:
    """Each wall from both of its sides. With `keep`, one side makes a wall; without, one side takes it away.

    The grid's own border stops a move anyway, so it has none.
    """
    both = np.logical_or if keep else np.logical_and
    across = both(table[:, :-1] & RIGHT, table[:, 1:] & LEFT).astype(np.uint8)
    below = both(table[:-1] & DOWN, table[1:] & UP).astype(np.uint8)
    made = np.zeros(table.shape, np.uint8)
    made[:, :-1] |= across * RIGHT
    made[:, 1:] |= across * LEFT
    made[:-1] |= below * DOWN
    made[1:] |= below * UP
    return made


def checked_walls(walls: Any, shape: tuple[int, int]) -> np.ndarray | None:
    """From such a table, from text laid out like the map, or from a list such as [[0, 1, "down"]]."""
    if walls is None:
        return None
    if isinstance(walls, str):
        walls = np.array([0, RIGHT, DOWN, RIGHT | DOWN], np.uint8)[read_layout("thin_walls", walls, _code)]
    if isinstance(walls, np.ndarray) and walls.dtype.kind in "iu":
        if walls.shape != shape:
            raise Error(f"thin_walls is {'×'.join(map(str, walls.shape))}, but the map is {shape[0]}×{shape[1]}.")
        table = paired(walls.astype(np.uint8))
    else:
        table = paired(_of_list(walls, shape))
    table.flags.writeable = False
    return table if table.any() else None


def _code(word: str) -> int:
    if word not in _SIGNS:
        raise Error(f"{quote(word)} is none of . (no wall), | (on the right), _ (below) and _| (both).")
    return _SIGNS.index(word)


def _of_list(walls: Any, shape: tuple[int, int]) -> np.ndarray:
    table = np.zeros(shape, np.uint8)
    for wall in walls if isinstance(walls, list | tuple) else [None]:
        if not (isinstance(wall, list | tuple) and len(wall) == 3):
            example = '[[0, 1, "down"]]'
            raise Error(f"thin_walls must be a list of [row, column, side], like {example}, not {quote(walls)}.")
        row, column = pair("A thin wall's cell", wall[:2], "[row, column, side]")
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            raise Error(f"The thin wall at ({row}, {column}) is outside the {shape[0]}×{shape[1]} grid.")
        table[row, column] |= side_bit(wall[2])
    return table


def listed(table: np.ndarray | None) -> list[list[Any]]:
    """Each wall once, as [row, column, "right"] or [row, column, "down"]."""
    if table is None:
        return []
    found = np.argwhere(np.stack([table & RIGHT, table & DOWN], -1)).tolist()
    return [[row, column, ("right", "down")[side]] for row, column, side in found]


def places(walls: Any) -> set[tuple[int, int]]:
    """Where the walls of a list or a layout stand, in half cells, however they are spelled."""
    if isinstance(walls, str):
        walls = listed(checked_walls(walls, read_layout("thin_walls", walls, _code).shape))
    steps = {BITS[side]: STEPS[side] for side in SIDES}
    return {(2 * row + steps[side_bit(side)][0], 2 * column + steps[side_bit(side)][1]) for row, column, side in walls}


def written(table: np.ndarray) -> list[list[Any]] | str:
    """A list of a few, and a layout of many."""
    if np.count_nonzero(table & RIGHT) + np.count_nonzero(table & DOWN) <= _MOST_LISTED:
        return listed(table)
    return write_layout((table & RIGHT > 0) + 2 * (table & DOWN > 0), _SIGNS)
