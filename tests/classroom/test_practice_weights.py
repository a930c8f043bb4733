import numpy as np
import pytest

import gridlab
from gridlab.classroom.practice import Quiz
from gridlab.classroom.practice_answers import judge
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.runs.run import Run


def asked(run):
    search = Quiz(run).find()
    try:
        while True:
            if (step := next(search)) is not None:
                run.advance(Moment(step=step))
    except StopIteration as found:
        return found.value


@pytest.fixture(scope="module")
def question():
    """V(0) = 3·2 + 1·1 = 7 and V(1) = 3·5 = 15, so δ = 1 + 0.8·15 − 7 = 6."""
    two = gridlab.MDP.from_arrays([[[0, 1]], [[0, 1]]], [1, 0], gamma=0.8, start=[1, 0])
    return asked(Run(Task(two.with_features([[2, 1], [5, 0]], weights=[3, 1])), "td0", {"alpha": 0.1}))


def test_it_asks_for_the_weight_that_moves_most(question):
    assert (question.symbol, judge(question, "3 + 0.1*6*2").right) == ("w₁", True)
    assert str(question.hint.steps[-1]) == "w₁ ← 3 + 0.1·[1 + 0.8·15 − 7]·2"
    assert question.posed().spread is None


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3 + 0.1*6", "feature is left out"),
        ("7 + 0.1*6*(2*2 + 1)", "new estimate"),
        ("3 + 0.1*(13 - 3)*2", "against the weight"),
        ("0.1*6*2", "step alone"),
        ("3 + 0.1*6/2", "divided"),
        ("3 + 0.1*6*(2 - 0.8*5)", "semi-gradient"),
        ("3 + 0.1*(1 + 15 - 7)*2", "γ"),
    ],
)
def test_known_mistakes_are_named(question, typed, cause):
    reply = judge(question, typed)
    assert (reply.right, cause in reply.text) == (False, True), reply.text


@pytest.mark.parametrize("name", ["td0", "n-step-td", "off-policy-td", "sarsa", "q-learning"])
@pytest.mark.parametrize("kind", ["tiles", "fourier"])
def test_the_answer_is_the_weight_after_the_move(name, kind):
    run = Run(Task(gridlab.load("corners")), name, {"features": kind} | ({"n": 2} if name == "n-step-td" else {}))
    run.advance(Moment(step=41))
    question = asked(run)
    before = run.process.weights
    run.advance(Moment(step=question.step))
    moved = np.unravel_index(abs(run.process.weights - before).argmax(), before.shape)
    assert abs(question.answer - question.old) == pytest.approx(abs(run.process.weights - before)[moved], abs=1e-4)
    assert question.answer in run.process.weights
    assert judge(question, repr(question.result)).right
