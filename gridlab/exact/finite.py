"""Solve the states whose values are finite: by sweeps while they are quick, and then by policy iteration."""

import numpy as np

from gridlab.exact.bounds import moves_by_cost, promised, residual
from gridlab.exact.choices import Choices, lay_out, only, readers
from gridlab.exact.graph import Graph, moves, reverse
from gridlab.exact.loops import OUTSIDE, Check
from gridlab.exact.order import best_first
from gridlab.exact.policies import finishing, improved, onward, solve_linear
from gridlab.exact.sweeps import Sweeps
from gridlab.mdp.model import Dynamics

_FINEST = 1e-15
_SMALL = 3000
"""Up to this many states are solved to the last digits, so that their tables look clean."""

_MARGIN = 1e-13
_MOST_ROUNDS = 200


def finite_values(
    d: Dynamics, gamma: float, allowed: np.ndarray, free: np.ndarray, check: Check, precise: bool = False
) -> tuple[np.ndarray, float]:
    """The `n + 2` best values with the allowed actions, and a bound on their error. States with no action get 0.

    `free` labels the groups of states that share one value, and where the agent may stop for 0.
    """
    # Huge rewards are scaled by a power of two, which is exact, so that only the answer can overflow.
    unit = 2.0**-200 if max(d.reward.max(initial=0), -d.reward.min(initial=0)) > 1e200 else 1.0
    if unit != 1:
        d = d._replace(reward=d.reward * unit)
    stops = free == np.arange(len(free))
    back = reverse(moves(d, allowed))
    order, node = _numbered(best_first(d, gamma, allowed, back, stops), free)
    back = readers(back, order, node)
    check()
    c = lay_out(d, gamma, allowed, stops, order, node)
    with np.errstate(all="ignore"):
        values, bound = _optimise(c, back, gamma, int(node[-1]), unit, precise or len(order) <= _SMALL, check)
        return values[node] / unit, bound / unit


def _numbered(order: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each state's node, with one for each free group at the place of its first member, and the order to match."""
    node = np.zeros(len(free), np.uint32)
    node[order] = np.arange(1, len(order) + 1, dtype=np.uint32)
    grouped = np.flatnonzero(free != OUTSIDE)
    if len(grouped):
        earliest = node.copy()
        np.minimum.at(earliest, free[grouped], node[grouped])
        node[grouped] = earliest[free[grouped]]
        order = order[np.argsort(node[order], kind="stable")]
        node[order] = np.cumsum(np.diff(node[order], prepend=0) > 0)
    return order, node


def _optimise(
    c: Choices, back: Graph, gamma: float, restart: int, unit: float, precise: bool, check: Check
) -> tuple[np.ndarray, float]:
    nodes = len(c.first) - 1
    visits = 2 if restart else 1  # "back to a start" can follow every move, and neither costs nor discounts
    horizon = visits / (1 - gamma) if gamma < 1 else np.inf
    sweeps = Sweeps(c, back, _FINEST if precise else max(_FINEST, min(1e-10, 0.9e-8 / min(horizon, nodes))))
    settled = sweeps.run(_patience(c), check)
    values = sweeps.values
    error = residual(c, values)
    if settled and error * horizon > promised(values, unit):
        horizon = min(horizon, visits * moves_by_cost(c, restart, values.min(), error))
    if settled and error * horizon <= promised(values, unit):
        return values, error * horizon

    improve = improved if gamma < 1 else finishing
    picked = improve(c, values, onward(c), _MARGIN)
    if settled:
        bound = _bound_by_policy(c, picked, values, _moves_by_sweeps(only(c, picked), back, check))
        if bound <= promised(values, unit):
            return values, bound

    for _ in range(_MOST_ROUNDS):
        check()
        values, lengths = solve_linear(only(c, picked))
        bound = _bound_by_policy(c, picked, values, lengths)
        if gamma < 1 and residual(c, values) * horizon <= promised(values, unit):
            bound = residual(c, values) * horizon
        if np.array_equal(picked, improve(c, values, picked, _MARGIN)):
            break
        # Sweeps carry an improvement across the world, where a round of policy iteration carries it one move.
        sweeps.start_from(values.copy())
        sweeps.run(100 * len(c.to), check)
        picked = improve(c, sweeps.values, picked, _MARGIN)
    return values, bound


def _patience(c: Choices) -> int:
    """The entries that sweeps may read before linear solves are likely to be quicker."""
    return int(len(c.to) * (500 + 2.5 * len(c.first) ** 0.5))


def _moves_by_sweeps(chain: Choices, back: Graph, check: Check) -> np.ndarray:
    sweeps = Sweeps(_counting(chain), back, 1e-7)
    sweeps.run(_patience(chain), check)
    return sweeps.values


def _counting(chain: Choices) -> Choices:
    """The chain whose values are the expected numbers of moves."""
    return chain._replace(reward=np.minimum(np.arange(len(chain.reward)), 1.0))


def _bound_by_policy(c: Choices, picked: np.ndarray, values: np.ndarray, lengths: np.ndarray) -> float:
    """The residual times a greedy policy's expected moves, whose estimate is checked by its own residual."""
    chain = only(c, picked)
    doubt = residual(_counting(chain), lengths)
    return max(residual(c, values), residual(chain, values)) * lengths.max() / (1 - doubt) if doubt < 1 else np.inf
