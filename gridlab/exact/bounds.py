"""How wrong values can be: at most the Bellman residual, times the number of moves over which it can add up."""

import numpy as np

from gridlab.exact.choices import Choices, backup
from gridlab.jit import hot_kernel

ROUNDING = 2 * float(np.finfo(float).eps)


def promised(values: np.ndarray, unit: float = 1.0) -> float:
    """The error that still counts as exact, for finite values in which a reward of 1 is `unit`."""
    return max(1e-6 * unit, 1e-8 * float(np.abs(values).max()))


@hot_kernel
def residual(c: Choices, V: np.ndarray) -> float:
    """The most that a backup would change a value, with room for rounding. Infinite if a value is not finite."""
    most = 0.0
    for i in range(len(V)):
        change = abs(backup(c, i, V) - V[i]) + ROUNDING * abs(V[i])
        most = max(most, change if change < np.inf else np.inf)
    return most


@hot_kernel
def moves_by_cost(c: Choices, restart: int, lowest: float, error: float) -> float:
    """A limit on the expected moves of any good policy, where moves have a cost. Infinite where they need not.

    If every choice pays at most `prize` × (its chance of ending) − `cost`, a policy that takes N moves earns at most
    `prize` − N × `cost`. A good one earns at least the `lowest` value, less the residual `error` for each move.
    """
    cost, prize = np.inf, 0.0
    for finding_prize in (False, True):
        for choice in range(1, len(c.reward)):
            ending = 1.0
            for entry in range(c.start[choice], c.start[choice + 1]):
                ending -= c.weight[entry] * (c.to[entry] > 0)
            if choice == c.first[restart]:
                continue
            if not finding_prize and ending < 1e-3:
                cost = min(cost, -c.reward[choice])
            elif finding_prize and ending >= 1e-3:
                prize = max(prize, (c.reward[choice] + cost) / ending)
    return (prize - lowest) / (cost - error) if error < cost < np.inf else np.inf
