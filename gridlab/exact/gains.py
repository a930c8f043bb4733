"""Whether a loop with a positive reward in it gains on average, breaks even or loses."""

import numpy as np

from gridlab.exact.choices import Choices, lay_out, links, only
from gridlab.exact.expectations import by_state, expected, having, standing_still
from gridlab.exact.graph import distances_to, reverse
from gridlab.exact.linear import Linear
from gridlab.exact.loops import OUTSIDE, Check, dead_ends, loops, sharing
from gridlab.exact.policies import improved, unfinished
from gridlab.exact.sweeps import Sweeps
from gridlab.mdp.dynamics import ENDED, Dynamics, at_origin, real

EVEN = 1e-10
"""A gain smaller than this share of the rewards and sums around it is taken for rounding."""

_NOISE = 1e-13
"""What rewards that cancel may leave in a value of 0, as a share of the largest of them."""


def gains(d: Dynamics, allowed: np.ndarray, reward: np.ndarray, check: Check) -> tuple[np.ndarray, np.ndarray]:
    """Actions that gain for ever, and a mask of the states on loops that break even although they pay.

    The actions make up at least one gaining loop within each largest loop that has any. Every pick among them gains.
    """
    gaining, swinging = np.zeros_like(allowed), np.zeros(len(d.status), bool)
    positive = allowed & (reward > 0)
    if not positive.any() or expected(d, (d.status == ENDED)[d.next])[positive].all():  # usually only a terminal pays
        return gaining, swinging

    _, harmless = loops(d, allowed & (reward >= 0), check)
    if (harmless & positive).any():
        paying = having(harmless & positive)
        gaining = (harmless & positive) | (harmless & (closer(d, distances_to(d, harmless, paying)) > 0))

    label, inside = loops(d, allowed, check)
    inside = inside & ~standing_still(d)
    while True:
        mixed = sharing(label, label[having(inside & positive)]) & ~sharing(label, label[having(gaining)])
        if not mixed.any():
            return gaining, swinging
        inside &= by_state(mixed)
        found, values = _best_stopping(d, inside, mixed, check)
        if not found.any():
            break
        gaining |= found

    label, even = loops(d, inside & keeping_value(d, values, values.max()), check)
    return gaining, sharing(label, label[having(even & positive)]) & (label != OUTSIDE)


def closer(d: Dynamics, distance: np.ndarray) -> np.ndarray:
    """Each action's chance of lowering the distance."""
    return expected(d, distance[d.next] < at_origin(d, distance))


def keeping_value(d: Dynamics, values: np.ndarray, largest: float) -> np.ndarray:
    """A mask of the actions that are worth as much as their state at γ = 1, among rewards up to `largest`."""
    ahead = values[d.next]
    size = expected(d, np.abs(d.reward) * EVEN + np.abs(ahead) * EVEN)
    return expected(d, d.reward + ahead) >= by_state(values) - 10 * (size + _NOISE * largest)


def _best_stopping(d: Dynamics, allowed: np.ndarray, states: np.ndarray, check: Check) -> tuple[np.ndarray, np.ndarray]:
    """Policy iteration where the agent may stop at any time, which is worth a finite sum unless a loop gains.

    It returns the actions of the first gaining loops that it meets, or else no actions and the best values.
    """
    order = np.flatnonzero(states).astype(np.uint32)
    node = (np.cumsum(states) * states).astype(np.uint32)
    stops = having(allowed)
    c = lay_out(d, 1.0, allowed, stops, order, node)
    sweeps = Sweeps(c, reverse(links(c)), EVEN)
    linear, noise = Linear(c, check), _NOISE * c.reward.max()
    picked, values = c.first[1:] - 1, np.zeros(len(order) + 1)
    while True:
        check()
        better = improved(c, values, picked, EVEN, noise)
        if np.array_equal(better, picked):
            return np.zeros_like(allowed), values[node]
        # Only a strict improvement changes a choice, so a policy that no longer stops has found a gain.
        if unfinished(c, better).any():
            circling = dead_ends(links(only(c, better)))[node] & stops
            rank = (better - c.first[:-1])[real(node), None]
            return allowed & by_state(circling) & (np.cumsum(allowed, axis=1) == rank + 1), values[node]
        # Sweeps save many rounds where a large reward draws the agent from far away.
        sweeps.start_from(values)
        sweeps.run(20 * len(c.to), check)
        bolder = improved(c, sweeps.values, better, EVEN, noise)
        picked = better if unfinished(c, bolder).any() else bolder
        values = _values(linear, only(c, picked), sweeps.values)


def _values(linear: Linear, chain: Choices, known: np.ndarray) -> np.ndarray:
    """The values of a policy that stops. If it circles for too long to be solved, lower ones, but at least `known`."""
    values, lengths, _ = linear.solve(chain)
    if lengths.min() >= 0 and lengths.max() < 1e12:
        return values
    # Under a slight discount a loop that gains is still worth so much that the next policy never stops.
    values = linear.solve(chain._replace(weight=chain.weight * (1 - 1e-10))).values
    return np.maximum(values, known)
