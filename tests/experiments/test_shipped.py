"""Each shipped set-up against the figure of Sutton and Barto that it follows, or against arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab.experiments import lessons, shipped_setups
from gridlab.formats.world_file import built_in_names


def test_names_do_not_clash():
    names = [*shipped_setups(), *lessons(), *built_in_names()]
    assert len(set(names)) == len(names)


def test_random_walk_estimates():
    start, one, ten, hundred, truth = gridlab.compare("random-walk-estimates").chart().series
    assert_allclose([truth.x, truth.y], [np.arange(1, 6), np.arange(1, 6) / 6])
    assert (start.y == 0.5).all()
    assert (one.y[1:4] == 0.5).all()  # only the last move has an error
    assert 1 / 6 < ten.y[0] < one.y[0] < 0.5
    assert_allclose(hundred.y, truth.y, atol=0.05)


def test_random_walk_errors():
    errors = {series.label: series.y for series in gridlab.compare("random-walk-errors").chart().series}
    assert errors["TD(0), α = 0.05"][0] == pytest.approx(0.2357, abs=1e-4)
    assert errors["TD(0), α = 0.05"][100] == pytest.approx(0.035, abs=0.006)
    assert errors["Monte Carlo, α = 0.02"][100] == pytest.approx(0.08, abs=0.015)


def test_n_step_study():
    lines = {series.label: series for series in gridlab.compare("n-step-study", seeds=40).chart().series}
    for n, error, alpha in (1, 0.347, 0.8), (2, 0.28, 0.6), (4, 0.267, 0.35), (8, 0.28, 0.25), (16, 0.317, 0.15):
        line = lines[f"n-step TD, n = {n}"]
        assert line.y.min() == pytest.approx(error, abs=0.02)
        assert line.x[line.y.argmin()] == pytest.approx(alpha, abs=0.11)


def test_cliff_returns():
    sarsa, q_learning = gridlab.compare("cliff-returns", seeds=50).chart().series
    assert_allclose([sarsa.y[101:].mean(), q_learning.y[101:].mean()], [-27, -50], atol=4)


def test_dyna_planning():
    lines = gridlab.compare("dyna-planning").chart().series
    for line, (earliest, latest) in zip(lines, [(22, 33), (4, 7), (3, 4)], strict=True):
        assert earliest <= np.argmax(line.y < 22) <= latest
        assert line.y[40:].mean() == pytest.approx(17, abs=1.5)


def second_moment(total, usable, blackjack):
    """Of the weighted return ρG from a hand against a 2. The behaviour follows the target half the time, at ρ = 2."""
    mdp, action = blackjack, "stick" if total >= 20 else "hit"
    outcomes = mdp.outcomes(mdp.space.find((total, 2, usable)), mdp.actions.index(action))
    ended = [(p, r) for p, ahead, r in outcomes if ahead >= mdp.states or not mdp.live[ahead]]
    hands = [(p, mdp.space.states[ahead]) for p, ahead, _ in outcomes if ahead < mdp.states and mdp.live[ahead]]
    return 2 * (sum(p * r * r for p, r in ended) + sum(p * second_moment(to[0], to[2], mdp) for p, to in hands))


def test_importance_sampling():
    found = gridlab.compare("importance-sampling")
    ordinary, weighted = found.chart().series
    assert weighted.y[0] == pytest.approx(0.277204**2, abs=1e-6)
    variance, late = second_moment(13, True, gridlab.load("blackjack")) - 0.277204**2, ordinary.x >= 30
    assert (ordinary.y * ordinary.x)[late].mean() == pytest.approx(variance, rel=0.25)
    # In the book the weighted error rises to a low hump and stays far below, and both are near 0 from 1,000 on.
    assert weighted.y[1] < weighted.y.max() < 0.7
    assert 3 <= weighted.x[weighted.y.argmax()] <= 20
    assert (ordinary.y[1:5] > 3 * weighted.y[1:5]).all()
    assert max(one.y[one.x >= 1000].max() for one in (ordinary, weighted)) < 0.02


def gained(series, since, until):
    """Goals in 1,000 moves."""
    return 1000 * np.diff(np.interp([since, until], series.x, series.y))[0] / (until - since)


def test_the_blocking_maze():
    chart = gridlab.compare("dyna-blocking", seeds=40).chart()
    plain, plus = chart.series
    assert chart.marks == (("the world changes", 1000),)
    for one in (plain, plus):  # each finds the way of 10 moves, goes flat when it is blocked, and finds the one of 16
        assert gained(one, 900, 990) > 1000 / 16
        assert gained(one, 1020, 1140) < 12 < gained(one, 2700, 3000) < 1000 / 16
    assert (plus.y[20:] > plain.y[20:]).all()
    assert plus.y[-1] == pytest.approx(150, abs=20)


def test_the_shortcut_maze():
    plain, plus = gridlab.compare("dyna-shortcut", seeds=20).chart().series
    assert gained(plain, 4200, 6000) == pytest.approx(gained(plain, 2400, 3000), abs=3)  # it never finds the shortcut
    assert gained(plain, 4200, 6000) < 1000 / 16 < gained(plus, 4200, 6000)
    assert plus.y[50] > plain.y[50]
    assert plus.y[-1] == pytest.approx(400, abs=50)


def test_ten_armed_testbed():
    found = gridlab.compare("ten-armed-testbed", seeds=500)
    assert found.chart().levels == (("optimum", pytest.approx(1.54, abs=0.06)),)  # the mean best of ten normal draws
    rewards, shares = (
        [one.y[951:].mean() for one in found.chart(metric=name).series] for name in ("return", "optimal_actions")
    )
    assert_allclose(rewards, [1.0, 1.3, 1.4], atol=0.08)
    assert_allclose(shares, [0.35, 0.6, 0.8], atol=0.05)


def test_ucb_testbed():
    ucb, dithering = (series.y for series in gridlab.compare("ucb-testbed", seeds=500).chart().series)
    assert ucb[1:11].mean() == pytest.approx(0, abs=0.06)
    assert ucb[11] > ucb[13:17].mean() + 0.2  # the spike, once every arm has had its turn
    assert_allclose([ucb[951:].mean(), dithering[951:].mean()], [1.48, 1.38], atol=0.06)


def test_double_learning():
    single, double = gridlab.compare("double-learning", seeds=1000).chart().series
    assert single.y[90:111].mean() == pytest.approx(0.48, abs=0.05)
    assert_allclose([single.y[1], double.y[1]], 0.5, atol=0.08)
    assert np.nanmax(single.y) > 0.85 > 0.65 > np.nanmax(double.y)
    assert 0.05 < double.y[250:].mean() < 0.08 < single.y[250:].mean()
