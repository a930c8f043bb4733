"""Frames for `render()`, in NumPy alone: agents train on servers that lack Qt's system libraries."""

import itertools

import numpy as np

from gridlab.problems.grid.thin_walls import DOWN, LEFT, RIGHT, UP
from gridlab.problems.grid.tile import WALL, Tile
from gridlab.problems.grid.world import World

_LINE, _AGENT = (200, 200, 200), (0, 0, 0)
_WALL, _FLOOR = (90, 90, 90), (250, 250, 250)
_COIN, _LOCKS = (240, 200, 40), ((200, 40, 40), (40, 90, 200), (30, 140, 60), (140, 70, 170), (120, 80, 40))


class Frames:
    """A colour for each cell, painted once for a layer, and a disc for the agent. What is collected vanishes."""

    def __init__(self, world: World) -> None:
        # Video encoders want even sizes.
        self._size = size = max(1, min(32, 1024 // max(world.shape) // 2 * 2))
        colours = np.array([_WALL if name == WALL else _colour(tile) for name, tile in world.tiles.items()], np.uint8)
        self._world, self._colours, self._layer = world, colours, 0
        offsets = np.arange(size) - (size - 1) / 2
        self._disc = np.hypot(offsets[:, None], offsets) <= size * 0.36
        self._ground = self._painted(0)

    def _painted(self, layer: int) -> np.ndarray:
        world, space, size, colours = self._world, self._world.space, self._size, self._colours.copy()
        locks = dict(zip(space.keys, itertools.cycle(_LOCKS)))
        for code, tile in enumerate(world.tiles.values()):
            if tile.door and not layer & space.bit_of_key(tile.door):
                colours[code] = locks.get(tile.door, _WALL)
        ground = colours[world.cells].repeat(size, 0).repeat(size, 1)
        cells = ground.reshape(world.shape[0], size, world.shape[1], size, 3).swapaxes(1, 2)
        things = [*zip(space.keys.values(), locks.values(), strict=True), *(([coin], _COIN) for coin in space.coins)]
        middle = slice(size // 4, size - size // 4)
        for bit, (places, colour) in enumerate(things):
            if not layer >> bit & 1:
                cells[*np.divmod(places, world.shape[1]), middle, middle] = colour
        if size >= 8:
            ground[::size] = ground[:, ::size] = _LINE
        if world.thin_walls is not None and size > 1:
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
        (any(tile.wind), (215, 235, 230)),
        (tile.slip is not None, (215, 235, 250)),
    )
    return next((colour for applies, colour in kinds if applies), _FLOOR)
