"""Homework as one script or notebook, which holds several algorithms as bare loops."""

import pytest

from gridlab.classroom import check_file
from tests.classroom.solutions import saved

TOP = """
import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
alpha, gamma, epsilon = 0.1, 0.95, 0.2
Q_on = np.zeros((env.observation_space.n, env.action_space.n))
Q_off = np.zeros_like(Q_on)

def choose(row):
    return env.action_space.sample() if np.random.rand() < epsilon else np.argmax(row)
"""
SARSA = """
for _ in range(4000):
    s, _ = env.reset()
    a, done = choose(Q_on[s]), False
    while not done:
        t, r, terminated, truncated, _ = env.step(a)
        b = choose(Q_on[t])
        Q_on[s, a] += alpha * (r + gamma * Q_on[t, b] - Q_on[s, a])
        s, a, done = t, b, terminated or truncated
"""
Q_LEARNING = """
for _ in range(4000):
    s, _ = env.reset()
    done = False
    while not done:
        a = choose(Q_off[s])
        t, r, terminated, truncated, _ = env.step(a)
        Q_off[s, a] += alpha * (r + gamma * Q_off[t].max() - Q_off[s, a])
        s, done = t, terminated or truncated
"""
PLANNER = """
def value_iteration(env, gamma=0.9):
    V, P = np.zeros(env.observation_space.n), env.unwrapped.P
    for _ in range(1000):
        for s in P:
            V[s] = max(sum(p * (r + gamma * V[t] * (not done)) for p, t, r, done in P[s][a]) for a in P[s])
    return V

V = value_iteration(env)
"""
ALONE = TOP.replace("Q_off = np.zeros_like(Q_on)", "").replace("Q_on", "Q_off") + Q_LEARNING


def verdicts(tmp_path, code, *algorithms):
    parts = check_file(saved(tmp_path, code), algorithm=algorithms).parts
    assert [part.algorithm for part in parts] == list(algorithms)
    return parts


@pytest.mark.parametrize("loops", [SARSA + Q_LEARNING, Q_LEARNING + SARSA], ids=["sarsa first", "sarsa last"])
def test_each_algorithm_is_found_in_its_own_loop(tmp_path, loops):
    sarsa, q_learning, expected = verdicts(tmp_path, TOP + loops, "sarsa", "q-learning", "expected-sarsa")
    assert (sarsa.passed, q_learning.passed, expected.passed) == (True, True, False)
    line = (TOP + loops).partition(Q_LEARNING)[0].count("\n") + 2
    assert f"line {line} is right" in q_learning.headline


def test_a_wrong_loop_gets_its_own_cause(tmp_path):
    sarsa, q_learning = verdicts(tmp_path, TOP + SARSA + Q_LEARNING.replace("gamma * ", ""), "sarsa", "q-learning")
    assert (sarsa.passed, q_learning.passed) == (True, False)
    assert q_learning.cause.startswith("The discount is forgotten")


def test_a_loop_is_found_beside_another_algorithm_s_function(tmp_path):
    code = ALONE.replace(Q_LEARNING, PLANNER + Q_LEARNING)
    assert all(part.passed for part in verdicts(tmp_path, code, "value-iteration", "q-learning"))


def test_a_learner_is_not_judged_as_the_planner_that_is_missing(tmp_path):
    planner, learner = verdicts(tmp_path, ALONE, "value-iteration", "q-learning")
    assert (planner.passed, learner.passed) == (False, True)
    assert "no function that is named after value-iteration" in planner.text


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("Q_off[t].max()", "Q_off.max()", "whole table"),
        ("        s, done =", "        Q_off[s, a] = round(Q_off[s, a], 1)\n        s, done =", "one decimal"),
        ("    s, _ =", "    Q_off = np.zeros_like(Q_off)\n    s, _ =", "made anew"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, cause):
    (verdict,) = verdicts(tmp_path, ALONE.replace(right, wrong), "q-learning")
    assert not verdict.passed
    assert cause in verdict.cause
