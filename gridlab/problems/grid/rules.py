"""A world becomes an MDP. The rules of movement and pay are written here, and nowhere else."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error
from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import ABSENT, ENDED, EVERY_ACTION, LIVE, Dynamics, Starts, statuses
from gridlab.mdp.lines import MOST_LINES
from gridlab.mdp.model import MDP
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.thin_walls import DOWN, LEFT, RIGHT, UP
from gridlab.problems.grid.tile import BASIC_TILES, FLOOR, WALL_CODE, Tile

_TILE = np.dtype(
    [(name, "f8") for name in ("reward", "noise")]
    + [(name, "i8") for name in ("jump", "down", "right", "gusty", "lock")]
    + [(name, "?") for name in ("terminal", "cliff")],
    align=True,
)
_NEVER_HELD = 1 << 40
"""The lock of a wall, and of a door that has no key."""


class _Ground(NamedTuple):
    shape: tuple[int, int]
    cells: np.ndarray  # flat
    tiles: np.ndarray
    edges: np.ndarray  # the thin walls; no rows if there are none
    keys: np.ndarray  # by cell, the bit of its key; empty if there is nothing to collect
    coins: np.ndarray


class _Way(NamedTuple):
    """An outcome that every state has."""

    direction: str
    gust: int
    """By how many cells the wind is stronger."""
    start: int
    """Which start a cliff leads to, where each is an outcome of its own."""


def compile_world(world: Any) -> MDP:
    """For `World.compile`. A state's number is its layer × the cells + its cell."""
    space, cells, leave = world.space, world.cells, world.pay == "leave"
    kinds = list(world.tiles.values())
    if space.items or any(tile.gust or tile.slip is not None for tile in kinds):  # unused tiles must add no outcomes
        used = np.bincount(cells.ravel(), minlength=len(kinds)).tolist()
        kinds = [tile if there else BASIC_TILES[FLOOR] for tile, there in zip(kinds, used, strict=True)]
    tiles, layers = _tile_table(world, kinds), np.arange(space.layers)[:, None]

    status_of = np.where(tiles["cliff"], ABSENT, np.where(tiles["terminal"] & (not leave), ENDED, LIVE))
    status_of = np.where(tiles["lock"] & ~layers, ABSENT, status_of).astype(np.uint8)
    status = statuses(status_of.take(cells.ravel(), axis=1).ravel())
    terminal = np.tile(tiles["terminal"].take(cells).ravel(), space.layers)
    terminal &= status[:-2] != ABSENT
    starts = np.flatnonzero(np.array([tile.start for tile in kinds])[cells])
    if not len(starts):
        starts = np.flatnonzero((status[: cells.size] == LIVE) & ~terminal[: cells.size])

    # The shared outcome "back to a start" leads to the first layer, but a fall takes nothing away.
    spelled = len(starts) if space.layers > 1 and tiles["cliff"].any() else 1
    usual = Slip.of(world.slip)
    chances = [(usual if tile.slip is None else Slip.of(tile.slip), tile.gust) for tile in kinds]
    mixes = {mix: place for place, mix in enumerate(dict.fromkeys(chances))}
    ways = _ways(world.actions, list(mixes), max(spelled, 1))
    if spelled > 1 and len(terminal) * len(ways) > MOST_LINES:
        raise Error(f"With keys or coins and a cliff, {spelled:,} starts are too many. Paint fewer starts.")

    size = len(terminal) * len(ways)
    outcomes = np.empty(size, np.int32), np.empty(size), np.empty(size * tiles["noise"].any())
    landing = np.empty(size * tiles["cliff"].any(), np.int32)
    edges = np.zeros((0, 0), np.uint8) if world.thin_walls is None else world.thin_walls
    steps = np.array([(*STEPS[way.direction], way.gust, way.start) for way in ways])
    restarts = starts if len(starts) == spelled else np.array([len(terminal) + 1])
    bump = np.nan if world.bump_reward is None else world.bump_reward
    ground = _Ground(world.shape, cells.ravel().view(np.uint32), tiles, edges.copy(), *space.collected())
    _fill_outcomes(*outcomes, landing, status, ground, steps, restarts, leave, world.step_reward, bump)

    mix = np.zeros(len(terminal), np.int32)
    if len(mixes) > 1:
        mix += np.tile(np.array([mixes[one] for one in chances], np.int32).take(cells).ravel(), space.layers)
    rows = [(*one, 1) for one in mixes]
    if spelled > 1:  # only beside a cliff does it matter which start an outcome has
        mix[(landing != outcomes[0]).reshape(len(mix), -1).any(1) & (status[:-2] == LIVE)] += len(rows)
        rows += [(*one, spelled) for one in mixes]
    if leave:
        mix[terminal] = len(rows)
        rows.append(rows[0])
    choices = np.ones((len(rows), len(world.actions)), bool)
    choices[-1, 1:] = False
    d = Dynamics(
        np.arange(0, size + 1, len(ways), dtype=np.uint32),
        *outcomes,
        len(world.actions),
        **_lotteries(world.actions, ways, rows),
        mix=mix,
        status=status,
        starts=Starts.of(starts),
        choices=choices if leave else EVERY_ACTION,
    )
    directions, gusts = (tuple(part) for part in list(zip(*ways, strict=True))[:2])
    landed = landing if len(landing) else None
    return MDP(world.name, d, world.gamma, world.actions, space, terminal, directions, landed, gusts=gusts)


