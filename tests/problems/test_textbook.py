"""The textbook's problems against published figures, and against calculations that share no code with them."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import poisson

import gridlab
from gridlab.problems.textbook import PROBLEMS


def best_of_all_policies(P, R, gamma):
    """P is [action, state, next], and R is [action, state]."""
    P, R, states = np.array(P), np.array(R), range(len(R[0]))
    policies = itertools.product(range(len(P)), repeat=len(states))
    return np.max([np.linalg.solve(np.eye(len(states)) - gamma * P[pi, states], R[pi, states]) for pi in policies], 0)


def test_racing_car():
    sweeps = {"order": "synchronous"}
    assert gridlab.run("racing-car", "value-iteration", sweeps=2, **sweeps).values.tolist() == [2.75, 1.75, 0]
    assert gridlab.solve("racing-car").values == pytest.approx([3.5, 2.5, 0])
    for count, values in ((1, [2, 1, 0]), (2, [3.5, 2.5, 0])):
        assert gridlab.run("racing-car", "value-iteration", sweeps=count, gamma=1, **sweeps).values.tolist() == values
    assert gridlab.solve("racing-car", gamma=1).values.tolist() == [np.inf, np.inf, 0]


def test_student():
    assert gridlab.solve("student").values == pytest.approx([6, 8, 10, 6, 0])
    uniform = gridlab.evaluate("student").values
    assert uniform == pytest.approx([-1.3077, 2.6923, 7.3846, -2.3077, 0], abs=5e-5)


def test_forest():
    assert gridlab.solve("forest").values == pytest.approx([26.244, 29.484, 33.484])
    wait, cut = 0.4 * np.eye(4)[[1, 2, 3, 3]] + 0.6 * np.eye(4)[[0] * 4], np.eye(4)[[0] * 4]
    expected = best_of_all_policies([wait, cut], [[0, 0, 0, 1], [0, 1, 1, 7]], 0.9)
    assert gridlab.solve("forest ages=4 fire=0.6 wait=1 cut=7").values == pytest.approx(expected)


@pytest.mark.parametrize(("alpha", "beta", "search", "wait"), [(0.8, 0.6, 3, 1), (0.3, 0.95, 5, 1), (0, 0, 2, 1.5)])
def test_recycling_robot(alpha, beta, search, wait):
    P = [[[alpha, 1 - alpha], [1 - beta, beta]], np.eye(2), [[1, 0], [1, 0]]]
    R = [[search, beta * search - 3 * (1 - beta)], [wait, wait], [-1e9, 0]]
    best = gridlab.solve(gridlab.load("recycling-robot", alpha=alpha, beta=beta, search=search, wait=wait))
    assert best.values == pytest.approx(best_of_all_policies(P, R, 0.9))
    assert np.isnan(best.q).tolist() == [[False, False, True], [False] * 3]


def test_river_swim():
    right = 0.1 * np.eye(6, k=-1) + 0.6 * np.eye(6) + 0.3 * np.eye(6, k=1)
    right[0, 0], right[5, 4:] = 0.7, (0.7, 0.3)
    expected = best_of_all_policies([np.eye(6)[[0, 0, 1, 2, 3, 4]], right], [[5] + [0] * 5, [0] * 5 + [3000]], 0.95)
    assert gridlab.solve("river-swim").values == pytest.approx(expected)
    assert gridlab.load("river-swim").start.tolist() == [0, 0.5, 0.5, 0, 0, 0]


def test_gambler():
    best = gridlab.solve("gambler")
    assert best.values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])
    for capital, stakes in ((51, [1, 49]), (64, [11, 14, 36])):
        assert (np.flatnonzero(best.q[capital] > best.values[capital] - 1e-9) + 1).tolist() == stakes


def test_a_gambler_with_the_better_odds_wins_as_in_the_ruin_problem():
    odds = 0.45 / 0.55
    expected = (1 - odds ** np.arange(20)) / (1 - odds**20)
    assert gridlab.solve("gambler heads=0.55 goal=20").values[:20] == pytest.approx(expected, abs=1e-6)


def test_car_rental():
    best = gridlab.solve("car-rental")
    assert (best.value((0, 0)), best.value((20, 20))) == pytest.approx((421.414, 636.990), abs=5e-4)
    moves = best.policy.argmax(1).reshape(21, 21) - 5
    assert (moves[20, 0], moves[0, 20], moves[10, 10]) == (5, -4, 0)  # the corners of Figure 4.2


def test_every_state_of_car_rental_is_explained_after_a_sweep():
    swept = gridlab.start("car-rental", "value-iteration", sweeps=1).finish()
    for state in itertools.product(range(21), repeat=2):
        assert swept.explain(state).working[-1].startswith(f"V{state} ←")


def test_a_small_car_rental_day_by_day():
    mdp = gridlab.load("car-rental", cars=3, moves=2, rent=7, cost=1.5)
    asked_1, asked_2, back_1, back_2 = np.indices((25,) * 4).reshape(4, -1)
    chance = poisson.pmf(asked_1, 3) * poisson.pmf(asked_2, 4) * poisson.pmf(back_1, 3) * poisson.pmf(back_2, 2)
    rented_1, rented_2 = np.minimum(asked_1, 1), np.minimum(asked_2, 3)  # (3, 2) after moving two: one is lost
    ahead = 4 * np.minimum(1 - rented_1 + back_1, 3) + np.minimum(3 - rented_2 + back_2, 3)
    chances, states, rewards = np.array(sorted(mdp.outcomes(14, mdp.action("2")), key=lambda way: way[1])).T
    assert states.tolist() == list(range(16))
    assert chances == pytest.approx(np.bincount(ahead, chance))
    assert chances * rewards == pytest.approx(np.bincount(ahead, chance * (7 * (rented_1 + rented_2) - 3)))
    assert mdp.available[mdp.space.find((0, 1))].tolist() == [False, True, True, False, False]


def test_blackjack():
    assert gridlab.evaluate("blackjack").value((13, 2, True)) == pytest.approx(-0.277204, abs=1e-6)
    sticks = gridlab.solve("blackjack").policy[:200, 0].reshape(10, 10, 2) > 0
    assert (12 + sticks[..., 0].argmax(0)).tolist() == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]  # Figure 5.2
    assert (12 + sticks[..., 1].argmax(0)).tolist() == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]


def test_blackjack_starts_as_cards_are_dealt():
    sums = np.minimum(np.random.default_rng(0).integers(1, 14, (200_000, 12)), 10).cumsum(1)
    soft = np.maximum.accumulate(np.diff(sums, prepend=0) == 1, 1) & (sums <= 11)
    first = np.arange(len(sums)), (sums + 10 * soft >= 12).argmax(1)
    dealt = np.bincount(2 * ((sums + 10 * soft)[first] - 12) + soft[first], minlength=20) / len(sums)
    assert gridlab.load("blackjack").start[:200].reshape(10, 10, 2).sum(1).ravel() == pytest.approx(dealt, abs=0.003)


def test_a_bandit_s_arms_are_standard_normal_and_pay_with_noise():
    means = gridlab.solve("bandit arms=1000").q[0]
    assert (means.mean(), means.std()) == pytest.approx((0, 1), abs=0.1)
    best = [gridlab.solve(f"bandit draw={draw}").values[0] for draw in range(100)]
    assert np.mean(best) == pytest.approx(1.54, abs=0.2)  # the level of Figure 2.2
    learned = gridlab.run("bandit", "mc-control", epsilon=1, alpha="1/n", episodes=4000).q[0]
    assert 0.005 < abs(learned - gridlab.solve("bandit").q[0]).max() < 0.2


def test_a_comparison_s_estimates_lie_along_the_axis():
    chart = gridlab.compare("gambler goal=4", "value-iteration", plot="estimates").chart()
    assert (chart.x_label, chart.series[-1].x.tolist()) == ("Capital", [1, 2, 3])
    assert chart.series[-1].y == pytest.approx([0.16, 0.4, 0.64])
    chart = gridlab.compare("blackjack", "mc", plot="estimates", cell="(13, 2, True)", seeds=2, episodes=5).chart()
    assert chart.x_label == "Dealer's card (player's sum: 13, usable ace: True)"
    assert (chart.series[-1].x[1], chart.series[-1].y[1]) == pytest.approx((2, -0.277204), abs=1e-6)


@pytest.mark.parametrize("name", [name for name in PROBLEMS if name != "car-rental"])
def test_the_least_value_of_each_parameter_gives_a_problem(name):
    for setting in PROBLEMS[name].parameters:
        assert np.isfinite(gridlab.solve(gridlab.load(name, **{setting.name: setting.low})).values).all()


def test_listing_them_needs_no_scipy():
    code = "import sys, gridlab.problems.textbook; assert not {'scipy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
