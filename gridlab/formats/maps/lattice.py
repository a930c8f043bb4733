"""Finding the cells in a picture of walls: the frame around them, how many there are, and where the lines run."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

Box = tuple[slice, slice]
_THINNEST_BLOCK, THINNEST_CELL = 4, 6
THIN = 0.42
"""A wall is thin up to this share of the way from one to the next. At a half, it is a cell itself."""


class Lattice(NamedTuple):
    """Where the lines between the rows and between the columns run, in pixels."""

    rows: np.ndarray
    columns: np.ndarray
    wall: float = 0
    """How thick thin walls are, or 0 if walls are cells."""

    @classmethod
    def even(cls, box: Box, shape: tuple[int, ...], wall: float = 0) -> "Lattice":
        rows, columns = (_lines(side, count, wall) for side, count in zip(box, shape, strict=True))
        return cls(rows, columns, wall)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows) - 1, len(self.columns) - 1

    @property
    def pitch(self) -> tuple[float, float]:
        return self.rows[1] - self.rows[0], self.columns[1] - self.columns[0]

    @property
    def is_square(self) -> bool:
        return bool(max(self.pitch) < 1.45 * min(self.pitch))

    def means(self, pixels: np.ndarray) -> np.ndarray:
        """Of the middle of each cell."""
        return _means(_means(pixels, self.rows, self.wall).swapaxes(0, 1), self.columns, self.wall).swapaxes(0, 1)

    def edges(self, walls: np.ndarray, across: Callable[..., np.ndarray] = np.any) -> tuple[np.ndarray, np.ndarray]:
        """How much of each flat and of each upright edge is drawn."""

        def along(mask: np.ndarray, lines: np.ndarray, others: np.ndarray) -> np.ndarray:
            reach = self.wall / 2 + 0.05 * (lines[1] - lines[0])
            first, past = max(round(lines[0] - self.wall / 2), 0), round(lines[-1] + self.wall / 2)
            strips = [across(mask[max(int(at - reach), first) : min(int(at + reach) + 1, past)], 0) for at in lines]
            return _means(np.array(strips).T, others, self.wall, 0.1).T

        return along(walls, self.rows, self.columns), along(walls.T, self.columns, self.rows).T


def _lines(side: slice, count: int, wall: float) -> np.ndarray:
    return np.linspace(side.start + wall / 2, side.stop - wall / 2, count + 1)


def _means(pixels: np.ndarray, lines: np.ndarray, wall: float, rim: float = 0.2) -> np.ndarray:
    inset = wall / 2 + rim * (lines[1] - lines[0] - wall)
    middles = ((lines[:-1] + lines[1:]) / 2).astype(int)
    lows = np.minimum(np.ceil(lines[:-1] + inset).astype(int), middles)
    highs = np.maximum((lines[1:] - inset).astype(int), middles + 1)
    return np.array([pixels[low:high].mean(0, dtype=np.float32) for low, high in zip(lows, highs, strict=True)])


def gaps_of(solid: np.ndarray) -> np.ndarray:
    gaps = ~solid
    gaps[1:-1, 1:-1] = False
    return gaps


def is_maze(solid: np.ndarray, gaps: int = 2) -> bool:
    """Whether the blocks alternate as those of a generated maze do, within a border that has so many gaps."""
    return bool(gaps_of(solid).sum() == gaps and solid[::2, ::2].all() and not solid[1::2, 1::2].any())


def busiest(shade: np.ndarray) -> Box:
    """The middle of where the picture changes most. It lies in the maze, whatever is around that."""
    sides = []
    for table in (shade, shade.T):
        changes = (np.abs(np.diff(table.astype(np.int16), axis=1, prepend=table[:, :1])) > 12).sum(1).cumsum()
        low, high = np.searchsorted(changes, np.array([0.3, 0.7]) * changes[-1]) if changes[-1] else (0, len(table))
        sides.append(slice(int(low), int(high) + 1))
    return sides[0], sides[1]


class Walls:
    """The pixels of one colour, taken for walls. Letters and other small marks have no say in the lattice."""

    def __init__(self, mask: np.ndarray) -> None:
        from scipy.ndimage import binary_erosion, find_objects, label

        self.mask, self.frame, self._long = mask, None, mask
        parts, count = label(mask, np.ones((3, 3)))
        if not count:
            return
        boxes = np.array([[down.start, across.start, down.stop, across.stop] for down, across in find_objects(parts)])
        lows, highs = boxes[:, :2], boxes[:, 2:]
        # The maze has the longest outline, unless a desktop or a page around it has a longer one.
        outlines = np.bincount(parts[mask & ~binary_erosion(mask, border_value=1)], minlength=count + 1)[1:]
        large = np.flatnonzero(outlines >= outlines.max() / 6)
        for part in large[((lows[large] == 0) | (highs[large] == mask.shape)).all(1)]:
            outlines[part] *= not ((lows[large] > lows[part]) & (highs[large] < highs[part])).all(1).any()
        long = (highs - lows).max(1) >= (highs - lows)[outlines.argmax()].max() / 3
        winding = outlines > 3 * (highs - lows).max(1)  # unlike a toolbar
        seeds = (outlines == outlines.max()) | (long & winding & (outlines >= outlines.max() / 2))
        low, high = lows[seeds].min(0), highs[seeds].max(0)
        # A maze with two gaps falls into two parts. What encloses it all is a window's frame.
        kept = long & ((lows < high) & (highs > low)).all(1) & ~((lows < low) & (highs > high)).all(1)
        self._long = np.r_[False, kept][parts]
        self.frame = self._framed(lows[kept].min(0), highs[kept].max(0))

    def _framed(self, low: np.ndarray, high: np.ndarray) -> Box | None:
        """Without the ticks and arrows that stick out."""
        inside, sides = self.mask[low[0] : high[0], low[1] : high[1]], []
        for axis in (0, 1):
            full = np.flatnonzero(inside.mean(1 - axis) > 0.45)
            if not len(full) or full[-1] - full[0] < 0.85 * inside.shape[axis]:
                return None
            sides.append(slice(int(low[axis] + full[0]), int(low[axis] + full[-1] + 1)))
        inside = self.mask[sides[0], sides[1]]
        ring = [side[:3].any(0).mean() for side in (inside, inside[::-1], inside.T, inside.T[::-1])]
        return (sides[0], sides[1]) if np.mean(ring) > 0.7 and inside.mean() < 0.95 else None

    def thickness(self, box: Box) -> float:
        """Most runs of wall cross one."""
        runs = [np.flatnonzero(np.diff(it, prepend=False, append=False)) for it in (self.mask[box], self.mask[box].T)]
        lengths = np.concatenate([places[1::2] - places[::2] for places in runs])
        return float(np.median(lengths)) if len(lengths) else 1

    def given(self, box: Box, shape: tuple[int, int], thin: bool | None) -> Lattice:
        wall, pitch = self.thickness(box), min((it.stop - it.start) / n for it, n in zip(box, shape, strict=True))
        return Lattice.even(box, shape, min(wall, pitch / 2) if thin or (thin is None and wall < THIN * pitch) else 0)

    def find(self, box: Box, thin: bool, slack: float) -> Lattice | None:
        """The coarsest lattice that accounts for the walls. An edge may be drawn or left out but for `slack`."""
        wall, mask = self.thickness(box) * thin, (self._long if thin else self.mask)[box]
        counts = [list(itertools.islice(_counts(table, wall), 5)) for table in (mask, mask.T)]
        for shape in sorted(itertools.product(*counts), key=np.prod):
            lattice = Lattice.even(box, shape, wall)
            if max(shape) > 1 and lattice.is_square and self._fits(lattice, slack):
                return lattice
        return None

    def _fits(self, lattice: Lattice, slack: float) -> bool:
        cells = lattice.means(self.mask)
        marked = ((cells > 0.05) & (cells < 0.9)).sum()
        if not lattice.wall:
            return bool(marked <= min(4, cells.size / 8) + cells.size / 100 and np.ptp(cells) > 0.5)
        flat, upright = lattice.edges(self.mask)
        inner = np.r_[flat[1:-1].ravel(), upright[:, 1:-1].ravel()]
        return bool(marked <= max(2, cells.size / 3) and not ((inner > slack) & (inner < 1 - slack)).any())


def _counts(mask: np.ndarray, wall: float) -> Iterator[int]:
    """Numbers of rows at which the walls begin and end on the lines, and at which most lines are of use."""
    changes = (mask[1:] != mask[:-1]).sum(1)
    places = np.flatnonzero(changes) + 1
    weights, length = changes[places - 1], len(mask) - wall
    for count in range(1, int(length / (max(THINNEST_CELL, wall / THIN) if wall else _THINNEST_BLOCK)) + 1):
        pitch = length / count
        steps = (places - wall / 2) / pitch
        reach = wall / 2 + max(1, 0.06 * pitch) if wall else max(0.8, 0.16 * pitch)
        near = np.abs(steps - steps.round()) * pitch <= reach
        if weights[near].sum() >= 0.9 * weights.sum() and 2 * len({0, count, *steps[near].round()}) > count + 1:
            yield count
