"""Means and spreads over seeds, updated one seed at a time by Welford's method."""

import functools

import numpy as np

from gridlab.jit import kernel


class RunningStatistics:
    """Of tables [row, point]. Past the end of a shorter one, its first `held` rows stay as they are; others are NaN.

    No seed is left out: one NaN makes the mean NaN, and one infinity makes it infinite.
    """

    def __init__(self, held: int) -> None:
        self.count, self._held = 0, held
        self.mean: np.ndarray = np.zeros((0, 0))
        self.squares: np.ndarray = np.zeros((0, 0))

    def add(self, table: np.ndarray) -> None:
        points = max(table.shape[1], self.mean.shape[1])
        if not self.count:
            self.mean, self.squares = np.zeros(table.shape), np.zeros(table.shape)
        self.mean, self.squares, table = (self._padded(part, points) for part in (self.mean, self.squares, table))
        self.count += 1
        _add(self.mean, self.squares, np.ascontiguousarray(table), self.count)

    def _padded(self, table: np.ndarray, points: int) -> np.ndarray:
        if table.shape[1] == points:
            return table
        longer = np.pad(table, ((0, 0), (0, points - table.shape[1])), "edge")
        longer[self._held :, table.shape[1] :] = np.nan
        return longer

    def margin(self, row: int | slice) -> np.ndarray:
        """Half the width of the mean's 95% interval. One seed gives none."""
        if self.count < 2:
            return np.full_like(self.mean[row], np.nan)
        return _student(self.count - 1) * np.sqrt(self.squares[row] / (self.count * (self.count - 1)))


@functools.lru_cache(8)
def _student(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


@kernel
def _add(mean: np.ndarray, squares: np.ndarray, table: np.ndarray, count: int) -> None:
    for row in range(mean.shape[0]):
        for point in range(mean.shape[1]):
            value, before = table[row, point], mean[row, point]
            gap = value - before
            mean[row, point] = before + gap / count if np.isfinite(gap) else before + value
            squares[row, point] += gap * (value - mean[row, point])
