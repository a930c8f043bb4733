"""From where the pointer goes to the edges between cells. Corners of cells lie at whole rows and columns."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from gridlab.problems.grid import regions
from gridlab.problems.grid.regions import Cell
from gridlab.problems.grid.thin_walls import DOWN, RIGHT, paired
from gridlab.problems.grid.world import World

Place = tuple[float, float]
Edge = tuple[Cell, Cell]
"""Its two corners, in order."""
NEAR, _ONWARD = 0.22, 0.7
"""In cells: how close the pointer is when it is on an edge, and how far from a corner it has left for the next."""


def corner_at(place: Place) -> Cell:
    return math.floor(place[0] + 0.5), math.floor(place[1] + 0.5)


def nearest(place: Place) -> Edge:
    (row, column), (top, left) = corner_at(place), map(math.floor, place)
    if abs(place[0] - row) < abs(place[1] - column):
        return (row, left), (row, left + 1)
    return (top, column), (top + 1, column)


def _distances(place: Place) -> list[float]:
    """To the nearer and to the farther of the two grid lines through the nearest corner."""
    return sorted(abs(part - round(part)) for part in place)


def wall_at(world: World, place: Place) -> Edge | None:
    """The thin wall that the pointer is on."""
    if world.thin_walls is None or _distances(place)[0] > NEAR or not (side := _side(edge := nearest(place), world)):
        return None
    return edge if world.thin_walls[side[0]] & side[1] else None


def inner(edge: Edge, world: World) -> bool:
    return _side(edge, world) is not None


def _side(edge: Edge, world: World) -> tuple[Cell, int] | None:
    """The cell above it or to its left, and the bit of that side. None on the grid's border and outside."""
    (row, column), (rows, columns) = edge[1], world.shape
    level = edge[0][0] == row
    within = 0 < row <= rows - level and 0 < column <= columns - (not level)
    return ((row - 1, column - 1), DOWN if level else RIGHT) if within else None


def _between(one: Cell, other: Cell) -> Edge:
    return min(one, other), max(one, other)


class Trace:
    """The edges that a drag follows. It goes from corner to corner, so that a shaky hand leaves no stubs."""

    def __init__(self, first: Place) -> None:
        self._first, self._corners = first, [corner_at(first)]
        self._rounded = False
        """Whether the pointer came by the first corner."""

    def to(self, place: Place) -> set[Edge]:
        corners = self._corners
        self._rounded |= len(corners) == 1 and math.dist(place, corners[0]) < 0.3
        while max(map(abs, away := np.subtract(place, corners[-1]).tolist())) > _ONWARD:
            axis = abs(away[1]) > abs(away[0])
            step = 1 if away[axis] > 0 else -1
            corners.append((corners[-1][0] + step * (not axis), corners[-1][1] + step * axis))
        pressed = nearest(self._first)
        along = int(pressed[0][0] == pressed[1][0])
        if len(corners) == 1:
            ahead = nearest(place)
            straight_on = ahead[0][1 - along] == ahead[1][1 - along] == pressed[0][1 - along]
            return {pressed, ahead} if straight_on and abs(place[along] - self._first[along]) > 0.6 else {pressed}
        edges = set(itertools.starmap(_between, itertools.pairwise(corners)))
        # The edges under the two ends count if the drag covers a good part of them.
        if abs(self._first[along] - corners[0][along]) > 0.3 and (
            self._rounded or corners[0][along] != corners[1][along]
        ):
            edges.add(pressed)
        down, right = np.subtract(corners[-1], corners[-2]).tolist()
        if away[0] * down + away[1] * right > 0.4:
            edges.add(_between(corners[-1], (corners[-1][0] + down, corners[-1][1] + right)))
        return edges


def rubbed(start: Place, end: Place) -> set[Edge]:
    """Those that the pointer runs along or across, but not those that only meet its way at a corner."""
    places = np.linspace(start, end, 2 + int(math.dist(start, end) * 8)).tolist()
    return {nearest(place) for place in places if (apart := _distances(place))[0] <= NEAR < apart[1]}


def line(start: Place, end: Place) -> set[Edge]:
    first, last = corner_at(start), corner_at(end)
    row, column = (first[k] if abs(end[k] - start[k]) < _ONWARD else last[k] for k in (0, 1))
    corners = zip(*(part.tolist() for part in regions.line(first, (row, column))), strict=True)
    return set(itertools.starmap(_between, itertools.pairwise(corners))) or {nearest(start)}


def block(start: Place, end: Place) -> tuple[slice, slice]:
    """The cells that a drag covers. An end that is on a grid line stops there."""
    rows, columns = (
        slice(max(math.floor(min(ends) + NEAR), 0), max(math.ceil(max(ends) - NEAR), 0))
        for ends in zip(start, end, strict=True)
    )
    return rows, columns


def table_of(world: World, edges: Iterable[Edge]) -> np.ndarray:
    table = np.zeros(world.shape, np.uint8)
    for cell, bit in filter(None, (_side(edge, world) for edge in edges)):
        table[cell] |= bit
    return table


def table_by(world: World, where: Any, rule: np.ufunc) -> np.ndarray:
    """The edges where `rule` holds of whether an index picks the two cells: xor for its outline, and for within."""
    picked, table = np.zeros(world.shape, bool), np.zeros(world.shape, np.uint8)
    picked[where] = True
    table[:, :-1] |= rule(picked[:, :-1], picked[:, 1:]) * np.uint8(RIGHT)
    table[:-1] |= rule(picked[:-1], picked[1:]) * np.uint8(DOWN)
    return table


def walled(world: World, table: np.ndarray, on: bool) -> World:
    if world.thin_walls is None:
        return world.replace(thin_walls=table) if on else world
    return world.replace(thin_walls=world.thin_walls | table if on else paired(world.thin_walls & ~table, keep=False))
