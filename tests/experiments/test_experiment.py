import threading
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import gridlab
from gridlab.experiments import Experiment, Setup
from tests.algorithms.cases import taken, world

COIN = gridlab.World.from_map(
    "T S G",
    {"T": gridlab.Tile(terminal=True), "G": gridlab.Tile(reward=1, terminal=True)},
    gamma=1,
    actions=["left", "right"],
)


def singly(world, algorithm, seeds, **settings):
    return [gridlab.run(world, algorithm, seed=seed, **settings) for seed in seeds]


@pytest.mark.parametrize("algorithm", gridlab.algorithm_names())
def test_one_seed_is_that_of_run(algorithm):
    settings = taken(algorithm, init="random", gamma=0.8, episodes=20)
    comparison = gridlab.compare("random-walk", algorithm, seeds=1, seed=5, **settings)
    for metric, expected in gridlab.run("random-walk", algorithm, seed=5, **settings).curves.items():
        curve = comparison.curve(algorithm, metric)
        assert_array_equal(curve.mean, expected)
        assert_array_equal(curve.x, range(len(expected)))
        assert np.isnan(curve.low).all()


def test_bounds_are_students():
    comparison = gridlab.compare("cliff", "sarsa", seeds=5, seed=3, episodes=30)
    returns = np.array([run.curves["return"][1:] for run in singly("cliff", "sarsa", range(3, 8), episodes=30)])
    curve = comparison.curve("sarsa", "return")
    assert_allclose(curve.mean[1:], returns.mean(0))
    assert_allclose([curve.low[1:], curve.high[1:]], stats.t.interval(0.95, 4, returns.mean(0), stats.sem(returns)))
    means = returns.mean(1)
    expected = means.mean(), *stats.t.interval(0.95, 4, means.mean(), stats.sem(means))
    assert comparison.scores() == {"sarsa": pytest.approx(expected)}


@pytest.mark.parametrize("limit", [{"episodes": 40}, {"episodes": 140_001}, {"steps": 600_000}])
def test_cores_change_no_bit(limit):
    one, three = (gridlab.compare("random-walk", "td0", "mc", seeds=4, cores=n, **limit).table for n in (1, 3))
    for name in ("index", "mean", "low", "high"):
        assert one[name].tobytes() == three[name].tobytes()


def test_by_step_the_error_is_that_of_a_run_of_so_many_moves():
    comparison = gridlab.compare("cliff", "q-learning", seeds=1, steps=5000)
    assert set(comparison.table["unit"]) == {"step"}
    error, length = (comparison.curve("q-learning", metric) for metric in ("rms_error", "length"))
    assert error.x[[0, 37, -1]].tolist() == [0, 1850, 5000]
    assert error.mean[37] == gridlab.run("cliff", "q-learning", steps=1850).error
    lengths = gridlab.run("cliff", "q-learning", steps=5000).curves["length"][1:]
    ends = lengths.cumsum()
    assert_array_equal(np.isnan(length.mean), length.x < ends[0])
    last = np.ceil(ends[-1] / 50) * 50
    assert length.mean[-1] == lengths[ends > last - 50].mean()
    assert np.isfinite(comparison.scores()["q-learning"][0])


def test_by_step_on_a_large_world():
    world = gridlab.World.empty(101, 101, step_reward=-1)
    curve = gridlab.compare(world, "q-learning", seeds=1, steps=100_000).curve("q-learning")
    assert curve.mean[60] == pytest.approx(gridlab.run(world, "q-learning", steps=60_000).error, rel=1e-9)
    assert curve.mean[60] < curve.mean[59]


def test_a_seed_that_stops_keeps_its_error_and_ends_other_curves():
    settings = {"episodes": 100, "steps": 200}
    comparison = gridlab.compare("random-walk", "td0", seeds=6, **settings)
    runs = singly("random-walk", "td0", range(6), **settings)
    longest, shortest = max(run.episodes for run in runs), min(run.episodes for run in runs)
    at_end = [run.curves["rms_error"][-1] if run.episodes == longest else run.error for run in runs]
    assert comparison.curve("td0").x[-1] == longest > shortest
    assert comparison.curve("td0").mean[-1] == pytest.approx(np.mean(at_end))
    assert np.isfinite(comparison.curve("td0", "return").mean).sum() == shortest
    assert "stopped at different times" in comparison.summary


