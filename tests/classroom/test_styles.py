"""Ways in which students write, and worlds that lecturers add, that must not sway a verdict."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest

import gridlab
from gridlab.classroom import check_file, examiner
from tests.classroom.solutions import saved

STYLES = Path(__file__).parent / "styles"


@pytest.mark.parametrize("name", ["history", "agent", "double-q"])
def test_right_code_passes(name):
    verdict = check_file(STYLES / f"right-{name}.py")
    assert verdict.passed, verdict.text


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("policy-not-copied", "a copy of the old one"),
        ("whole-numbers", "whole numbers"),
        ("counts-by-state", "counted by state"),
        ("chances", "less than 1"),
        ("shared-row", "share one row"),
        ("undivided", "more than 1"),
        ("one-table-twice", "always the same"),
        ("returns-reversed", "reverse order"),
        ("any-for-all", "not improved until"),
    ],
)
def test_a_mistake_is_named(name, cause):
    verdict = check_file(STYLES / f"wrong-{name}.py")
    assert not verdict.passed
    assert cause in verdict.cause


HISTORY = """
import numpy as np

def value_iteration(R, T, gamma):
    V, V_all = np.zeros(len(R)), []
    for _ in range(900):
        V_all.append(V)
        V = (R + gamma * T @ V).max(1)
    return V, V_all
"""


def test_a_history_is_not_taken_for_action_values(tmp_path):
    verdict = check_file(saved(tmp_path, HISTORY))
    assert verdict.passed, verdict.text


def test_a_history_does_not_excuse_values_of_the_wrong_size(tmp_path):
    verdict = check_file(saved(tmp_path, HISTORY.replace("return V,", "return V[1:],")))
    assert not verdict.passed


def test_code_that_waits_for_a_terminal_is_not_blamed_for_a_world_without_one():
    verdict = check_file(STYLES / "right-ignores-cuts.py", worlds=["jumps"])
    assert verdict.passed, verdict.text
    assert "cut" in verdict.remarks[0]
    assert not check_file(STYLES / "right-ignores-cuts.py", worlds=["jumps"], cuts=True).passed


def test_a_world_on_which_right_code_may_never_stop_is_refused():
    with pytest.raises(gridlab.Error, match="may start from a policy that never finishes"):
        check_file(STYLES / "wrong-policy-not-copied.py", worlds=["cliff"])


def test_a_machine_that_sleeps_fails_nobody(tmp_path, monkeypatch):
    class Clock:
        monotonic = itertools.count(0, 3600).__next__

    monkeypatch.setattr(examiner, "time", Clock)
    assert check_file(saved(tmp_path, HISTORY)).passed


ONE_MOVE = """
import random
from collections import defaultdict
import numpy as np

def q_learning(env, start=7.0):
    Q = defaultdict(lambda: {default})
    s = env.reset()
    env.step(env.actions[0])
    Q[{entry} = random.random()
    return Q
"""


@pytest.mark.parametrize(
    ("default", "entry", "shown"),
    [
        ("start", "s, env.actions[0]]", 7),
        ("np.full(len(env.actions), 7.0)", "s][0]", 7),
        ("{a: 7.0 for a in env.actions}", "s][env.actions[0]]", 7),
        ("defaultdict(lambda: 7)", "s][env.actions[0]]", 7),
        ("random.random()", "s, env.actions[0]]", 0),
    ],
)
def test_a_defaultdict_shows_its_default_and_no_draw_is_used_up(tmp_path, default, entry, shown):
    run = gridlab.run("lecture", saved(tmp_path, ONE_MOVE.format(default=default, entry=entry)), seed=3)
    assert np.ravel(run.values)[[1, 2, 15]].tolist() == [shown, shown, 0]
    assert random.Random(3).random() in np.asarray(run.q)


def test_double_q_learning_needs_a_step_size_for_each_table(tmp_path):
    right = (STYLES.parent / "samples" / "double-q--gymnasium-two-tables.py").read_text()
    verdict = check_file(saved(tmp_path, right.replace("alpha * (target - Q1[s, a])", "target - Q1[s, a]")))
    assert not verdict.passed
    assert "no step size" in verdict.cause
