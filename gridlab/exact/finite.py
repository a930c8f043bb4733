"""Solve the states whose values are finite: by sweeps while they are quick, and then by policy iteration."""

import numpy as np

from gridlab.exact.bounds import (
    ROUNDING,
    Bounded,
    Rough,
    bound_by_policy,
    is_solution,
    moves_by_cost,
    promised,
    residual,
)
from gridlab.exact.choices import Problem, counting, lay_out, only, readers
from gridlab.exact.graph import moves, reverse
from gridlab.exact.iteration import greedy_policy, policy_iteration, values_above
from gridlab.exact.linear import Linear
from gridlab.exact.loops import OUTSIDE, Check
from gridlab.exact.order import best_first, usual_reward
from gridlab.exact.sweeps import Detour, Sweeps
from gridlab.mdp.dynamics import Dynamics, widths

_FINEST, _COARSEST = 1e-15, 1e-10
"""The range of the sweeps' precision. The coarsest is well below the tolerance for ties."""

SMALL = 3000
"""Up to this many states are solved to the last digits, so that their tables look clean."""


def finite_values(
    d: Dynamics,
    gamma: float,
    allowed: np.ndarray,
    free: np.ndarray,
    check: Check,
    precise: bool = False,
    rough: bool = False,
) -> Bounded:
    """The `n + 2` best values with the allowed actions, and a bound on their error. States with no action get 0.

    `free` labels the groups of states that share one value, and where the agent may stop for 0. If `rough`, the
    answer may be `Rough`.
    """
    # Huge rewards are scaled by a power of two, which is exact, so that only the answer can overflow.
    unit = 2.0**-200 if max(d.reward.max(initial=0), -d.reward.min(initial=0)) > 1e200 else 1.0
    if unit != 1:
        d = d._replace(reward=d.reward * unit)
    stops = free == np.arange(len(free))
    back = reverse(moves(d, allowed))
    check()
    usual = usual_reward(d, allowed)
    order, hope = best_first(d, gamma, usual, allowed, back, stops)
    check()
    # Where moves are certain, the search has usually found the values already.
    if widths(d).max() == 1 and gamma < 1 - 1e-6 and unit == 1 and hope[-1] == -np.inf:
        hope[hope == -np.inf] = 0
        if is_solution(d, gamma, allowed, hope):
            return Bounded(hope, 2 * ROUNDING * float(np.abs(hope).max()) / (1 - gamma))

    order, node = _numbered(order, free)
    back = readers(back, order, node)
    check()
    problem = Problem(lay_out(d, gamma, allowed, stops, order, node), back, gamma, int(node[-1]), unit)
    with np.errstate(all="ignore"):
        found = _optimise(problem, Detour.of(usual, gamma), precise or len(order) <= SMALL, rough, check)
        return found._replace(values=found.values.take(node) / unit, bound=found.bound / unit)


def ample_values(d: Dynamics, gamma: float, allowed: np.ndarray, least: float, check: Check) -> np.ndarray | None:
    """The `n + 2` values of some policy that finishes and is worth `least` everywhere, if one is soon found."""
    stops = np.zeros(len(d.status), bool)
    back = reverse(moves(d, allowed))
    check()
    order, _ = best_first(d, gamma, usual_reward(d, allowed), allowed, back, stops)
    order, node = _numbered(order, np.full(len(stops), OUTSIDE))
    back = readers(back, order, node)
    check()
    problem = Problem(lay_out(d, gamma, allowed, stops, order, node), back, gamma, int(node[-1]), 1.0)
    with np.errstate(all="ignore"):
        values = values_above(problem, least, check)
    return None if values is None else values.take(node)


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


def _optimise(problem: Problem, detour: Detour, precise: bool, rough: bool, check: Check) -> Bounded:
    c = problem.choices
    enough = 0.9e-8 / min(problem.horizon, len(c.first))
    precision = _FINEST if precise else max(_FINEST, min(_COARSEST, enough))
    sweeps, linear = Sweeps(c, problem.back, precision, detour, rough and not precise), Linear(c, check)
    settled = sweeps.run(sweeps.patience, check)
    values = sweeps.values
    if not settled:
        return policy_iteration(problem, linear, greedy_policy(problem, values, check), check)
    kind = Rough if sweeps.has_floor else Bounded
    if kind is Rough:
        values[np.abs(values) < sweeps.floor / 100] = 0

    # Three ways to limit the number of moves, the cheapest first.
    error, allowed = residual(c, values), promised(values, problem.unit)
    bound = error * problem.horizon
    if not bound <= allowed:
        bound = error * problem.visits * moves_by_cost(c, problem.restart, values.min(), error)
    if not bound <= allowed:
        picked = greedy_policy(problem, values, check)
        chain = only(c, picked)
        counter = Sweeps(counting(chain), problem.back, 1e-7)
        # Counting the moves is no easier than finding the values was.
        hopeful = precise or sweeps.work / len(c.to) < counter.patience / len(chain.to)
        counted = hopeful and counter.run(counter.patience, check)
        lengths = counter.values if counted else linear.solve(chain).lengths
        bound = bound_by_policy(c, picked, values, lengths)
        if not bound <= allowed:
            return policy_iteration(problem, linear, picked, check)
    return kind(values, bound)
