"""The ways to explore, R-max and the step sizes 1/nʷ, each against arithmetic."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab.classroom import worksheet
from gridlab.engine.tape import moves_between, options_at
from gridlab.engine.task import Task
from gridlab.explain import explain
from gridlab.runs.causes import main_cause
from gridlab.runs.choice import Choice, captions
from gridlab.runs.diagnoses import before_play
from tests.algorithms.cases import SLIPPERY, begin, finished, seek, table, world

LINE = world("X S . G", actions=["left", "right"], gamma=0.5, slip=0)
ARMS = np.random.RandomState(0).standard_normal(3)  # 1.76, 0.40 and 0.98
SURE_ARMS = "bandit arms=3 noise=0"


def actions_of(run):
    return moves_between(run.process.tape, 0, run.now.step)["action"].tolist()


def test_softmax_takes_each_action_as_often_as_its_weight_says():
    run = finished(SURE_ARMS, "q-learning", exploration="softmax", temperature=0.8, alpha=1, episodes=4000)
    chances = np.exp(ARMS / 0.8) / np.exp(ARMS / 0.8).sum()
    assert_allclose(np.bincount(actions_of(run)) / 4000, chances, atol=0.025)
    assert_allclose(options_at(run.process.tape, 4000)["chance"], chances)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("temperature", [1e-300, 1e300])
def test_softmax_stays_a_number_at_any_temperature(temperature):
    result = gridlab.run("cliff", "expected-sarsa", exploration="softmax", temperature=temperature, steps=300)
    assert np.isfinite(result.error)


def test_ucb_tries_all_once_and_then_takes_the_highest_bound():
    taken = actions_of(finished(SURE_ARMS, "q-learning", exploration="ucb", c=2, alpha="1/n", episodes=60))
    assert sorted(taken[:3]) == [0, 1, 2]
    for t in range(4, 61):
        tries = np.bincount(taken[: t - 1])
        assert taken[t - 1] == np.argmax(ARMS + 2 * np.sqrt(math.log(t) / tries))


def test_ucb_breaks_ties_at_random():
    runs = (finished(SURE_ARMS, "q-learning", exploration="ucb", episodes=1, seed=seed) for seed in range(30))
    assert {actions_of(run)[0] for run in runs} == {0, 1, 2}


@pytest.mark.parametrize(
    ("settings", "mean"),
    [
        ({"epsilon": 0.2}, 0.9),
        ({"exploration": "softmax", "temperature": 0.5}, math.e**2 / (1 + math.e**2)),
        ({"exploration": "ucb"}, 0),  # left has never been tried there, and so is sure to be next
    ],
)
def test_expected_sarsa_averages_by_the_way_that_it_explores(settings, mean):
    """The first episode makes Q(2, right) 1, and the second move of all reads that state."""
    moves = table([2, 1, 3], [1, 0, 2, 1, 3])
    run = seek(begin(LINE, "expected-sarsa", alpha=1, replay=moves, **settings), "move", 2)
    assert run.process.q_of(1)[1] == pytest.approx(0.5 * mean)


@pytest.mark.parametrize(
    ("settings", "b"),
    [({"exploration": "softmax", "temperature": 0.5}, 1 / 2), ({"exploration": "ucb"}, 1 / 2)],
)
def test_importance_weights_use_the_chance_at_the_choice(settings, b):
    """Both actions were alike when right was chosen. Once that move is counted, UCB would give it no chance."""
    moves = table([1, 0, 2, 1, 3])
    result = gridlab.run(LINE, "off-policy-mc-control", weighting="ordinary", alpha=1, replay=moves, **settings)
    assert result.q[0, 1, 1] == pytest.approx(0.5 / b)


def test_off_policy_control_says_that_ucb_leaves_actions_uncovered():
    (told,) = before_play(begin(LINE, "off-policy-mc-control", exploration="ucb"))
    assert told.cure.settings == {"exploration": "softmax"}
    assert not list(before_play(begin(LINE, "off-policy-mc-control", exploration="ucb", behaviour="uniform")))


@pytest.mark.parametrize(("first", "seen"), [(0.8, [0.4, 0.2, 0.15, 0.15]), (0.1, [0.1] * 4)])
def test_epsilon_fades_to_its_floor_and_is_never_raised(first, seen):
    run = begin(LINE, "sarsa", epsilon=first, epsilon_decay=0.5, epsilon_min=0.15)
    assert [seek(run, "episode", k).process.epsilon for k in range(1, 5)] == seen


@pytest.mark.parametrize("name", ["td0", "mc", "td-lambda", "q-learning"])
def test_a_power_of_one_over_n(name):
    value = 0
    for n, reward in enumerate([4, 0, 9], 1):
        value += n**-0.6 * (reward - value)
    moves = table([2, 4, 3], [2, 0, 3], [2, 9, 3])
    assert gridlab.run(LINE, name, alpha="1/n", alpha_power=0.6, replay=moves).values[0, 2] == pytest.approx(value)


def test_r_max_is_optimistic_until_an_action_is_known():
    """Heaven is worth 3 / (1 − 0.5) = 6."""
    moves = table([2, 1, 3], [2, 3, 3], [2, 0, 1, 0, 2, 5, 3], [2, 0, 1, 0, 2, 7, 3])
    run = begin(LINE, "r-max", m=2, r_max=3, replay=moves)
    seen = [seek(run, "move", k).process.estimates().q[1:3].ravel().tolist() for k in (1, 2, 6, 7)]
    assert seen[:2] == [[6, 6, 6, 6], [6, 6, 6, (1 + 3) / 2]]
    assert seen[2] == [6, 6, 0.5 * 6, (1 + 3 + 5) / 3]  # left is known, and leads to where all is unknown
    assert seen[3] == [6, 0.5 * 3, 3, 3]
    assert explain(run).working == ["Q(0,1,→) ← 0 + 0.5·3 = 1.5"]


def test_r_max_raises_its_own_guess_but_not_one_that_it_is_given():
    moves = table([2, 4, 3])
    run = finished(LINE, "r-max", replay=moves)
    assert run.process.values[1] == 10 * 4 / (1 - 0.5)
    assert explain(run).working == ["Q(0,1,←) ← 40·2 = 80"]
    assert finished(LINE, "r-max", r_max=1, replay=moves).process.values[1] == 2


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_r_max_ends_on_the_optimum_of_a_sure_world(gamma):
    """At γ = 1, bumping into a wall is a free loop that must not keep its optimism."""
    sure = world("S . # / . . G", gamma=gamma, slip=0)
    result = gridlab.run(sure, "r-max", m=1, episodes=40)
    assert_allclose(result.values, [[gamma**2, gamma, np.nan], [gamma, 1, 0]])


def test_r_max_learns_an_action_anew_that_an_edit_has_changed():
    source = world("S . G / . . .", step_reward=-0.1, slip=0)
    stepper = gridlab.start(source, "r-max", m=2, episodes=60).step("episode", 30)
    result = stepper.edit(edited := source.paint((0, 1), "#")).finish().result()
    assert result.values[0, 0] == pytest.approx(gridlab.solve(edited).values[0, 0])


def test_r_max_has_no_worksheet():
    with pytest.raises(gridlab.Error, match="too much for a worksheet"):
        worksheet(begin(LINE, "r-max"))


def test_explain_shows_the_bonus_behind_a_choice():
    run = finished(SURE_ARMS, "q-learning", exploration="ucb", c=2, alpha=1, episodes=4)
    choice, bonus = explain(run).choice, 2 * math.sqrt(math.log(4))
    assert choice.rule.endswith("c = 2,  t = 4")
    assert (choice.head, choice.taken) == (["", "N", "Q", "bonus", "Q + bonus"], 0)
    assert_allclose(np.array(choice.rows)[:, 1:].astype(float), [[1, q, bonus, q + bonus] for q in ARMS], atol=1e-4)


def test_explain_keeps_the_taken_one_of_many_arms():
    choice = explain(finished("bandit arms=500", "q-learning", exploration="softmax", episodes=3)).choice
    assert "10 of its 500 actions" in choice.lead
    assert len(choice.rows) == 10 > choice.taken


def test_explain_shows_the_values_that_sarsa_chose_by_before_they_moved():
    run = begin(world("S", step_reward=-1), "sarsa", exploration="softmax", alpha=1, steps=2)
    choice = explain(seek(run, "move", 2)).choice
    assert [row[1:] for row in choice.rows] == [["0", "1", "0.25"]] * 4


def test_explain_gives_epsilon_greedy_a_sentence_and_a_person_nothing():
    run = finished(SURE_ARMS, "q-learning", epsilon=0.3, episodes=1)
    assert any(text.endswith("was 0.3/3 + (1 − 0.3)/3 = 0.3333.") for text in explain(run).remarks)
    run = begin(LINE, "q-learning", exploration="softmax")
    run.steer("right")
    assert explain(run).choice is None


def test_the_gap_that_softmax_leaves_is_named_and_not_put_down_to_epsilon():
    run = finished(LINE.replace(gamma=1), "expected-sarsa", exploration="softmax", temperature=50, episodes=800)
    cause = main_cause(run)
    assert "τ = 50" in cause.text
    assert cause.cure.settings == {"temperature": 12}


def test_the_gap_of_softmax_is_that_of_its_fixed_point():
    fork = world("# X/S ./# G", actions=["up", "down", "right"], gamma=0.9)
    run = finished(fork, "expected-sarsa", exploration="softmax", temperature=2, episodes=3000)
    before, at = np.zeros(3), np.zeros(3)  # Q in the two cells
    for _ in range(500):
        soft_before, soft_at = (q @ np.exp(q / 2) / np.exp(q / 2).sum() for q in (before, at))
        before, at = 0.9 * np.array([soft_before, soft_before, soft_at]), np.array([-1, 1, 0.9 * soft_at])
    gap = (0.9 - before.max()) / np.sqrt(2)  # at the fork the best action value is the optimal 1
    assert main_cause(run).text.endswith(f"a lasting RMS error of {gap:.4g}.")


def test_a_lasting_gap_does_not_depend_on_how_much_has_been_learned():
    early, late = (
        finished("dyna-maze", "sarsa", exploration="softmax", temperature=0.2, episodes=n) for n in (10, 150)
    )
    assert "τ = 0.2" in main_cause(early).text
    assert main_cause(early).text == main_cause(late).text


def test_letting_epsilon_fade_lifts_the_floor():
    run = finished(LINE.replace(gamma=1), "expected-sarsa", epsilon=0.9, epsilon_min=0.9, episodes=800)
    assert main_cause(run).cure.settings == {"epsilon_decay": 0.99, "epsilon_min": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"temperature": 3}, "temperature applies only with exploration=softmax"),
        ({"exploration": "ucb", "epsilon": 0.3}, "epsilon applies only with exploration=epsilon-greedy"),
        ({"alpha_power": 0.7}, "alpha_power applies only with alpha=1/n"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(settings, message):
    for attempt in (gridlab.run, gridlab.compare):
        with pytest.raises(gridlab.Error, match=message):
            attempt(LINE, "q-learning", **settings)


def test_a_results_settings_can_be_given_again():
    first = gridlab.run(LINE, "sarsa", exploration="ucb", episodes=5)
    assert_allclose(gridlab.run(LINE, "sarsa", **first.settings).q, first.q)


def test_labels_and_worksheets_name_only_the_settings_in_use():
    setup = gridlab.Setup(LINE, ["sarsa exploration=epsilon-greedy,ucb c=1,2"], {"epsilon": 0.3})
    ways = ["epsilon-greedy", "ucb c=1", "ucb c=2"]
    assert [variant.label for variant in setup.variants()] == [f"sarsa exploration={way}" for way in ways]
    pair = [Choice(variant.algorithm, variant.settings) for variant in setup.variants()[::2]]
    assert captions(pair, short=True) == ["ε-greedy", "UCB"]
    sheet = repr(vars(worksheet(begin(LINE, "expected-sarsa", exploration="softmax", temperature=0.5))))
    assert "exp(Q / 0.5)" in sheet
    assert "ε" not in sheet


def test_a_dropped_start_value_keeps_a_chance_under_softmax():
    run = finished(SLIPPERY, "off-policy-mc-control", exploration="softmax", init=5, episodes=3)
    dropped = np.isnan(run.process.estimates().q) & Task(SLIPPERY).mdp.deciding[:, None]
    assert dropped.any()
    later = finished(SLIPPERY, "off-policy-mc-control", exploration="softmax", init=5, episodes=3000)
    assert not np.isnan(later.process.estimates().q[dropped]).any()
