"""Problems whose moves lead far and wide, against policy iteration with dense solves and against brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import gridlab
from gridlab import MDP
from gridlab.exact import evaluate, mixing, solve
from gridlab.exact.loops import carry_on
from gridlab.exact.mixing import mixing_values
from tests.exact.brute_force import best_values, random_mdp

KINDS = ["plain", "terminals", "traps", "quitting", "clusters", "seasons", "lacking", "one prize", "forbidden", "huge"]


def drawn(kind, seed, n=300, count=4, width=24):
    rng, states = np.random.default_rng(seed), np.arange(n)
    ahead = rng.integers(n, size=(n, count, width))
    if kind in ("clusters", "seasons"):
        ahead += (states[:, None, None] + (kind == "seasons")) % 3 - ahead % 3
    P, R, has = np.zeros((n, count, n)), rng.normal(size=(n, count)), np.ones((n, count), bool)
    np.add.at(P, (states[:, None, None], np.arange(count)[:, None], ahead), rng.dirichlet([1] * width, (n, count)))
    if kind == "terminals":
        has[::30] = False
    if kind in ("traps", "quitting"):
        P[::30], R[::30] = np.eye(n)[::30, None], 0
    if kind == "quitting":  # it is best, though another action pays more at first
        R -= 3 * (R != 0)
        P[1::30, 0], R[1::30] = np.eye(n)[0], [0] + [0.01] * (count - 1)
    if kind == "lacking":
        has[:, 1:] = rng.random((n, count - 1)) < 0.8
    if kind == "one prize":
        R[1:] = 0
    if kind == "forbidden":
        R[::2, 1] = -1e12
    return P, R * (1e250 if kind == "huge" else 1), has


def truth(P, R, has, gamma):
    states, V, live = np.arange(len(R)), np.zeros(len(R)), has.any(1)
    for _ in range(12):
        picked = np.where(has, R + gamma * P @ V, -np.inf).argmax(1)
        V = np.linalg.solve(np.eye(len(R)) - gamma * P[states, picked] * live[:, None], R[states, picked] * live)
    return V


@pytest.fixture
def alone(monkeypatch):
    monkeypatch.setattr("gridlab.exact.solution.finite_values", None)


@pytest.mark.parametrize("small", [3000, 0])
@pytest.mark.parametrize("kind", KINDS)
def test_values_are_within_their_bound(kind, small, alone, monkeypatch):
    monkeypatch.setattr(mixing, "SMALL", small)
    for seed, gamma in enumerate([0, 0.5, 0.9, 0.999, 0.99999]):
        P, R, has = drawn(kind, seed)
        found, V = solve(MDP.from_arrays(P, R, gamma, available=has)), truth(P, R, has, gamma)
        size = np.abs(V).max()
        assert np.abs(found.values - V).max() <= found.bound <= max(1e-6, 1e-8 * size)
        assert_allclose(found.values, V, rtol=0, atol=size * max(1e-14 / (1 - gamma), 0 if small else 1e-10))
        if kind in ("terminals", "traps", "quitting"):
            assert not found.values[::30].any()
        if kind == "quitting" and gamma > 0.5:
            assert not found.values[1::30].any()


@pytest.mark.parametrize("kind", KINDS)
def test_a_policy_is_evaluated(kind, alone):
    P, R, has = drawn(kind, 7)
    weights = np.random.default_rng(0).random(has.shape) * has + ~has.any(1, keepdims=True)
    policy = weights / weights.sum(1, keepdims=True)
    V = truth(np.einsum("sa,sat->st", policy, P)[:, None], (policy * R).sum(1)[:, None], has.any(1)[:, None], 0.99)
    found = evaluate(MDP.from_arrays(P, R, 0.99, available=has), policy)
    assert np.abs(found.values - V).max() <= found.bound <= 1e-8 * np.abs(V).max()


@pytest.mark.parametrize("gamma", [0.9, 0.999])
def test_planted_ties_are_found_and_near_ties_are_not(gamma, alone):
    rng, n = np.random.default_rng(0), 4000
    rows = np.arange(n * 4).repeat(5)
    P = sparse.csr_array((np.full(len(rows), 0.2), (rows, rng.integers(n, size=len(rows)))), (n * 4, n))
    V, short = rng.normal(size=n), rng.choice([0, 1e-7, 1], (n, 4)) * [0, 1, 1, 1]
    found = solve(MDP.from_arrays(P, V[:, None] - gamma * (P @ V).reshape(n, 4) - short, gamma))
    assert np.abs(found.values - V).max() <= found.bound
    assert_array_equal(found.best, short == 0)


def test_tiny_values_keep_their_digits_beside_large_ones():
    P, R, has = drawn("clusters", 0)
    scale = np.array([1, 1e-20, 1e-60])[np.arange(len(R)) % 3]
    found = solve(MDP.from_arrays(P, (R + 5) * scale[:, None], 0.9))
    assert_allclose(found.values / scale, truth(P, R + 5, has, 0.9), rtol=1e-9)


@pytest.mark.parametrize("gamma", [0.3, 0.9, 0.9999])
def test_tiny_problems_agree_with_brute_force_or_are_declined(gamma, monkeypatch):
    monkeypatch.setattr(mixing, "_FEWEST_OUTCOMES", 0)
    solved = 0
    for seed in range(40):
        given = random_mdp(np.random.default_rng(seed), 5, 2, gamma)
        mdp = MDP.from_lines(given.lines(), given.space, given.actions, gamma)
        if found := mixing_values(mdp.dynamics, gamma, carry_on):
            solved += 1
            assert_allclose(found.values[:-2], best_values(given), rtol=1e-11, atol=found.bound + 1e-11)
    assert solved > 25


def test_a_long_ring_is_left_to_the_sweeps():
    n, width = 3000, 70
    rows = np.arange(n).repeat(width)
    chances = np.tile([1 - 1e-9 * (width - 1)] + [1e-9] * (width - 1), n)
    P = sparse.csr_array((chances, (rows, (rows + 1 + np.tile(np.arange(width), n)) % n)))
    mdp = MDP.from_arrays(P, np.arange(n) == 0, 0.999)
    assert mixing_values(mdp.dynamics, 0.999, carry_on) is None
    assert solve(mdp).values[0] == pytest.approx(1 / (1 - 0.999**n), rel=1e-4)


def test_a_policy_on_a_grid_is_not_tried(monkeypatch):
    monkeypatch.setattr(mixing, "_iterate", None)
    world = gridlab.World.from_map("\n".join([" ".join("." * 80)] * 80), step_reward=-1, slip=0.2, gamma=0.9)
    assert_allclose(gridlab.evaluate(world, "uniform").values, -10)


def test_it_can_be_cancelled(alone):
    calls = iter(range(5))
    with pytest.raises(StopIteration):
        solve(MDP.from_arrays(*drawn("plain", 0)[:2]), lambda: next(calls))
