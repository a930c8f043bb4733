"""Finding free room in a diagram. A point is a complex number, in pixels."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

BADGE = -0.64 - 0.77j
"""The direction from a state's centre to the mark of a start."""
_MARGIN, _MOST_CELLS = 320, 500
_GAPS = np.array([2, 8, 16, 28, 44, 64, 90, 130, 200, 300, 450])
_WITHIN = (np.linspace(-0.5, 0.5, 9)[:, None] + 1j * np.linspace(-0.5, 0.5, 7)).ravel()


class Room:
    """A coarse map of how much is drawn where, and the exact places that labels must keep clear of."""

    def __init__(self, centres: np.ndarray, radius: float) -> None:
        self._corner = complex(centres.real.min() - _MARGIN, centres.imag.min() - _MARGIN)
        sides = np.array([np.ptp(centres.real), np.ptp(centres.imag)]) + 2 * _MARGIN
        self._cell = max(4, sides.max() / _MOST_CELLS)
        self._ink = np.zeros((sides / self._cell + 1).astype(int))
        self._taken: list[tuple[complex, complex, float]] = []
        """Boxes with round corners: the centre, half the straight sides, and the corners' radius."""
        self._curves: list[np.ndarray] = []
        for centre in centres:
            self.take_disc(centre, radius + 3, 12)
            self.take_disc(centre + BADGE * (radius + 3), 7, 0.4)

    def _cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        at, (width, height) = (points - self._corner) / self._cell, self._ink.shape
        return at.real.clip(0, width - 1).astype(int), at.imag.clip(0, height - 1).astype(int)

    def ink(self, points: np.ndarray) -> np.ndarray:
        return self._ink[self._cells(points)]

    def mark(self, points: np.ndarray, reach: float, weight: float) -> None:
        steps = np.arange(-reach, reach + 1, 3)
        brush = (steps[:, None] + 1j * steps).ravel()
        self._ink[self._cells(points[:, None] + brush[abs(brush) <= reach + 1])] += weight

    def take_disc(self, centre: complex, radius: float, weight: float) -> None:
        self.mark(np.array([centre]), radius + 4, weight)
        self._taken.append((centre, 0j, radius))

    def take_curve(self, curve: np.ndarray) -> None:
        self.mark(evened(curve, 120), 3, 1)
        self.mark(evened(curve, 60), 10, 0.2)
        self._curves.append(curve)

    def take_box(
        self, size: complex, anchors: np.ndarray, ways: np.ndarray, costs: np.ndarray, own: Sequence[np.ndarray]
    ) -> tuple[QRectF, complex]:
        """A label's box, off one of the anchors in its direction, and that anchor.

        It overlaps nothing that is taken, and would like to be nearer to its `own` curves than to any other.
        Where the direction is 0 it lies on the anchor.
        """
        half = size / 2
        reach = abs(ways.real) * half.real + abs(ways.imag) * half.imag
        centres = anchors + ways * (reach + _GAPS[:, None])
        others, halves, radii = map(np.array, zip(*self._taken, strict=True))
        overlaps = (_apart(centres, others, halves + half) <= radii).sum(-1)
        covered = self.ink(centres[..., None] + _WITHIN.real * size.real + 1j * _WITHIN.imag * size.imag)
        strange = np.concatenate([[1e9], *(one for one in self._curves if not any(one is it for it in own))])
        strange = strange[(abs(strange - anchors.mean()) < 150) | (strange == 1e9)]
        doubt = (10 + _GAPS[:, None] * abs(ways) - _apart(centres, strange, half).min(-1)).clip(0, 14)
        cost = 1e6 * overlaps + 50 * (covered - 0.5).clip(0, 2).mean(-1) + 1.2 * _GAPS[:, None] + 3 * doubt + costs
        gap, best = np.unravel_index(cost.argmin(), cost.shape)
        self._taken.append((centres[gap, best], half, 1))
        corner = centres[gap, best] - half
        return QRectF(corner.real, corner.imag, size.real, size.imag), anchors[best]


def _apart(centres: np.ndarray, points: np.ndarray, half: np.ndarray | complex) -> np.ndarray:
    """From the box around each centre to each point."""
    way = centres[..., None] - points
    return np.hypot((abs(way.real) - half.real).clip(0), (abs(way.imag) - half.imag).clip(0))


def evened(curve: np.ndarray, count: int) -> np.ndarray:
    """The same curve as so many points at equal distances."""
    run = np.append(0, abs(np.diff(curve)).cumsum())
    return np.interp(np.linspace(0, run[-1], count), run, curve)
