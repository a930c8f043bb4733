"""A world: the grid of tiles, the rules of movement and pay, and the painted policies."""

import dataclasses
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.arrays import numbers
from gridlab.mdp.lines import MOST_STATES
from gridlab.mdp.model import MDP, Problem
from gridlab.problems.grid.arrows import EVEN, Mix, Palette, among
from gridlab.problems.grid.directions import ARROWS, STEPS
from gridlab.problems.grid.layout import check_size, read_layout
from gridlab.problems.grid.numbers import number
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.slip import checked_slip
from gridlab.problems.grid.space import Cells
from gridlab.problems.grid.thin_walls import checked_walls, paired, side_bit
from gridlab.problems.grid.tile import BASIC_TILES, WALL, WALL_CODE, Tile, Tiles

RULES = ("gamma", "step_reward", "bump_reward", "slip", "pay", "actions")
LAYERS = ("policy", "behaviour")
TABLES = ("cells", *LAYERS, "thin_walls")
EPSILONS = ("policy_epsilon", "behaviour_epsilon")


@dataclass(frozen=True, eq=False, repr=False)
class World(Problem):
    """A world never changes: each edit returns a new one, so threads, undo and history can share them.

    `cells` holds each cell's place in `tiles`, whose first three are always `.`, `#` and `S`.
    `policy` and `behaviour` hold each cell's code in `palette`, or are None where nothing is painted. With the
    chance `policy_epsilon` or `behaviour_epsilon`, any action is taken in place of a painted one.
    """

    cells: np.ndarray
    tiles: Any = field(default_factory=dict)
    name: str = "Untitled"
    gamma: float = 0.9
    step_reward: float = 0.0
    bump_reward: float | None = None
    slip: Any = 0.0
    """A number, or a `Slip` from a dict."""
    pay: str = "enter"
    actions: tuple[str, ...] = ("up", "right", "down", "left")
    policy: np.ndarray | None = None
    behaviour: np.ndarray | None = None
    mixes: tuple[Mix, ...] = ()
    policy_epsilon: float = 0.0
    behaviour_epsilon: float = 0.0
    thin_walls: Any = None
    """None, or a table as `thin_walls` describes it. It may be given as a list like [[0, 1, "down"]]."""

    editable = True
    if TYPE_CHECKING:
        space: Cells = field(init=False)

    @classmethod
    def empty(cls, rows: int, columns: int, **rules: Any) -> Self:
        """All floor."""
        check_size(rows, columns)
        return cls(np.zeros((rows, columns), np.int32)).replace(**rules)

    @classmethod
    def from_map(cls, map: str, tiles: Mapping[str, Tile] | None = None, **rules: Any) -> Self:
        """A world from the same keys as a world file has."""
        codes = {name: code for code, name in enumerate({**BASIC_TILES, **(tiles or {})})}

        def code_of(name: str) -> int:
            if name not in codes and len(name) > 1 and set(name) <= set(codes):
                raise Error(f"Unknown tile {quote(name)}. Put spaces between the cells.")
            if name not in codes:
                raise Error(unknown("tile", name, codes) + " Define others under [tiles].")
            return codes[name]

        return cls(read_layout("map", map, code_of), tiles or {}).replace(**rules)

    def __post_init__(self) -> None:
        clean = vars(self)
        clean["cells"] = _frozen(self.cells, np.int32)
        clean["tiles"] = self.tiles if isinstance(self.tiles, Tiles) else Tiles(self.tiles)
        clean["gamma"] = number("gamma", self.gamma, 0, 1)
        clean["slip"] = checked_slip(self.slip)
        clean["step_reward"] = number("step_reward", self.step_reward)
        if self.bump_reward is not None:
            clean["bump_reward"] = number("bump_reward", self.bump_reward)
        if not isinstance(self.name, str):
            raise Error(f"name must be text in quotes, not {quote(self.name)}.")
        clean["pay"] = str(self.pay).lower()
        if self.pay not in ("enter", "leave"):
            raise Error(unknown("pay", self.pay, ("enter", "leave")))
        clean["actions"] = _checked_actions(self.actions)
        if self.cells.ndim != 2:
            raise Error("cells must be a table of rows and columns.")
        check_size(*self.shape)
        if self.cells.view(np.uint32).max() >= len(self.tiles):
            raise Error(f"cells must hold places in tiles, from 0 to {len(self.tiles) - 1}.")
        clean["space"], clean["thin_walls"] = self._space(), checked_walls(self.thin_walls, self.shape)
        for layer, key in zip(LAYERS, EPSILONS, strict=True):
            clean[layer], clean[key] = self._checked_layer(layer), number(key, clean[key], 0, 1)
        if self.mixes:
            clean |= self._tidied()

    # Looking

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The tiles' names, by code."""
        return tuple(self.tiles)

    @property
    def walls(self) -> np.ndarray:
        return self.cells == WALL_CODE

    def name_at(self, row: int, column: int) -> str:
        return self.names[self.cells[row, column]]

    def tile_at(self, row: int, column: int) -> Tile:
        return self.tiles[self.name_at(row, column)]

    def where(self, key: str) -> np.ndarray:
        """A mask of the cells whose tile has `key` set, such as 'terminal', 'start' or 'restart'."""
        return np.array([bool(getattr(tile, key)) for tile in self.tiles.values()])[self.cells]

    @property
    def palette(self) -> Palette:
        return Palette(self.mixes)

    def chances(self, layer: str, where: Any = ...) -> np.ndarray:
        """The painted 'policy' or 'behaviour' as probabilities: rows × columns × actions."""
        painted = getattr(self, layer)
        table = self.palette.weights()[:, [list(STEPS).index(action) for action in self.actions]]
        table[~table.any(1)] = 1
        table[:EVEN] /= table[:EVEN].sum(1, keepdims=True)
        if epsilon := getattr(self, f"{layer}_epsilon"):
            table[1:] = (1 - epsilon) * table[1:] + epsilon / len(self.actions)
        return table.take((np.zeros(self.shape, np.uint16) if painted is None else painted)[where], axis=0)

    def own_policy(self, name: str) -> np.ndarray | None:
        return None if getattr(self, name) is None else self._in_all_layers(self.chances(name))

    def _in_all_layers(self, table: np.ndarray) -> np.ndarray:
        flat = table.reshape(self.cells.size, -1)
        return np.tile(flat, (self.space.layers, 1)) if self.space.items else flat

    def compile(self) -> MDP:
        return compile_world(self)

    # Editing

    def replace(self, **changes: Any) -> Self:
        """The same world with other rules, such as `gamma=1`. A policy may be given as text."""
        keys = [item.name for item in dataclasses.fields(self)]
        palette = Palette(changes.get("mixes", self.mixes))
        for key, value in changes.items():
            if key not in keys:
                raise Error(unknown("key", key, keys))
            if key in LAYERS and isinstance(value, str):
                changes[key] = read_layout(key, value, palette.read)
        if "actions" in changes:  # arrows for an action that is gone go with it
            kept = among(_checked_actions(changes["actions"]))
            for layer in LAYERS:
                if layer not in changes and getattr(self, layer) is not None:
                    changes[layer] = palette.recoded(getattr(self, layer), self.palette, kept)
        changes["mixes"] = tuple(palette.mixes)
        return dataclasses.replace(self, **changes)

    def paint(self, where: Any, tile: str | Tile) -> Self:
        """Put a tile, or the tile of that name, on the cells that a NumPy index picks: `(1, 2)`, a mask, slices."""
        world, name = (self, tile) if isinstance(tile, str) else self.including(tile)
        if name not in world.tiles:
            raise Error(unknown("tile", name, world.tiles))
        code = world.names.index(name) if world is self else len(self.tiles)
        return world.replace(cells=self._filled(self.cells, where, code))

    def paint_rewards(self, rewards: Any) -> Self:
        """Give each cell its reward from an array of the grid's shape. Walls, and cells with NaN, stay as they are."""
        rewards = numbers("rewards", rewards)
        if rewards.shape != self.shape or np.isinf(rewards).any():
            raise Error(f"rewards must be finite numbers in the grid's shape, {self.shape}, not {rewards.shape}.")
        where = ~(self.walls | np.isnan(rewards))
        pairs, places = np.unique(self.cells[where] + 1j * rewards[where], return_inverse=True)
        old = list(self.tiles.values())
        tiles, names = self.tiles.including([old[int(pair.real)].with_reward(pair.imag) for pair in pairs.tolist()])
        codes, cells = {name: code for code, name in enumerate(tiles)}, self.cells.copy()
        cells[where] = np.array([codes[name] for name in names], np.int32)[places]
        return self.replace(cells=cells, tiles=tiles)

    def paint_thin_wall(self, where: Any, side: str, on: bool = True) -> Self:
        """Put a thin wall on one side of the cells that an index picks, or take it away."""
        walls = np.zeros(self.shape, np.uint8) if self.thin_walls is None else self.thin_walls
        bits = self._filled(np.zeros(self.shape, np.uint8), where, side_bit(side))
        return self.replace(thin_walls=walls | bits if on else paired(walls & ~bits, keep=False))

    def paint_arrows(self, where: Any, arrows: str | Mapping[str, float], layer: str = "policy") -> Self:
        """Put arrows such as '↓→', '→0.8↓0.2' or {'right': 0.8, 'down': 0.2} in the 'policy' or the 'behaviour'."""
        if layer not in LAYERS:
            raise Error(unknown("layer", layer, LAYERS))
        painted = np.zeros(self.shape, np.uint16) if getattr(self, layer) is None else getattr(self, layer)
        if isinstance(arrows, Mapping):
            signs = {key: ARROWS.get(self.space.plain(str(key).lower())) for key in arrows}
            for key in (key for key, sign in signs.items() if sign is None):
                raise Error(unknown("action", key, self.actions))
            arrows = "".join(f"{signs[key]}{chance}" for key, chance in arrows.items())
        palette = self.palette
        painted = self._filled(painted, where, palette.read(arrows))
        return self.replace(**{layer: painted}, mixes=tuple(palette.mixes))

    def define(self, name: str, tile: Tile) -> Self:
        """Add a tile, or change one and with it all its cells."""
        return self.replace(tiles={**self.tiles, name: tile})

    def including(self, tile: Tile) -> tuple[Self, str]:
        """A world that has this tile, and the tile's name in it."""
        tiles, (name,) = self.tiles.including([tile])
        return self if tiles is self.tiles else self.replace(tiles=tiles), name

    def resize(self, rows: int, columns: int) -> Self:
        """Cut or add rows at the bottom and columns at the right."""
        check_size(rows, columns)
        grown = (0, max(rows - self.shape[0], 0)), (0, max(columns - self.shape[1], 0))
        tables = {key: getattr(self, key) for key in TABLES}
        return self.replace(
            **{key: np.pad(old[:rows, :columns], grown) for key, old in tables.items() if old is not None}
        )

    def _filled(self, table: np.ndarray, where: Any, value: int) -> np.ndarray:
        table = table.copy()
        try:
            table[where] = value
        except IndexError:
            raise Error(f"{quote(where)} is not within the {self.shape[0]}×{self.shape[1]} grid.") from None
        table.flags.writeable = False
        return table

    # Checking

    def _space(self) -> Cells:
        """It also checks the jumps, since it goes over the cells of the special tiles."""
        keys: dict[str, list[int]] = {}
        coins: list[int] = []
        labelled: dict[str, list[int]] = {}
        special, flat = self.tiles.special, self.cells.ravel()
        places = np.flatnonzero(np.isin(flat, list(special))) if special else np.empty(0, int)
        order = places[flat[places].argsort(kind="stable")]
        codes, firsts = np.unique(flat[order], return_index=True)
        for code, cells in zip(codes.tolist(), np.split(order, firsts[1:]), strict=False):
            tile = special[code]
            if tile.jump and (fault := self._bad_target(*tile.jump)):
                raise Error(f"Tile {quote(self.names[code])} jumps to {tile.jump}, which cannot be {fault}.")
            if tile.key and not tile.terminal:
                keys.setdefault(tile.key, []).extend(cells.tolist())
            if tile.once and not tile.terminal:
                coins += cells.tolist()
            if tile.label:
                labelled.setdefault(tile.label, []).extend(cells[:2].tolist())
        if (things := len(keys) + len(coins)) > 62 or flat.size << things > MOST_STATES:
            count = f"{flat.size << things:,}" if things < 50 else f"{flat.size:,} × 2^{things:,}"
            raise Error(
                f"Each key and coin doubles the states. With {things:,} of them on {flat.size:,} cells there would be "
                f"{count}, and the limit is {MOST_STATES:,}."
            )
        called = {cells[0]: label for label, cells in labelled.items() if len(cells) == 1}
        held = {name: sorted(keys[name]) for name in sorted(keys)}
        return Cells(*self.shape, held, sorted(coins), called, self.pay == "leave")

    def _bad_target(self, row: int, column: int) -> str:
        if not (0 <= row < self.shape[0] and 0 <= column < self.shape[1]):
            return f"outside the {self.shape[0]}×{self.shape[1]} grid"
        tile = self.tile_at(row, column)
        return (
            "a wall" if self.name_at(row, column) == WALL else "a cliff" if tile.restart else "a door" * bool(tile.door)
        )

    def _checked_layer(self, layer: str) -> np.ndarray | None:
        if getattr(self, layer) is None:
            return None
        painted = _frozen(getattr(self, layer), np.uint16)
        if painted.shape != self.shape:
            size = "×".join(map(str, painted.shape))
            raise Error(f"{layer} is {size}, but the map is {self.shape[0]}×{self.shape[1]}.")
        stray = self.palette.weights() * [name not in self.actions for name in STEPS] > 0
        if painted.max() >= len(stray):
            raise Error(f"{layer} must hold codes from 0 to {len(stray) - 1}.")
        for row, column in np.argwhere(wrong)[:1] if (wrong := stray.any(1).take(painted)).any() else ():
            arrows = "".join(itertools.compress(ARROWS.values(), stray[painted[row, column]]))
            raise Error(f"{layer} has {arrows} at ({row}, {column}), which is not in actions.")
        return painted if painted.any() else None

    def _tidied(self) -> dict[str, Any]:
        """Only the mixes in use, in order, so that equal policies have equal codes."""
        layers = {layer: table for layer in LAYERS if (table := getattr(self, layer)) is not None}
        used = {code for table in layers.values() for code in np.flatnonzero(np.bincount(table.ravel())[EVEN:])}
        palette = Palette(sorted({self.mixes[code] for code in used}))
        if tuple(palette.mixes) == self.mixes:
            return {}
        recoded = {layer: _frozen(palette.recoded(table, self.palette), np.uint16) for layer, table in layers.items()}
        return recoded | {"mixes": tuple(palette.mixes)}

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, World)
            and all(
                getattr(self, key) == getattr(other, key)
                for key in ("name", "names", "tiles", "mixes", *RULES, *EPSILONS)
            )
            and all(np.array_equal(getattr(self, key), getattr(other, key)) for key in TABLES)
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<World {self.name!r}, {self.shape[0]}×{self.shape[1]}, γ {self.gamma:.15g}>"


def _frozen(table: Any, dtype: type) -> np.ndarray:
    """A read-only array that no caller can still write to."""
    shared = isinstance(table, np.ndarray) and not table.flags.writeable and table.flags.owndata
    table = np.array(table, dtype, order="C", copy=None if shared else True)
    table.flags.writeable = False
    return table


def _checked_actions(actions: Any) -> tuple[str, ...]:
    if not isinstance(actions, list | tuple) or not actions:
        raise Error('actions must be a list of at least one name, such as ["left", "right"].')
    names = tuple(str(action).lower() for action in actions)
    for place, name in enumerate(names):
        if name not in STEPS:
            raise Error(unknown("action", name, STEPS))
        if name in names[:place]:
            raise Error(f"actions lists {quote(name)} twice.")
    return names
