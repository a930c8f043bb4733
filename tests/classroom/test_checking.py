import threading

import pytest

import gridlab
from gridlab.classroom import STARTERS, check_file, starter
from tests.classroom import solutions
from tests.classroom.solutions import BEST_NEXT, LOOK, saved, solved

VI, PE, PI, QL = "value-iteration", "policy-evaluation", "policy-iteration", "q-learning"
GREEDY_PLAN = f"            return {{s: max(env.actions, key=lambda a: {LOOK.format('a')}) for s in V}}"
AS_POLICY = {"        yield V\n": "", "            break": GREEDY_PLAN}
GREEDY_Q = "    return {s: max(env.actions, key=lambda a: Q[s, a]) for s in env.states}"
SCHEDULE = {"        s = env.reset()": "        s, ALPHA = env.reset(), (1 + episode) ** -0.55"}

CORRECT = {
    **{name: solved(name) for name in STARTERS},
    "backward and loose": solved(VI, {"for s in env.states:": "for s in reversed(env.states):", "1e-6": "0.1"}),
    "plan as a policy": solved(VI, AS_POLICY),
    "synchronous action values": solutions.SYNCHRONOUS_Q,
    "with a helper": solutions.WITH_A_HELPER,
    "linear solve": solutions.LINEAR_SOLVE,
    "first visits, few episodes": solutions.FIRST_VISIT_LISTS,
    "far from converged": solved("td0", {"500": "10", "ALPHA = 0.1": "ALPHA = 0.013"}),
    "slow from 0.5": solved("td0", {"{s: 0.0": "{s: 0.5 * (not env.is_terminal(s))", "500": "20"}),
    "td0 with a schedule": solved("td0", SCHEDULE),
    "sarsa with a schedule, exploring much": solved("sarsa", SCHEDULE | {"EPSILON = 0.1": "EPSILON = 0.6"}),
    "optimistic": solved(QL, {"(s, a): 0.0": "(s, a): 0 if env.is_terminal(s) else 15"}),
    "learned policy": solved(QL, {"        yield Q": GREEDY_Q}),
}
FAULTY = [
    (VI, {"env.gamma * V[t]": "V[t]"}, "discount is forgotten"),
    (PE, {"env.gamma * V[t]": "V[t]"}, "discount is forgotten"),
    (PI, {"r + env.gamma * V[t]": "env.gamma * (r + V[t])"}, "applied to the reward"),
    (VI, {"r + env.gamma * V[t]": "env.gamma * r + V[t]"}, "applied to the reward"),
    (VI, {"env.gamma * V[t]": "0.9 * V[t]"}, "fixed at 0.9"),
    (VI, {" in env.actions)": " in env.actions); new_value = max(0, new_value)"}, "max starts at 0"),
    (VI, {"abs(new_value - V[s])": "new_value - V[s]"}, "absolute value"),
    (PE, {"abs(new_value - V[s])": "V[s] - new_value"}, "absolute value"),
    (PI, {"abs(new_value - V[s])": "new_value - V[s]"}, "absolute value"),
    (VI, {"if largest_change < THETA": "if True"}, "first sweep"),
    (VI, {"p * (r": "(r", "env.outcomes(s, a))": "env.outcomes(s, a)[:1])"}, "Slip is ignored"),
    (VI, {"V[t]": "(r if env.is_terminal(t) else V[t])"}, "counted twice"),
    (VI, {"yield V": "yield {(c, r): v for (r, c), v in V.items()}"}, "swapped"),
    (PE, {"c * sum": "0.25 * sum"}, "policy is ignored"),
    ("mc", {"env.gamma * G": "G"}, "discount is forgotten"),
    ("mc", {"V[s] if truncated else 0.0": "0.0"}, "cut is taken for an end"),
    ("td0", {"* V[next_state]": "* V[next_state] * (not truncated)"}, "cut is taken for an end"),
    ("td0", {"V[next_state]": "(reward if terminated else V[next_state])", "500": "12"}, "counted twice"),
    ("mc", {"        G = V[s] if": "        if truncated: yield V; continue\n        G = V[s] if"}, "thrown away"),
    ("td0", {"follow_policy(env, s))": "random.choice(env.actions))"}, "not drawn by their chances"),
    ("td0", {"ALPHA = 0.1": "ALPHA = 1"}, "no step size"),
    ("td0", {"yield V": "yield {(c, r): v for (r, c), v in V.items()}"}, "swapped"),
    ("sarsa", {"(reward + env": "(env.gamma * reward + env"}, "applied to the reward"),
    ("sarsa", {"Q[next_state, next_action]": BEST_NEXT}, "This is Q-learning"),
    (QL, {BEST_NEXT: f"max(0, {BEST_NEXT})"}, "max starts at 0"),
    (QL, {BEST_NEXT: f"{BEST_NEXT} * (not truncated)"}, "cut is taken for an end"),
]  # fmt: skip


