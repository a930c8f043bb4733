"""Ways in which people really write their code. Each case changes a few words of one plain Q-learning."""

import pytest

from gridlab.classroom.checking import check_file

PLAIN = """
import random
import gymnasium as gym
import numpy as np

def q_learning(env, episodes=500, alpha=0.1, gamma=0.9, epsilon=0.1):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for episode in range(episodes):
        s, info = env.reset()
        done = False
        while not done:
            a = env.action_space.sample() if random.random() < epsilon else int(np.argmax(Q[s]))
            ahead, r, done, _, info = env.step(a)
            Q[s, a] += alpha * (r + gamma * Q[ahead].max() - Q[s, a])
            s = ahead
    return Q
"""
ZEROS = "np.zeros((env.observation_space.n, env.action_space.n))"
CHOICE = "env.action_space.sample() if random.random() < epsilon else int(np.argmax(Q[s]))"
TRIAL_RUN = """\
        if episode % 10 == 0:
            (s, info), done = env.reset(), False
            while not done:
                s, r, done, _, info = env.step(int(np.argmax(Q[s])))
    return Q"""
SWEEPS = """
import gym
env = gym.make("FrozenLake-v1")
gamma = 0.9
V = [0.0] * env.nS
for i in range(1000):
    old = list(V)
    for i in range(env.nS):
        V[i] = max(sum(p * (r + gamma * old[t]) for p, t, r, _ in env.P[i][a]) for a in range(env.nA))
    if max(new - one for new, one in zip(V, old)) < 1e-6:
        break
"""

RIGHT = {
    "γ under any name": {"gamma=0.9, ": "", "    Q = ": "    y = 0.95\n    Q = ", "gamma *": "y *"},
    "γ from argparse": {
        "gamma=0.9, ": "",
        "def ": "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--gamma', default=0.9)\n"
        "args = parser.parse_args([])\ndef ",
        "gamma *": "args.gamma *",
    },
    "trial runs from the start": {"    return Q": TRIAL_RUN},
    "an environment of its own": {"env, episodes": "episodes", "    Q = ": "    env = gym.make('Taxi-v3')\n    Q = "},
    "a count as a power": {"episodes=500, ": "", "range(episodes)": "range(1, 10**9 + 1)"},
    "a count under any name": {"episodes=500": "games=1_000_000_000", "range(episodes)": "range(games + 1)"},
    "settings that a caller holds": {
        "episodes=500": "least, episodes=500",
        "< epsilon": "< max(least, epsilon)",
        "    return Q": "    return Q\n\ndef experiment(floor=0.05):\n    q_learning(gym.make('Taxi-v3'), floor)",
    },
    "fading noise": {", epsilon=0.1": "", CHOICE: "int(np.argmax(Q[s] + np.random.randn(4) / (episode + 10)))"},
    "a mask of actions": {"sample()": "sample(info['action_mask'])"},
    "pandas rows in another order": {
        ZEROS: "pd.DataFrame(0.0, range(env.observation_space.n)[::-1], range(4))",
        "gymnasium as gym": "pandas as pd",
        "Q[": "Q.loc[",
    },
}
WRONG = {
    "γ above 1": ({"gamma=0.9, ": "", "    Q = ": "    gamma = 99\n    Q = "}, "what follows the reward"),
    "a greedy first move": (
        {
            "< epsilon": "< epsilon and later",
            "done = False": "done = later = False",
            "s = ahead": "s, later = ahead, 1",
        },
        "first action",
    ),
    "greedy from random values": (
        {ZEROS: "np.random.rand(env.observation_space.n, 4)", "epsilon=0.1": "", CHOICE: "int(np.argmax(Q[s]))"}
        | {".max()": ".max() * (not done)", "alpha=0.1": "alpha=0.4"},
        "keeps to one action",
    ),
    "every other episode": ({"Q[s, a] +=": "if episode % 2: Q[s, a] +="}, "left out"),
    "a fixed first state": ({"done = False": "done, s = False, 0"}, "env.reset()"),
    "a start that it sets": ({"done = False": "done = False; env.unwrapped.s = 0"}, "env.reset()"),
    "Blackjack's states": ({"done = False": "done, hand = False, s[0]"}, "one number"),
    "actions first": ({"return Q": "return Q.T"}, "state first"),
}


def checked(folder, text, changes, algorithm=None):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (folder / "mine.py").write_text(text, encoding="utf-8")
    return check_file(folder / "mine.py", algorithm=algorithm)


@pytest.mark.parametrize("way", RIGHT)
def test_right_code_passes(tmp_path, way):
    verdict = checked(tmp_path, PLAIN, RIGHT[way])
    assert verdict.passed, verdict.text


@pytest.mark.parametrize("way", WRONG)
def test_other_code_is_told_what_to_change(tmp_path, way):
    changes, advice = WRONG[way]
    verdict = checked(tmp_path, PLAIN, changes)
    assert not verdict.passed
    assert advice in verdict.cause, verdict.text


@pytest.mark.parametrize("target", ["max", "min"])
def test_a_script_of_several_runs_is_judged_by_its_first(tmp_path, target):
    changes = {
        "def q_learning(env, episodes=500, alpha=0.1, gamma=0.9, epsilon=0.1):": "env = gym.make('Taxi-v3')\n"
        "episodes, alpha, gamma, epsilon = 500, 0.1, 0.9, 0.1\nfor run in range(3):",
        "    return Q": "",
        ".max()": f".{target}()",
    }
    assert checked(tmp_path, PLAIN, changes, "q-learning").passed == (target == "max")


def test_a_loop_that_is_not_found_gives_no_false_cause(tmp_path):
    assert "absolute value" in checked(tmp_path, SWEEPS, {}, "value-iteration").cause


def test_a_max_from_zero_is_named_beside_another_mistake(tmp_path):
    changes = {"V[i] = max(": "V[i] = max(0, *(", "range(env.nA))": "range(env.nA)))", "env.P[i][a]": "env.P[i][a][:1]"}
    assert "start at 0" in checked(tmp_path, SWEEPS, changes, "value-iteration").cause
