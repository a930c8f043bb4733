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
        self._lost: np.ndarray = np.zeros((0, 0), np.int32)
        """How many seeds are not finite at each point."""

    def add(self, table: np.ndarray) -> None:
        if not self.count:
            self.mean, self.squares = np.zeros(table.shape), np.zeros(table.shape)
            self._lost = np.zeros(table.shape, np.int32)
        elif table.shape != self.mean.shape:
            known = self.mean.shape[1]
            points = max(table.shape[1], known)
            self.mean, self.squares, table = (self._padded(part, points) for part in (self.mean, self.squares, table))
            self._lost = np.pad(self._lost, ((0, 0), (0, points - known)), "edge")
            self._lost[self._held :, known:] = self.count
        self.count += 1
        _add(self.mean, self.squares, self._lost, np.ascontiguousarray(table), self.count)

    def _padded(self, table: np.ndarray, points: int) -> np.ndarray:
        if table.shape[1] == points:
            return table
        longer = np.pad(table, ((0, 0), (0, points - table.shape[1])), "edge")
        longer[self._held :, table.shape[1] :] = np.nan
        return longer

    def row_of(self, table: np.ndarray, row: int) -> np.ndarray:
        """Of one seed's table, as it went into the mean."""
        return self._padded(table, self.mean.shape[1])[row]

    def blanked(self, row: int) -> np.ndarray:
        """Where fewer than half the seeds take the mean away, so that a median would stand."""
        return (self._lost[row] > 0) & (2 * self._lost[row] < self.count)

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
def _add(mean: np.ndarray, squares: np.ndarray, lost: np.ndarray, table: np.ndarray, count: int) -> None:
    for row in range(mean.shape[0]):
        for point in range(mean.shape[1]):
            value, before = table[row, point], mean[row, point]
            if not np.isfinite(value):
                lost[row, point] += 1
            gap = value - before
            mean[row, point] = before + gap / count if np.isfinite(gap) else before + value
            squares[row, point] += gap * (value - mean[row, point])
