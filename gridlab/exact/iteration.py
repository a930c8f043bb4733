"""Policy iteration with linear solves, for the problems that sweeps are too slow on."""

import numpy as np

from gridlab.exact.bounds import Bounded, bound_by_policy, promised, residual
from gridlab.exact.choices import Choices, Problem, only
from gridlab.exact.elimination import eliminate
from gridlab.exact.linear import solve_linear
from gridlab.exact.loops import Check
from gridlab.exact.policies import finishing, improved, onward
from gridlab.exact.sweeps import FEW, Sweeps

_MARGIN = 1e-14
_MOST_ROUNDS = 60
_RISKS = (1e-4, 1e-7, 1e-10, 1e-13)


def greedy_policy(problem: Problem, values: np.ndarray) -> np.ndarray:
    """A policy that finishes, and is greedy where it can be."""
    return _improve(problem, problem.choices, values, onward(problem.choices))


def policy_iteration(problem: Problem, picked: np.ndarray, check: Check) -> Bounded:
    c = problem.choices
    if len(c.reward) == len(picked):
        return _evaluation(problem, picked, check)
    found = Bounded(np.zeros(len(picked)), np.inf)
    if problem.horizon > 1e7:
        found, picked = _with_falling_risk(problem, picked, check)
    exact = found.bound <= promised(found.values, problem.unit)
    last, _ = _rounds(problem, c, picked, 3 if exact else _MOST_ROUNDS, check)
    return last if last.bound < found.bound or found.bound == np.inf else found


def _evaluation(problem: Problem, picked: np.ndarray, check: Check) -> Bounded:
    found, _ = _rounds(problem, problem.choices, picked, 1, check)
    if problem.gamma < 1 or found.bound <= promised(found.values, problem.unit):
        return found
    other = eliminate(problem.choices, check)
    return other if other.bound < found.bound else found


def _with_falling_risk(problem: Problem, picked: np.ndarray, check: Check) -> tuple[Bounded, np.ndarray]:
    """Solve as if each move had a small risk of ending the episode badly, and lower the risk by stages.

    Without it, rounding picks among tied free moves, and such a policy can dawdle for too long to be evaluated.
    """
    c = problem.choices
    values = np.zeros(1)
    if c.reward.min() < 0:
        values, _ = solve_linear(only(c._replace(weight=c.weight * (1 - _RISKS[0])), onward(c)))
    for risk in _RISKS:
        risky = c._replace(weight=c.weight * (1 - risk), reward=c.reward + 2 * risk * min(values.min(), 0))
        risky.reward[0] = 0
        found, picked = _rounds(problem, risky, picked, _MOST_ROUNDS, check, enough=risk)
        values = found.values
    return found, picked


def _rounds(
    problem: Problem, c: Choices, picked: np.ndarray, most: int, check: Check, enough: float = 0.0
) -> tuple[Bounded, np.ndarray]:
    """Iterate on the choices `c`, until the policy stands still or its values gain less than a share `enough`."""
    sweeps = Sweeps(c, problem.back, _MARGIN)
    values = np.full(len(picked), np.inf)
    for left in reversed(range(most)):
        check()
        before, (values, lengths) = values, solve_linear(only(c, picked))
        size = np.abs(values).max()
        settled = residual(c, values) <= max(enough, 3 * _MARGIN) * size
        # Rounding can make a few choices look better for ever, which the values do not confirm.
        still = settled and (enough > 0 or np.abs(values - before).max() <= 1e-10 * size)
        if still or not left or np.array_equal(picked, _improve(problem, c, values, picked)):
            break
        # Sweeps carry an improvement across the world, where a round of policy iteration carries it one move.
        sweeps.start_from(values.copy())
        sweeps.run((100 if len(picked) > FEW else 2) * len(c.to), check)
        picked = _improve(problem, c, sweeps.values, picked)
    bound = residual(problem.choices, values) * problem.horizon
    if not bound <= promised(values, problem.unit):
        bound = bound_by_policy(problem.choices, picked, values, lengths)
    return Bounded(values, bound), picked


def _improve(problem: Problem, c: Choices, values: np.ndarray, picked: np.ndarray) -> np.ndarray:
    return (improved if problem.gamma < 1 else finishing)(c, values, picked, _MARGIN)
