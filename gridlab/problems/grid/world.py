"""A world: the grid of tiles, the rules of movement and pay, and the painted policies."""

import dataclasses
import itertools
import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.model import MDP, Problem
from gridlab.problems.grid.arrows import EVEN, Mix, Palette, among
from gridlab.problems.grid.directions import ARROWS, STEPS
from gridlab.problems.grid.layout import check_size, read_layout
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.space import Cells
from gridlab.problems.grid.tile import FLOOR, START, WALL, WALL_CODE, Tile, number

BASIC_TILES = MappingProxyType({FLOOR: Tile(), WALL: Tile(), START: Tile(start=True)})
RULES = ("gamma", "step_reward", "bump_reward", "slip", "pay", "actions")
LAYERS = ("policy", "behaviour")
EPSILONS = ("policy_epsilon", "behaviour_epsilon")


@dataclass(frozen=True, eq=False, repr=False)
class World(Problem):
    """A world never changes: each edit returns a new one, so threads, undo and history can share them.

    `cells` holds each cell's place in `tiles`, whose first three are always `.`, `#` and `S`.
    `policy` and `behaviour` hold each cell's code in `palette`, or are None where nothing is painted. With the
    chance `policy_epsilon` or `behaviour_epsilon`, any action is taken in place of a painted one.
    """

    cells: np.ndarray
    tiles: Mapping[str, Tile] = field(default_factory=dict)
    name: str = "Untitled"
    gamma: float = 0.9
    step_reward: float = 0.0
    bump_reward: float | None = None
    slip: float = 0.0
    pay: str = "enter"
    actions: tuple[str, ...] = ("up", "right", "down", "left")
    policy: np.ndarray | None = None
    behaviour: np.ndarray | None = None
    mixes: tuple[Mix, ...] = ()
    policy_epsilon: float = 0.0
    behaviour_epsilon: float = 0.0

    editable = True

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
        clean["tiles"] = {**BASIC_TILES, **self.tiles}
        clean["gamma"] = number("gamma", self.gamma, 0, 1)
        clean["slip"] = number("slip", self.slip, 0, 1)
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
        clean["space"] = Cells(*self.shape)
        if self.cells.view(np.uint32).max() >= len(self.tiles):
            raise Error(f"cells must hold places in tiles, from 0 to {len(self.tiles) - 1}.")
        self._check_tiles()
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
        return None if getattr(self, name) is None else self.chances(name).reshape(-1, len(self.actions))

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
        return world.replace(cells=self._filled(self.cells, where, world.names.index(name)))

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
        if not isinstance(tile, Tile):
            raise Error(f"Expected a gridlab.Tile or a tile's name, not {quote(tile)}.")
        for name, known in self.tiles.items():
            if known == tile and name != WALL:
                return self, name
        names = itertools.chain(_initial(tile), string.ascii_letters, (f"t{n}" for n in itertools.count(1)))
        name = next(name for name in names if name not in self.tiles)
        return self.define(name, tile), name

    def resize(self, rows: int, columns: int) -> Self:
        """Cut or add rows at the bottom and columns at the right."""
        check_size(rows, columns)
        grown = (0, max(rows - self.shape[0], 0)), (0, max(columns - self.shape[1], 0))
        tables = {key: getattr(self, key) for key in ("cells", *LAYERS)}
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

    def _check_tiles(self) -> None:
        for code, (name, tile) in enumerate(self.tiles.items()):
            if not isinstance(tile, Tile):
                raise Error(f"Tile {quote(name)} must be a gridlab.Tile, not {quote(tile)}.")
            if not (isinstance(name, str) and name.isprintable() and name.split() == [name] and "'''" not in name):
                raise Error(f"A tile's name must be one word, not {quote(name)}.")
            if (name in (FLOOR, WALL) and tile != BASIC_TILES[name]) or (name == START and not tile.start):
                raise Error(f"Tile {quote(name)} is built in (. floor, # wall, S start). Give yours another name.")
            if tile.jump and (fault := self._bad_target(*tile.jump)) and (self.cells == code).any():
                raise Error(f"Tile {quote(name)} jumps to {tile.jump}, which cannot be {fault}.")

    def _bad_target(self, row: int, column: int) -> str:
        if not (0 <= row < self.shape[0] and 0 <= column < self.shape[1]):
            return f"outside the {self.shape[0]}×{self.shape[1]} grid"
        return "a wall" if self.name_at(row, column) == WALL else "a cliff" if self.tile_at(row, column).restart else ""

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
            and all(np.array_equal(getattr(self, key), getattr(other, key)) for key in ("cells", *LAYERS))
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


def _initial(tile: Tile) -> str:
    """The letters that suit a new tile best."""
    reward = tile.reward or 0
    if tile.terminal:
        return "G+" if reward > 0 else "X-" if reward < 0 else "T"
    return "C" if tile.restart else "J" if tile.jump else "wW" if any(tile.wind) else "p" if reward > 0 else "n"