def _ways(actions: tuple[str, ...], mixes: list[tuple[Slip, float]], starts: int) -> list[_Way]:
    """The first ones are the actions themselves."""
    slips = (way for slip, _ in mixes for action in actions for way, _ in slip.ways(action))
    directions, gusts = dict.fromkeys([*actions, *slips]), (0, 1, -1) if any(gust for _, gust in mixes) else (0,)
    return [_Way(*way[::-1]) for way in itertools.product(range(starts), gusts, directions)]


def _lotteries(actions: tuple[str, ...], ways: list[_Way], rows: list[tuple[Slip, float, int]]) -> dict[str, Any]:
    """Which outcomes each action takes with what chance, under each slip, gust and number of starts."""
    places = {way: place for place, way in enumerate(ways)}
    entries = [
        [
            (places[_Way(direction, stronger, start)], chance * share / starts)
            for direction, chance in slip.ways(action)
            for stronger, share in ((0, 1 - gust), (1, gust / 2), (-1, gust / 2))
            for start in range(starts if share else 0)
        ]
        for slip, gust, starts in rows
        for action in actions
    ]
    widths, (slot, chance) = list(map(len, entries)), zip(*itertools.chain(*entries), strict=True)
    return {
        "begin": np.cumsum([0, *widths]).astype(np.uint32),
        "slot": np.array(slot, np.uint32),
        "chance": np.array(chance, float),
        "width": widths[0] if len(set(widths)) == 1 else 0,
    }


def _tile_table(world: Any, kinds: list[Tile]) -> np.ndarray:
    rows = []
    for tile in kinds:
        reward = world.step_reward if tile.reward is None else tile.reward
        jump = tile.jump[0] * world.shape[1] + tile.jump[1] if tile.jump else -1
        lock = (world.space.bit_of_key(tile.door) or _NEVER_HELD) if tile.door else 0
        rows.append((reward, tile.noise, jump, *tile.wind, tile.gust > 0, lock, tile.terminal, tile.restart))
    table = np.array(rows, _TILE)
    table["lock"][WALL_CODE] = _NEVER_HELD
    return table


@inline
def _sign(number: int) -> int:
    return int(number > 0) - int(number < 0)


@inline
def _tile(ground: _Ground, cell: int) -> Any:
    """Numba indexes faster with numbers that cannot be negative."""
    return ground.tiles[ground.cells[np.uint32(cell)]]


