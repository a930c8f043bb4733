import math
import random
import re
from fractions import Fraction

import numpy as np
import pytest

import gridlab
from gridlab.algorithms import catalogue
from gridlab.answers import read_answer
from gridlab.classroom.practice import Quiz
from gridlab.classroom.practice_answers import judge
from gridlab.classroom.practice_question import Question
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.explain.explanation import Explanation
from gridlab.runs.run import Run
from tests.algorithms.cases import taken


def next_question(quiz):
    search = quiz.find()
    try:
        while True:
            if (step := next(search)) is not None:
                quiz.run.advance(Moment(step=step))
    except StopIteration as end:
        return end.value


def questions(problem, algorithm, count, **settings):
    quiz = Quiz(Run(Task(problem), algorithm, settings))
    while count and (question := next_question(quiz)):
        assert quiz.run.now.step == question.step - 1
        yield question
        quiz.done(question)
        quiz.run.advance(Moment(step=question.step))
        count -= 1


def number(text):
    return float(Fraction(text.replace("−", "-")))


def backup_by_hand(question, given, rows):
    """Each action's worth, and the new value."""
    q, policy, loop, action = {}, {}, 0, None
    for row in rows:
        action, chance = row.get("a") or action, number(row.get("p", "1"))
        ahead = row.get("V(s′)") or row["max Q(s′, a)"]
        loop += chance * (ahead == question.symbol)
        value = 0 if ahead == question.symbol else number(ahead)
        q[action] = q.get(action, 0) + chance * (number(row["r"]) + given["γ"] * value)
        if row.get("π(a | s)"):
            policy[action] = number(row["π(a | s)"])
    target = sum(policy[a] * q[a] for a in q) if policy else max(q.values()) / (1 - given["γ"] * loop)
    old = given.get(f"old {question.symbol}")
    return q, target if old is None else old + given["α"] * (target - old)


def by_hand(question, space):
    """From the rule, the sentences and the numbers, as they are written."""
    given = {one.name: number(one.text) for one in question.given}
    rows = [{one.name: one.text for one in row} for row in question.table]
    rule, story = question.posed().rule, " ".join(question.story)
    if "Rmax" in given:
        counted = re.search(r"count (\d+) such", story)
        return given["Rmax"] * (int(counted[1]) if counted else 1 / (1 - given["γ"]))
    if "β" in given:
        olds = [value for name, value in given.items() if name.startswith("old")]
        delta = given.get("G", given.get("R")) + given.get("γ", 0) * given.get("V(S′)", 0) - sum(olds[1:])
        chance = next(value for name, value in given.items() if name.startswith("π"))
        return olds[0] + given["β"] * given["γᵗ"] * delta * (1 - chance) * given.get("x(S)", 1)
    if rows and "r" in rows[0]:
        q, new = backup_by_hand(question, given, rows)
        return max(question.choices, key=lambda name: q[space.sign(name)]) if question.choices else new
    tail = next((value for name, value in given.items() if re.match(r"V\(|Q.?\(|G′|best|expected", name)), 0)
    if rows:
        first, *second = ({row["a"]: number(row[title]) for row in rows} for title in [*rows[0]][1:])
        named = re.search(r"(?:next action is|goes to) (.+?)\.( |$)", story)
        pick = space.sign(named[1]) if named else max(first, key=first.get)
        if "chance" in rows[0]:
            tail = sum(first[a] * second[0][a] for a in first)
        else:
            tail = (second[0] if "argmax" in rule else first)[pick]
    for reward in reversed([value for name, value in given.items() if re.fullmatch("R.?", name)]):
        tail = reward + given["γ"] * tail
    target, old = tail + given.get("κ·√τ", 0), given[f"old {question.symbol}"]
    base = [value for name, value in given.items() if name.startswith("old")][-1]
    step = given.get("α", given.get("W / ΣW")) * given.get("trace e", 1)
    weight = given.get("ρ", given.get("W", 1))
    return old + (step * weight * (target - base) if "α·ρ" in rule else step * (weight * target - base))


