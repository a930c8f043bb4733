"""Gauss–Seidel sweeps over a sliding window of nodes.

The window runs from the first node that is out of date to a front, which advances by about one layer of nodes in each
pass. Nodes have settled before the front is far past them, so the work for each does not grow with the world.
Where values flow both ways, as in a random walk, a change is overshot by a *boost*: successive over-relaxation.
"""

import numpy as np

from gridlab.exact.choices import Choices, Index, backup
from gridlab.exact.graph import Graph
from gridlab.exact.loops import Check
from gridlab.jit import hot_kernel, inline

_CHUNK = 10_000_000
"""The entries read between two checks for cancellation."""

_SMALLEST = 2.3e-308
"""Floats below this are slow, and too coarse to shrink when discounted."""


class Sweeps:
    """Values that approach the solution, until no backup would change one by more than `precision` times its size."""

    def __init__(self, c: Choices, back: Graph, precision: float) -> None:
        self.values = np.zeros(len(c.first) - 1)
        self._choices, self._back, self._precision = c, back, precision
        self._stale = np.zeros(len(self.values), bool)
        self._boost = np.zeros(len(self.values))
        self._low = self._front = 1
        self.patience = int(len(c.to) * (500 + 2.5 * len(self.values) ** 0.5))
        """The entries that sweeps may read before linear solves are likely to be quicker."""

    def start_from(self, values: np.ndarray) -> None:
        """Go on from these values without over-relaxation, so that values below the solution stay below it."""
        self.values = values
        self._stale[:], self._boost[:] = True, 0
        self._low, self._front = 1, len(values)

    def run(self, budget: int, check: Check) -> bool:
        """Read about `budget` entries at most, and say whether the values have settled."""
        while self._low < len(self.values) and (budget > 0 or self._front < len(self.values)):
            check()
            tables = self._choices, self._back, self.values, self._stale, self._boost
            self._low, self._front, work = _sweep(*tables, self._low, self._front, self._precision, budget)
            budget -= work
        return self._low == len(self.values)


@hot_kernel
def _sweep(
    c: Choices,
    back: Graph,
    V: np.ndarray,
    stale: np.ndarray,
    boost: np.ndarray,
    low: int,
    front: int,
    precision: float,
    budget: int,
) -> tuple[int, int, int]:
    """Past the budget, only the front advances, so that every node has some value."""
    work = 0
    while low < len(V) and work < _CHUNK and (work < budget or front < len(V)):
        width = front - low
        if work < budget:
            low = front
            for i in range(np.uint32(front - width), np.uint32(front)):
                if stale[i]:
                    value, stale[i] = backup(c, i, V), False
                    work += c.start[c.first[i + 1]] - c.start[c.first[i]]
                    if abs(value - V[i]) > precision * abs(value) + _SMALLEST:
                        low = min(low, _mark(back, stale, i))
                        # Overshooting spares the last digits, and wears off so that it cannot diverge for long.
                        if boost[i] and abs(value - V[i]) > 1e-13 * abs(value):
                            value += boost[i] * (value - V[i])
                            boost[i] *= 0.999
                            stale[i], low = True, min(low, i)
                        V[i] = value
            work += width // 8

        # A layer ends at the first node that leads only into the layer itself. A wide window takes longer strides.
        layer, stride = front, width // 64
        while front < len(V):
            new = np.uint32(front)
            V[new], boost[new], earliest = _first_guess(c, V, new)
            for entry in range(c.start[c.first[new]], c.start[c.first[new + 1]]):
                V[max(new, c.to[entry])] = V[new]  # the guess stands in for later nodes until they have their own
            low = min(low, _mark(back, stale, new))
            front += 1
            if layer <= earliest < new and front > layer + stride:
                break
    return low, front, work


@inline
def _first_guess(c: Choices, V: np.ndarray, i: Index) -> tuple[float, float, Index]:
    """Node i's value if later nodes were worth the same, its boost, and its earliest successor but the end."""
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
        value = total / (1 - later) if later < 1 - 1e-14 else -np.inf
        best, coupling = (value, earlier * later) if value > best else (best, coupling)
    # The best over-relaxation for a chain of such nodes (Young's formula), held back where the choice may change.
    most = 0.7 if c.first[i + 1] - c.first[i] == 1 else 0.4
    boost = min(most, 2 / (1 + np.sqrt(max(0.0, 1 - 4 * coupling))) - 1) if coupling > 0.2 else 0.0
    return (best if _SMALLEST < abs(best) < np.inf else 0.0), boost, earliest


@inline
def _mark(back: Graph, stale: np.ndarray, i: Index) -> int:
    """Mark the nodes that read node i as out of date, and return the first of them."""
    first = np.uint32(len(stale))
    for edge in range(back.first[i], back.first[i + 1]):
        stale[back.to[edge]] = True
        first = min(first, back.to[edge] if back.to[edge] != i else first)
    stale[i] = False
    return int(first)
