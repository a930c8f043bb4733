"""How wrong values can be: at most the Bellman residual, times the number of moves over which it can add up."""

from typing import NamedTuple

import numpy as np

from gridlab.exact.choices import Choices, backup, counting, only
from gridlab.jit import kernel
from gridlab.mdp.bellman import action_value
from gridlab.mdp.dynamics import Dynamics

ROUNDING = 2 * float(np.finfo(float).eps)


class Bounded(NamedTuple):
    values: np.ndarray
    bound: float


class Rough(Bounded):
    """Values within their bound, of which the tiny ones lack the digits that would tell their ties."""


def promised(values: np.ndarray, unit: float = 1.0) -> float:
    """The error that still counts as exact, for finite values in which a reward of 1 is `unit`."""
    return max(1e-6 * unit, 1e-8 * float(np.abs(values).max()))


def bound_by_policy(c: Choices, picked: np.ndarray, values: np.ndarray, lengths: np.ndarray) -> float:
    """The residual times a greedy policy's expected moves, whose estimate `lengths` is checked by its own residual."""
    chain = only(c, picked)
    doubt = residual(counting(chain), lengths)
    room = 1 if len(c.reward) == len(picked) else 4  # the very best policy may take longer than one as good as it
    error = max(residual(c, values), residual(chain, values))
    return error * room * lengths.max() / (1 - doubt) if doubt < 1 else np.inf


@kernel
def residual(c: Choices, V: np.ndarray) -> float:
    """The most that a backup would change a value, with room for rounding. Infinite if a value is not finite."""
    most = 0.0
    for i in range(len(V)):
        change = abs(backup(c, i, V) - V[i]) + ROUNDING * abs(V[i])
        most = max(most, change if change < np.inf else np.inf)
    return most


@kernel
def is_solution(d: Dynamics, gamma: float, allowed: np.ndarray, V: np.ndarray) -> bool:
    """Whether no backup would change a value by more than rounding."""
    for s in range(len(allowed)):
        best = -np.inf
        for a in range(allowed.shape[1]):
            best = max(best, action_value(d, gamma, V, s, a) if allowed[s, a] else best)
        if (best > -np.inf) & (not abs(best - V[s]) <= ROUNDING * abs(V[s]) + 1e-320):
            return False
    return True


@kernel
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
