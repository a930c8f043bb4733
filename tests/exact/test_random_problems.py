"""The solver against brute force, on seeded problems of every kind."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gridlab.errors import Error
from gridlab.exact import can_finish, evaluate, fates, greedy, reachable, solve
from gridlab.mdp.dynamics import ENDED
from tests.exact.brute_force import best_values, closure, dense, policy_values, random_mdp, random_world

SEEDS = range(60)


def tiny(seed, gamma):
    rng = np.random.default_rng(seed)
    if seed % 3 == 0:
        return rng, random_mdp(rng, 5, 2, gamma)
    return rng, random_world(rng, *[(2, 3, 2), (1, 5, 3), (2, 2, 4), (3, 2, 3)][seed % 4], gamma)


def larger(seed, gamma):
    rng = np.random.default_rng(seed)
    return rng, random_mdp(rng, 20, 3, gamma) if seed % 3 == 0 else random_world(rng, 6, 7, 4, gamma)


def random_policy(rng, mdp):
    weights = rng.choice([0.0, 0.0, 1.0], (mdp.states, len(mdp.actions)))
    weights[np.arange(mdp.states), rng.integers(len(mdp.actions), size=mdp.states)] = 1
    return weights / weights.sum(axis=1, keepdims=True)


def one_of(rng, actions):
    """A policy that takes one action of a mask in each state."""
    return np.eye(actions.shape[1])[(actions * rng.uniform(1, 2, actions.shape)).argmax(axis=1)]


def assert_solves(compute, limit, truth):
    assert_array_equal(limit[:-2], np.where(np.isfinite(truth), 0, truth))
    if np.isnan(truth).any():
        with pytest.raises(Error, match="no value at"):
            compute()
        return
    solution = compute()
    size = max(1, np.abs(truth[np.isfinite(truth)]).max(initial=0))
    assert solution.bound <= max(1e-6, 1e-8 * size)
    assert_allclose(solution.values, truth, rtol=0, atol=solution.bound + 1e-11 * size)
    assert bool(solution.notes) == np.isinf(truth).any()


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999, 1])
def test_the_optimum_is_the_best_of_all_policies(gamma):
    for seed in range(150) if gamma == 1 else range(20):
        check_optimum(seed, gamma)


def test_rounding_in_a_loop_that_breaks_even_is_no_gain():
    check_optimum(2596, 1)
    check_optimum(3317, 1)
    check_evaluation(2912, 1)


def check_optimum(seed, gamma):
    _, mdp = tiny(seed, gamma)
    assert_solves(lambda: solve(mdp), fates(mdp).limit, best_values(mdp))


@pytest.mark.parametrize("gamma", [0.9, 0.9999, 1])
def test_policies_are_evaluated(gamma):
    for seed in SEEDS:
        check_evaluation(seed, gamma)


def check_evaluation(seed, gamma):
    rng, mdp = (larger if seed % 2 else tiny)(seed // 2, gamma)
    policy = random_policy(rng, mdp)
    assert_solves(lambda: evaluate(mdp, policy), fates(mdp, policy).limit, policy_values(mdp, policy))


@pytest.mark.parametrize("gamma", [0.9, 0.9999, 1])
def test_the_exact_policy_earns_its_values_and_no_action_beats_them(gamma):
    for seed in range(200) if gamma == 1 else SEEDS:
        check_earning(seed, gamma)


def check_earning(seed, gamma):
    rng, mdp = (larger if seed % 2 else tiny)(seed // 2, gamma)
    if np.isnan(fates(mdp).limit).any():
        return
    solution = solve(mdp)
    values = solution.values
    for policy in (solution.policy, np.eye(len(mdp.actions))[solution.policy.argmax(1)], one_of(rng, solution.policy)):
        assert_allclose(policy_values(mdp, policy), values, rtol=2e-9 / max(1 - gamma, 1e-3), atol=1e-8)
    assert_allclose(np.nanmax(solution.q, axis=1), values, rtol=1e-11, atol=1e-11)
    assert (solution.best >= (solution.policy > 0)).all()


def test_any_escape_never_loses_for_ever():
    for seed in range(200):
        check_escape(seed, 1)


def check_escape(seed, gamma):
    rng, mdp = (larger if seed % 2 else tiny)(seed // 2, gamma)
    fate = fates(mdp)
    limit = fate.limit[:-2]
    hopeful = mdp.live & (limit >= 0)
    assert_array_equal(fate.escape.any(axis=1), hopeful)
    values = policy_values(mdp, one_of(rng, fate.escape))
    assert_array_equal(np.where(np.isfinite(values), 0, values)[hopeful], limit[hopeful])


def test_searches_agree_with_the_transitive_closure():
    for seed in SEEDS:
        rng, mdp = larger(seed, 0.9)
        allowed = rng.random((mdp.states, len(mdp.actions))) < 0.4
        edges = (dense(mdp)[0] > 0) & np.vstack([allowed & mdp.live[:, None], allowed[:1]])[:, :, None]
        reach = closure(edges.any(axis=1))
        origins = rng.integers(mdp.states, size=2)
        assert_array_equal(reachable(mdp, allowed, origins), reach[origins].any(axis=0)[:-1])
        assert_array_equal(can_finish(mdp, allowed), (reach @ (mdp.dynamics.status[:-1] == ENDED))[:-1])


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_any_table_has_a_greedy_policy(gamma):
    for seed in SEEDS:
        rng, mdp = larger(seed, gamma)
        q = rng.choice([0, 0, 0, 1, -1, np.inf, -np.inf, np.nan], (mdp.states, len(mdp.actions)))
        best, policy = greedy(mdp, q)
        assert_allclose(policy.sum(axis=1), 1)
        assert (best >= (policy > 0)).all()
