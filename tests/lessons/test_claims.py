"""Every lesson opens and runs, and the numbers in its words are true."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab.experiments import lessons, read_setup

GOAL = gridlab.Tile(reward=1, terminal=True)


def begin(name, *claims, **changes):
    """A stepper for each variant, after checking that the lesson makes the claims that the test is about."""
    lesson = read_setup(name)
    for claim in claims:
        assert claim in " ".join(f"{step.text} {step.then}" for step in lesson.lesson)
    return [gridlab.start(lesson.world, one.algorithm, **one.settings | changes) for one in lesson.variants()]


def first_change(stepper, cell):
    while not stepper.step().result().values[cell]:
        assert stepper.position() < 500
    return stepper.position(), pytest.approx(stepper.result().values[cell])


def test_the_course_has_its_order():
    names = list(lessons())
    assert (names[0], names[6]) == ("rewards", "value-iteration")


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_opens_and_runs(name):
    lesson = read_setup(name)
    assert all(step.then for step in lesson.lesson if step.waits)
    assert lesson.title == lessons()[name].title
    assert len(lesson.variants()) <= 4
    for stepper in begin(name):
        assert stepper.step(lesson.unit).position(lesson.unit) == 1
    assert gridlab.compare(lesson, seeds=2).chart().series


def test_bellman_equation():
    for cell, expected in ((2, 3), (1, 1)), ((1, 3), (2, 0.9)), ((0, 3), (3, 0.81)):
        assert first_change(*begin("bellman-equation", "Only (2, 3) changed"), cell) == expected


def test_policy_improvement():
    (stepper,) = begin("policy-improvement", "sweep 8", "0.28", "13 moves", "0.39", "Five arrows")
    before, after = stepper.step(count=8).result(), stepper.step().result()
    assert_allclose([before.values[3, 2], before.values[2, 2]], [0.9**12, 0.9**9])
    assert ((before.policy != after.policy).any(-1) & ~after.world.where("terminal")).sum() == 5
    assert after.policy[3, 1].tolist() == [1, 0, 0, 0]


def test_policy_iteration():
    (stepper,) = begin("policy-iteration", "shortest safe way")
    assert stepper.finish().position("round") > 2
    assert stepper.result().values[0, 0] == pytest.approx(0.59049)


def test_value_iteration():
    (stepper,) = begin("value-iteration", "0.59049", "0.9 to 0.48")
    assert first_change(stepper, (0, 0)) == (6, 0.59049)
    assert stepper.finish().position() == 7
    mended = stepper.edit(stepper.result().world.paint((2, 3), "#")).finish().result()
    assert mended.values[1, 3] == pytest.approx(0.9**7)


def test_eight_puzzle():
    for order, sweeps in ("in-place", 17), ("synchronous", 32):
        result = begin("eight-puzzle", str(sweeps), "362,880", "31 moves", order=order)[0].finish().result()
        assert (result.sweeps, result.values.size) == (sweeps, 362_880)
        assert result.values[result.values > 0].min() == pytest.approx(0.9**30)


def test_model_or_not():
    model, mc = (stepper.finish().result() for stepper in begin("model-or-not", "eight episodes"))
    assert mc.episodes == 8
    assert_allclose([model.values[:2], mc.values[:2]], [[0.75, 0.75], [0, 0.75]])


def test_monte_carlo():
    (stepper,) = begin("monte-carlo", "0.785", "typically 0.04")
    assert stepper.finish().result().values[0] == pytest.approx(np.pi / 4, abs=0.02)
    assert round((np.pi / 4 * (1 - np.pi / 4) / 100) ** 0.5, 2) == 0.04


def test_mdp():
    begin("mdp", "earns 3.5")
    assert gridlab.solve("racing-car").value("cool") == pytest.approx(2 + 0.5 * (3.5 + 2.5) / 2)


def test_exploration():
    for changes, right in ({}, 0), ({"epsilon": 0.5}, 10 * 0.9**2), ({"init": 10}, 10 * 0.9**2):
        result = begin("exploration", "worth 8.1", **changes)[0].finish().result()
        assert result.q[0, 1, 1] == pytest.approx(right, abs=0.01)
    assert_allclose(result.curves["return"][-200:], 8.1)


def test_dyna():
    plain, planning = begin("dyna", "14 moves", "through the maze")
    assert (plain.step().result().q > 0).sum() == 1
    assert (planning.step(count=3).result().values > 0).sum() > 30
    plain, planning = (series.y for series in gridlab.compare("dyna").chart().series)
    assert planning[3] < plain[3] / 5
    assert planning[-1] == pytest.approx(plain[-1], abs=5)


def test_step_sizes():
    for stepper, expected in zip(begin("step-sizes", "near 0.75"), (0.75, 1), strict=True):
        won = stepper.step(count=500).result().world.paint((0, 0), GOAL)
        assert stepper.edit(won).finish().result().values[0, 1] == pytest.approx(expected, abs=0.04)


def test_td_zero():
    td, mc = begin("td-zero", "TD(0) changed one")
    assert mc.step().result().values[0, :4].all()
    assert td.step().result().values[0].tolist() == [0, 0, 0, 0.5, 0]
    assert first_change(td, (0, 0)) == (4, 0.0455625)


def test_bias_and_variance():
    begin("bias-and-variance", "0.02, against 0.11", "0.003, against 0.010")
    td_bias, td_variance, mc_bias, mc_variance = gridlab.compare("bias-and-variance").chart().series
    early = td_bias.x == 20
    assert_allclose([mc_bias.y[early], td_bias.y[early]], [[0.02], [0.11]], atol=0.008)
    assert_allclose([td_variance.y[-1], mc_variance.y[-1]], [0.003, 0.010], rtol=0.2)
    td, mc = td_bias.y + td_variance.y, mc_bias.y + mc_variance.y
    assert mc[early] < td[early]
    assert td[-1] < mc[-1]


def test_n_step_td():
    steppers = begin("n-step-td", "eight episodes", "Slip is now 0.2")
    assert [first_change(stepper, (0, 0))[0] for stepper in steppers] == [8, 3, 1]
    lesson = read_setup("n-step-td")
    slippery = gridlab.compare(lesson.replace(world=lesson.world.replace(slip=0.2)), plot="bias-variance")
    one, three, eight = (slippery.curve(run, "variance").mean[25:].mean() for run in slippery.labels)
    assert one < three < eight


def test_action_values():
    (stepper,) = begin("action-values", "worth −1", "left is best, at 0.59")
    assert stepper.steer("right").steer("right").steer("right").result().curves["return"][1] == pytest.approx(-0.81)
    assert_allclose(stepper.finish().result().q[1, 2], [0.9**6, -1, 0.9**6, 0.59049], atol=1e-4)


def test_importance_weights():
    ordinary, weighted = begin("importance-weights", "4 × 4 = 16", "episode 5", "16/5")
    episode, estimate = first_change(ordinary, (1, 0))
    assert estimate == 16 / episode
    assert episode == 5
    assert first_change(weighted, (1, 0)) == (episode, 1)


def test_sarsa_or_q_learning():
    steppers = begin("sarsa-or-q-learning", "13 moves", "takes 17", "−50", "−27")
    greedy = (stepper.finish().result().policy.argmax(-1) for stepper in steppers)
    lengths = []
    for actions in greedy:
        cell, moves = np.array([3, 0]), 0
        while tuple(cell) != (3, 11) and moves < 50:
            cell, moves = (cell + [(-1, 0), (0, 1), (1, 0), (0, -1)][actions[*cell]]).clip(0, [3, 11]), moves + 1
        lengths.append(moves)
    assert lengths == [17, 13], "with the lesson's seed, the arrows must lead along the top and along the edge"
    sarsa, q_learning = gridlab.compare("sarsa-or-q-learning", seeds=50).chart().series
    assert_allclose([sarsa.y[101:].mean(), q_learning.y[101:].mean()], [-27, -50], atol=2)


def test_bandits():
    (stepper,) = begin("bandits", "pays 2.24", "pays 0.98", "found arm 4", "like ln t")
    assert np.random.RandomState(0).standard_normal(10)[[3, 2]].round(2).tolist() == [2.24, 0.98]
    assert stepper.finish().result().q[0].argmax() == 3
    runs = ["q-learning epsilon=0,0.1", "q-learning exploration=ucb c=1"]
    lines = gridlab.compare(read_setup("bandits").replace(runs=tuple(runs)), seeds=200).chart().series
    greedy, dithering, ucb = (line.y[-1] - line.y[-200] for line in lines)
    assert greedy > dithering > 2 * ucb


def test_deep_exploration():
    (stepper,) = begin("deep-exploration", "sits at the bank", "only upstream", "stops growing")
    assert stepper.finish().result().policy[0].tolist() == [1, 0]
    limits = {"episodes": 50, "max_episode_steps": 100, "r_max": 10_000}
    stepper = gridlab.start("river-swim", "r-max", **limits).step("episode", 6)
    hoped = np.isclose(stepper.result().q, 200_000).any(1)
    assert (hoped[:2].any(), hoped[-1]) == (False, True)
    regret = stepper.finish().result().curves["regret"]
    assert regret[-1] == regret[-10]
    hasty, careful = gridlab.compare("river-swim", ["r-max m=1,20"], seeds=30, metric="regret", **limits).chart().series
    assert hasty.y[-1] > 2 * careful.y[-1]
