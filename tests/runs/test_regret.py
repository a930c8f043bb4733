"""Regret, the total reward and the undiscounted return, wherever they are shown."""

import pickle
import re

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab.cli import main
from gridlab.cli.run import command
from gridlab.engine.task import Task
from gridlab.runs import curves
from gridlab.runs.causes import main_cause
from gridlab.runs.run import Run
from tests.algorithms.cases import SLIPPERY, finished, table, world

# V* is 0.5 at the start and 1 beside the goal. Left costs 0.5 + 1 at the start, and 1 − 0.25 beside the goal.
LINE = world("X S . G", actions=["left", "right"], gamma=0.5, slip=0)
MOVES = table([1, 0, 2, 0, 1, 0, 2, 1, 3], [1, -1, 0], [1, 0, 2, 1, 3])


def test_by_episode_and_by_move():
    result = gridlab.run(LINE, "q-learning", replay=MOVES)
    assert_allclose(result.curves["regret"], [0, 0.75, 2.25, 2.25])
    assert_allclose(result.curves["total_reward"], [0, 1, 0, 1])
    assert_allclose(result.curves["undiscounted_return"], [np.nan, 1, -1, 1])
    assert_allclose(result.curves["optimal_actions"], [np.nan, 0.75, 0, 1])
    assert_allclose(result.curves_by_move["regret"], [0, 0, 0.75, 0.75, 0.75, 2.25, 2.25, 2.25])
    assert_allclose(result.curves_by_move["total_reward"], [0, 0, 0, 0, 1, 0, 0, 1])
    assert result.chart("regret").y_label == "regret"
    assert pickle.loads(pickle.dumps(result)).curves["regret"][-1] == 2.25


def test_an_unfinished_episode_counts():
    result = gridlab.run(LINE, "q-learning", replay=MOVES, steps=2)
    assert (result.regret, result.total_reward, len(result.curves["regret"])) == (0.75, 0, 1)


def test_prediction_has_totals_but_no_regret():
    result = gridlab.run(LINE, "td0", replay=MOVES)
    assert (result.total_reward, result.regret, "regret" in result.curves) == (1, None, False)
    assert gridlab.run(LINE, "value-iteration").total_reward is None


def test_measuring_changes_nothing_and_is_not_paid_for_unasked():
    plain, watched = gridlab.run(SLIPPERY, "sarsa", episodes=20), finished(SLIPPERY, "sarsa", episodes=20)
    assert_array_equal(plain.curves["regret"], watched.curves.table(20)[1]["regret"])
    assert_array_equal(plain.curves["return"], watched.curves.table(20)[1]["return"])
    assert not len(plain._run.process.gaps)
    with pytest.raises(gridlab.Error, match=r'also=\["regret"\]'):
        gridlab.compare(LINE, "sarsa", seeds=1, episodes=2).chart(metric="regret")


def test_after_an_edit_moves_are_judged_by_the_new_world():
    stepper = gridlab.start(LINE, "q-learning").steer("left").edit(LINE.define("X", gridlab.Tile(5, terminal=True)))
    result = stepper.steer("left").steer("right").result()
    assert_allclose(result.curves_by_move["regret"], [0, 1.5, 1.5, 1.5 + 5 - 0.5 * 0.5 * 5])


def test_a_bin_holds_the_running_sum_at_its_end(monkeypatch):
    monkeypatch.setattr(curves, "MOST_POINTS", 4)
    binned = curves.Curves(("return", "regret"), [])
    for k in range(1, 12):
        binned.extend(np.array([[k, k * k]], float), k)
    for most, ends in (4, [0, 4, 8, 11]), (2, [0, 8, 11]):
        index, found = binned.table(11, most)
        assert_array_equal([index, found["regret"]], [ends, np.square(ends)])
    assert found["return"][1:].tolist() == [4.5, 10]


@pytest.mark.parametrize("limit", ["episodes", "steps"])
def test_a_comparison_gives_the_mean_of_its_seeds(limit):
    settings = {limit: 7 if limit == "episodes" else 130, "max_episode_steps": 50}
    found = gridlab.compare("river-swim", "q-learning", seeds=3, metric="regret", **settings)
    seeds = [gridlab.run("river-swim", "q-learning", seed=seed, **settings) for seed in range(3)]
    for metric in ("regret", "total_reward"):
        curve = found.curve("q-learning", metric)
        each = [(one.curves if limit == "episodes" else one.curves_by_move)[metric][curve.x] for one in seeds]
        assert_allclose(curve.mean, np.mean(each, 0))


