"""A list with a number for each episode or sweep is no table, whatever it is called and however long it is."""

import numpy as np
import pytest

import gridlab
from gridlab.classroom import check_file
from tests.classroom.solutions import saved

LEARNER = """
import numpy as np
def q_learning(env, episodes=300, alpha=0.1, gamma=0.9, epsilon=0.2):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    {name} = {made}
    for k in range(episodes):
        s, _ = env.reset()
        done, G = False, 0
        while not done:
            a = env.action_space.sample() if np.random.rand() < epsilon else int(np.argmax(Q[s]))
            t, r, ended, cut, _ = env.step(a)
            Q[s, a] += alpha * (r + gamma * Q[t].max() * (not ended) - Q[s, a])
            s, done, G = t, ended or cut, G + r
        {name}{kept}
    best = Q.argmin(1)
    return Q, {name}
"""
PLANNER = """
import numpy as np
def value_iteration(env, gamma=0.9):
    nS, nA = env.observation_space.n, env.action_space.n
    V, moved = np.zeros(nS), []
    for sweep in range(2000):
        Q = np.array([[sum(p * (r + gamma * V[t] * (not end)) for p, t, r, end in env.P[s][a]) for a in range(nA)]
                      for s in range(nS)])
        moved.append(abs(Q.max(1) - V).max() + 0.5)
        V = Q.max(1)
        if moved[-1] < 0.5001 and sweep > nS:
            break
    policy, moved = Q.argmax(1), moved[: LENGTH]
    return policy, moved
"""
HISTORIES = [
    {"name": "rets", "made": "[]", "kept": ".append(G)"},
    {"name": "successes", "made": "[]", "kept": ".append(int(G > 0))"},
    {"name": "curve", "made": "np.zeros(episodes)", "kept": "[k] = G"},
    {"name": "max_q", "made": "[]", "kept": ".append(Q.max())"},
]


@pytest.mark.parametrize("history", [*HISTORIES, {"name": "start_value", "made": "[]", "kept": ".append(Q[0].max())"}])
def test_a_learner_passes_with_any_history(tmp_path, history):
    assert check_file(saved(tmp_path, LEARNER.format(**history))).passed


@pytest.mark.parametrize("episodes", [5, 16, 40])
@pytest.mark.parametrize("history", HISTORIES)
def test_a_history_is_not_shown_as_values_or_arrows(tmp_path, history, episodes):
    """The world has 16 cells."""
    plain = LEARNER.format(**history).replace(f"return Q, {history['name']}", "return Q")
    expected = gridlab.run("lecture", saved(tmp_path, plain, "plain.py"), episodes=episodes)
    result = gridlab.run("lecture", saved(tmp_path, LEARNER.format(**history)), episodes=episodes)
    np.testing.assert_array_equal(result.values, expected.values)
    np.testing.assert_array_equal(result.policy, expected.policy)


@pytest.mark.parametrize("length", ["3", "nS", "None"])
def test_a_planner_passes_with_any_history(tmp_path, length):
    assert check_file(saved(tmp_path, PLANNER.replace("LENGTH", length))).passed


def test_a_wrong_policy_of_an_unusual_name_is_still_judged(tmp_path):
    text = LEARNER.format(**HISTORIES[0]).replace("return Q, rets", "return Q, rets, best")
    assert "not greedy" in check_file(saved(tmp_path, text)).cause