@inline
def _fenced(edges: np.ndarray, row: int, column: int, down: int, right: int) -> bool:
    """Whether thin walls bar a step. A diagonal one is barred only if both ways round the corner are."""
    upright, level = (DOWN if down > 0 else UP) * (down != 0), (RIGHT if right > 0 else LEFT) * (right != 0)
    down_first = (edges[row, column] & upright) | (edges[row + down, column] & level)
    across_first = (edges[row, column] & level) | (edges[row, column + right] & upright)
    return down_first != 0 and across_first != 0


@inline
def _walk(ground: _Ground, held: int, row: int, column: int, down: int, right: int) -> tuple[int, int]:
    """Head for a cell within the grid, diagonally while both coordinates differ, and stop before a wall."""
    rows, columns = ground.shape
    to_row, to_column = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
    while True:
        down, right = _sign(to_row - row), _sign(to_column - column)
        blocked = _tile(ground, (row + down) * columns + column + right).lock & ~held != 0
        if len(ground.edges):
            blocked |= _fenced(ground.edges, row, column, down, right)
        row, column = (row if blocked else row + down), (column if blocked else column + right)
        if blocked | ((row == to_row) & (column == to_column)):
            return row, column


@inline
def _found(ground: _Ground, cell: int, with_coin: bool) -> int:
    """What an agent has collected by being on a cell."""
    return ground.keys[cell] | (ground.coins[cell] * with_coin) if len(ground.keys) else 0


@inline
def _spent(ground: _Ground, cell: int, held: int) -> bool:
    return len(ground.coins) > 0 and ground.coins[cell] & held != 0


@kernel
def _fill_outcomes(
    ahead: Any, rewards: Any, noises: Any, landing: Any, status: Any, ground: _Ground, steps: Any, restarts: Any,
    leave: bool, step_reward: float, bump: float,
) -> None:  # fmt: skip
    """A coin is gone once it has paid: on arriving or, where a move is paid on leaving, only then."""
    cells, (rows, columns), end = ground.cells, ground.shape, len(status) - 2
    for layer in range(end // cells.size):
        for row in range(rows):
            for column in range(columns):
                cell = row * columns + column
                here = _tile(ground, cell)
                s, held = layer * cells.size + cell, layer | _found(ground, cell, True)
                own = (step_reward, 0.0) if _spent(ground, cell, layer) else (here.reward, here.noise)
                own = own if status[s] == LIVE else (0.0, 0.0)
                moves, jump = status[s] == LIVE and not here.terminal, here.jump
                wind, gust = (here.down, here.right), (_sign(here.down) * here.gusty, _sign(here.right) * here.gusty)
                for k in range(len(steps)):
                    to, lands, (reward, noise) = end, cell, own
                    if moves and jump >= 0:
                        to = lands = jump
                    elif moves:
                        down = steps[k, 0] + wind[0] + steps[k, 2] * gust[0]
                        right = steps[k, 1] + wind[1] + steps[k, 2] * gust[1]
                        place = _walk(ground, held, row, column, down, right)
                        to = lands = place[0] * columns + place[1]
                        there = _tile(ground, lands)
                        if there.cliff:
                            to, reward, noise = restarts[steps[k, 3]], there.reward, there.noise
                        elif not np.isnan(bump) and lands == cell and (steps[k, 0] or steps[k, 1]):
                            reward, noise = bump, 0.0
                        elif not leave:
                            as_floor = (there.jump >= 0 and not there.terminal) or _spent(ground, lands, held)
                            reward, noise = (step_reward, 0.0) if as_floor else (there.reward, there.noise)
                    if len(ground.keys):
                        lands += (held | _found(ground, lands, not leave)) * cells.size
                        if to < cells.size:
                            to += (held | _found(ground, to, not leave)) * cells.size
                    outcome = np.uint32(s * len(steps) + k)
                    ahead[outcome], rewards[outcome] = to, reward
                    if len(noises):
                        noises[outcome] = noise
                    if len(landing):
                        landing[outcome] = lands if to != end else s
