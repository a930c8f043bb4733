"""Families of seeded worlds to measure on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

GOAL = Tile(reward=1, terminal=True)
PIT = Tile(reward=-1, terminal=True)


def scattered(world: World, share: float, tile: str | Tile, seed: int) -> World:
    """The world with a tile on a share of its floor."""
    return world.paint((np.random.default_rng(seed).random(world.shape) < share) & (world.cells == 0), tile)


def rubble(size: int, **rules: Any) -> World:
    """A fifth of the cells are walls, a step costs 0.04, and there is no terminal."""
    world = World.empty(size, size, **{"gamma": 0.99, "step_reward": -0.04, "slip": 0.2, **rules})
    return scattered(world, 0.2, "#", seed=0)


def with_goal(world: World, place: float = 1.0) -> World:
    """A goal on the diagonal, from 0 at the top left to 1 at the bottom right, with floor around it."""
    row, column = (round(place * (length - 1)) for length in world.shape)
    around = np.s_[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4]
    return world.paint(around, ".").paint((row, column), GOAL)


def maze(size: int, **rules: Any) -> World:
    """Long winding corridors, dug by a depth-first search, with a goal in a corner. `size` is odd."""
    rng = np.random.default_rng(0)
    walls = np.ones((size, size), bool)
    walls[1, 1], path = False, [(1, 1)]
    while path:
        row, column = path[-1]
        ahead = [(row + 2 * down, column + 2 * right) for down, right in list(STEPS.values())[:4]]
        ahead = [cell for cell in ahead if min(cell) > 0 and max(cell) < size and walls[cell]]
        if ahead:
            cell = ahead[rng.integers(len(ahead))]
            walls[cell] = walls[(row + cell[0]) // 2, (column + cell[1]) // 2] = False
            path.append(cell)
        else:
            path.pop()
    world = World.empty(size, size, **{"gamma": 0.999, "step_reward": -0.04, **rules})
    return world.paint(walls, "#").paint((size - 2, size - 2), GOAL)


def lake(size: int, holes: float = 0.05, **rules: Any) -> World:
    """Gymnasium's slippery FrozenLake: only the goal pays."""
    world = World.empty(size, size, **{"gamma": 1, "slip": 2 / 3, **rules})
    return with_goal(scattered(world, holes, Tile(terminal=True), seed=1))


FAMILIES: dict[str, Callable[[int], World]] = {
    "γ 0.999": lambda size: with_goal(rubble(size, gamma=0.999)),
    "γ 1": lambda size: with_goal(rubble(size, gamma=1)),
    "free steps": lambda size: with_goal(rubble(size, step_reward=0, gamma=0.9)),
    "eight actions": lambda size: with_goal(rubble(size, actions=list(STEPS)[:8])),
    "wind": lambda size: with_goal(scattered(rubble(size), 0.3, Tile(wind=(-1, 0)), seed=1)),
    "many pits": lambda size: scattered(with_goal(rubble(size)), 0.02, PIT, seed=1),
    "many goals": lambda size: scattered(rubble(size), 0.01, GOAL, seed=1),
    "mud": lambda size: scattered(with_goal(rubble(size)), 0.2, Tile(reward=-0.5), seed=1),
    "cliffs": lambda size: scattered(with_goal(rubble(size)), 0.02, Tile(reward=-1, restart=True), seed=1),
    "no terminal": lambda size: rubble(size).paint((size // 2, size // 2), Tile(reward=1)),
    "scattered rewards": lambda size: scattered(with_goal(rubble(size)), 0.01, Tile(reward=1), seed=1),
    "the same, no slip": lambda size: scattered(with_goal(rubble(size, slip=0)), 0.01, Tile(reward=1), seed=1),
    "lake, γ 0.99": lambda size: lake(size, gamma=0.99),
    "lake, 20% holes, γ 0.99": lambda size: lake(size, 0.2, gamma=0.99),
    "lake, γ 1": lake,
    "lake, 10% holes, γ 1": lambda size: lake(size, 0.1),
}

WALKS: dict[str, Callable[[int], World]] = {
    "uniform policy": lambda size: with_goal(rubble(size)),
    "uniform policy, free steps": FAMILIES["free steps"],
    "uniform policy, γ 1": FAMILIES["γ 1"],
    "uniform policy, γ 1, lake": lake,
}
"""Worlds on which a random walk is evaluated."""
