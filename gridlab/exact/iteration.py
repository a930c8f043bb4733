"""Policy iteration with linear solves, for the problems that sweeps are too slow on."""

import numpy as np

from gridlab.exact.bounds import Bounded, bound_by_policy, promised, residual
from gridlab.exact.choices import Choices, Problem, links, only
from gridlab.exact.dissection import dissect
from gridlab.exact.elimination import eliminate
from gridlab.exact.linear import Linear
from gridlab.exact.loops import Check
from gridlab.exact.policies import finishing, improved, onward
from gridlab.exact.sweeps import FEW, Sweeps

_MARGIN = 1e-14
_MOST_ROUNDS = 60
_RISK = 1e-13
_WIDEST = 4000
"""The largest front that is eliminated in a problem that is not like a map."""


def greedy_policy(problem: Problem, values: np.ndarray, check: Check) -> np.ndarray:
    """A policy that finishes, and is greedy where it can be."""
    return _improve(problem, problem.choices, values, onward(problem.choices), check)


def policy_iteration(problem: Problem, linear: Linear, picked: np.ndarray, check: Check) -> Bounded:
    c = problem.choices
    if len(c.reward) == len(picked):
        return _evaluation(problem, linear, picked, check)
    found = Bounded(np.zeros(len(picked)), np.inf)
    if problem.horizon > 1e7:
        found, picked = _with_a_risk(problem, linear, picked, check)
    exact = found.bound <= promised(found.values, problem.unit)
    last, _ = _rounds(problem, linear, c, picked, 3 if exact else _MOST_ROUNDS, check)
    return last if last.bound < found.bound or found.bound == np.inf else found


def values_above(problem: Problem, least: float, check: Check) -> np.ndarray | None:
    """The values of the first policy that is worth at least so much everywhere, unless the rounds stop gaining."""
    c = problem.choices
    linear, picked, before = Linear(c, check), onward(c), -np.inf
    for done in range(_MOST_ROUNDS // 2):
        values = linear.solve(chain := only(c, picked)).values
        if values.min() >= least and residual(chain, values) < 1e-8 * abs(least):
            return values
        if done > 10 and not values.mean() > 0.99 * before:
            break
        picked, before = _carried(problem, c, values, picked, done, check), values.mean()
    return None


def _evaluation(problem: Problem, linear: Linear, picked: np.ndarray, check: Check) -> Bounded:
    c = problem.choices
    values, lengths, rounding = linear.solve(c)
    bound = _bound(problem, picked, values, lengths)
    if problem.gamma < 1 or bound <= promised(values, problem.unit):
        return Bounded(values, bound)
    if rounding == np.inf and (fronts := dissect(links(c), _WIDEST, check)) is not None:
        other, _, rounding = eliminate(c, fronts, check)
        values = other if rounding < bound else values
    return Bounded(values, min(bound, rounding))


def _with_a_risk(problem: Problem, linear: Linear, picked: np.ndarray, check: Check) -> tuple[Bounded, np.ndarray]:
    """Solve as if each move had a tiny risk of ending the episode badly.

    Without it, rounding picks among tied free moves, and such a policy can dawdle for too long to be evaluated.
    """
    c, worst = problem.choices, 0.0
    if c.reward.min() < 0:
        chain = only(c, onward(c))
        worst = min(linear.solve(chain._replace(weight=chain.weight * (1 - 1e-4))).values.min(), 0)
    risky = c._replace(weight=c.weight * (1 - _RISK), reward=c.reward + 2 * _RISK * worst)
    risky.reward[0] = 0
    return _rounds(problem, linear, risky, picked, _MOST_ROUNDS, check, enough=_RISK)


def _rounds(
    problem: Problem, linear: Linear, c: Choices, picked: np.ndarray, most: int, check: Check, enough: float = 0.0
) -> tuple[Bounded, np.ndarray]:
    """Iterate on the choices `c`, until the policy stands still or its values gain less than a share `enough`."""
    values = np.full(len(picked), np.inf)
    for done in range(most):
        check()
        before, (values, lengths, _) = values, linear.solve(only(c, picked))
        size = np.abs(values).max()
        settled = residual(c, values) <= max(enough, 3 * _MARGIN) * size
        # Rounding can make a few choices look better for ever, which the values do not confirm.
        still = settled and (enough > 0 or np.abs(values - before).max() <= 1e-10 * size)
        still |= np.array_equal(values, before)  # a sum over many starts keeps a residual of its own
        if still or done == most - 1 or np.array_equal(picked, _improve(problem, c, values, picked, check)):
            break
        picked = _carried(problem, c, values, picked, done, check)
    return Bounded(values, _bound(problem, picked, values, lengths)), picked


def _carried(
    problem: Problem, c: Choices, values: np.ndarray, picked: np.ndarray, done: int, check: Check
) -> np.ndarray:
    """A better policy. Sweeps carry an improvement far, where a round of policy iteration carries it one move."""
    sweeps = Sweeps(c, problem.back, _MARGIN)
    sweeps.start_from(values.copy())
    sweeps.run((15 + 5 * done if len(picked) > FEW else 2) * len(c.to), check)
    return _improve(problem, c, sweeps.values, picked, check)


def _bound(problem: Problem, picked: np.ndarray, values: np.ndarray, lengths: np.ndarray) -> float:
    bound = residual(problem.choices, values) * problem.horizon
    if bound <= promised(values, problem.unit):
        return bound
    return bound_by_policy(problem.choices, picked, values, lengths)


def _improve(problem: Problem, c: Choices, values: np.ndarray, picked: np.ndarray, check: Check) -> np.ndarray:
    check()
    if problem.gamma < 1:
        return improved(c, values, picked, _MARGIN)
    return finishing(c, values, picked, _MARGIN, check)
