"""REINFORCE and actor-critic against arithmetic, the book, and the derivative of the exact value."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab.classroom.practice_answers import judge
from gridlab.classroom.worksheets import worksheet
from gridlab.cli import main
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.runs.actors import BEST_ALIKE, Earned
from gridlab.runs.run import Run
from tests.algorithms.cases import SLIPPERY, begin, finished, seek, table, world
from tests.classroom.test_practice import questions

LINE = world("S . G", actions=["left", "right"], gamma=0.5)
THERE_AND_BACK = table([0, 1, 1, 2, 0, 4, 1, 8, 2])
"""Right for 1, left for 2, right for 4 and right for 8, so the returns are 4, 6, 8 and 8."""
KINDS = [("reinforce", {}), ("reinforce", {"baseline": False}), ("actor-critic", {})]


def logistic(gap):
    return 1 / (1 + math.exp(-gap))


def corridor_value(right):
    return 2 * (right - 2) / (right * (1 - right))


def stepped(deltas, beta=0.25):
    """h(right) in both cells of LINE after THERE_AND_BACK. h(left) is its opposite."""
    h = [0.0, 0.0]
    for t, (cell, right, delta) in enumerate(zip((0, 1, 0, 1), (1, 0, 1, 1), deltas, strict=True)):
        h[cell] += beta * 0.5**t * delta * (right - logistic(2 * h[cell]))
    return np.array(h)


@pytest.mark.parametrize(
    ("name", "settings", "deltas", "values"),
    [
        ("reinforce", {"baseline": False}, [4, 6, 8, 8], [np.nan] * 3),
        ("reinforce", {"alpha": 0.5}, [4, 6, 8 - 2, 8 - 3], [5, 5.5, 0]),
        ("actor-critic", {"alpha": 0.5}, [1, 2.25, 4 + 0.5625 - 0.5, 8 - 1.125], [2.53125, 4.5625, 0]),
    ],
)
def test_each_rule_on_a_tiny_episode(name, settings, deltas, values):
    result, h = gridlab.run(LINE, name, beta=0.25, replay=THERE_AND_BACK, **settings), stepped(deltas)
    assert_allclose(result.preferences[0, :2], np.column_stack([-h, h]))
    assert_allclose(result.policy[0, :2, 1], [logistic(2 * one) for one in h])
    assert_allclose(result.values[0], values)
    assert np.isnan(result.q).all()
    assert (result.weights, result.actor_weights) == (None, None)


def test_a_cut_return_ends_on_the_baseline_or_on_nothing():
    cut = table([0, 1, 1], cut=True)
    with_one = gridlab.run(LINE, "reinforce", beta=1, init=4, replay=cut)
    assert with_one.preferences[0, 0, 1] == (1 + 0.5 * 4 - 4) / 2
    without = gridlab.start(LINE, "reinforce", baseline="none", beta=1, init=4, replay=cut).finish()
    assert without.explain().working == [
        "G = 1",
        "β·γᵗ·G = 1·1·1 = 1",
        "h(0,0,←) ← 0 + 1·[0 − 0.5] = −0.5",
        "h(0,0,→) ← 0 + 1·[1 − 0.5] = 0.5",
    ]
    assert "lack the later rewards" in without.result().summary


def test_on_auto_the_size_of_the_rewards_does_not_matter():
    small, large = (gridlab.run(world("S . . T", step_reward=cost), "actor-critic") for cost in (-1, -1024))
    assert_array_equal(small.policy, large.policy)


@pytest.mark.parametrize(("name", "settings"), KINDS)
def test_one_hot_features_give_the_tables_very_numbers(name, settings):
    settings = settings | {"episodes": 40, "max_episode_steps": 20}
    plain = gridlab.run(SLIPPERY, name, **settings)
    hot = gridlab.run(SLIPPERY, name, features=np.eye(12).reshape(3, 4, 12), **settings)
    for part in ("values", "policy", "preferences"):
        assert_array_equal(getattr(hot, part), getattr(plain, part))


@pytest.mark.parametrize("features", ["blocks", "tiles", "polynomial", "fourier"])
@pytest.mark.parametrize("name", ["reinforce", "actor-critic"])
def test_it_learns_with_every_kind_of_features(name, features):
    result = gridlab.run("lecture", name, features=features)
    live = ~result.world.where("terminal") & ~result.world.walls
    assert result.policy_value > gridlab.evaluate("lecture", "uniform").policy_value + 0.2
    assert_allclose((result.features @ result.actor_weights)[live], result.preferences[live], atol=1e-12)
    assert_allclose((result.features @ result.weights)[live], result.values[live], atol=1e-12)


@pytest.mark.parametrize(("name", "settings"), KINDS)
def test_the_mean_step_is_the_derivative_of_the_exact_value(name, settings):
    """With a tiny β the policy stands still. Actor-critic's critic is held at that policy's true values."""
    maze = world("S . . G", actions=["left", "right"], slip=0.2, step_reward=-0.1, gamma=0.7)
    x, theta = np.array([[[1, 0], [0.5, 1], [-1, 2], [0, 0]]]), np.array([[0.2, 0.5], [-0.3, 0.1]])

    def exact(theta):
        weights = np.exp(x @ theta)
        return gridlab.evaluate(maze, weights / weights.sum(-1, keepdims=True))

    nudges = 1e-5 * np.eye(4).reshape(4, 2, 2)
    slope = [(exact(theta + one).policy_value - exact(theta - one).policy_value) / 2e-5 for one in nudges]
    settings = settings or {"alpha": 1e-12, "init": exact(theta).values, "critic": "table"}
    run = Run(Task(maze), name, {"features": x, "beta": 1e-9, "episodes": 400_000, **settings}, rewindable=False)
    run.process.memory["theta"][:] = theta
    run.finish()
    assert_allclose((run.process.theta - theta).ravel() / 400_000e-9, slope, atol=0.002)
    assert np.abs(slope).min() > 0.02


@pytest.mark.parametrize("name", ["reinforce", "actor-critic"])
@pytest.mark.parametrize(("problem", "least"), [("lecture", 0.55), ("cliff", -100), ("short-corridor", -15)])
def test_the_defaults_learn(name, problem, least):
    assert np.median([gridlab.run(problem, name, seed=seed).policy_value for seed in range(3)]) > least


def test_the_short_corridor_is_the_books():
    assert gridlab.solve("short-corridor").policy_value == -3
    result = gridlab.run("short-corridor", "reinforce", episodes=0)
    assert result.policy_value == pytest.approx(corridor_value(0.05))
    assert "earns −11.6569: it takes right with chance 0.5858" in result.summary
    assert dict(result.chart("policy_value").levels) == pytest.approx({"optimum": -3, BEST_ALIKE: -6 - 4 * 2**0.5})
    apart = gridlab.run("short-corridor", "actor-critic", features="table")
    assert apart.policy_value > -3.5
    assert "alike" not in apart.summary


def test_figure_13_2():
    """In the book the baseline's curve is near the top by episode 100 or so, and the other takes about 1,000."""
    comparison = gridlab.compare("reinforce-baseline")
    fast, slow = (line.y for line in comparison.chart().series)
    assert -100 < fast[1] == slow[1] < -65
    assert fast[140:160].mean() > -14
    gap, expected = math.log(0.05 / 0.95), []
    for _ in range(1000):  # both weights go up the exact gradient
        expected.append(corridor_value(logistic(gap)))
        gap += 2 * 2**-13 * (corridor_value(logistic(gap + 1e-6)) - expected[-1]) / 1e-6
    assert_allclose(slow[1:].reshape(10, 100).mean(1), np.reshape(expected, (10, 100)).mean(1), rtol=0.1)
    assert -12.3 < fast[900:].mean() < -11.3
    assert -13.5 < slow[900:].mean() < -11.5


