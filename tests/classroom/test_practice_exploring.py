"""Questions about exploring, worked out from nothing but what they show."""

import math

import pytest

import gridlab
from gridlab.answers import read_answer
from gridlab.classroom.practice_answers import judge
from gridlab.errors import Error
from tests.classroom.test_practice import by_hand, number, questions, slippery


def shown(question):
    given = {one.name: number(one.text) for one in question.given}
    return given, {row[0].text: {one.name: number(one.text) for one in row[1:]} for row in question.table}


def says(question, value):
    reply = judge(question, f"{value:.12g}")
    assert reply.right is False
    return reply.text


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "mc-control"])
@pytest.mark.parametrize("world", ["bandit", "grid"])
def test_softmax_asks_for_chances_between_updates(world, algorithm):
    problem = slippery() if world == "grid" else gridlab.load(world)
    asked = list(questions(problem, algorithm, 6, exploration="softmax", temperature=0.5, init="random"))
    assert [bool(one.asks) for one in asked] == [True, False] * 3
    for question in asked[::2]:
        (given, rows), own = shown(question), question.symbol[2:].partition(" | ")[0]
        weights = {a: math.exp(row["Q"] / 0.5) for a, row in rows.items()}
        chance = weights[own] / (sum(weights.values()) + given.get("sum of the 7 weights not listed", 0))
        assert chance == pytest.approx(question.answer, rel=1e-3)
        assert judge(question, f"{chance:.3g}").right
        assert "its weight" in says(question, weights[own])
        assert (question.posed(True).choice, len(question.worked.choice.rows)) == (None, len(problem.actions))


def test_softmax_of_large_values_fits_a_calculator():
    (question,) = questions(slippery(), "q-learning", 1, exploration="softmax", temperature=0.01, init=-50, gamma=1)
    assert "highest Q" in question.story[0]
    assert judge(question, question.hint.steps[0].formula.text).right


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
@pytest.mark.parametrize("world", ["bandit", "student"])
def test_ucb_asks_for_scores_and_picks(world, algorithm):
    asked = [one for one in questions(gridlab.load(world), algorithm, 12, exploration="ucb", c=2) if one.asks]
    assert [bool(one.choices) for one in asked[:4]] == [False, True] * 2
    for question in asked:
        given, rows = shown(question)
        scores = {a: row["Q"] + 2 * math.sqrt(math.log(given["t"]) / row["N"]) for a, row in rows.items()}
        if question.choices:
            right = {name for name in question.choices if judge(question, name).right}
            assert right == {a for a in scores if scores[a] == max(scores.values())}
            assert question.worked.choice.rows[question.worked.choice.taken][0] in right
        else:
            ((row,), (score,)) = rows.values(), scores.values()
            assert score == pytest.approx(question.answer, abs=1e-4)
            assert judge(question, question.hint.steps[0].formula.text).right
            assert "root is left out" in says(question, row["Q"] + 2 * math.log(given["t"]) / row["N"])
            assert "base 10" in says(question, row["Q"] + 2 * math.sqrt(math.log10(given["t"]) / row["N"]))


def test_epsilon_greedy_is_asked_about_updates_only():
    assert not any(one.asks for one in questions(slippery(), "q-learning", 4))


def test_a_shrinking_step_is_left_to_the_student():
    mdp = gridlab.MDP.from_function("a", {"a": {"go": [(0.5, "b", 1), (0.5, "b", 9)]}}.get)
    *_, question = questions(mdp, "td0", 3, alpha="1/n", alpha_power=0.7)
    given, _ = shown(question)
    assert ("α" in given, given["n"], given["w"]) == (False, question.step, 0.7)
    error = given["R"] - question.old
    assert judge(question, f"{question.old + error / question.step**0.7:.4f}").right
    assert "power is left out" in says(question, question.old + error / question.step)
    assert f"α = 1/{question.step}^0.7" in str(question.worked)


def test_r_max_asks_for_its_hope_and_then_for_what_it_knows():
    problem = gridlab.load("river-swim")
    hope, *later = questions(problem, "r-max", 8, m=5)
    known = [one for one in later if one.table]
    assert judge(hope, str(shown(hope)[0]["Rmax"] / 0.05)).right
    assert "one move's reward" in says(hope, shown(hope)[0]["Rmax"])
    assert len(known) > 3
    for question in known:
        assert [one.name for one in question.given] == ["γ"]
        assert by_hand(question, problem.space) == pytest.approx(question.answer, rel=0.01)


def test_an_answer_may_hold_roots_logarithms_and_powers_of_e():
    for text, value in {"2√(ln 9 / 4)": math.log(9) ** 0.5, "exp(1)/(1+e^1)": 1 / (1 + 1 / math.e), "2x√9": 6}.items():
        assert read_answer(text)[0] == pytest.approx(value)
    for text in ("ln(0)", "√(-1)", "exp(9999)", "abs(1)", "ln(1, 2, 3)", "e()"):
        with pytest.raises(Error, match="Type a number"):
            read_answer(text)