@pytest.mark.parametrize("style", CORRECT)
def test_correct_solutions_pass(tmp_path, style):
    verdict = check_file(saved(tmp_path, CORRECT[style]))
    assert verdict.passed, verdict.text


@pytest.mark.parametrize(("name", "changes", "cause"), FAULTY, ids=[f"{name}: {cause}" for name, _, cause in FAULTY])
def test_known_mistakes_are_named(tmp_path, name, changes, cause):
    verdict = check_file(saved(tmp_path, solved(name, changes)))
    assert not verdict.passed
    assert cause in verdict.cause, verdict.text
    assert verdict.cause in verdict.text


@pytest.mark.parametrize("name", STARTERS)
def test_an_untouched_starter_runs_and_fails(tmp_path, name):
    verdict = check_file(saved(tmp_path, starter(name)))
    assert (verdict.passed, verdict.actual) == (False, 0)
    assert "still 0" in verdict.cause


def test_the_smallest_world_and_its_numbers_are_shown(tmp_path):
    verdict = check_file(saved(tmp_path, solved(VI, {"env.gamma * V[t]": "V[t]"})))
    # Two moves from a reward of 40 at γ = 0.8. One move away, the discount has no say.
    assert (verdict.world.shape, verdict.cell) == ((1, 3), (0, 2))
    assert (verdict.expected, verdict.actual) == pytest.approx((32, 40))


@pytest.mark.parametrize(
    "text",
    [
        solved(VI, {"(r + env": "(r + 3 + env"}),
        solved("td0", {"(reward + env": "(reward + 3 + env"}),
        solved("sarsa", {"Q[next_state, next_action]": "Q[next_state, a]"}),
    ],
    ids=[VI, "td0", "sarsa"],
)
def test_no_cause_is_claimed_for_an_unknown_mistake(tmp_path, text):
    verdict = check_file(saved(tmp_path, text))
    assert (verdict.passed, verdict.cause) == (False, "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (solved(VI, AS_POLICY | {"p * (r": "(r", "env.outcomes(s, a))": "env.outcomes(s, a)[:1])"}), "earns"),
        (solved(QL, {"EPSILON = 0.1": "EPSILON = 0"}), "never explored"),
        ("def td0(env):\n    return {}\n", "makes no move"),
        ("def value_iteration(env):\n    return 1 / 0\n", "line 2: ZeroDivisionError"),
        ("def policy_evaluation(env):\n    return {s: 'up' for s in env.states}\n", "gives actions"),
    ],
    ids=lambda text: text[-16:],
)
def test_other_failures_say_what_happened(tmp_path, text, words):
    verdict = check_file(saved(tmp_path, text))
    assert not verdict.passed
    assert words in verdict.headline


def test_an_endless_loop_meets_the_time_limit_or_a_cancel(tmp_path):
    path = saved(tmp_path, "def value_iteration(env):\n    while True: pass\n")
    assert "did not finish" in check_file(path, seconds=0.3).text
    cancel = threading.Event()
    cancel.set()
    assert "cancelled" in check_file(path, seconds=1000, cancel=cancel).text


def test_an_algorithm_without_a_check_is_refused(tmp_path):
    with pytest.raises(gridlab.Error, match="no check for dyna-q"):
        check_file(saved(tmp_path, "def dyna_q(env): pass"))
