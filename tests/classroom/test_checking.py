import ast
import re
import threading
from pathlib import Path

import pytest

import gridlab
from gridlab.classroom import STARTERS, check_file, starter
from gridlab.errors import OwnFault
from gridlab.own import supervisor
from gridlab.wording import figure
from tests.classroom import solutions
from tests.classroom.solutions import BEST_NEXT, LOOK, saved, solved

VI, PE, PI, QL = "value-iteration", "policy-evaluation", "policy-iteration", "q-learning"
GREEDY_PLAN = f"            return {{s: max(env.actions, key=lambda a: {LOOK.format('a')}) for s in V}}"
AS_POLICY = {"        yield V\n": "", "            break": GREEDY_PLAN}
GREEDY_Q = "    return {s: max(env.actions, key=lambda a: Q[s, a]) for s in env.states}"
SCHEDULE = {"        s = env.reset()": "        s, ALPHA = env.reset(), (1 + episode) ** -0.55"}
RECOUNTED = {"moves = []": "moves, returns_seen = [], dict.fromkeys(V, 0)"}
LAST_VISITS = {
    "G = V[s] if": "seen = set(); G = V[s] if",
    "G; ret": "G\n            if s not in seen: seen.add(s); ret",
}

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
    ("mc", {"G = V[s] if truncated else 0.0": "G = G if episode else 0.0"}, "carried over"),
    ("mc", RECOUNTED, "one episode's returns alone"),
    ("mc", {"moves = []": "moves = moves if episode else []"}, "list of moves emptied"),
    ("td0", {"V[next_state]": "(reward if terminated else V[next_state])", "500": "12"}, "counted twice"),
    ("td0", {"follow_policy(env, s))": "random.choice(env.actions))"}, "not drawn by their chances"),
    ("td0", {"ALPHA = 0.1": "ALPHA = 1"}, "no step size"),
    ("td0", {"yield V": "yield {(c, r): v for (r, c), v in V.items()}"}, "swapped"),
    ("sarsa", {"(reward + env": "(env.gamma * reward + env"}, "applied to the reward"),
    ("sarsa", {"Q[next_state, next_action]": BEST_NEXT}, "This is Q-learning"),
    (QL, {BEST_NEXT: f"max(0, {BEST_NEXT})"}, "max starts at 0"),
    (QL, {f"{BEST_NEXT} - Q[s, a])": f"{BEST_NEXT}) - Q[s, a]"}, "outside α's bracket"),
    (QL, {"* (reward + env": "* (env"}, "reward is missing"),
    (QL, {"(s, a): 0.0": "(s, a): random.random()"}, "terminal is worth 0"),
    (QL, {"random.random() < EPSILON": "random.random() > EPSILON"}, "right way round"),
    (QL, {"random.choice(env.actions)": "random.choice(env.actions[:-1])"}, "leaves out an action"),
    ("sarsa", {"Q[next_state, next_action]": "Q[next_state, a]"}, "this move's action again"),
    ("td0", {"V[s] += ALPHA * (": "V[s] += (1 - ALPHA) * ("}, "changed places"),
]  # fmt: skip
CUTS = [
    ("mc", {"V[s] if truncated else 0.0": "0.0"}, "cut is taken for an end"),
    ("mc", {"        G = V[s] if": "        if truncated: yield V; continue\n        G = V[s] if"}, "thrown away"),
    ("td0", {"* V[next_state]": "* V[next_state] * (not truncated)"}, "cut is taken for an end"),
    ("td0", {"not (terminated or truncated)": "not terminated"}, "plays on"),
    (QL, {BEST_NEXT: f"{BEST_NEXT} * (not truncated)"}, "cut is taken for an end"),
]
REPORTED = {
    "first-of-two": "discount is forgotten",
    "mc-bootstraps": "It bootstraps",
    "one-episode": "return is indented",
    "q-targets-a-drawn-action": "some action of the next state",
    "sarsa-is-q-learning": "This is Q-learning",
    "sarsa-picks-the-worst": "picks the worst",
    "ten-sweeps": "after 10 sweeps",
}


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("reported").glob("*.py")), ids=lambda path: path.stem)
def test_reported_files_get_the_verdict_of_their_name(path):
    verdict, (kind, _, name) = check_file(path), path.stem.partition("-")
    assert verdict.passed == (kind == "right"), verdict.text
    assert REPORTED.get(name, "") in verdict.cause


