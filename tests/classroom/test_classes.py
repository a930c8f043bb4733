"""Files that define a class and never use it."""

import numpy as np
import pytest

import gridlab
from gridlab.classroom import check_file
from tests.classroom.solutions import saved

PLANNER = """
class ValueIteration:
    def __init__(self, env, theta=1e-9):
        self.env, self.theta, self.V = env, theta, dict.fromkeys(env.states, 0.0)

    def q(self, s, a):
        return sum(p * (r + self.env.gamma * self.V[t]) for p, t, r in self.env.outcomes(s, a))

    def solve(self):
        delta = 1
        while delta > self.theta:
            delta = 0
            for s in self.env.states:
                v = max(self.q(s, a) for a in self.env.actions)
                delta, self.V[s] = max(delta, abs(v - self.V[s])), v
        return self.V
"""
LEARNER = """
import numpy as np

class Agent:
    def __init__(self, n_states, n_actions, alpha=0.2, gamma=0.9):
        self.Q, self.alpha, self.gamma, self.epsilon = np.zeros((n_states, n_actions)), alpha, gamma, 1.0

    def act(self, s):
        return np.random.randint(self.Q.shape[1]) if np.random.rand() < self.epsilon else self.Q[s].argmax()

    def train(self, env, episodes):
        rewards = []
        for _ in range(episodes):
            (s, _), done = env.reset(), False
            while not done:
                a = self.act(s)
                t, r, ended, cut, _ = env.step(a)
                self.learn(s, a, r, t)
                s, done = t, ended or cut
            rewards.append(r)
            self.epsilon *= 0.99
        return rewards

class QLearningAgent(Agent):
    def learn(self, s, a, r, t):
        self.Q[s, a] += self.alpha * (r + self.gamma * self.Q[t].max() - self.Q[s, a])
"""


@pytest.mark.parametrize(
    "code",
    [
        PLANNER,
        PLANNER.replace("return self.V", ""),
        PLANNER.replace("return self.V", "    yield self.V"),
        PLANNER.replace("solve", "sweep_until_done"),
        PLANNER.replace("ValueIteration", "Solver").replace("solve", "value_iteration"),
        LEARNER,
    ],
    ids=["returns", "holds", "yields", "any method", "named method", "inherits"],
)
def test_a_right_class_passes(tmp_path, code):
    verdict = check_file(saved(tmp_path, code))
    assert verdict.passed, verdict.text


@pytest.mark.parametrize("code", [PLANNER, LEARNER], ids=["planner", "learner"])
def test_its_mistake_is_named(tmp_path, code):
    wrong = code.replace("self.env.gamma * ", "").replace("self.gamma * ", "")
    assert "discount is forgotten" in check_file(saved(tmp_path, wrong)).cause


def test_it_runs_as_an_algorithm(tmp_path):
    own = gridlab.run("lecture", saved(tmp_path, PLANNER)).values
    np.testing.assert_allclose(own, gridlab.run("lecture", "value-iteration").values, atol=1e-2)


def test_a_class_that_needs_something_unknown_is_told_what_to_add(tmp_path):
    with pytest.raises(gridlab.Error, match=r"line 2: .*ValueIteration\. Add a function value_iteration\(env\)"):
        check_file(saved(tmp_path, PLANNER.replace("env, theta=", "env, options, theta=")))


def test_an_epsilon_that_grows_fails_as_an_attribute_too(tmp_path):
    assert check_file(saved(tmp_path, LEARNER.replace("*= 0.99", "/= 0.99"))).topic == "acting"


@pytest.mark.parametrize("decimals", [2, 3, 4, 6])
def test_rounding_is_no_mistake_and_hides_none(tmp_path, decimals):
    code = LEARNER + f"        self.Q[s, a] = round(self.Q[s, a], {decimals})\n"
    assert check_file(saved(tmp_path, code)).passed
    assert "plain mean" in check_file(saved(tmp_path, code.replace("[t].max()", "[t].mean()"))).cause