def test_plain_reinforce_shows_no_values():
    result = gridlab.run("lecture", "reinforce", baseline="False", episodes=20)
    assert np.isnan([*result.values.flat, result.error, *result.curves["rms_error"]]).all()
    assert result.snapshot.values is None
    assert "learns no values" in result.summary
    assert "RMS" not in result.summary
    with pytest.raises(gridlab.Error, match="alpha applies only with baseline=learned"):
        gridlab.run("lecture", "reinforce", baseline=False, alpha=0.5)


def test_the_curve_holds_the_policys_exact_value(tmp_path, capsys):
    result = gridlab.run("short-corridor", "actor-critic", episodes=30)
    for episode in (0, 7, 30):
        right = gridlab.run("short-corridor", "actor-critic", episodes=episode).policy[0, 1]
        assert result.curves["policy_value"][episode] == pytest.approx(corridor_value(right))
    assert_array_equal(pickle.loads(pickle.dumps(result)).preferences, result.preferences)
    with pytest.raises(SystemExit, match="0"):
        main(["run", "short-corridor", "actor-critic", "--episodes=30", f"--curves={tmp_path / 'curves.csv'}"])
    written = np.genfromtxt(tmp_path / "curves.csv", delimiter=",", names=True)
    assert_allclose(written["policy_value"], result.curves["policy_value"])


