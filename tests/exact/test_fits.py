"""The best fit and TD's fixed point, against dense linear algebra and against where long runs end."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from tests.algorithms.cases import SLIPPERY, world


def chain(rng, n, ends):
    """The last state is a terminal if episodes end."""
    P = rng.random((n, 1, n)) ** 4
    has = (np.arange(n) < n - ends)[:, None]
    return P / P.sum(2, keepdims=True), rng.normal(size=(n, 1)), has, np.eye(n)[0]


@pytest.mark.parametrize(("gamma", "ends"), [(0.9, 1), (1, 1), (0.9, 0)])
@pytest.mark.parametrize("n_steps", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_random_chains_with_dependent_features(gamma, ends, n_steps, seed):
    rng = np.random.default_rng(seed)
    P, R, has, start = chain(rng, 9, ends)
    X = rng.normal(size=(9, 3))
    given = np.column_stack([X, X[:, 0] - X[:, 1], np.zeros(9)]) * [1e-4, 1, 1e4, 1, 1]
    mdp = gridlab.MDP.from_arrays(P, R, gamma, start, has)
    result = gridlab.run(mdp, "n-step-td", n=n_steps, features=given, alpha=1e-9, episodes=1)

    live = slice(9 - ends)
    P, r, X, one = P[live, 0, live], R[live, 0], X[live], np.eye(9 - ends)
    mu = np.linalg.solve((one - P).T, start[live]) if ends else np.linalg.matrix_power(P, 4096)[0]
    mu /= mu.sum()
    truth, powers = (
        np.linalg.solve(one - gamma * P, r),
        [np.linalg.matrix_power(gamma * P, k) for k in range(n_steps + 1)],
    )
    best = X @ np.linalg.solve(X.T * mu @ X, X.T * mu @ truth)
    fixed = X @ np.linalg.solve(X.T * mu @ (X - powers[-1] @ X), X.T * mu @ sum(powers[:-1]) @ r)
    fits = result.fits
    assert_allclose(
        [fits.distribution[live], fits.best_fit[live], fits.fixed_point[live]], [mu, best, fixed], atol=1e-8
    )
    assert fits.beyond_features == pytest.approx(np.sqrt(mu @ (best - truth) ** 2))
    assert fits.error**2 == pytest.approx(fits.beyond_features**2 + fits.not_learned**2)
    assert not fits.diverges


def test_the_long_run_is_shared_between_closed_groups_by_the_chance_of_reaching_each():
    ahead = {
        "start": [(0.2, "a", 0), (0.6, "c", 0), (0.2, "end", 0)],
        "a": [(1, "b", 1)],
        "b": [(1, "a", 0)],
        "c": [(1, "c", 2)],
    }
    mdp = gridlab.MDP.from_function("start", lambda s: {"go": ahead[s]} if s in ahead else {})
    result = gridlab.run(mdp, "td0", features=np.ones((5, 1)), episodes=0)
    shares = dict(zip(result.states, result.fits.distribution, strict=True))
    assert shares == pytest.approx({"start": 0, "a": 0.125, "b": 0.125, "c": 0.75, "end": 0})
    assert np.isnan(result.fits.best_fit[0])


@pytest.mark.parametrize("settings", [{}, {"max_episode_steps": 6}, {"starts": "anywhere"}], ids=str)
@pytest.mark.parametrize("name", ["td0", "mc", "off-policy-td"])
def test_long_runs_end_at_the_fits_with_cliffs_and_cuts(name, settings):
    settings = settings | ({"visits": "every"} if name == "mc" else {"policy": "painted"})
    result = gridlab.run(SLIPPERY, name, features="blocks", alpha="1/n", alpha_power=0.8, episodes=100_000, **settings)
    fits, visits = result.fits, result.snapshot.extras["visits"].reshape(3, 4)
    seen = fits.distribution > 0
    assert_allclose(fits.distribution[seen], visits[seen] / visits.sum(), atol=0.003)
    if name != "mc" or "max_episode_steps" not in settings:
        assert_allclose(result.values[seen], (fits.best_fit if name == "mc" else fits.fixed_point)[seen], atol=0.04)


def test_high_powers_keep_their_digits():
    fits = gridlab.run("random-walk-19", "td0", features="polynomial", degree=20, episodes=0).fits
    assert fits.beyond_features < 1e-7


def test_the_long_walk_has_the_distribution_of_figure_9_1():
    mu = gridlab.run("random-walk-1000", "td0", features="blocks", episodes=0).fits.distribution
    assert_allclose([mu[500], mu[499]], [0.0137, 0.0017], atol=1e-4)


def test_a_control_method_is_fitted_to_the_optimal_action_values():
    source = world("S . G", gamma=0.5)
    fits = gridlab.run(source, "q-learning", features=np.ones((1, 3, 1)), episodes=0).fits
    assert_allclose(fits.best_fit[0, 0], gridlab.solve(source).q[0, :2].mean(0))
    assert fits.fixed_point is None


def test_where_there_is_no_fit_it_says_why():
    with pytest.raises(gridlab.Error, match="not finite"):
        _ = gridlab.run(world("S .", gamma=1, step_reward=-1), "td0", features="blocks", episodes=1).fits
    with pytest.raises(gridlab.Error, match="Only a run with features"):
        _ = gridlab.run("lecture", "td0", episodes=1).fits
    assert gridlab.run(world("S .", gamma=1), "td0", features="blocks", episodes=1).fits.fixed_point is None
