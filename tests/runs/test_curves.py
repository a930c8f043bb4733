import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab.runs import curves
from gridlab.runs.curves import Curves
from tests.algorithms.cases import ALL, SLIPPERY, short, table, world


def test_entry_0_is_the_start_and_entry_k_follows_episode_k():
    moves = table([0, 1, 1, 2, 2], [1, 4, 2])
    result = gridlab.run(world(". . G", gamma=0.5, policy="→ → ."), "mc", replay=moves)
    errors = np.sqrt([(0.5**2 + 1) / 2, (1.5**2 + 1) / 2, (1.5**2 + 2**2) / 2])
    assert set(result.curves) == {"rms_error", "return", "length"}
    assert_allclose(result.curves["rms_error"], errors)
    assert_allclose(result.curves["return"], [np.nan, 2, 4])
    assert_allclose(result.curves["length"], [np.nan, 2, 1])


@pytest.mark.parametrize("name", ALL)
def test_the_error_is_that_of_a_direct_calculation(name):
    stepper = gridlab.start(SLIPPERY, name, **short(name, 8, init="random"))
    evaluates = name != "policy-iteration" and name != "policy-improvement" and "policy" in stepper.result().settings
    truth = (gridlab.evaluate if evaluates else gridlab.solve)(SLIPPERY).values
    counted = np.isfinite(truth) & ~SLIPPERY.where("terminal")
    counted[2, 3] = "sweeps" in stepper.result().settings  # no learner can get behind the cliff
    direct = [np.sqrt(np.mean((stepper.seek("", k).result().values - truth)[counted] ** 2)) for k in range(9)]
    curve = stepper.result().curves["rms_error"]
    assert_allclose(curve, direct[: len(curve)], rtol=1e-9)


def test_a_passing_spike_leaves_no_trace_in_the_error():
    moves = table([0, 1e9, 1], [0, 0.9, 1])
    result = gridlab.run(world(". G", policy="→ ."), "td0", replay=moves, alpha=1)
    assert result.curves["rms_error"][2] == pytest.approx(abs(result.values[0, 0] - 1), rel=1e-9)


@pytest.mark.parametrize("chunks", [[1], [3, 50, 1, 7], [1000]])
def test_past_the_limit_points_are_means_of_bins(chunks, monkeypatch):
    monkeypatch.setattr(curves, "MOST_POINTS", 256)
    points, kept, sizes = np.random.default_rng(0).random((999, 2)), Curves(("a", "b"), [7]), itertools.cycle(chunks)
    while kept.iterations < len(points):
        until = min(kept.iterations + next(sizes), len(points))
        kept.extend(points[max(kept.iterations - 2, 0) : until], until)  # a replay brings some again
    for most, width in ((256, 4), (100, 12)):
        ends, columns = kept.table(999, most)
        assert ends.tolist() == [*range(0, 999, width), 999]
        assert_allclose(columns["a"], [7, *(points[low:high, 0].mean() for low, high in itertools.pairwise(ends))])
    kept.truncate(8)
    kept.extend(np.ones((4, 2)), 12)
    assert_allclose(kept.table(12)[1]["b"], [np.nan, points[:4, 1].mean(), points[4:8, 1].mean(), 1])


def test_three_million_episodes_are_binned():
    result = gridlab.run(world("S G", policy="→ ."), "td0", episodes=3_000_001)
    assert result.curve_index[[0, 1, -2, -1]].tolist() == [0, 4, 3_000_000, 3_000_001]
    assert (result.curves["length"][1:] == 1).all()
