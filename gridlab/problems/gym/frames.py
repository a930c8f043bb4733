"""Frames for `render()`, without Qt: agents train on servers that lack Qt's system libraries."""

import functools
import itertools

import numpy as np
from PIL import Image, ImageDraw

from gridlab.problems.grid.thin_walls import DOWN, LEFT, RIGHT, UP
from gridlab.problems.grid.tile import KEY_COLOURS, WALL, Tile
from gridlab.problems.grid.world import World

_LINE, _AGENT = (200, 200, 200), (0, 0, 0)
_WALL, _FLOOR = (90, 90, 90), (250, 250, 250)
_COIN, _OTHER_LOCKS = (240, 200, 40), ((120, 80, 40), (0, 150, 160), (220, 110, 180), (130, 140, 30))


class Frames:
    """A colour for each cell, painted once for a layer, and a disc for the agent. What is collected vanishes."""

    def __init__(self, world: World) -> None:
        # Video encoders want even sizes.
        self._size = size = max(1 + (world.thin_walls is not None), min(32, 1024 // max(world.shape) // 2 * 2))
        colours = np.array([_WALL if name == WALL else _colour(tile) for name, tile in world.tiles.items()], np.uint8)
        self._world, self._colours, self._layer = world, colours, 0
        offsets = np.arange(size) - (size - 1) / 2
        down, across = np.meshgrid(offsets / size, offsets / size, indexing="ij")
        self._disc, self._coin = np.hypot(down, across) <= 0.36, np.hypot(down, across) <= 0.25
        blade = (abs(down) < 0.06) & (abs(across) < 0.38) | (abs(down - 0.1) < 0.1) & (abs(across - 0.28) < 0.1)
        self._key = (np.hypot(down, across + 0.2) <= 0.2) | blade
        self._keyhole = (np.hypot(down + 0.1, across) < 0.13) | (abs(down - 0.1) < 0.16) & (abs(across) < 0.06)
        if size < 8:
            self._key = self._coin = np.ones_like(self._disc)
        self._ground = self._painted(0)

    def _painted(self, layer: int) -> np.ndarray:
        world, space, size, colours = self._world, self._world.space, self._size, self._colours.copy()
        locks = {
            name: tuple(bytes.fromhex(KEY_COLOURS[name][1:])) if name in KEY_COLOURS else other
            for name, other in zip(space.keys, itertools.cycle(_OTHER_LOCKS))
        }
        shut = np.zeros(len(colours), bool)
        for code, tile in enumerate(world.tiles.values()):
            if tile.door and not layer & space.bit_of_key(tile.door):
                colours[code], shut[code] = locks.get(tile.door, _WALL), True
        ground = colours[world.cells].repeat(size, 0).repeat(size, 1)
        cells = ground.reshape(world.shape[0], size, world.shape[1], size, 3).swapaxes(1, 2)
        doors = shut[world.cells]
        cells[doors] = np.where(self._keyhole[..., None] & (size >= 8), _FLOOR, cells[doors])
        keys = [(places, locks[name], self._key) for name, places in space.keys.items()]
        for bit, (places, colour, shape) in enumerate([*keys, *(([coin], _COIN, self._coin) for coin in space.coins)]):
            for place in () if layer >> bit & 1 else places:
                cells[divmod(place, world.shape[1])][shape] = colour
        if size >= 8:
            ground[::size] = ground[:, ::size] = _LINE
        for cell, text in space.called.items() if size >= 16 else ():
            cells[divmod(cell, world.shape[1])][_lettering(text, size)] = _AGENT
        if world.thin_walls is not None:
            near, far, along = slice(size // 16), slice(-max(size // 16, 1), None), slice(None)
            for side, edge in {UP: (near, along), DOWN: (far, along), LEFT: (along, near), RIGHT: (along, far)}.items():
                cells[world.thin_walls & side > 0, *edge] = _WALL
        return ground

    def with_agent(self, state: int) -> np.ndarray:
        (row, column), layer = self._world.space.coordinates(state), state // self._world.space.layer_size
        if layer != self._layer:
            self._ground, self._layer = self._painted(layer), layer
        frame, size = self._ground.copy(), self._size
        frame[row * size : (row + 1) * size, column * size : (column + 1) * size][self._disc] = _AGENT
        return frame


@functools.lru_cache(1024)
def _lettering(text: str, size: int) -> np.ndarray:
    """A mask of a cell, with the text in its top left corner."""
    picture = Image.new("1", (size, size))
    ImageDraw.Draw(picture).text((2, 0), text, 1)
    return np.asarray(picture)


def _colour(tile: Tile) -> tuple[int, int, int]:
    reward = tile.reward or 0
    if tile.terminal:
        return (0, 114, 178) if reward > 0 else (213, 94, 0) if reward < 0 else (150, 130, 190)
    kinds = (
        (tile.restart, (150, 60, 20)),
        (tile.start, (0, 158, 115)),
        (tile.jump, (204, 121, 167)),
        (reward > 0 and not tile.once, (160, 205, 240)),
        (reward < 0 and not tile.once, (245, 200, 140)),
        (tile.gust, (175, 215, 205)),
        (any(tile.wind), (215, 235, 230)),
        (tile.slip, (215, 235, 250)),
        (tile.slip is not None, (230, 222, 205)),
    )
    return next((colour for applies, colour in kinds if applies), _FLOOR)