def test_each_seed_can_draw_its_own_arms():
    found = gridlab.compare("bandit draw=5 noise=0", "sarsa", seeds=3, episodes=4, redraw=True, also=["regret"])
    best = np.mean([np.random.RandomState(5 + seed).standard_normal(10).max() for seed in range(3)])
    assert found.chart().levels == (("optimum", pytest.approx(best)),)
    assert found.curve("sarsa", "regret").mean[-1] + found.curve("sarsa", "total_reward").mean[-1] == pytest.approx(
        4 * best
    )
    with pytest.raises(gridlab.Error, match="redraw needs"):
        gridlab.compare("cliff", "sarsa", redraw=True)


def test_a_students_learner_is_judged_too(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def q_learning(env, episodes=2):\n"
        "    Q = {s: {a: 0.0 for a in env.actions} for s in env.states}\n"
        "    for _ in range(episodes):\n"
        "        env.reset()\n"
        "        for a in ['right', 'left', 'right', 'right']:\n"
        "            if env.step(a)[2]:\n"
        "                break\n"
        "        yield Q\n"
    )
    result = gridlab.run(LINE, str(path))
    assert_allclose([result.curves["regret"], result.curves["total_reward"]], [[0, 0.75, 1.5], [0, 1, 2]])
    assert_allclose(result.curves_by_move["regret"], [0, 0, *[0.75] * 4, *[1.5] * 3])
    found = gridlab.compare(LINE, str(path), seeds=2, metric="optimal_actions")
    assert_allclose(found.chart().series[0].y[1:], 0.75)


def test_the_command_line_writes_both_tables_and_may_write_them_again(tmp_path):
    gridlab.save(LINE, tmp_path / "line.toml")
    (tmp_path / "moves.csv").write_text(MOVES)
    files = [f"--{name}={tmp_path / name}.csv" for name in ("curves", "curves-by-move")]
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["run", str(tmp_path / "line.toml"), "sarsa", f"--replay={tmp_path / 'moves.csv'}", *files])
    for name, rows in ("curves", 4), ("curves-by-move", 7):
        read = np.genfromtxt(tmp_path / f"{name}.csv", delimiter=",", names=True)
        assert (len(read), read["regret"][-1], read["total_reward"][-1]) == (rows, 2.25, 1)


def test_the_command_line_measures_regret_on_its_first_way(tmp_path, monkeypatch):

    monkeypatch.setattr(Run, "twin", lambda run: pytest.fail("it went over the run again"))
    words = ["bandit", "q-learning", "--curves", str(tmp_path / "curves.csv")]
    assert CliRunner().invoke(command, words, catch_exceptions=False).exit_code == 0
    assert "regret" in (tmp_path / "curves.csv").read_text()


@pytest.mark.parametrize("way", ["epsilon-greedy", "softmax", "ucb"])
@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
@pytest.mark.parametrize("steps", [5000, 50_000])
def test_the_summary_names_a_setting_that_swims_upstream(way, name, steps):
    summary = gridlab.run("river-swim", name, exploration=way, steps=steps).summary
    longer, setting, value = re.search(r"(then )?[Ww]ith (\w+)=(\d+) its policy earns", summary).groups()
    cured = gridlab.run("river-swim", name, exploration=way, steps=steps * (10 if longer else 1), **{setting: value})
    assert cured.policy[:, 1].all()


@pytest.mark.parametrize("way", ["epsilon-greedy", "softmax", "ucb"])
def test_settling_for_the_bank_is_named_with_a_cure_that_works(way):

    settings = {"exploration": way, "steps": 50_000}
    run = Run(Task(gridlab.load("river-swim")), "q-learning", settings, rewindable=False)
    run.finish()
    cure = main_cause(run).cure.settings
    assert cure.keys() < {"init", "temperature", "c"}
    assert gridlab.run("river-swim", "q-learning", **settings | cure).policy[:, 1].all()
