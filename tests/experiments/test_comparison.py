import pickle

import pandas as pd
import pytest

import gridlab


@pytest.fixture(scope="module")
def walk():
    return gridlab.compare("random-walk", ["td0 alpha=0.1,0.2", "mc alpha=0.1,0.2,1/n"], seeds=3, episodes=4)


def test_table_rows_and_files_agree(walk, tmp_path):
    table = pd.DataFrame(walk.table)
    assert list(table) == ["run", "metric", "unit", "index", "mean", "low", "high", "alpha"]
    assert len(table) == 5 * 3 * 5
    assert table.iloc[1, :4].tolist() == ["td0 alpha=0.1", "rms_error", "episode", 1]
    walk.to_csv(tmp_path / "plain.csv")
    walk.to_csv(tmp_path / "excel.csv", excel=True)
    for other in (
        pd.DataFrame(walk),
        pd.DataFrame(pickle.loads(pickle.dumps(walk))),
        pd.read_csv(tmp_path / "plain.csv"),
        pd.read_csv(tmp_path / "excel.csv", sep=";", decimal=","),
    ):
        pd.testing.assert_frame_equal(table.iloc[:, :7], other.iloc[:, :7], rtol=1e-13)
        assert [str(alpha).replace(",", ".") for alpha in other["alpha"][::15]] == ["0.1", "0.2", "0.1", "0.2", "1/n"]


def test_every_choice_can_be_drawn(walk):
    choices = [choice[:2] for choice in walk.plots()]
    assert choices == [(plot, metric) for plot in ("curves", "study") for metric in ("rms_error", "return", "length")]
    assert all(walk.chart(*choice).series for choice in choices)


def test_curves_have_bands_and_the_truth(walk):
    chart = walk.chart(metric="return")
    assert (chart.x_label, chart.y_label) == ("Episodes", "Return")
    assert chart.levels == (("true value", pytest.approx(0.5)),)
    assert chart.series[0].low is not None
    assert gridlab.compare("cliff", "sarsa", seeds=1, episodes=1).chart().levels == (("optimum", pytest.approx(-13)),)


def test_a_study_has_a_line_for_each_algorithm_and_a_level_for_the_running_mean(walk):
    chart = walk.chart("study")
    assert [(series.label, series.x.tolist()) for series in chart.series] == [
        ("TD(0)", [0.1, 0.2]),
        ("Monte Carlo", [0.1, 0.2]),
    ]
    assert [label for label, _ in chart.levels] == ["Monte Carlo, α = 1/n"]


def test_planners_are_drawn_by_backups():
    chart = gridlab.compare("lecture", "value-iteration", "policy-iteration").chart()
    assert chart.x_label == "Backups"
    assert chart.series[0].x[-1] == 7 * 14


def test_what_was_not_measured_says_how_to_ask(walk):
    with pytest.raises(gridlab.Error, match=r'also=\["greedy_value"\]'):
        walk.chart(metric="greedy_value")
    with pytest.raises(gridlab.Error, match="Did you mean 'td0 alpha=0\\.1'"):
        walk.curve("td0 alpha=0.11")


def test_another_metric_drops_the_scale_of_a_setup():
    assert gridlab.compare("cliff-returns", seeds=1).chart().y_range == (-100, 0)
    assert gridlab.compare("cliff-returns", seeds=1).chart(metric="length").y_range is None
    assert gridlab.compare("cliff-returns", seeds=1, metric="length").chart().y_range is None


def test_the_summary_of_many_variants_is_short():
    lines = gridlab.compare("random-walk", "td0 alpha=0.01:0.3:0.01", seeds=1, episodes=3).summary.splitlines()
    assert lines[0] == "The 12 lowest of 30 variants:"
    assert lines[1].startswith("td0 alpha=0.3 ")
    assert len(lines) == 13


def test_a_mean_over_sampled_points_says_so():
    keys = {"episodes": 200, "seeds": 1, "also": ["policy_value"]}
    found = gridlab.compare("cliff", "actor-critic", metric="policy_value", **keys)
    every = gridlab.run("cliff", "actor-critic", episodes=200).curves["policy_value"]
    assert found.scores()["actor-critic"][0] == pytest.approx(every[10::10].mean())
    assert "on average over 20 points from episode 10 on" in found.summary
    assert "points" not in gridlab.compare("cliff", "actor-critic", **keys).summary
    assert "points" not in gridlab.compare("cliff", "actor-critic", metric="policy_value", episodes=9, seeds=1).summary


def test_a_run_that_lacks_the_metric_is_named():
    summary = gridlab.compare("lecture", "sarsa", "value-iteration", episodes=2, seeds=1, metric="regret").summary
    assert "There is no regret to measure in Value iteration." in summary
    summary = gridlab.compare("lecture", "reinforce baseline=none", "td0", episodes=2, seeds=1).summary
    assert "There is no rms_error to measure in “REINFORCE" in summary
    assert "?" not in summary
