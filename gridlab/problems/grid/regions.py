"""The editor's geometry: shapes to paint, and blocks to copy, turn and paste. Nothing here changes its arguments."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from gridlab.errors import Error
from gridlab.problems.grid.arrows import Mix, Palette, among
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.thin_walls import DOWN, RIGHT, SIDES, paired
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import LAYERS, TABLES, World

Cell = tuple[int, int]
Cells = tuple[np.ndarray, np.ndarray]
"""Rows and columns, as `World.paint` takes them."""


def line(a: Cell, b: Cell) -> Cells:
    """From `a` to `b` without a diagonal step, so that a wall does not leak."""
    down, right = b[0] - a[0], b[1] - a[1]
    crossings = np.concatenate([(np.arange(abs(span)) + 0.5) / max(abs(span), 1) for span in (down, right)])
    vertical = np.argsort(crossings, kind="stable") < abs(down)
    rows, columns = np.append(0, vertical.cumsum()), np.append(0, (~vertical).cumsum())
    return a[0] + np.sign(down) * rows, a[1] + np.sign(right) * columns


def flood(table: np.ndarray, cell: Cell, thin_walls: np.ndarray | None = None) -> np.ndarray:
    """A mask of the entries that equal the one at `cell` and are joined to it by sides without a thin wall."""
    from scipy.ndimage import label

    same, spread = table == table[cell], 1
    if thin_walls is not None:  # each side gets an entry of its own, between those of its cells
        cells, same, spread = same, np.zeros((2 * table.shape[0], 2 * table.shape[1]), bool), 2
        same[::2, ::2], same[::2, 1::2], same[1::2, ::2] = cells, thin_walls & RIGHT == 0, thin_walls & DOWN == 0
    regions = label(same)[0][::spread, ::spread]
    return regions == regions[cell]


@dataclass(frozen=True, eq=False)
class Clip:
    """A copied block. `cells` holds codes of `tiles`, and both layers of arrows are always there."""

    cells: np.ndarray
    policy: np.ndarray
    behaviour: np.ndarray
    thin_walls: np.ndarray
    """With those around the block."""
    tiles: Mapping[int, tuple[str, Tile]]
    targets: Mapping[int, Cell]
    """For each tile that jumps to a cell of the block, that cell, counted from the block's corner."""
    mixes: tuple[Mix, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    def flipped(self, horizontal: bool) -> "Clip":
        """Left and right change places, or else top and bottom."""
        if horizontal:
            return self._turned(np.fliplr, lambda down, right: (down, -right), (0, self.shape[1] - 1))
        return self._turned(np.flipud, lambda down, right: (-down, right), (self.shape[0] - 1, 0))

    def rotated(self) -> "Clip":
        """A quarter turn clockwise."""
        return self._turned(
            lambda table: np.rot90(table, -1), lambda down, right: (right, -down), (0, self.shape[0] - 1)
        )

    def text(self) -> str:
        """The tiles' names, with tabs between them."""
        return "".join("\t".join([self.tiles[code][0] for code in row]) + "\n" for row in self.cells.tolist())

    def _turned(
        self, lay: Callable[[np.ndarray], np.ndarray], turn: Callable[[int, int], Cell], corner: Cell
    ) -> "Clip":
        """`lay` turns a table, `turn` a step, and `corner` is where the top left cell goes."""
        turned, palette = [turn(*step) for step in STEPS.values()], Palette()
        origins = [turned.index(step) for step in STEPS.values()]
        policy, behaviour = (
            palette.recoded(lay(table), Palette(self.mixes), lambda weights: weights[:, origins])
            for table in (self.policy, self.behaviour)
        )
        walls = sum((lay(self.thin_walls) >> origins[side] & 1) << side for side in range(len(SIDES)))
        mirrors = turn(*turn(0, 1)) == (0, 1)  # twice over, a flip is undone and a quarter turn is not

        def turned_tile(tile: Tile) -> Tile:
            slip = tile.slip.mirrored() if mirrors and isinstance(tile.slip, Slip) else tile.slip
            return dataclasses.replace(tile, wind=turn(*tile.wind), slip=slip)

        return Clip(
            lay(self.cells),
            policy,
            behaviour,
            np.asarray(walls),
            {code: (name, turned_tile(tile)) for code, (name, tile) in self.tiles.items()},
            {code: _shifted(turn(*target), *corner) for code, target in self.targets.items()},
            tuple(palette.mixes),
        )


def copy(world: World, top: int, left: int, rows: int, columns: int) -> Clip:
    """The part of the block that lies within the grid."""
    block = _block(top, left, rows, columns)
    cells, policy, behaviour, walls = (table[block].copy() for table in _tables(world).values())
    if not cells.size:
        raise Error(f"The block holds no cell of the {world.shape[0]}×{world.shape[1]} grid.")
    names = {code: world.names[code] for code in np.flatnonzero(np.bincount(cells.ravel())).tolist()}
    tiles = {code: (name, world.tiles[name]) for code, name in names.items()}
    targets = {
        code: _shifted(tile.jump, -block[0].start, -block[1].start)
        for code, (_, tile) in tiles.items()
        if tile.jump and _within(tile.jump, block)
    }
    return Clip(cells, policy, behaviour, walls, tiles, targets, world.mixes)


def clear(world: World, top: int, left: int, rows: int, columns: int) -> World:
    """Floor, without arrows, and without thin walls in it or around it."""
    tables = _tables(world)
    for table in tables.values():
        table[_block(top, left, rows, columns)] = 0
    return world.replace(**tables | {"thin_walls": paired(tables["thin_walls"], keep=False)})


def paste(world: World, clip: Clip, top: int, left: int) -> World:
    """What falls outside the grid is left out, and so are arrows for actions that this world lacks."""
    world = clear(world, top, left, *clip.shape)
    tables, block = _tables(world), _block(top, left, *clip.shape)
    part = _block(-top, -left, *world.shape)
    in_use = np.bincount(world.cells.ravel(), minlength=len(world.names)) > 0
    spare = {name for name, used in zip(world.names, in_use, strict=True) if not used}
    # Tiles are gathered in a world of one cell, where adding one does not check a whole grid again.
    palette = World.empty(1, 1, tiles=world.tiles)
    codes = np.zeros(max(clip.tiles) + 1, np.int32)
    for code in np.flatnonzero(np.bincount(clip.cells[part].ravel())).tolist():
        name, tile = clip.tiles[code]
        if code in clip.targets:
            tile = dataclasses.replace(tile, jump=_shifted(clip.targets[code], top, left))
        palette, name = _merged(palette, name, tile, spare)
        spare.discard(name)
        codes[code] = palette.names.index(name)
    tables["cells"][block] = codes[clip.cells[part]]
    tables["thin_walls"][block] = clip.thin_walls[part]
    arrows = world.palette
    for layer in LAYERS:
        tables[layer][block] = arrows.recoded(getattr(clip, layer)[part], Palette(clip.mixes), among(world.actions))
    return world.replace(tiles=palette.tiles, mixes=tuple(arrows.mixes), **tables)


def move(world: World, top: int, left: int, rows: int, columns: int, to_top: int, to_left: int) -> World:
    """Floor is left behind. Every jump to a cell of the block follows it, wherever the jump begins."""
    block, down, right = _block(top, left, rows, columns), to_top - top, to_left - left
    clip = copy(world, top, left, rows, columns)
    top, left = block[0].start + down, block[1].start + right
    tables = _tables(world)
    for key, table in tables.items():
        table[block] = 0
        if key == "thin_walls":
            table[_block(top, left, *clip.shape)] = 0
            table[:] = paired(table, keep=False)
        table[_block(top, left, *clip.shape)] = getattr(clip, key)[_block(-top, -left, *world.shape)]
    followers = {
        name: dataclasses.replace(tile, jump=_shifted(tile.jump, down, right))
        for name, tile in world.tiles.items()
        if tile.jump and _within(tile.jump, block)
    }
    return world.replace(tiles={**world.tiles, **followers}, **tables)


def _merged(palette: World, name: str, tile: Tile, spare: set[str]) -> tuple[World, str]:
    """A tile keeps its name if that is free, or belongs to the same jump with another target and no cell left."""
    known = palette.tiles.get(name)
    if known == tile:
        return palette, name
    if known is None or (
        name in spare and known.jump and tile.jump and dataclasses.replace(known, jump=tile.jump) == tile
    ):
        return palette.define(name, tile), name
    return palette.including(tile)


def _tables(world: World) -> dict[str, np.ndarray]:
    """Copies to write to."""
    tables = {key: getattr(world, key) for key in TABLES}
    return {key: np.zeros(world.shape, np.uint16) if table is None else table.copy() for key, table in tables.items()}


def _block(top: int, left: int, rows: int, columns: int) -> tuple[slice, slice]:
    """Slices that stop at the top and left edges, where negative ones would wrap around."""
    return slice(max(top, 0), max(top + rows, 0)), slice(max(left, 0), max(left + columns, 0))


def _within(cell: Cell, block: tuple[slice, slice]) -> bool:
    return all(span.start <= place < span.stop for place, span in zip(cell, block, strict=True))


def _shifted(cell: Cell, down: int, right: int) -> Cell:
    return cell[0] + down, cell[1] + right
