"""One's own learner is measured as a built-in is: against the same truth, and for as many moves."""

import numpy as np
import pytest

import gridlab
from gridlab import MDP


def linear(env, episodes=20):
    X, w = np.eye(env.nS), np.zeros(env.nS)
    for _ in range(episodes):
        (s, _), over = env.reset(), False
        while not over:
            t, r, over, _, _ = env.step(np.random.randint(env.nA))
            w += 0.1 * (r + env.gamma * X[t] @ w - X[s] @ w) * X[s]
            s = t
        yield X @ w


def by_episodes(env, episodes=1000):
    """It always takes the last action, with α = 1."""
    Q = np.zeros((env.nS, env.nA))
    for _ in range(episodes):
        (s, _), over = env.reset(), False
        while not over:
            t, r, ended, cut, _ = env.step(env.nA - 1)
            Q[s, -1] = r + env.gamma * Q[t].max()
            s, over = t, ended or cut
    return Q


def by_moves(env, total_steps=300):
    Q, (s, _) = np.zeros((env.nS, env.nA)), env.reset()
    for _ in range(total_steps):
        t, r, ended, cut, _ = env.step(env.nA - 1)
        Q[s, -1] = r + env.gamma * Q[t].max()
        s = env.reset()[0] if ended or cut else t
    return Q


def chain(length):
    """Each move leads on and pays 1, or 2 for the first action."""
    P = np.eye(length + 1, k=1)[:, None].repeat(2, 1)
    return MDP.from_arrays(P, P.sum(2) * [2, 1], gamma=1, start=np.eye(length + 1)[0], available=P.sum(2) > 0)


def test_a_learner_that_never_chooses_is_measured_against_its_policys_values():
    result = gridlab.run("random-walk", linear)
    errors = result.values.ravel()[1:6] - np.arange(1, 6) / 6
    assert result.curves["rms_error"][-1] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert "against the optimum" in gridlab.run("random-walk", by_episodes, episodes=1).summary


def test_a_comparison_says_when_its_errors_are_against_different_truths():
    def notes(other):
        return " ".join(gridlab.compare("random-walk", "td0", other, seeds=2, episodes=2, metric="rms_error").notes)

    assert "against its policy's values" in notes("q-learning")
    assert "against its policy's values" not in notes(linear)


@pytest.mark.parametrize("learner", [by_episodes, by_moves])
def test_a_limit_of_moves_may_fall_within_an_episode(learner):
    result = gridlab.run(chain(10), learner, steps=4)
    assert (result.steps, result.q[:6, 1].tolist()) == (4, [1, 1, 1, 1, 0, 0])
    assert "limit of moves" in result.summary


@pytest.mark.parametrize("learner", [by_episodes, by_moves])
def test_a_comparison_gives_everyone_as_many_moves(learner):
    comparison = gridlab.compare(chain(8), learner, "q-learning", steps=1000, seeds=2, metric="regret")
    own, built_in = (comparison.curve(label, "regret") for label in comparison.labels)
    assert own.x.tolist() == built_in.x.tolist() == own.mean.tolist()  # each move gives up 1
    assert own.x[-1] == 1000
    assert not comparison.notes


def test_a_function_that_ends_before_the_limit_is_named():
    comparison = gridlab.compare(chain(2), by_episodes, steps=3000, seeds=2)
    assert "by_episodes ended before the limit of moves" in comparison.summary


def test_what_is_learned_of_a_lacking_action_counts_for_the_first():
    P, R = np.zeros((4, 2, 4)), np.array([[0.0, 0.0], [-1, 0], [-2, 0], [0, 0]])
    P[0, :, 1] = P[1, 0, 2] = P[2, 0, 3] = 1
    world = MDP.from_arrays(P, R, gamma=1, start=[1, 0, 0, 0], available=P.sum(2) > 0)

    def lacking(env):
        env.reset()
        env.step(0)
        Q = np.array([[0.0, 0.0], [-9, -3], [-9, -2], [0, 0]])
        return Q

    def untouched(env):
        env.reset()
        env.step(0)
        Q = np.array([[0.0, 0.0], [-3, 0], [-2, 0], [0, 0]])
        return Q

    for learner in (lacking, untouched):
        result = gridlab.run(world, learner)
        assert result.values[1:3].tolist() == result.q[1:3, 0].tolist() == [-3, -2]
