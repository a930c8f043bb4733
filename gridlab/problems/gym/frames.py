"""Frames for `render()`, in NumPy alone: agents train on servers that lack Qt's system libraries."""

import numpy as np

from gridlab.problems.grid.tile import WALL, Tile
from gridlab.problems.grid.world import World

_LINE, _AGENT = (200, 200, 200), (0, 0, 0)
_WALL, _FLOOR = (90, 90, 90), (250, 250, 250)


class Frames:
    """A colour for each cell, painted once, and a disc for the agent."""

    def __init__(self, world: World) -> None:
        # Video encoders want even sizes.
        self._size = size = max(1, min(32, 1024 // max(world.shape) // 2 * 2))
        colours = np.array([_WALL if name == WALL else _colour(tile) for name, tile in world.tiles.items()], np.uint8)
        self._ground = colours[world.cells].repeat(size, 0).repeat(size, 1)
        if size >= 8:
            self._ground[::size] = self._ground[:, ::size] = _LINE
        offsets = np.arange(size) - (size - 1) / 2
        self._disc = np.hypot(offsets[:, None], offsets) <= size * 0.36

    def with_agent(self, row: int, column: int) -> np.ndarray:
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
        (reward > 0, (160, 205, 240)),
        (reward < 0, (245, 200, 140)),
        (any(tile.wind), (215, 235, 230)),
    )
    return next((colour for applies, colour in kinds if applies), _FLOOR)