def test_the_watched_curve_follows_rewinding_and_edits():
    run = finished(SLIPPERY, "actor-critic", episodes=30)
    whole = Earned.of(run).values
    assert_array_equal(Earned.of(seek(run, "episode", 10)).values, whole[:11])
    run.advance(Moment(step=run.now.step + 1))
    run.edit(Task(SLIPPERY.replace(step_reward=-1)))
    run.finish()
    assert_array_equal(Earned.of(run).values, Earned.retraced(run).values)
    assert Earned.of(run).values[11:].max() < whole.min()


def test_a_large_world_is_solved_seldom():
    run = finished(
        gridlab.World.empty(50, 50).paint((0, 0), gridlab.Tile(reward=1, terminal=True)),
        "actor-critic",
        episodes=25,
        max_episode_steps=5,
    )
    assert Earned.of(run).episodes.tolist() == [0, 10, 20, 25]


def test_explain_gives_both_updates_and_the_chances():
    told = gridlab.start(LINE, "actor-critic", alpha=0.5, beta=0.25, replay=THERE_AND_BACK).step("move", 2).explain()
    assert told.working == [
        "V(0,1) ← 0 + 0.5·[2 + 0.5·0.5 − 0] = 1.125",
        "δ = 2.25 − 0 = 2.25",
        "β·γᵗ·δ = 0.25·0.5·2.25 = 0.2813",
        "h(0,1,←) ← 0 + 0.2813·[1 − 0.5] = 0.1406",
        "h(0,1,→) ← 0 + 0.2813·[0 − 0.5] = −0.1406",
    ]
    assert [row[0] for row in told.choice.rows] == ["←", "→"]
    assert told.choice.rows[told.choice.taken] == ["←", "0", "0.5", "0.1406", f"{logistic(0.28125):.4f}"]


def test_explain_gives_each_weight():
    shared = np.full((1, 3, 1), 2)
    stepper = gridlab.start(LINE, "actor-critic", features=shared, beta=0.25, replay=THERE_AND_BACK).step("move")
    told = stepper.explain()
    assert told.working[2:4] == ["α·δ = 0.1·1 = 0.1", "w₁ ← 0 + 0.1·2 = 0.2"]
    assert told.working[-1] == "θ₁(→) ← 0 + 0.25·[1 − 0.5]·2 = 0.25"
    assert told.rule == "w ← w + α·[R + γ·V(S′) − V(S)]·x(S)\nθ(a) ← θ(a) + β·γᵗ·δ·[1(a = A) − π(a | S)]·x(S)"


def test_practice_names_known_mistakes():
    second = [*questions(LINE, "actor-critic", 2, alpha=0.5, beta=0.25, replay=THERE_AND_BACK)][1]
    assert judge(second, "0.25*0.5*2.25*0.5").right
    assert "That is the critic's new value" in judge(second, "1.125").text
    assert "γ·V(S′) is left out" in judge(second, "0.125").text
    assert judge(second, "0.28125").right is False


def test_a_worksheet_is_refused():
    with pytest.raises(gridlab.Error, match="practice mode"):
        worksheet(begin("lecture", "reinforce"))


def test_a_step_too_large_stops_the_run_and_is_named():
    result = gridlab.run("cliff", "actor-critic", beta=1e200)
    assert "The actor's step overflowed" in result.summary
    assert_allclose(result.policy[0], 0.25)
