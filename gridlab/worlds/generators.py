"""Random worlds from (rows, columns, seed). The start, top left, can reach the goal, bottom right."""

import numbers
from collections.abc import Callable

import numpy as np

from gridlab.errors import Error, quote
from gridlab.problems.grid.layout import check_size
from gridlab.problems.grid.regions import flood
from gridlab.problems.grid.thin_walls import DOWN, RIGHT
from gridlab.problems.grid.tile import GOAL, HOLE, START, WALL, Tile
from gridlab.problems.grid.world import World


def maze(rows: int, columns: int, seed: int) -> World:
    """One way between any two cells: a spanning tree of the cells in even rows and columns."""
    random = _random(rows, columns, seed)
    nodes = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[::2, ::2]
    across, down = _spanning_tree(len(nodes), len(nodes[0]), random)
    walls = np.ones((rows, columns), bool)
    walls.flat[nodes] = walls.flat[nodes[:, :-1][across] + 1] = walls.flat[nodes[:-1][down] + columns] = False
    # An even size leaves a last row or column without nodes. It gets dead ends.
    walls[-1, ::2] = walls[::2, -1] = walls[-1, -1] = False
    if rows % 2 == columns % 2 == 0:
        walls[-2, -1] = True
    return _world(f"Maze {seed}", walls, WALL)


def thin_maze(rows: int, columns: int, seed: int) -> World:
    """One way between any two cells, and every cell is floor: its walls are thin."""
    across, down = _spanning_tree(rows, columns, _random(rows, columns, seed))
    walls = np.pad(~across, ((0, 0), (0, 1))) * RIGHT + np.pad(~down, ((0, 1), (0, 0))) * DOWN
    return _world(f"Thin maze {seed}", np.zeros((rows, columns), bool), WALL).replace(thin_walls=walls)


def rooms(rows: int, columns: int, seed: int) -> World:
    """A lattice of rooms, with a door in each wall between two of them."""
    random = _random(rows, columns, seed)
    across, along = _partitions(rows, random), _partitions(columns, random)
    walls = np.zeros((rows, columns), bool)
    walls[across] = walls[:, along] = True
    for view, lines, crossings in ((walls, across, along), (walls.T, along, across)):
        first, past = np.append(0, crossings + 1), np.append(crossings, view.shape[1])
        view[lines[:, None], random.integers(first, past, (len(lines), len(first)))] = False
    return _world(f"Rooms {seed}", walls, WALL)


def scattered_walls(rows: int, columns: int, seed: int) -> World:
    """About a quarter of the cells are walls, and so are the pockets that they cut off."""
    walls = _scatter(rows, columns, seed, 0.25)
    return _world(f"Scattered walls {seed}", ~flood(walls, (0, 0)), WALL)


def frozen_lake(rows: int, columns: int, seed: int) -> World:
    """Slippery, with holes in about a fifth of the cells."""
    return _world(f"Frozen lake {seed}", _scatter(rows, columns, seed, 0.2), "H", H=HOLE).replace(slip=2 / 3)


GENERATORS: dict[str, Callable[[int, int, int], World]] = {
    "maze": maze,
    "thin maze": thin_maze,
    "rooms": rooms,
    "scattered walls": scattered_walls,
    "frozen lake": frozen_lake,
}


def _random(rows: int, columns: int, seed: int) -> np.random.Generator:
    check_size(rows, columns)
    if rows * columns < 2:
        raise Error("A generated world needs at least 2 cells, for its start and its goal.")
    if not isinstance(seed, numbers.Integral) or seed < 0:
        raise Error(f"seed must be a whole number from 0, not {quote(seed)}.")
    return np.random.default_rng(seed)


def _spanning_tree(rows: int, columns: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the nodes that are linked to the next one across, and to the one below.

    By Borůvka's method: each part takes its lightest link. The links that are left shrink by a factor in each round.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    parts, nodes = rows * columns, np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    one, other = np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])
    links, weights, linked = np.arange(len(one)), random.random(len(one)), np.zeros(len(one), bool)
    while len(links):
        lightest = np.ones(parts)
        for end in (one, other):
            np.minimum.at(lightest, end, weights)
        taken = (weights == lightest[one]) | (weights == lightest[other])
        linked[links[taken]] = True
        graph = coo_array((np.ones(taken.sum()), (one[taken], other[taken])), shape=(parts, parts))
        parts, part = connected_components(graph, directed=False)
        left = part[one] != part[other]
        one, other, links, weights = part[one[left]], part[other[left]], links[left], weights[left]
    across, down = np.split(linked, [rows * (columns - 1)])
    return across.reshape(rows, columns - 1), down.reshape(rows - 1, columns)


def _partitions(size: int, random: np.random.Generator) -> np.ndarray:
    """Where walls cross one side of the grid. Rooms grow with the square root of its size."""
    count = max(round(size**0.5 / 1.5), 2) if size >= 5 else 1
    pitch = (size + 1) / count
    even = np.arange(1, count) * pitch - 1
    return np.rint(even + random.uniform(-pitch / 5, pitch / 5, len(even))).astype(int)


def _scatter(rows: int, columns: int, seed: int, share: float) -> np.ndarray:
    """A random mask that leaves a staircase free from corner to corner."""
    random = _random(rows, columns, seed)
    blocked = random.random((rows, columns)) < share
    down = random.permutation(rows + columns - 2) < rows - 1
    blocked[0, 0] = blocked[down.cumsum(), (~down).cumsum()] = False
    return blocked


def _world(name: str, blocked: np.ndarray, obstacle: str, **tiles: Tile) -> World:
    # In a large world, γ 0.9 would leave nothing of the goal's reward to see at the start.
    span = sum(blocked.shape)
    gamma = 0.9 if span <= 20 else 0.99 if span <= 200 else 0.999
    world = World.empty(*blocked.shape, name=name, gamma=gamma, tiles={**tiles, "G": GOAL})
    return world.paint(blocked, obstacle).paint((0, 0), START).paint((-1, -1), "G")
