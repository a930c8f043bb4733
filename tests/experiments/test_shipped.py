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


def test_importance_sampling():
    ordinary, weighted = gridlab.compare("importance-sampling", seeds=200).chart().series
    # One episode in 25 wins with weight 16, so an episode's weighted return has variance 16²/25 − 0.64².
    late = ordinary.x >= 30
    assert (ordinary.y * ordinary.x)[late].mean() == pytest.approx(16**2 / 25 - 0.64**2, rel=0.2)
    assert weighted.y[0] == pytest.approx(0.64**2)
    assert (weighted.y[1:] < ordinary.y[1:]).all()
    assert weighted.y[-1] < 0.005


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
