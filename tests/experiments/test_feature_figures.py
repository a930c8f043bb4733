"""The set-ups with features against Sutton and Barto's figures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab


def test_figure_9_1():
    estimate, best, truth = gridlab.compare("aggregated-monte-carlo").chart().series
    assert_allclose(truth.y[[0, -1]], [-0.92, 0.92], atol=0.005)
    assert (np.ptp(estimate.y.reshape(10, 100), axis=1) == 0).all()
    assert_allclose(estimate.y, best.y, atol=0.02)
    assert truth.y[49] < best.y[0] < truth.y[99]  # toward the middle, which is visited more


def test_figure_9_2_left():
    estimate, best, fixed, _ = gridlab.compare("aggregated-td").chart().series
    assert_allclose(estimate.y, fixed.y, atol=0.04)
    assert_allclose([fixed.y[-1], best.y[-1]], [0.7, 0.83], atol=0.04)


def test_figure_9_2_right():
    lines = {series.label: series for series in gridlab.compare("aggregated-n-step-study", seeds=30).chart().series}
    for n, error, alpha in (1, 0.35, 0.8), (2, 0.3, 0.6), (4, 0.29, 0.4), (8, 0.3, 0.25):
        line = lines[f"n-step TD, n = {n}"]
        assert line.y.min() == pytest.approx(error, abs=0.025)
        assert line.x[line.y.argmin()] == pytest.approx(alpha, abs=0.11)


def test_figure_11_2():
    comparison = gridlab.compare("baird-divergence", seeds=30)
    sampled, expected = np.reshape([series.y[-1] for series in comparison.chart().series], (2, 8))
    assert_allclose(expected, [114] * 6 + [7, 335], atol=0.5)
    assert_allclose(sampled, expected, rtol=0.3)
    assert "deadly triad" in comparison.summary
    assert comparison.curve(comparison.labels[0], "expected_weight_8").mean[-1] == expected[-1]


def test_a_table_has_no_weights_to_plot():
    with pytest.raises(gridlab.Error, match="needs features"):
        gridlab.compare("lecture", "td0", plot="weights")
