"""The methods that only large problems reach, against SciPy's sparse solver and plain value iteration."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import spsolve

import gridlab
from gridlab.exact import evaluate, solve
from gridlab.exact.choices import Choices, links
from gridlab.exact.dissection import dissect
from gridlab.exact.elimination import eliminate
from gridlab.exact.linear import Linear
from gridlab.exact.loops import carry_on
from tests.exact.test_hard_cases import first_choice, mdp_of, strewn, uniform


def chain_of(weights, reward):
    """Node 0 is the end."""
    weights, first = sparse.csr_array(weights), np.arange(len(reward) + 1, dtype=np.uint32)
    return Choices(first, weights.indptr.astype(np.uint32), reward, weights.indices.astype(np.uint32), weights.data)


def random_chain(rng, shape, size):
    """Each node may move to the one before it, or in a tree to its parent, so that every episode ends."""
    i = np.arange(1, size)
    side = int(size**0.5)
    ways = {
        "map": [i - 1, i + 1, i - side, i + side],
        "islands": [np.where(i % 17, i - 1, 0), np.where((i + 1) % 17, i + 1, 0)],
        "hub": [i - 1, i + side, np.where(rng.random(size - 1) < 0.3, size - 1, 0)],
        "tree": [i // 2, 2 * i, 2 * i + 1],
        "far": [i - 1, *rng.integers(size, size=(3, size - 1))],
    }[shape]
    to = np.clip(ways, 0, None)
    weight = rng.uniform(0.2, 1, to.shape) * (to != i) * (to < size)
    weight[1:] *= rng.random(weight[1:].shape) < 0.8
    weight *= rng.choice([1, 0.999]) / weight.sum(0)
    weights = sparse.csr_array((weight.ravel(), (np.tile(i, len(to)), to.ravel() % size)), (size, size))
    weights.eliminate_zeros()
    return weights, np.append(0, rng.normal(size=size - 1))


def solved(weights, reward):
    return spsolve((sparse.eye_array(len(reward)) - weights).tocsc(), reward)


@pytest.mark.parametrize("shape", ["map", "islands", "hub", "tree", "far"])
def test_elimination_agrees_with_scipy(shape):
    rng = np.random.default_rng(0)
    for size in (2, 3, 13, 14, 40, 150, 401, 900):
        weights, reward = random_chain(rng, shape, size)
        chain = chain_of(weights, reward)
        fronts = dissect(links(chain), np.inf, carry_on)
        assert_array_equal(np.bincount(fronts.owner), fronts.pivots)
        moves = solved(weights, np.minimum(np.arange(size), 1.0))
        for found in (eliminate(chain, fronts, carry_on), Linear(chain, carry_on).solve(chain)):
            assert_allclose(found.lengths, moves, rtol=1e-7, atol=1e-9)
            assert_allclose(found.values, solved(weights, reward), rtol=0, atol=1e-8 * moves.max())


def test_a_policy_that_never_ends_has_no_finite_lengths():
    i = np.arange(1, 600)
    ring = sparse.csr_array((np.ones(599), (i, i % 599 + 1)), (600, 600))
    chain = chain_of(ring, np.minimum(np.arange(600), 1.0))
    assert not np.isfinite(Linear(chain, carry_on).solve(chain).lengths[1:]).any()


def tables(mdp):
    """Chances [state × action, next state] and mean rewards, without the end."""
    pairs = list(np.ndindex(mdp.states, len(mdp.actions)))
    ways = [(row, *way) for row, (s, a) in enumerate(pairs) if mdp.live[s] for way in mdp.outcomes(s, a)]
    row, chance, ahead, reward = map(np.array, zip(*ways, strict=True))
    chances = sparse.csr_array((chance, (row, ahead)), (len(pairs), mdp.states + 1))[:, :-1]
    return chances, np.bincount(row, chance * reward, len(pairs))


def values_of(mdp, policy, chances, rewards):
    mix = sparse.csr_array((policy.ravel(), np.arange(policy.size), np.arange(0, policy.size + 1, policy.shape[1])))
    return solved(mdp.gamma * (mix @ chances), mix @ rewards)


@pytest.mark.parametrize("shares", [{}, {"H": 0.01, "w": 0.1}, {"C": 0.02, "S": 0.01, "H": 0.001}])
def test_random_walks_agree_with_scipy(shares):
    mdp = strewn(60, shares, step_reward=-1, slip=0.1)
    solution = evaluate(mdp, uniform(mdp))
    assert not solution.notes
    assert_allclose(solution.values, values_of(mdp, uniform(mdp), *tables(mdp)), rtol=1e-8)


def test_a_walk_against_the_odds_in_a_wide_world():
    # Moves up and down change nothing, and crossing from column k to the next takes t(k) = 8 + 3 t(k − 1) moves.
    mdp = mdp_of("/".join([". " * 150 + "H"] * 150), step_reward=-1, pay="leave")
    chances = {"up": 0.25, "down": 0.25, "left": 0.375, "right": 0.125}
    solution = evaluate(mdp, np.tile([chances[action] for action in mdp.actions], (mdp.states, 1)))
    assert solution.values[0] == pytest.approx(-sum(4 * (3 ** (k + 1) - 1) for k in range(150)), rel=1e-9)
    assert not solution.notes


@pytest.mark.parametrize(("slip", "holes", "seed"), [(2 / 3, 0.05, 1), (2 / 3, 0.12, 2), (0.2, 0.1, 3), (0.5, 0.02, 4)])
def test_any_pick_from_the_policy_earns_the_values_of_a_large_lake(slip, holes, seed):
    mdp = strewn(66, {"H": holes}, seed, slip=slip)
    solution, (chances, rewards) = solve(mdp), tables(mdp)
    assert (solution.best >= (solution.policy > 0)).all()
    assert ((rewards + chances @ solution.values).reshape(-1, 4).max(1) <= solution.values + 1e-10).all()
    for policy in (solution.policy, first_choice(solution.policy), first_choice(solution.policy[:, ::-1])[:, ::-1]):
        earned = values_of(mdp, policy * (solution.values > 0)[:, None], chances, rewards)
        assert_allclose(earned, solution.values, rtol=0, atol=1e-6)


@pytest.fixture(scope="module")
def fading_lake():
    """A long, narrow lake, and its values by value iteration, each to its last digits."""
    cells = np.random.default_rng(5).choice([".", "H"], (24, 420), p=[0.85, 0.15])
    cells[:, :2], cells[0, 0] = ".", "G"
    mdp = mdp_of("/".join(map(" ".join, cells)), gamma=0.95, slip=2 / 3)
    (chances, rewards), values, before = tables(mdp), np.zeros(mdp.states), np.ones(mdp.states)
    while (np.abs(values - before) > 1e-14 * values).any():
        before, q = values, (rewards + mdp.gamma * (chances @ values)).reshape(-1, 4)
        values = np.maximum.reduce(list(q.T))
    return mdp, values, q


def test_rough_values_keep_their_bound_and_never_reach_the_actions(fading_lake):
    mdp, values, q = fading_lake
    solution = solve(mdp, rough=True)
    before = solution.values.copy()
    assert solution.rough
    assert np.abs(before - values).max() <= solution.bound <= 1e-6
    assert_allclose(solution.q, q, rtol=1e-7, atol=0)
    assert_array_equal(solution.policy, solve(mdp).policy)
    assert_array_equal(solution.values, before)


def test_runs_and_pictures_get_the_digits_of_tiny_values(fading_lake):
    mdp, values, _ = fading_lake
    assert_allclose(solve(mdp).values, values, rtol=1e-7, atol=0)
    result = gridlab.solve(mdp)
    before = result.values.copy()
    assert_allclose(result.snapshot.values, values, rtol=1e-7, atol=0)
    assert_array_equal(result.values, before)


def test_small_problems_are_never_rough():
    assert not solve(strewn(50, {"H": 0.2}, gamma=0.9, slip=2 / 3), rough=True).rough


def cancelling(after):
    left = iter(range(after))

    def check():
        if next(left, None) is None:
            raise InterruptedError

    return check


def test_an_elimination_and_a_policy_can_be_cancelled_midway():
    chain = chain_of(*random_chain(np.random.default_rng(0), "map", 10_000))
    with pytest.raises(InterruptedError):
        eliminate(chain, dissect(links(chain), np.inf, carry_on), cancelling(3))
    solution = solve(mdp := strewn(60, {"H": 0.05}, slip=2 / 3))
    with pytest.raises(InterruptedError):
        solution.find_policy(cancelling(12))
    assert_array_equal(solution.policy, solve(mdp).policy)


def test_cancelling_does_not_wait_for_superlu(monkeypatch):
    begun, released = threading.Event(), threading.Event()
    monkeypatch.setattr("scipy.sparse.linalg.bicgstab", lambda system, known, **_: (0 * known, 1))
    monkeypatch.setattr("scipy.sparse.linalg.splu", lambda *_, **__: begun.set() or released.wait())
    chain = chain_of(*random_chain(np.random.default_rng(0), "far", 3000))
    with pytest.raises(InterruptedError):
        Linear(chain, lambda: cancelling(0)() if begun.is_set() else None).solve(chain)
    released.set()
