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
        assert claim in " ".join([lesson.text, lesson.try_this, lesson.question, lesson.answer])
    return [gridlab.start(lesson.world, one.algorithm, **one.settings | changes) for one in lesson.variants()]


def first_change(stepper, cell):
    while not stepper.step().result().values[cell]:
        assert stepper.position() < 500
    return stepper.position(), pytest.approx(stepper.result().values[cell])


def test_the_course_has_its_order():
    names = list(lessons())
    assert (len(names), names[0], names[6], names[-1]) == (14, "bellman-equation", "monte-carlo", "sarsa-or-q-learning")


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_opens_and_runs(name):
    lesson = read_setup(name)
    assert all([lesson.text, lesson.try_this, lesson.answer, lesson.question.endswith("?")])
    assert lesson.title == lessons()[name].title
    assert len(lesson.variants()) <= 4
    for stepper in begin(name):
        assert stepper.step(lesson.unit).position(lesson.unit) == 1
    assert gridlab.compare(lesson, seeds=2).chart().series


def test_bellman_equation():
    for cell, expected in ((2, 3), (1, 1)), ((1, 3), (2, 0.9)), ((0, 3), (3, 0.81)):
        assert first_change(*begin("bellman-equation", "0.81", "sweep 3"), cell) == expected


def test_policy_improvement():
    (stepper,) = begin("policy-improvement", "(0, 2), (2, 1) and (3, 1)", "four times")
    before = stepper.step(count=4).result().policy
    after = stepper.step().result()
    turned = (before != after.policy).any(-1) & ~after.world.where("terminal")
    assert np.argwhere(turned).tolist() == [[0, 2], [2, 1], [3, 1]]
    assert (after.policy[turned, 1] == 1).all()
    assert not after.values[:, :2].any()


def test_policy_iteration():
    (stepper,) = begin("policy-iteration", "Round 3", "0.59049")
    assert stepper.finish().position("round") == 3
    assert stepper.result().values[0, 0] == pytest.approx(0.59049)


def test_value_iteration():
    (stepper,) = begin("value-iteration", "sweep 6", "0.59049", "Sweep 7")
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
    model, mc = (stepper.finish().result() for stepper in begin("model-or-not", "0.75", "eight episodes"))
    assert mc.episodes == 8
    assert_allclose([model.values[1, :2], mc.values[1, :2]], [[0.75, 0.75], [0, 0.75]])


def test_monte_carlo():
    world = begin("monte-carlo", "69 of the 81", "0.852", "0.036 after 100", "0.018 after 400")[0].result().world
    assert gridlab.evaluate(world).values[4, 0] == pytest.approx(69 / 81)
    for row, column in np.ndindex(9, 9):
        lone = world.paint(np.s_[:, 4:], "T").paint((row, 4 + column), "G")
        assert gridlab.evaluate(lone).values[4, 0] == pytest.approx(1 / 81, abs=1e-6)
    errors = gridlab.compare("monte-carlo", episodes=400, seeds=300).curve("mc", "squared_error")
    assert_allclose(np.interp([100, 400], errors.x, errors.mean) ** 0.5, [0.036, 0.018], rtol=0.12)


def test_step_sizes():
    typical = gridlab.compare("step-sizes", metric="squared_error").curve("mc alpha=0.1", "squared_error").mean
    assert typical[10:].mean() ** 0.5 == pytest.approx(0.11, abs=0.01)
    for stepper, expected in zip(begin("step-sizes", "0.11", "0.75"), (0.75, 1), strict=True):
        won = stepper.step(count=500).result().world.paint((0, 0), GOAL)
        assert stepper.edit(won).finish().result().values[0, 1] == pytest.approx(expected, abs=0.04)


def test_td_zero():
    td, mc = begin("td-zero", "episode 4", "0.0456")
    assert mc.step().result().values[0, :4].all()
    assert td.step().result().values[0].tolist() == [0, 0, 0, 0.5, 0]
    assert first_change(td, (0, 0)) == (4, 0.0455625)


def test_bias_and_variance():
    begin("bias-and-variance", "after 20,", "0.02 against 0.11", "0.003 against 0.010")
    td_bias, td_variance, mc_bias, mc_variance = gridlab.compare("bias-and-variance").chart().series
    early = td_bias.x == 20
    assert_allclose([mc_bias.y[early], td_bias.y[early]], [[0.02], [0.11]], atol=0.008)
    assert_allclose([td_variance.y[-1], mc_variance.y[-1]], [0.003, 0.010], rtol=0.2)
    td, mc = td_bias.y + td_variance.y, mc_bias.y + mc_variance.y
    assert mc[early] < td[early]
    assert td[-1] < mc[-1]


def test_n_step_td():
    steppers = begin("n-step-td", "episode 8 for n = 1", "episode 3 for n = 3", "episode 1 for n = 8", "slip to 0.2")
    assert [first_change(stepper, (0, 0))[0] for stepper in steppers] == [8, 3, 1]
    lesson = read_setup("n-step-td")
    slippery = gridlab.compare(lesson.replace(world=lesson.world.replace(slip=0.2)), plot="bias-variance")
    one, three, eight = (slippery.curve(run, "variance").mean[25:].mean() for run in slippery.labels)
    assert one < three < eight


def test_action_values():
    (stepper,) = begin("action-values", "worth −1", "left is best, at 0.59049")
    assert stepper.steer("right").steer("right").steer("right").result().curves["return"][1] == pytest.approx(-0.81)
    assert_allclose(stepper.finish().result().q[1, 2], [0.9**6, -1, 0.9**6, 0.59049], atol=1e-4)


def test_importance_weights():
    ordinary, weighted = begin("importance-weights", "4 × 4 = 16")
    episode, estimate = first_change(ordinary, (1, 0))
    assert estimate == 16 / episode
    assert episode < 16, "the lesson's seed must show an estimate above 1"
    assert first_change(weighted, (1, 0)) == (episode, 1)


def test_sarsa_or_q_learning():
    steppers = begin("sarsa-or-q-learning", "−13", "−50", "−27")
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