def test_planners_with_random_starts_stop_at_different_sweeps():
    comparison = gridlab.compare("four-by-three", "policy-iteration", seeds=6, init="random")
    runs = singly("four-by-three", "policy-iteration", range(6), init="random")
    curve = comparison.curve("policy-iteration")
    assert curve.x[-1] == max(run.sweeps for run in runs)
    assert curve.mean[-1] == pytest.approx(np.mean([run.error for run in runs]))


def test_a_planner_without_chance_runs_once():
    comparison = gridlab.compare("lecture", "value-iteration", seeds=10**12)
    curve = comparison.curve("value-iteration", "delta")
    assert comparison.total == 1
    assert set(comparison.table["unit"]) == {"sweep"}
    assert_allclose([curve.low[1:], curve.high[1:]], [[1, 0.9, 0.81, 0.729, 0.6561, 0.59049, 0]] * 2)


def test_beside_moves_a_planner_counts_backups():
    comparison = gridlab.compare("lecture", "value-iteration", "q-learning", seeds=2, steps=100)
    assert set(comparison.table["unit"]) == {"step"}
    assert comparison.curve("value-iteration").x.tolist() == list(range(0, 99, 14))


def test_the_greedy_value_nears_the_optimum_and_may_be_infinite():
    curve = gridlab.compare(COIN, "q-learning", seeds=3, episodes=50, metric="greedy_value").chart().series[0]
    assert curve.y[-1] == pytest.approx(1)
    comparison = gridlab.compare("cliff", "q-learning alpha=0.5", seeds=2, metric="greedy_value")
    values = comparison.curve("q-learning alpha=0.5", "greedy_value").mean
    assert values[-1] == pytest.approx(-13)
    assert -np.inf in values
    assert "not finite" in comparison.summary


def test_bias_and_variance_split_the_squared_error():
    comparison = gridlab.compare("random-walk", "td0", seeds=8, episodes=10, plot="bias-variance")
    values = np.array([run.values[0, 1:6] for run in singly("random-walk", "td0", range(8), episodes=10)])
    bias = values.mean(0) - np.arange(1, 6) / 6
    assert comparison.curve("td0", "bias_squared").mean[-1] == pytest.approx((bias**2).mean())
    assert comparison.curve("td0", "variance").mean[-1] == pytest.approx(values.var(0).mean())


def test_first_actions_are_counted_in_every_episode():
    comparison = gridlab.compare(COIN, "td0", seeds=3, episodes=3000, first_actions=["right"])
    assert_array_equal(comparison.curve("td0", "first_action").mean, comparison.curve("td0", "return").mean)


def test_overflow_is_not_averaged_away():
    world = COIN.define("G", gridlab.Tile(reward=1e308, terminal=True)).paint_arrows((0, 1), "→")
    comparison = gridlab.compare(world, "off-policy-td alpha=1", seeds=3, episodes=50)
    assert comparison.curve("off-policy-td alpha=1").mean[-1] > 1e307
    assert "overflowed" in comparison.summary


@pytest.mark.parametrize("limit", ["episodes", "steps", "sweeps"])
def test_a_limit_of_zero_leaves_the_start(limit):
    algorithm = "policy-evaluation" if limit == "sweeps" else "td0"
    comparison = gridlab.compare(COIN, algorithm, seeds=2, also=["estimates", "bias-variance"], **{limit: 0})
    assert comparison.curve(algorithm).mean.tolist() == [pytest.approx(0.5)]
    assert comparison.summary


def test_millions_of_episodes_are_binned_in_little_memory():
    gridlab.compare(COIN, "td0", seeds=2, episodes=1)  # loading the kernels takes memory too
    tracemalloc.start()
    comparison = gridlab.compare(COIN, "td0", seeds=2, cores=1, episodes=4_000_001)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    curve = comparison.curve("td0", "length")
    assert peak < 100e6  # one seed's points alone would take 128 MB
    assert curve.x[-1] == 4_000_001
    assert (curve.mean[1:] == 1).all()


