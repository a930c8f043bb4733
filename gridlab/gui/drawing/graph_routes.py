"""The curves of one action: a stem from its state to its dot, and an arrow from there for each outcome.

Each is the cheapest of some candidates. A curve costs its length, and more where something is drawn already.
"""

import numpy as np

from gridlab.gui.drawing.graph_room import Room, evened

DOT = 5.5
_ALONG = np.linspace(0, 1, 41)
_BENDS = np.array([0, 10, -10, 20, -20, 34, -34, 52, -52, 80, -80])
_NEARBY = (np.arange(-5, 6)[:, None] + 1j * np.arange(-5, 6)).ravel() * 19
Route = tuple[np.ndarray, list[np.ndarray]]


class Router:
    def __init__(self, room: Room, radius: float) -> None:
        self._room, self._radius = room, radius

    def link(self, start: complex, end: complex, aside: float, firm: bool) -> Route:
        """One sure outcome: a single arc, `aside` to the left of the straight line. Unless `firm`, it gives way."""
        shifts = np.zeros(1) if firm else np.arange(-12, 13) * 13
        arcs = _arcs(np.array(start), end, aside + shifts)
        cost = self._cost(arcs, start, end) + 0.35 * abs(shifts) + 25 * self._room.ink(arcs[:, 20])
        return self._split(arcs[cost.argmin()], start, end)

    def loop(self, centre: complex, outward: complex) -> Route:
        """One sure outcome that stays: a ring on the state's freest side."""
        ways = np.tile(np.exp(2j * np.pi * np.arange(16) / 16), 2)[:, None]
        sizes = np.repeat([18, 30], 16)[:, None]
        rings = centre + ways * (self._radius + sizes * (0.7 - np.exp(2j * np.pi * _ALONG)))
        beyond = centre + ways * (self._radius + 1.7 * sizes + np.array([0, 12, 24, 36]))
        cost = self._cost(rings, centre, centre) + 12 * self._room.ink(beyond).sum(1)
        cost += 8 * abs(ways[:, 0] - outward) + sizes[:, 0]
        return self._split(rings[cost.argmin()], centre, centre)

    def fork(self, start: complex, ends: np.ndarray, wanted: complex) -> Route:
        """Several outcomes, from a dot near the place that is `wanted`."""
        dots = wanted + _NEARBY
        cost = 0.45 * abs(_NEARBY) + self._cost(_arcs(np.array(start), dots, np.array(0)), start, start)
        cost += 25 * self._room.ink(dots)
        cost += 6 * (self._radius + 42 - abs(dots[:, None] - np.append(ends, start)).min(1)).clip(0)
        for end in ends[:6]:
            cost += (
                2 * (self._radius + 70 - abs(dots - end)).clip(0) * (end != start)
            )  # an arrow needs room for its label
            cost += self._arrows(start, dots[:, None], end)[1].min(1)
        dot = dots[cost.argmin()]
        stem, arrows = self._drawn(_arcs(np.array(start), dot, np.array(0)), start, None), []
        for end in ends:
            arcs, costs = self._arrows(start, np.array(dot), end)
            if end == start:  # the way back keeps to the outside
                apart = abs(arcs[:, 20] - (start + ends[abs(ends - start).argmax()]) / 2)
                costs += 30 * (apart < apart[0])
            arrows.append(self._drawn(arcs[costs.argmin()], None, end))
        self._take_dot(dot)
        return stem, arrows

    def _arrows(self, start: complex, dots: np.ndarray, end: complex) -> tuple[np.ndarray, np.ndarray]:
        arcs = _arcs(dots, end, _BENDS)
        bent = 2 * abs(abs(_BENDS) - 27) + 200 * (abs(_BENDS) < 20) if end == start else abs(_BENDS)
        return arcs, self._cost(arcs, end, end) + 0.4 * bent

    def _cost(self, curves: np.ndarray, start: complex, end: complex) -> np.ndarray:
        outside = np.minimum(abs(curves - start), abs(curves - end))[..., 1:] > self._radius + 13
        return ((self._room.ink(curves[..., 1:]) + 0.08) * outside * abs(np.diff(curves))).sum(-1)

    def _split(self, curve: np.ndarray, start: complex, end: complex) -> Route:
        middle = len(curve) // 2
        self._take_dot(curve[middle])
        return self._drawn(curve[: middle + 1], start, None), [self._drawn(curve[middle:], None, end)]

    def _take_dot(self, dot: complex) -> None:
        self._room.take_disc(dot, DOT + 1, 3)
        self._room.mark(np.array([dot]), 24, 0.25)

    def _drawn(self, curve: np.ndarray, start: complex | None, end: complex | None) -> np.ndarray:
        """Cut off at the rims of its states, and entered on the map."""
        curve = evened(curve, 200)
        for centre in (start, end):
            if centre is not None and np.count_nonzero(outside := abs(curve - centre) >= self._radius + 1) > 1:
                curve = curve[outside]
        self._room.take_curve(curve := evened(curve, len(_ALONG)))
        return curve


def direction(way: np.ndarray | complex) -> np.ndarray:
    return np.exp(1j * np.angle(way))


def _arcs(start: np.ndarray, end: np.ndarray | complex, bends: np.ndarray) -> np.ndarray:
    """Parabolas whose middles lie `bends` to the left of the straight line."""
    way = np.asarray(end - start)
    bulge = np.asarray(-4j * direction(way) * bends)
    return start[..., None] + way[..., None] * _ALONG + bulge[..., None] * _ALONG * (1 - _ALONG)