def slippery():
    return gridlab.load("lecture").replace(slip=0.2, step_reward=-0.04)


CASES = [(name, {}) for name in catalogue()] + [
    ("value-iteration", {"order": "synchronous"}),
    ("off-policy-td", {"form": "book"}),
    ("off-policy-mc", {"weighting": "weighted"}),
    ("dyna-q", {"kappa": 0.01}),
    ("mc-control", {"max_episode_steps": 3}),
    ("sarsa", {"max_episode_steps": 3}),
    ("n-step-sarsa", {"n": 9}),
    ("reinforce", {"baseline": "none"}),
]


@pytest.mark.parametrize("world", ["grid", "student"])
@pytest.mark.parametrize(("algorithm", "settings"), CASES)
def test_what_is_shown_leads_to_the_update(world, algorithm, settings):
    problem = slippery() if world == "grid" else gridlab.load(world)
    if catalogue()[algorithm].learns:
        settings = settings | (taken(algorithm, init="random", m=2) if world == "grid" else {})
    asked = list(questions(problem, algorithm, 10, **settings))
    assert asked
    for question in asked:
        mine = by_hand(question, problem.space)
        assert judge(question, str(mine)).right, (question, mine)
        hint = question.posed(hinted=True)
        assert all(step.result is None for step in (*hint.steps, *(one.step for one in hint.options)))
        assert not any([hint.facts, hint.remarks, hint.diagram, *(one.winner for one in hint.options)])
        if not question.choices:
            results = {step.symbol: step.result for step in question.worked.steps}
            made = results[question.symbol].value if "β" in hint.rule else question.worked.update["new"]
            assert mine == pytest.approx(made, rel=0.011)
            assert question.answer not in (0, question.old)


@pytest.mark.parametrize(
    ("world", "algorithm"), [("gambler", "value-iteration"), ("gambler", "policy-evaluation"), ("bandit", "q-learning")]
)
def test_many_actions_still_make_a_short_question(world, algorithm):
    problem = gridlab.load(world)
    asked = list(questions(problem, algorithm, 4))
    assert len(asked) == 4
    for question in asked:
        assert len(question.table) <= 18
        assert judge(question, str(by_hand(question, problem.space))).right


def test_asking_changes_nothing_in_the_run():
    quiz = Quiz(Run(Task(slippery()), "dyna-q"))
    for _ in range(5):
        quiz.done(next_question(quiz))
    plain = Run(Task(slippery()), "dyna-q")
    for run in (quiz.run, plain):
        run.advance(Moment(step=200))
    assert np.array_equal(quiz.run.process.values, plain.process.values)


def test_a_run_without_rewards_has_no_question_and_stays_where_it_is():
    mdp = gridlab.MDP.from_function("a", {"a": {"go": [(1, "b", 0)]}}.get)
    quiz = Quiz(Run(Task(mdp), "td0", {"episodes": 20}))
    assert next_question(quiz) is None
    assert quiz.run.now.step == 0


def test_policy_iteration_comes_to_its_arrows_after_three_values():
    asked = list(questions(gridlab.load("lecture"), "policy-iteration", 4))
    assert [bool(one.choices) for one in asked] == [False, False, False, True]


def test_the_mistakes_of_a_td_update():
    # V(a) = V(b) = 2, and a leads to b for 1: 2 + 0.25·(1 + 0.8·2 − 2) = 2.15
    mdp = gridlab.MDP.from_function("a", {"a": {"go": [(1, "b", 1)]}, "b": {"go": [(1, "c", 5)]}}.get, gamma=0.8)
    first, second = questions(mdp, "td0", 2, alpha=0.25, init=2)
    assert judge(first, "2,15").right
    for typed, cause in {
        "2.25": "discount is forgotten",
        "2.10": "applied to the reward",
        "2.6": "the target",
        "2.65": "not subtracted",
        "2": "old value",
        "7": "no known mistake",
    }.items():
        assert judge(first, typed).right is False
        assert cause in judge(first, typed).text
    assert "counted twice" in judge(second, "2 + 0.25*(5 + 0.8*5 - 2)").text