@pytest.mark.parametrize(("name", "changes", "words"), CUTS)
def test_a_mishandled_cut_is_a_remark_unless_it_is_asked_for(tmp_path, name, changes, words):
    path = saved(tmp_path, solved(name, changes))
    lenient, strict = check_file(path), check_file(path, cuts=True)
    assert (lenient.passed, strict.passed) == (True, False)
    assert words in lenient.remarks[0]
    assert words in strict.cause


@pytest.mark.parametrize("name", ["mc", "td0", "sarsa", QL])
def test_a_well_handled_cut_passes_without_a_remark(tmp_path, name):
    verdict = check_file(saved(tmp_path, solved(name)), cuts=True)
    assert (verdict.passed, verdict.remarks) == (True, ())


def test_every_algorithm_and_every_table_of_a_file_is_checked(tmp_path):
    worst = GREEDY_PLAN.replace("max(", "min(").replace("return", "return V,")
    verdict = check_file(saved(tmp_path, solved(VI, AS_POLICY | {GREEDY_PLAN: worst}) + solved(QL)))
    assert [(part.algorithm, part.passed) for part in verdict.parts] == [(VI, False), (QL, True)]
    assert "policy is not greedy" in verdict.cause


def test_too_few_episodes_do_not_pass(tmp_path):
    verdict = check_file(saved(tmp_path, solved("td0", {"500": "1"})))
    assert (verdict.passed, verdict.topic) == (False, "evidence")


def test_the_first_wrong_update_can_be_worked_through(tmp_path):
    verdict = check_file(saved(tmp_path, solved("td0", {"env.gamma * V": "V"})))
    reward, ahead = (
        float(number.replace("−", "-")) for number in re.search(r"▶.*reward (\S+),.*held (\S+)", verdict.text).groups()
    )
    assert verdict.actual - verdict.expected == pytest.approx(0.1 * (1 - 0.8) * ahead, abs=1e-4)
    old = (verdict.actual - 0.1 * (reward + ahead)) / 0.9
    assert f"from {figure(round(old, 4))} to" in verdict.headline
    assert "but it should be" in verdict.headline


@pytest.mark.parametrize(
    ("changes", "first_visits", "alpha"),
    [
        (LAST_VISITS, True, None),
        (LAST_VISITS, True, 0.1),
        ({"env.gamma * G": "G"}, False, None),
        ({"G = V[s] if truncated else 0.0": "G = G if episode else 0.0"}, False, None),
        ({"G = V[s] if truncated else 0.0": "G = G if episode else 0.0"}, False, 0.1),
        ({"G = reward +": "G = (episode > 20) + reward +"}, False, 0.1),  # no known mistake, and late
    ],
)
def test_what_an_update_should_be_is_what_the_textbook_reaches(tmp_path, changes, first_visits, alpha):
    log = tmp_path / "episodes.txt"
    changes = changes | {
        "        yield V": f"        with open({str(log)!r}, 'a') as f: print(moves, file=f)\n        yield V"
    }
    changes |= {"/ returns_seen[s]": f"* {alpha}"} if alpha else {}
    verdict = check_file(saved(tmp_path, solved("mc", changes)))
    played, cell = re.search(r"in episode (\d+) .* V(\(.*?\))", verdict.headline).groups()
    value = count = 0
    for moves in map(ast.literal_eval, log.read_text().splitlines()[: int(played)]):
        visits = [t for t, (state, _) in enumerate(moves) if state == ast.literal_eval(cell)]
        for t in reversed(visits[:1] if first_visits else visits):
            count += 1
            value += (alpha or 1 / count) * (sum(0.8**k * r for k, (_, r) in enumerate(moves[t:])) - value)
    assert verdict.expected == pytest.approx(value)
    assert verdict.headline.endswith(f"= {figure(value)}.")


def test_no_number_is_given_for_an_update_whose_step_size_is_not_known(tmp_path):
    verdict = check_file(saved(tmp_path, solved("td0", SCHEDULE | {"env.gamma * V": "V"})))
    assert (verdict.passed, verdict.expected) == (False, None)
    assert "should be" not in verdict.headline


@pytest.mark.parametrize("names", ["p, r, t", "t, p, r"])
def test_an_outcome_unpacked_in_another_order_is_told_the_right_one(tmp_path, names):
    verdict = check_file(saved(tmp_path, solved(VI, {"for p, t, r in": f"for {names} in"})))
    assert "(probability, next state, reward)" in verdict.text
    assert "terminals too" not in verdict.text


