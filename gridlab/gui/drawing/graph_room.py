"""Finding free room in a diagram. A point is a complex number, in pixels."""

import numpy as np
from PySide6.QtCore import QRectF

_MARGIN, _MOST_CELLS = 320, 500
_GAPS = np.array([2, 8, 16, 28, 44, 64, 90, 130, 200, 300, 450])
_WITHIN = (np.linspace(-0.5, 0.5, 9)[:, None] + 1j * np.linspace(-0.5, 0.5, 4)).ravel()


class Room:
    """A coarse map of how much is drawn where, and the exact places that labels must keep clear of."""

    def __init__(self, centres: np.ndarray, radius: float) -> None:
        self._corner = complex(centres.real.min() - _MARGIN, centres.imag.min() - _MARGIN)
        sides = np.array([np.ptp(centres.real), np.ptp(centres.imag)]) + 2 * _MARGIN
        self._cell = max(4, sides.max() / _MOST_CELLS)
        self._ink = np.zeros((sides / self._cell + 1).astype(int))
        self._taken: list[tuple[complex, complex, float]] = []
        """Boxes with round corners: the centre, half the straight sides, and the corners' radius."""
        for centre in centres:
            self.take_disc(centre, radius + 3, 12)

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

    def take_box(
        self, size: complex, anchors: np.ndarray, ways: np.ndarray, costs: np.ndarray
    ) -> tuple[QRectF, complex]:
        """A label's box, off one of the anchors in its direction, and that anchor. It overlaps nothing taken."""
        half = size / 2
        reach = abs(ways.real) * half.real + abs(ways.imag) * half.imag
        centres = anchors + ways * (reach + _GAPS[:, None])
        others, halves, radii = map(np.array, zip(*self._taken, strict=True))
        apart = centres[..., None] - others
        x, y = abs(apart.real) - halves.real - half.real, abs(apart.imag) - halves.imag - half.imag
        overlaps = (np.hypot(x.clip(0), y.clip(0)) <= radii).sum(-1)
        covered = self.ink(centres[..., None] + _WITHIN.real * size.real + 1j * _WITHIN.imag * size.imag).clip(0, 2)
        cost = 1e6 * overlaps + 60 * covered.mean(-1) + 0.9 * _GAPS[:, None] + costs
        gap, best = np.unravel_index(cost.argmin(), cost.shape)
        self._taken.append((centres[gap, best], half, 1))
        corner = centres[gap, best] - half
        return QRectF(corner.real, corner.imag, size.real, size.imag), anchors[best]
