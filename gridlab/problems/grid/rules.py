"""A world becomes an MDP. The rules of movement and pay are written here, and nowhere else."""

from typing import Any

import numpy as np

from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import ABSENT, ENDED, EVERY_ACTION, LIVE, Dynamics, Starts, statuses
from gridlab.mdp.model import MDP
from gridlab.problems.grid.directions import STEPS, turns
from gridlab.problems.grid.tile import WALL_CODE

_TILE = np.dtype(
    [
        ("reward", "f8"),
        ("noise", "f8"),
        ("jump", "i8"),
        ("down", "i8"),
        ("right", "i8"),
        ("terminal", "?"),
        ("cliff", "?"),
    ],
    align=True,
)


def compile_world(world: Any) -> MDP:
    """For `World.compile`."""
    directions, slot, chance = _slips(world)
    tiles = _tile_table(world)
    leave = world.pay == "leave"
    n = world.cells.size

    status_of = np.where(tiles["cliff"], ABSENT, np.where(tiles["terminal"] & (not leave), ENDED, LIVE))
    status_of[WALL_CODE] = ABSENT
    status = statuses(status_of.astype(np.uint8).take(world.cells))
    terminal = tiles["terminal"].take(world.cells).ravel()
    starts = np.flatnonzero(world.where("start"))
    if not len(starts):
        starts = np.flatnonzero((status[:n] == LIVE) & ~terminal)

    size, unused = (n, len(directions)), (0, len(directions))
    d = Dynamics.even(
        next=np.empty(size, np.int32),
        reward=np.empty(size),
        noise=np.empty(size if tiles["noise"].any() else unused),
        slot=slot,
        chance=chance.repeat(1 + leave, axis=0),
        mix=(terminal & leave).astype(np.int32),
        status=status,
        starts=Starts.of(starts),
        choices=np.array([np.ones(len(slot), bool), np.arange(len(slot)) == 0]) if leave else EVERY_ACTION,
    )
    landing = np.empty(len(d.next) * tiles["cliff"].any(), np.int32)
    steps = np.array([STEPS[name] for name in directions])
    bump = np.nan if world.bump_reward is None else world.bump_reward
    _fill_outcomes(d, landing, world.cells, tiles, steps, leave, world.step_reward, bump)
    return MDP(
        world.name, d, world.gamma, world.actions, world.space, terminal, directions, landing if len(landing) else None
    )


def _slips(world: Any) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The directions that a move can take, and which of them each action takes with what chance."""
    chances = np.array([1 - world.slip, world.slip / 2, world.slip / 2])
    ways = np.array([[action, *turns(action)] for action in world.actions])[:, chances > 0].tolist()
    directions = tuple(dict.fromkeys([*world.actions, *(way for row in ways for way in row)]))
    slot = np.array([[directions.index(way) for way in row] for row in ways], np.int32)
    return directions, slot, np.tile(chances[chances > 0], (1, len(ways), 1))


def _tile_table(world: Any) -> np.ndarray:
    rows = []
    for tile in world.tiles.values():
        reward = world.step_reward if tile.reward is None else tile.reward
        jump = tile.jump[0] * world.shape[1] + tile.jump[1] if tile.jump else -1
        rows.append((reward, tile.noise, jump, *tile.wind, tile.terminal, tile.restart))
    return np.array(rows, _TILE)


@inline
def _walk(cells: np.ndarray, row: int, column: int, down: int, right: int) -> tuple[int, int]:
    """Head for a cell within the grid, diagonally while both coordinates differ, and stop before a wall."""
    to_row = min(max(row + down, 0), cells.shape[0] - 1)
    to_column = min(max(column + right, 0), cells.shape[1] - 1)
    while True:
        next_row = row + (to_row > row) - (to_row < row)
        next_column = column + (to_column > column) - (to_column < column)
        blocked = cells[next_row, next_column] == WALL_CODE
        row, column = (row if blocked else next_row), (column if blocked else next_column)
        if blocked | ((next_row == to_row) & (next_column == to_column)):
            return row, column


@kernel
def _fill_outcomes(
    d: Dynamics, landing: Any, cells: Any, tiles: Any, steps: Any, leave: bool, step_reward: float, bump: float
) -> None:
    rows, columns = cells.shape
    end = rows * columns
    restart = d.starts.states[0] if len(d.starts.states) == 1 else end + 1
    for row in range(rows):
        for column in range(columns):
            s, here = row * columns + column, tiles[cells[row, column]]
            for k in range(len(steps)):
                lands, reward, noise = s, here.reward, here.noise
                if d.status[s] != LIVE:
                    ahead, reward, noise = end, 0.0, 0.0
                elif here.terminal:
                    ahead = end
                elif here.jump >= 0:
                    ahead = lands = here.jump
                else:
                    to = _walk(cells, row, column, steps[k, 0] + here.down, steps[k, 1] + here.right)
                    ahead = lands = to[0] * columns + to[1]
                    there = tiles[cells[to]]
                    if there.cliff:
                        ahead, reward, noise = restart, there.reward, there.noise
                    elif not np.isnan(bump) and lands == s and (steps[k, 0] or steps[k, 1]):
                        reward, noise = bump, 0.0
                    elif not leave:
                        as_floor = there.jump >= 0 and not there.terminal
                        reward, noise = (step_reward, 0.0) if as_floor else (there.reward, there.noise)
                place = s * len(steps) + k
                d.next[place], d.reward[place] = ahead, reward
                if len(d.noise):
                    d.noise[place] = noise
                if len(landing):
                    landing[place] = lands