def test_a_lecturers_world_is_tried_too(tmp_path):
    few_rows = saved(tmp_path, solved(VI, {"if env.is_terminal(s):": "if env.is_terminal(s) or s[0] > 2:"}))
    verdict = check_file(few_rows, worlds=["four-by-three", "lecture"])
    assert (verdict.passed, verdict.core, verdict.worlds) == (False, True, (True, False))
    assert f"It is right on “{gridlab.load('four-by-three').name}” too." in verdict.text
    assert check_file(saved(tmp_path, solved(QL)), worlds=["lecture", "four-by-three"]).worlds == (True, True)


NO_DISCOUNT, FLIPPED = {"env.gamma * max": "max"}, {"random.random() < EPSILON": "random.random() > EPSILON"}


@pytest.mark.parametrize(
    ("changes", "right"),
    [
        (NO_DISCOUNT, True),
        (FLIPPED, False),
        (NO_DISCOUNT | FLIPPED, False),
        ({"+= ALPHA * (": "+= (1 - ALPHA) * ("}, False),
        ({"        yield Q": GREEDY_Q.replace("max(", "min(")}, False),
    ],
)
def test_a_learner_is_right_on_a_lecturers_world_only_if_its_fault_has_no_effect_there(tmp_path, changes, right):
    verdict = check_file(saved(tmp_path, solved(QL, changes)), worlds=["cliff"])  # where γ is 1
    assert (verdict.passed, verdict.worlds) == (False, (right,))


def test_gridlabs_own_faults_are_not_the_students(tmp_path, monkeypatch):
    path = saved(tmp_path, solved(VI))
    with monkeypatch.context() as patch:
        patch.setattr(supervisor, "_printable", lambda message: 1 / 0)
        with pytest.raises(OwnFault, match="inside GridLab"):
            check_file(path)
    with monkeypatch.context() as patch:
        patch.setattr(supervisor, "_LAUNCH", supervisor._LAUNCH.replace("c.main()", "c.attempt = None; c.main()"))
        with pytest.raises(OwnFault, match="inside GridLab"):
            check_file(path)
    monkeypatch.setattr(supervisor, "_LAUNCH", "import no_such_module")
    with pytest.raises(OwnFault, match="could not start"):
        check_file(path)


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


@pytest.mark.parametrize("name", [VI, "td0", "sarsa"])
def test_an_unknown_mistake_is_placed_in_its_part(tmp_path, name):
    verdict = check_file(saved(tmp_path, solved(name, {" + env.gamma": " + 3 + env.gamma"})))
    assert (verdict.passed, verdict.topic) == (False, "target")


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


def test_a_planner_may_allow_itself_endless_sweeps(tmp_path):
    text = solved("value-iteration")
    endless = re.sub(r"(?m)^(def \w+\(env.*)\):", r"\1, max_iterations=1e999):", text)
    assert endless != text
    assert check_file(saved(tmp_path, endless)).passed


BY_MATRIX = """
import numpy as np

def value_iteration(env, gamma=0.9):
    T, R, V = np.zeros((env.nS, env.nA, env.nS)), np.zeros((env.nS, env.nA)), np.zeros(env.nS)
    for s, a in np.ndindex(R.shape):
        for p, t, r, done in env.P[s][a]:
            T[s, a, t] {sign} p
            R[s, a] += p * r
    for _ in range(2000):
        Q = R + gamma * T @ V
        V = Q.max(1)
    {result}
    return {name}
"""


@pytest.mark.parametrize(("name", "result"), [("V", ""), ("policy", "policy = Q.argmax(1)")])
def test_a_next_state_that_is_listed_twice_must_be_added_up(tmp_path, name, result):
    right, wrong = (
        check_file(saved(tmp_path, BY_MATRIX.format(sign=sign, name=name, result=result))) for sign in ("+=", "=")
    )
    assert (right.passed, wrong.passed) == (True, False)
    assert "the same next state twice" in wrong.text


LEAVES_EARLY = """
import random
from collections import defaultdict

def q_learning(env, episodes=300, alpha=0.1):
    Q = defaultdict(float)
    for _ in range(episodes):
        s = env.reset()
        while True:
            a = random.choice(env.actions)
            ahead, r, terminated, truncated = env.step(a)
            if terminated or truncated:
                break
            Q[s, a] += alpha * (r + env.gamma * max(Q[ahead, b] for b in env.actions) - Q[s, a])
            s = ahead
    return Q
"""


def test_a_last_move_that_is_skipped_is_named_though_a_dict_has_no_terminals(tmp_path):
    assert check_file(saved(tmp_path, LEAVES_EARLY)).cause == "The move that ends an episode is not learned from."
