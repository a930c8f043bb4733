"""Rules, several worlds and changes on the way, against arithmetic and against single runs that are edited by hand."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab import Error, Setup, Tile, World
from gridlab.api import Stepper
from gridlab.engine.task import Task
from gridlab.experiments import Experiment
from gridlab.experiments.stages import schedule_by_hand
from gridlab.runs import changing

FIXTURE = Path(__file__).parent / "format1" / "paper.toml"
GOAL = {"G": Tile(reward=10, terminal=True)}
LANE = World.from_map("S . . G", GOAL, gamma=0.5, step_reward=-1, actions=["right"])
MAZE = gridlab.load("blocking-maze")
BLOCKED = MAZE.paint((3, 8), "#").paint((3, 0), ".")


def test_each_variant_is_judged_against_its_own_world():
    found = gridlab.compare(LANE, "td0 step_reward=0,-4", episodes=2, seeds=2, metric="return")
    assert found.labels == ["td0 step_reward=0", "td0 step_reward=-4"]
    for label, truth in zip(found.labels, ([2.5, 5, 10], [-3.5, 1, 10]), strict=True):
        assert found.curve(label).mean[0] == pytest.approx(np.sqrt(np.mean(np.square(truth))))
    levels = {one.label: one.y.tolist() for one in found.chart().series[2:]}
    assert levels == {"true value, step reward = 0": [2.5] * 2, "true value, step reward = −4": [-3.5] * 2}
    study = found.chart("study")
    assert study.x_label == "Step reward"
    assert [(one.x.tolist(), one.y.tolist()) for one in study.series] == [([-4, 0], [-3.5, 2.5])] * 2


def test_a_parameter_gives_the_run_on_that_problem():
    found = gridlab.compare("recycling-robot", "q-learning alpha=0.5 world_alpha=0.1,0.9", episodes=2, seeds=1)
    alone = gridlab.run("recycling-robot alpha=0.1", "q-learning", alpha=0.5, episodes=2)
    assert_array_equal(found.curve("q-learning alpha=0.5 world_alpha=0.1").mean, alone.curves["rms_error"])


def test_a_rule_goes_to_the_worlds_that_have_it():
    found = gridlab.compare(["cliff", "river-swim"], "sarsa", "q-learning world=cliff", slip=[0, 0.1], steps=5, seeds=1)
    assert found.labels == [
        *("sarsa world=cliff slip=0", "sarsa world=cliff slip=0.1", "sarsa world=river-swim"),
        *("q-learning world=cliff slip=0", "q-learning world=cliff slip=0.1"),
    ]
    assert list(found.table)[7:] == ["world", "slip"]
    assert_array_equal(np.isnan(found.table["slip"]), found.table["world"] == "river-swim")
    assert gridlab.compare(["cliff", "windy"], "sarsa", steps=5, seeds=1).chart("study").x_words == ("cliff", "windy")


@pytest.mark.parametrize(
    ("algorithm", "unit", "count", "limit"),
    [
        ("dyna-q", "move", 333, {"episodes": 12}),
        ("sarsa", "episode", 3, {"episodes": 8}),
        ("value-iteration", "sweep", 2, {}),
    ],
)
def test_a_change_is_an_edit_by_hand(algorithm, unit, count, limit):
    change = f"{unit}={count} 3,8=# 3,0=."
    found = gridlab.compare(MAZE, algorithm, changes=change, also=["regret"], seeds=1, seed=4, **limit)
    by_hand = gridlab.start(MAZE, algorithm, seed=4, **limit).step(unit, count).edit(BLOCKED).finish().result()
    for metric in ("rms_error", "return", "regret", "total_reward")[: 4 if limit else 1]:
        assert_array_equal(found.curve(algorithm, metric).mean[1:], by_hand.curves[metric][1:])


def test_levels_and_marks_follow_each_change():
    changes = ["move=9 step_reward=0", "move=6 step_reward=-4"]
    chart = gridlab.compare(LANE, "q-learning", changes=changes, episodes=4, seeds=2).chart()
    curve, optimum = chart.series
    assert curve.y[1:].tolist() == [1, 1, -3.5, 2.5]
    assert (optimum.x.tolist(), optimum.y.tolist()) == ([0, 2, 2, 3, 3, 4], [1, 1, -3.5, -3.5, 2.5, 2.5])
    assert (chart.levels, [at for _, at in chart.marks]) == ((), [2, 3])


def test_sums_and_returns_by_step_and_by_episode():
    """Staying pays 0 and is worth 0.5 × 10, so each stay has regret 5. After the change, going pays 20."""
    world = World.from_map("S G", GOAL, gamma=0.5, actions=["right", "stay"])
    richer = world.define("G", Tile(reward=20, terminal=True))
    keys = {"changes": {"episode": 20, "world": richer}, "epsilon": 1, "seeds": 1, "also": ["regret"]}
    found = gridlab.compare(world, "q-learning", episodes=100, **keys)
    names = "length", "undiscounted_return", "total_reward", "regret"
    length, paid, total, regret = (found.curve("q-learning", name).mean[1:] for name in names)
    assert paid.tolist() == [10] * 20 + [20] * 80
    assert_array_equal([total, regret], [paid.cumsum(), ((length - 1) * paid / 2).cumsum()])
    by_step = gridlab.compare(world, "q-learning", steps=100, **keys)
    goes = np.isin(np.arange(1, 101), length.cumsum())
    prize = paid.repeat(length.astype(int))[:100]
    assert_array_equal(by_step.curve("q-learning", "total_reward").mean[1:], (goes * prize).cumsum())
    assert_array_equal(by_step.curve("q-learning", "regret").mean[1:], (~goes * prize / 2).cumsum())
    assert_array_equal(by_step.curve("q-learning", "undiscounted_return").mean[1:][goes], prize[goes])


def test_bias_and_variance_add_up_over_the_cells_that_count_after_a_change():
    keys = {"changes": "episode=1 3,0=. 3,1=. 0,0=#", "also": ["bias-variance", "estimates"], "cell": (3, 8)}
    found = gridlab.compare(MAZE, "td0", episodes=3, seeds=1, **keys)
    assert_allclose(found.curve("td0", "bias_squared").mean, found.curve("td0").mean ** 2)


def test_a_change_that_never_comes_is_told():
    found = gridlab.compare(LANE, "td0", changes="move=99 slip=0.5", episodes=2, seeds=2)
    assert "The change after move 99 never came: every seed of TD(0) had ended." in found.summary
    assert "Some seeds" not in found.summary
    assert found.chart().marks == ()


def test_every_episode_starts_where_it_is_told():
    assert gridlab.compare(LANE, "td0", start_in=(0, 2), episodes=3).curve("td0", "length").mean[1:].tolist() == [1] * 3
    found = gridlab.compare("blackjack", "mc", start_in=(13, 2, True), episodes=1, seeds=1, metric="return")
    assert found.chart().levels == (("true value", pytest.approx(-0.277204, abs=1e-6)),)


def scheduled(change):
    setup = Setup(MAZE, "dyna-q", {"steps": 400}, changes=change)
    (variant,) = setup.variants()
    return Stepper(changing.begin(schedule_by_hand(setup, variant), Task(MAZE), variant.algorithm, variant.settings))


def test_a_change_is_rewound_and_outlasts_edits_and_steering():
    run, painted = scheduled("move=100 3,8=# 3,0=."), (0, 0)
    values = run.finish().result().q
    assert run.seek("move", 100).world == MAZE
    assert run.step("move").world == BLOCKED
    assert_array_equal(run.finish().result().q, values)
    assert run.seek("move", 200).edit(MAZE.paint(painted, "#")).world == BLOCKED.paint(painted, "#")
    assert run.seek("move", 50).steer("up").world == MAZE  # that future is forgotten, but the change is still to come
    assert run.finish().world == BLOCKED
    assert run.seek("move", 100).steer("up").world == BLOCKED


def test_the_fixture_opens_runs_and_is_saved_whole(tmp_path):
    setup = gridlab.load_setup(FIXTURE)
    assert (setup.average, setup.quantiles, setup.each_seed, setup.start_in) == ("median", (0.1, 0.9), True, (0, 1))
    found = gridlab.compare(setup)
    assert {label: found.curve(label, "undiscounted_return").mean[1:].tolist() for label in found.labels} == {
        "td0 world=near step_reward=-1 slip=0": [1, 1, 4],
        "td0 world=near step_reward=-2 slip=0": [1, 1, 3],
        "td0 world=far step_reward=-1 slip=0": [0, -2, 4],
        "td0 world=far step_reward=-2 slip=0": [-1, -2, 3],
    }
    (tmp_path / "over.toml").write_bytes(FIXTURE.read_bytes())
    for name in ("new.toml", "over.toml"):
        gridlab.save_setup(setup, tmp_path / name)
        assert gridlab.load_setup(tmp_path / name) == setup


def test_an_edit_of_the_shown_world_keeps_the_sweep():
    setup = Setup(LANE, "td0 slip=0.5,0")
    assert setup.first_world.slip == 0.5
    assert setup.with_world(setup.first_world.paint((0, 1), "#")) == setup.replace(world=LANE.paint((0, 1), "#"))


@pytest.mark.parametrize(
    ("world", "keys", "message"),
    [
        ("cliff", {"settings": {"slip": "0,2"}}, "slip must be a number from 0 to 1"),
        ("gambler", {"settings": {"slip": 0.1}}, "Only a grid"),
        ("cliff", {"changes": "slip=0.1"}, "says once when"),
        ("cliff", {"changes": "move=0 slip=0.1"}, "move must be"),
        ("cliff", {"changes": "move=5 9,99=#"}, "after move 5.*not within"),
        ("cliff", {"changes": "move=5 slop=1"}, "Did you mean 'slip'"),
        ("cliff", {"changes": "move=5 world=windy"}, "keep its size"),
        ("cliff", {"changes": "move=5 world=mine.toml"}, "names no file"),
        ("cliff", {"changes": ["move=5 slip=1", "episode=5 slip=0"]}, "all by episodes"),
        ("cliff", {"start_in": (3, 11)}, "No episode can start"),
        ("cliff", {"settings": {"slip": "0:1:0.001"}}, "the limit is 500"),
        (World.empty(1000, 1000), {"settings": {"slip": "0:1:0.1"}}, "limit of 2 GiB"),
        ("cliff", {"changes": "move=5 slip=1", "assignment": {}}, "An assignment"),
    ],
)
def test_what_is_refused(world, keys, message):
    with pytest.raises(Error, match=message):
        Experiment(Setup(world, "sarsa", **keys))


def test_a_change_past_the_limit_brings_a_warning_beforehand():
    with pytest.warns(UserWarning, match="after episode 2 will never come"):
        gridlab.compare(LANE, "td0", changes=["episode=1 slip=0.1", "episode=2 slip=0.5"], episodes=2, seeds=1)


@pytest.mark.parametrize(("cells", "told"), [("3,0=#", True), ("3,0=# 2,0=S", False)])
def test_a_change_that_takes_the_start_away_is_told(cells, told):
    summary = gridlab.compare("cliff", "sarsa", changes=f"episode=1 {cells}", episodes=2, seeds=1).summary
    assert ("leaves no start" in summary) == told


def test_fits_that_a_change_takes_away_are_told():
    keys = {"features": "blocks", "plot": "estimates", "episodes": 2, "seeds": 1}
    assert "not drawn" in gridlab.compare("random-walk", "td0", changes="episode=1 step_reward=1", **keys).summary
    assert "not drawn" not in gridlab.compare("random-walk", "td0", **keys).summary
