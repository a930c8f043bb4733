"""Gauss–Seidel sweeps over a sliding window of nodes.

The window runs from the first node that is out of date to a front, which advances by about one layer of nodes in each
pass. Nodes have settled before the front is far past them, so the work for each does not grow with the world.

Two things would still be slow. Where values flow both ways, as in a random walk, a change is overshot by a *boost*:
successive over-relaxation. Where the agent circles, values creep to their limit at the rate γ, and *leap* there once
that rate is plain: Aitken's extrapolation.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.choices import Choices, Index, backup, signed
from gridlab.exact.graph import Graph
from gridlab.exact.loops import Check
from gridlab.jit import inline, kernel

_PASSES = 4
"""The passes between two looks at the values. Loops of two and of four moves then look steady."""

_CHUNK = 500_000
"""The fewest entries read between two leaps, so that a narrow window spends little time in Python."""

_COSTLY, _WIDEST = 25, 100
"""After so many passes for each node, tiny values are given up, or the window is held to about so many layers."""

_SMALLEST = 2.3e-308
"""Floats below this are slow, and too coarse to shrink when discounted."""


class Detour(NamedTuple):
    """A node that the front has not reached is guessed to be worth `reward` + `discount` × the value of its reader."""

    reward: float
    discount: float
    free: bool = False
    """Whether the usual move pays nothing."""

    @classmethod
    def of(cls, usual: float, gamma: float) -> "Detour":
        """Fifty usual moves. A low guess is soon corrected, but a high one lives on in loops, fading at the rate γ."""
        discount = gamma**50
        return cls(usual * (1 - discount) / (1 - gamma) if gamma < 1 else 0.0, discount, usual == 0)


FEW = 100
"""Up to this many nodes, sweeps are likely to be interpreted, and a linear solve costs less than one of them."""
_MANY = 5000
"""Above this many nodes, an elimination is sure to run as machine code."""
_NO_DETOUR = Detour(0.0, 1.0)


class Sweeps:
    """Values that approach the solution, until no backup would change one by more than `precision` times its size."""

    def __init__(
        self, c: Choices, back: Graph, precision: float, detour: Detour = _NO_DETOUR, rough: bool = False
    ) -> None:
        """If `rough`, a `floor` is raised under the changes once tiny values prove costly."""
        self._rough = rough
        self.values = np.zeros(len(c.first) - 1)
        self._choices, self._back, self._precision, self._detour = c, back, precision, detour
        self._stale = np.zeros(len(self.values), bool)
        self._boost = np.zeros(len(self.values))
        self._low = self._front = 1
        self._coupling, self._budget = 0.0, 0
        self.work = 0
        """The entries read so far."""
        self.floor = _SMALLEST
        """A change below this is not made, however small the value."""
        self._widest = len(self.values)
        chain = len(c.reward) == len(self.values)
        # With choices and no discount, nothing is overshot: a value that is too high would hardly ever come down.
        self._leaping = chain or detour.discount < 1
        nodes = len(self.values)
        passes = (125 if chain else 500) + (0.1 if chain else 2.4) * nodes**0.5
        if nodes > _MANY and detour.discount == 1 and (chain or detour.free):  # these settle soon or hardly ever
            passes = 40 if chain else 150
        self.patience = int(len(c.to) * (25 if nodes <= FEW else passes))
        """The entries that sweeps may read before linear solves are likely to be quicker."""

    @property
    def has_floor(self) -> bool:
        return self.floor > _SMALLEST

    def start_from(self, values: np.ndarray) -> None:
        """Go on from these values without boosts or leaps, so that values below the solution stay below it."""
        self.values = values
        self._stale[:], self._boost[:], self._leaping = True, 0, False
        self._low, self._front = 1, len(values)

    def run(self, budget: int, check: Check) -> bool:
        """Read about `budget` entries at most, and say whether the values have settled."""
        self._budget = budget
        while self._low < len(self.values) and (self._budget > 0 or self._front < len(self.values)):
            self._advance(_CHUNK, check)
            if self._leaping and self._budget > 0 and self._low < self._front:
                self._watch_and_leap(check)
            self._mind_tiny_values()
        return self._low == len(self.values)

    def _mind_tiny_values(self) -> None:
        """Where free moves are discounted, values fade with distance, and their digits can take most of the work."""
        c, costly = self._choices, self._detour.free and self._detour.discount < 1 and not self.has_floor
        if not costly or self.work < _COSTLY * int(c.start[c.first[self._front]]) or self._front == len(self.values):
            return
        floor = self._precision * float(np.abs(self.values[: self._front]).max())
        if abs(self.values[self._front - 1]) > 1e5 * floor:
            return
        if self._rough:
            self.floor += floor
        else:  # a slow spot keeps the whole window ahead of it out of date
            self._widest = _WIDEST * int(len(self.values) ** 0.5)

    def _advance(self, least: int, check: Check) -> None:
        check()
        tables = self._choices, self._back, self.values, self._stale, self._boost
        window, limits = (self._low, self._front, self._coupling), (self._precision, self.floor, self._widest)
        self._low, self._front, self._coupling, work = _sweep(
            *tables, *window, *limits, self._detour, least, self._budget
        )
        self._budget -= work
        self.work += work

    def _watch_and_leap(self, check: Check) -> None:
        low, front = self._low, self._front
        seen = np.empty((4, front - low))
        for look in seen:
            look[:] = self.values[low:front]
            self._advance(0, check)
            if self._low >= front:
                return
        self._low = min(self._low, _leap(self._back, self.values, self._stale, seen, low, self._precision))


@kernel
def _sweep(
    c: Choices,
    back: Graph,
    V: np.ndarray,
    stale: np.ndarray,
    boost: np.ndarray,
    low: int,
    front: int,
    coupling: float,
    precision: float,
    floor: float,
    widest: int,
    detour: Detour,
    least: int,
    budget: int,
) -> tuple[int, int, float, int]:
    """A few passes, that read at least `least` entries. Past the budget only the front advances, to the last node."""
    work = passes = 0
    while low < len(V) and (work < least or passes < _PASSES) and (work < budget or front < len(V)):
        width, passes = front - low, passes + 1
        if work < budget:
            low = front
            for i in range(np.uint32(front - width), np.uint32(front)):
                if stale[i]:
                    value, stale[i] = backup(c, i, V), False
                    work += c.start[c.first[i + 1]] - c.start[c.first[i]]
                    if abs(value - V[i]) > precision * abs(value) + floor:
                        low = min(low, _mark(back, stale, i))
                        # A boost spares the last digits and wears off, fast where the value swings, so as not to
                        # diverge. Its sign is that of the last change.
                        if boost[i] and abs(value - V[i]) > 1e-13 * abs(value):
                            boost[i] *= 0.999 if (value > V[i]) == (boost[i] > 0) else -0.95
                            value += boost[i] * abs(value - V[i])
                            stale[i], low = True, min(low, signed(i))
                        V[i] = value
            work += width // 8

        # A layer ends at the first node that leads only into the layer itself. A wide window takes longer strides.
        layer, stride = front, width // 64
        while front < len(V) and (front - low < widest or work >= budget):
            new = np.uint32(front)
            guess, two_way, earliest = _first_guess(c, V, new, detour)
            for entry in range(c.start[c.first[new]], c.start[c.first[new + 1]]):
                V[max(new, c.to[entry])] = detour.reward + detour.discount * guess
            # A boost helps only where a whole region is coupled: at a lone node it keeps the values from settling.
            coupling += (two_way - coupling) / 32
            single, discounted = c.first[new + 1] - c.first[new] == 1, detour.discount < 1
            strength = 0.7 if single and discounted else 1.8 * coupling * (single or discounted)
            V[new], boost[new] = guess, strength * (coupling > 0.15)
            low = min(low, _mark(back, stale, new))
            front += 1
            if layer <= earliest < new and front > layer + stride:
                break
    return low, front, coupling, work


@kernel
def _leap(back: Graph, V: np.ndarray, stale: np.ndarray, seen: np.ndarray, low: int, precision: float) -> int:
    """Move each value whose last four steps shrank at one rate to its limit. Return the first node made out of date."""
    first = len(V)
    for k in range(seen.shape[1]):
        i = np.uint32(low + k)
        step = V[i] - seen[3, k]
        if abs(step) > precision * abs(V[i]) + _SMALLEST:
            one, two, three = seen[1, k] - seen[0, k], seen[2, k] - seen[1, k], seen[3, k] - seen[2, k]
            rate = step / three
            # Among a million values, two rates agree by chance, and one leap too high misleads all the others.
            if 0.5 < rate < 1 - 1e-6 and abs(rate - three / two) + abs(rate - two / one) < 0.1 * (1 - rate):
                V[i] += step * rate / (1 - rate)
                first = min(first, _mark(back, stale, i), low + k)
                stale[i] = True
    return first


@inline
def _first_guess(c: Choices, V: np.ndarray, i: Index, detour: Detour) -> tuple[float, float, Index]:
    """Node i's value if later nodes were a detour, how far it leads both ways, and its earliest live successor."""
    best, coupling, earliest = -np.inf, 0.0, i
    for choice in range(c.first[i], c.first[i + 1]):
        total, earlier, later = c.reward[choice], 0.0, 0.0
        for entry in range(c.start[choice], c.start[choice + 1]):
            to = c.to[entry]
            ahead = c.weight[entry] * (to > i)
            total += (c.weight[entry] - ahead) * V[to]
            earlier += (c.weight[entry] - ahead) * (to > 0)
            later += ahead
            earliest = min(earliest, to if to else i)
        value = (total + later * detour.reward) / (1 - later * detour.discount) if later < 1 - 1e-14 else -np.inf
        best, coupling = (value, earlier * later) if value > best else (best, coupling)
    return (best if _SMALLEST < abs(best) < np.inf else 0.0), coupling, earliest


@inline
def _mark(back: Graph, stale: np.ndarray, i: Index) -> int:
    """Mark the nodes that read node i as out of date, and return the first of them."""
    first = np.uint32(len(stale))
    for edge in range(back.first[i], back.first[i + 1]):
        stale[back.to[edge]] = True
        first = min(first, back.to[edge] if back.to[edge] != i else first)
    stale[i] = False
    return signed(first)
