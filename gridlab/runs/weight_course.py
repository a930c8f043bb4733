"""The weights of a run through time, while they are few enough to draw."""

import numpy as np

MOST_WEIGHTS = 32
_MOST_POINTS = 512


class WeightCourse:
    """A point for every `stride` moves. The stride doubles as the run goes on, so a long run pays next to nothing."""

    def __init__(self, first: np.ndarray) -> None:
        self._points, self._stride = [first.ravel()], 1

    @property
    def due(self) -> int:
        """The move after which the next point is taken."""
        return len(self._points) * self._stride

    def add(self, weights: np.ndarray) -> None:
        self._points.append(weights.ravel())
        if len(self._points) > _MOST_POINTS:
            self._points, self._stride = self._points[::2], 2 * self._stride

    def truncate(self, step: int) -> None:
        del self._points[step // self._stride + 1 :]

    def table(self, step: int, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The moves up to this one, and [point, weight]."""
        moves = np.arange(0, step, self._stride)
        return np.append(moves, step), np.array([*self._points[: len(moves)], now.ravel()])
