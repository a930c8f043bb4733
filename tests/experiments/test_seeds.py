"""Rows for each seed, columns for what varies, and medians."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab.experiments.quantiles import quantiles


def test_each_seed_is_that_run_alone_and_the_median_is_theirs(tmp_path):
    found = gridlab.compare("cliff", "sarsa", slip=[0, 0.1], episodes=4, seeds=6, seed=10, average="median")
    alone = [
        gridlab.run(gridlab.load("cliff").replace(slip=0.1), "sarsa", episodes=4, seed=seed).curves["return"][1:]
        for seed in range(10, 16)
    ]
    found.to_csv(tmp_path / "seeds.csv", each_seed=True)
    rows = list(csv.DictReader((tmp_path / "seeds.csv").read_text().splitlines()))
    assert list(rows[0]) == list(found.seed_table) == ["run", "metric", "unit", "index", "seed", "value", "slip"]
    mine = [row for row in rows if (row["slip"], row["metric"]) == ("0.1", "return") and row["index"] != "0"]
    assert [int(row["seed"]) for row in mine] == np.repeat(range(10, 16), 4).tolist()
    assert_array_equal([float(row["value"]) for row in mine], np.ravel(alone))
    rows = [row for row in found if (row.slip, row.metric) == (0.1, "return") and row.index]
    expected = [np.mean(alone, 0), *np.quantile(alone, [0.5, 0.25, 0.75], 0)]
    assert_allclose(np.transpose([(r.mean, r.median, r.quantile_low, r.quantile_high) for r in rows]), expected)
    assert_allclose(found.chart().series[1].y[1:], expected[1])
    assert found.scores()["sarsa slip=0.1"][0] == pytest.approx(np.median(np.mean(alone, 1)))


def test_a_column_holds_the_default_where_a_run_gives_none():
    found = gridlab.compare("random-walk", "td0 alpha=0.5,1/n", "td0", "value-iteration", episodes=1, seeds=1)
    assert list(found.table)[7:] == ["alpha"]
    assert list(dict.fromkeys(found.table["alpha"])) == [0.5, "1/n", 0.1, None]


def test_a_lost_seed_ranks_as_the_worst():
    table = np.array([[1, 1, -np.inf], [2, 2, -np.inf], [3, 3, 1], [-np.inf, np.nan, -np.inf], [4, 4, 2]])
    assert_array_equal(quantiles(table, [0.5, 0.1], "return"), [[2, 2, -np.inf], [-np.inf, np.nan, -np.inf]])
    assert quantiles(table, [0.5], "length")[0][1] == 3
    assert np.isnan(quantiles(table, [0.5], "estimate")[0][1])


def test_a_blanked_mean_brings_the_offer_of_a_median():
    keys = {"metric": "greedy_value", "episodes": 300, "seeds": 15, "alpha": 0.5}
    means, medians = (gridlab.compare("cliff", "sarsa", average=kind, **keys) for kind in ("mean", "median"))
    assert (np.isinf(means.chart().series[0].y) & np.isfinite(medians.chart().series[0].y)).any()
    assert -100 < medians.chart().y_range[0] < -13  # not the first, random policy's −65,000
    assert "--average median" in means.summary
    assert "--average" not in medians.summary + gridlab.compare("cliff", "sarsa", episodes=3, seeds=5).summary


def test_the_number_of_cores_changes_no_bit():
    keys = {"changes": "move=500 3,0=.", "slip": [0, 0.1], "average": "median", "seeds": 9, "episodes": 9}
    one, many = (gridlab.compare("blocking-maze", "dyna-q planning_steps=50", cores=n, **keys) for n in (1, 5))
    assert list(one.lines()) == list(many.lines())
    assert one.seed_table["value"].tobytes() == many.seed_table["value"].tobytes()
    assert one.chart().marks == many.chart().marks


def test_seeds_are_kept_only_if_asked_and_if_they_fit():
    with pytest.raises(gridlab.Error, match="each_seed=True"):
        gridlab.compare("cliff", "sarsa", episodes=1, seeds=1).seed_table  # noqa: B018
    with pytest.raises(gridlab.Error, match="limit is 512 MiB"):
        gridlab.compare("cliff", "sarsa", episodes=100_000, seeds=1000, each_seed=True)


@pytest.mark.parametrize("average", ["mean", "median"])
def test_a_vast_first_value_does_not_flatten_the_plot(average):
    chart = gridlab.compare(
        "cliff", "actor-critic", episodes=200, seeds=2, metric="policy_value", average=average
    ).chart()
    first, *rest = chart.series[0].y
    assert first < -65_000 < -5000 < chart.y_range[0] < min(rest) < -13 < chart.y_range[1]