def test_curves_firm_up_together_until_cancelled():
    cancel, seen = threading.Event(), []

    def progress(experiment):
        if experiment.done >= 4:
            seen.append(experiment.comparison())
            cancel.set()

    experiment = Experiment(Setup(COIN, ["td0", "mc"], {"episodes": 5}, seeds=10**7))
    comparison = experiment.run(progress, cancel)
    assert seen[0].labels == ["td0", "mc"]
    assert 4 <= comparison.done == experiment.done < experiment.total
    assert "Only" in comparison.summary
    whole = gridlab.compare(COIN, "mc", episodes=5, seeds=comparison.done // 2)
    assert_array_equal(comparison.curve("mc").mean, whole.curve("mc").mean)


def test_cancel_reaches_into_a_long_seed():
    cancel, threads = threading.Event(), threading.active_count()
    experiment = Experiment(Setup(COIN, "td0", {"episodes": 10**11}, seeds=2))
    assert "may take" in experiment.warning
    comparison = experiment.run(lambda _: cancel.set(), cancel)
    assert (comparison.done, len(comparison.table["mean"]), comparison.plots()) == (0, 0, [])
    assert not comparison.chart().series
    assert threading.active_count() == threads


def test_too_much_is_refused_before_it_starts():
    assert not Experiment(Setup("cliff", "sarsa")).warning
    with pytest.raises(gridlab.Error, match="at least"):
        Experiment(Setup("cliff", "sarsa", {"episodes": 10**9}, seeds=10**9))
    with pytest.raises(gridlab.Error, match="GiB"):
        Experiment(Setup(gridlab.World.empty(1000, 1000), "td0 alpha=0.1:1:0.1", plot="bias-variance"))


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (["cliff"], {}, "Name the algorithms"),
        (["clif-returns"], {}, "Did you mean 'cliff-returns'"),
        (["cliff", "sarsa"], {"cores": 0}, "cores must be"),
        (["cliff", "sarsa"], {"plot": "study"}, "needs a setting with several numbers"),
        (["cliff", "sarsa"], {"metric": "delta"}, "have no delta"),
        ([COIN.paint_arrows((0, 1), "←", "behaviour"), "off-policy-mc"], {}, "never goes right"),
    ],
)
def test_what_cannot_run_is_an_error(arguments, keywords, message):
    with pytest.raises(gridlab.Error, match=message):
        gridlab.compare(*arguments, **keywords)


def test_an_actors_greedy_value_is_that_of_its_likeliest_action():
    # The actor quits with chance 1/2 and then ever more often. Always quitting pays exactly 1.
    game = gridlab.MDP.from_function("in", {"in": {"quit": [(1, "out", 1)], "lose": [(1, "out", -1)]}}.get)
    found = gridlab.compare(game, "actor-critic", metric="greedy_value", also=["policy_value"], episodes=5, seeds=1)
    assert found.curve("actor-critic", "greedy_value").mean.tolist() == pytest.approx([0, 1, 1, 1, 1, 1])
    assert 0 < found.curve("actor-critic", "policy_value").mean[-1] < 0.9
    corridor = gridlab.compare("short-corridor", "reinforce", metric="greedy_value", episodes=20, seeds=1)
    assert corridor.curve("reinforce", "greedy_value").mean[-1] == -np.inf  # one action everywhere never arrives


def test_by_step_the_moves_of_the_first_episode_count_toward_the_mean():
    corridor = world("S . . . . . . . . . G", actions=["left", "right"])
    comparison = gridlab.compare(corridor, "q-learning", seeds=1, steps=100 * 8, metric="length")
    lengths = gridlab.run(corridor, "q-learning", steps=100 * 8).curves["length"][1:]
    assert lengths[0] > 16
    # An episode takes ten moves or more, so each point has the latest that has ended, or else the first.
    latest = np.cumsum(lengths).searchsorted(np.arange(8, 801, 8), "right") - 1
    assert comparison.scores()["q-learning"][0] == pytest.approx(lengths[latest.clip(0)].mean())


def test_to_begin_after_the_first_episodes_is_no_gap():
    comparison = gridlab.compare("dyna-maze", "dyna-q", seeds=9, steps=6000, metric="return")
    assert np.isnan(comparison.curve("dyna-q", "return").mean[1])
    assert "median" not in comparison.summary


def test_a_return_that_is_never_known_is_explained():
    assert "No episode ended" in gridlab.compare("jumps", "q-learning", seeds=2, steps=900).summary
    assert "No episode ended" not in gridlab.compare("jumps", "q-learning", seeds=2, steps=900, metric="regret").summary
    assert "No episode ended" not in gridlab.compare("lecture", "q-learning", seeds=2, steps=900).summary


def test_a_chart_takes_other_words():
    comparison = gridlab.compare("cliff", "sarsa", "q-learning", seeds=2, episodes=3)
    chart = comparison.chart().renamed({"SARSA": "Ours", "Episodes": "Trial"})
    assert (chart.x_label, [line.label for line in chart.series]) == ("Trial", ["Ours", "Q-learning"])
    with pytest.raises(gridlab.Error, match="Did you mean 'Ours'"):
        chart.renamed({"ours": "Mine"})
    with pytest.raises(gridlab.Error, match="regret was not measured"):
        comparison.curve("sarsa", "regret")
