"""A run's curves: a point for each sweep or episode, averaged in bins once there are more than a million."""

import numpy as np

from gridlab.engine.process import RUNNING_SUMS
from gridlab.jit import kernel

MOST_POINTS = 2**20


class Curves:
    """Point 0 is the start. After it, each point is the mean of `stride` iterations; the last may have fewer.

    A running sum, or the step, is not averaged: its point is what it has come to by the last of them.
    """

    def __init__(self, names: tuple[str, ...], start: list[float], stride: int = 1) -> None:
        self.names = names
        self.iterations, self.stride = 0, stride
        self._running = np.array([name in ("step", *RUNNING_SUMS) for name in names])
        self._start = np.append(start, np.where(self._running, 0, np.nan)[len(start) :])
        self._sums = np.empty((128, len(names)))

    def extend(self, points: np.ndarray, until: int) -> None:
        """Add the points of the iterations up to `until`. A replay brings some again, and those are passed over."""
        if until <= self.iterations:
            return
        points = points[self.iterations - until :]
        if (room := min(self._bins(until), MOST_POINTS)) > len(self._sums):
            # Fresh memory is slow to touch and free until then, so grow in few steps.
            filled, self._sums = self._filled(), np.empty((min(32 * room, MOST_POINTS), len(self.names)))
            self._sums[: len(filled)] = filled
        while until > MOST_POINTS * self.stride:
            pairs = _summed(self._filled(), 2, self._running)
            self._sums[: len(pairs)] = pairs
            self.stride *= 2
        if self.stride == 1:
            self._sums[self.iterations : until] = points
        else:
            _add_up(np.ascontiguousarray(points), self._sums, self.iterations, self.stride, self._running)
        self.iterations = until

    def start_with(self, name: str, value: float) -> None:
        self._start[self.names.index(name)] = value

    def forget(self, name: str, after: int, until: int) -> None:
        """Make one curve unknown for the iterations between these two."""
        self._sums[after // self.stride : self._bins(until), self.names.index(name)] = np.nan

    def truncate(self, iterations: int) -> None:
        """Forget the iterations after this one. A bin that is split keeps its mean."""
        if iterations < self.iterations:
            whole, part = divmod(iterations, self.stride)
            if part:
                self._sums[whole, ~self._running] *= part / min(self.stride, self.iterations - whole * self.stride)
            self.iterations = iterations

    def table(self, iterations: int, most: int = MOST_POINTS) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The curves up to an iteration, in at most `most` points after the start, and where each point ends."""
        bins = self._bins(iterations)
        merged = -(-bins // most) or 1
        sums, width = _summed(self._sums[:bins], merged, self._running), self.stride * merged
        ends = np.arange(0, (len(sums) + 1) * width, width)
        ends[-1] = min(bins * self.stride, self.iterations)
        columns = np.empty((len(self.names), len(ends)))
        columns[:, 0], columns[:, 1:] = self._start, sums.T
        if width > 1:
            columns[~self._running, 1:] /= np.diff(ends)
        return ends, dict(zip(self.names, columns, strict=True))

    def totals(self) -> np.ndarray:
        return self._filled().sum(0)

    def _bins(self, iterations: int) -> int:
        return -(-iterations // self.stride)

    def _filled(self) -> np.ndarray:
        return self._sums[: self._bins(self.iterations)]


@kernel
def _add_up(points: np.ndarray, sums: np.ndarray, done: int, stride: int, running: np.ndarray) -> None:
    """One at a time, so that the last bits do not depend on how the points came in."""
    row, place = divmod(done, stride)
    for point in range(len(points)):
        for column in range(points.shape[1]):
            sums[row, column] = points[point, column] + (sums[row, column] if place and not running[column] else 0.0)
        row, place = (row + 1, 0) if place + 1 == stride else (row, place + 1)


@np.errstate(all="ignore")
def _summed(rows: np.ndarray, size: int, running: np.ndarray) -> np.ndarray:
    """Sums of `size` rows each, or in the `running` columns their last."""
    if size == 1 or not len(rows):
        return rows
    sums = np.add.reduceat(rows, np.arange(0, len(rows), size))
    for column in np.flatnonzero(running):
        sums[:-1, column], sums[-1, column] = rows[size - 1 : -1 : size, column], rows[-1, column]
    return sums
