"""A run's curves: a point for each sweep or episode, averaged in bins once there are more than a million."""

import numpy as np

MOST_POINTS = 2**20


class Curves:
    """Point 0 is the start. After it, each point is the mean of `stride` laps; the last may have fewer."""

    def __init__(self, names: tuple[str, ...], start: list[float]) -> None:
        self.names = names
        self.laps, self.stride = 0, 1
        self._start = np.array(start + [np.nan] * (len(names) - len(start)))
        self._sums = np.zeros((64, len(names)))

    def extend(self, points: np.ndarray, until: int) -> None:
        """Add the points of the laps up to `until`. A replay brings some again, and those are passed over."""
        if until <= self.laps:
            return
        points = points[self.laps - until :]
        while until > MOST_POINTS * self.stride:
            pairs = self._sums[0::2] + self._sums[1::2]
            self._sums = np.concatenate([pairs, np.zeros_like(pairs)])
            self.stride *= 2
        while self._bins(until) > len(self._sums):
            self._sums = np.concatenate([self._sums, np.zeros_like(self._sums)])
        if self.stride > 1:
            edges = np.arange(-(self.laps % self.stride), len(points), self.stride).clip(0)
            points = np.add.reduceat(points, edges)
        self._sums[self.laps // self.stride : self._bins(until)] += points
        self.laps = until

    def truncate(self, laps: int) -> None:
        """Forget the laps after this one. A bin that is split keeps its mean."""
        if laps < self.laps:
            whole, part = divmod(laps, self.stride)
            if part:
                self._sums[whole] *= part / min(self.stride, self.laps - whole * self.stride)
            self._sums[self._bins(laps) :] = 0
            self.laps = laps

    def table(self, laps: int, most: int = MOST_POINTS) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The curves up to a lap, in at most `most` points after the start, and the last lap of each point."""
        bins = self._bins(laps)
        merged = -(-bins // most) or 1
        sums = np.add.reduceat(self._sums[:bins], np.arange(0, bins, merged)) if merged > 1 else self._sums[:bins]
        ends = np.minimum(np.arange(len(sums) + 1) * self.stride * merged, min(bins * self.stride, self.laps))
        columns = np.empty((len(self.names), len(ends)))
        columns[:, 0] = self._start
        np.divide(sums.T, np.diff(ends), out=columns[:, 1:])
        return ends, dict(zip(self.names, columns, strict=True))

    def _bins(self, laps: int) -> int:
        return -(-laps // self.stride)