def test_another_algorithms_target_is_told_as_the_students_own_slip():
    (question,) = questions(gridlab.load("cliff"), "expected-sarsa", 1, init="random", epsilon=0.5, alpha=0.5)
    given = {one.name.partition("(")[0]: float(one.text.replace("−", "-")) for one in question.given}
    best = max(float(row[1].text.replace("−", "-")) for row in question.table)
    reply = judge(question, f"{given['old Q']} + 0.5*({given['R']} + {best} - {given['old Q']})")
    assert reply.text.startswith("Not right. You used Q-learning's target: the best next action. It should use")


@pytest.mark.parametrize(
    ("order", "right", "wrong", "cause"),
    [("in-place", "2.5", "2", "in place"), ("synchronous", "2", "2.5", "synchronous")],
)
def test_the_other_sweeps_value_is_named(order, right, wrong, cause):
    outcomes = {"a": {"go": [(0.5, "b", 1), (0.5, "end", 1)]}, "b": {"go": [(1, "a", 2)]}}
    _, question = questions(gridlab.MDP.from_function("a", outcomes.get, gamma=0.5), "value-iteration", 2, order=order)
    assert judge(question, right).right
    assert cause in judge(question, wrong).text


def test_ignored_slip_is_named():
    outcomes = {"a": {"go": [(0.8, "b", 10), (0.2, "c", 0)], "wait": [(1, "c", 1)]}}
    (question,) = questions(gridlab.MDP.from_function("a", outcomes.get), "value-iteration", 1)
    assert judge(question, "8").right
    assert "Slip is ignored" in judge(question, "10").text
    assert "plain mean" in judge(question, "4.5").text


def made(answer, old, *mistakes):
    return Question("V", old, answer, [(one, "A slip.") for one in mistakes], Explanation("", ""), [], answer=answer)


@pytest.mark.parametrize(
    "typed", ["-0.67", "−0,667", "– .6667", "-2/3", "= -(1 + 1)/3", "2·[0,5 − 1]÷1.5", "-⅔", "-6.7e-1"]
)
def test_what_people_type_is_read(typed):
    assert judge(made(-2 / 3, 0), typed).right


@pytest.mark.parametrize(
    "typed", ["", "abc", "1/0", "9^9^9", "__import__('os')", "(" * 280, "1½", "nan", "1e999", "1 2"]
)
def test_what_is_no_number_is_no_answer(typed):
    with pytest.raises(Error, match="Type a number"):
        read_answer(typed)
    assert judge(made(1, 0), typed).right is None


def test_a_rough_number_gets_asked_for_more_digits():
    assert judge(made(0.729, 0), "0.7").right is None
    assert judge(made(0.729, 0), "0.73").right
    assert judge(made(0.729, 0.731), "0.73").right is None
    assert judge(made(0.729, 0, 0.727), "0.73").right is None
    assert judge(made(0.729, 0, 0.727), "0.729").right
    assert judge(made(0.9, 0, 1), "1").right is False


def test_no_rounded_mistake_passes_and_none_is_named_that_does_not_fit():
    draw = random.Random(1)
    for _ in range(2000):
        answer, decimals = draw.uniform(-3, 3), draw.randint(0, 5)
        wrong, other = (answer + draw.uniform(-1, 1) * 10 ** -draw.randint(0, 4) for _ in range(2))
        assert not judge(made(answer, 9, wrong), f"{wrong:.{decimals}f}").right
        if "A slip" in judge(made(answer, 9, wrong), typed := f"{other:.{decimals}f}").text:
            assert math.isclose(float(typed), wrong, abs_tol=0.51 * 10**-decimals)


def test_a_search_gives_up_where_no_update_makes_a_question():
    run = Run(Task(gridlab.load("short-corridor")), "reinforce", {"beta": 1e-12, "episodes": 100_000})
    for step in Quiz(run).find():  # the actor's steps are too small to ask about
        run.advance(Moment(step=step or run.now.step))
    assert 0 < run.now.iteration <= 500
