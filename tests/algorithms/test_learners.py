"""Each learning rule against arithmetic, against the textbook's box, and against the textbook's figures."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import gridlab
from gridlab.engine.task import Task
from gridlab.runs.run import Run
from tests.algorithms import textbook
from tests.algorithms.cases import LEARNERS, SLIPPERY, begin, finished, table, taken, world

LINE = world(". . . T", gamma=0.5)
RIGHTWARD = world(". . . T", gamma=1, policy="→ → → .")
WALK = table([0, 1, 1, 2, 2, 4, 3])
RIGHT = 1


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [  # every estimate starts at 2, α and γ are a half, and the rewards are 1, 2 and 4
        ("td0", {}, [2, 2.5, 3]),
        ("off-policy-td", {}, [2, 2.5, 3]),
        ("mc", {}, [2.5, 3, 3]),
        ("off-policy-mc", {}, [2.5, 3, 3]),
        ("n-step-td", {"n": 2}, [2.25, 3, 3]),
        ("td-lambda", {"lam": 0.5}, [2 + 0.5 * (1 / 4 + 2 / 16), 2 + 0.5 * (1 + 2 / 4), 3]),
        ("q-learning", {}, [2, 2.5, 3]),
        ("sarsa", {}, [2, 2.5, 3]),
        ("expected-sarsa", {}, [2, 2.5, 3]),
        ("mc-control", {}, [2.5, 3, 3]),
        ("n-step-sarsa", {"n": 2}, [2.25, 3, 3]),
        ("sarsa-lambda", {"lam": 0.5}, [2.1875, 2.75, 3]),
        ("double-q", {}, [2, 2.25, 2.5]),  # the mean of a table that moved and one that did not
        ("off-policy-mc-control", {}, [3, 4, 4]),  # the first return is the whole of a weighted mean
        ("prioritized-sweeping", {"planning_steps": 1}, [2, 2.5, 3]),
    ],
)
def test_one_episode_by_arithmetic(name, settings, expected):
    result = gridlab.run(LINE, name, replay=WALK, init=2, alpha=0.5, **settings)
    learned = result.q[0, :3, RIGHT] if "epsilon" in result.settings else result.values[0, :3]
    assert learned == approx(expected)
    assert result.values[0, 3] == 0


@pytest.mark.parametrize("name", ["dyna-q", "prioritized-sweeping"])
def test_planning_on_the_model_carries_a_reward_back(name):
    result = gridlab.run(LINE, name, replay=WALK, alpha=1, planning_steps=200)
    assert result.q[0, :3, RIGHT] == approx([3, 4, 4])
    assert np.count_nonzero(result.q) == 3


def test_prioritized_sweeping_takes_the_largest_error_first():
    # The reward of 8 makes two pairs wrong. Column 1 always led to column 2, and column 0 only half of the time.
    moves = table([1, 0, 2], [0, 0, 1], [0, 0, 2], cut=True) + "4,1,0,2,right,8,0,3,terminal\n"
    result = gridlab.run(LINE.replace(slip=0.1), "prioritized-sweeping", replay=moves, planning_steps=2)
    assert result.q[0, :3, RIGHT] == approx([0, 4, 8])


def test_the_dyna_bonus_grows_with_the_root_of_the_time_untried():
    result = gridlab.run(LINE, "dyna-q", replay=table([2, 0, 3]), alpha=1, gamma=0, kappa=0.5, planning_steps=99)
    assert result.q[0, 2] == approx([0.5, 0, 0.5, 0.5])
    moves = table(*[[2, 0, 3]] * 4)
    assert gridlab.run(LINE, "dyna-q", replay=moves, alpha=1, gamma=0, kappa=0.5, planning_steps=99).q[0, 2, 0] == 1


def test_dyna_counts_outcomes_but_forgets_those_that_an_edit_has_replaced():
    moves = table([2, 8, 3], [2, 8, 3], [2, 2, 3])
    stepper = gridlab.start(LINE, "dyna-q", replay=moves, alpha=1, planning_steps=9)
    assert stepper.finish().result().q[0, 2, RIGHT] == 6
    assert stepper.seek("move", 2).edit(LINE.paint((0, 0), "#")).finish().result().q[0, 2, RIGHT] == 2


def test_double_q_takes_its_target_from_the_other_table():
    # Whichever table learned the 8 is not the one that values it: after two moves nothing has reached column 1...
    moves = table([2, 8, 3]) + "2,1,0,1,right,0,0,2,cut\n"
    reached = {gridlab.run(LINE, "double-q", replay=moves, alpha=1, seed=seed).q[0, 1, RIGHT] for seed in range(60)}
    assert reached == {0, 2}  # ...unless the ignorant table happens to pick it among its ties: half of γ·8


def test_double_q_has_no_maximisation_bias():
    noisy = world("N N N / N S N / N N N", {"N": gridlab.Tile(reward=-0.1, noise=1, terminal=True)}, gamma=1)
    noisy = noisy.paint((0, 0), gridlab.Tile(start=True, jump=(1, 1))).paint((1, 1), ".")
    task = Task(noisy)

    def mean_value(name):
        runs = [Run(task, name, {"episodes": 200, "seed": seed, "epsilon": 1}, False) for seed in range(60)]
        return np.mean([run.advance() and run.process.action_values()[0].mean() for run in runs])

    assert mean_value("q-learning") > 0.05
    assert mean_value("double-q") < 0


def test_the_model_gives_the_certainty_equivalent_answer():
    """Sutton and Barto's Example 6.4: Monte Carlo says 0 for A, and the model three quarters."""
    moves = table([1, 0, 2, 0, 3], *[[2, 1, 3]] * 6, [2, 0, 3])
    assert gridlab.run(RIGHTWARD, "model-based", replay=moves).values[0, 1:3] == approx([0.75, 0.75])
    assert gridlab.run(RIGHTWARD, "mc", replay=moves).values[0, 1:3] == approx([0, 0.75])


def test_a_model_with_no_way_out_piles_up_no_large_number():
    moves = table([0, -1, 1, -1, 0], cut=True)
    assert gridlab.run(RIGHTWARD, "model-based", replay=moves).values.min() >= -2
    moves += "2,1,0,1,right,-1,0,2,\n2,2,0,2,right,-1,0,3,\n"
    assert gridlab.run(RIGHTWARD, "model-based", replay=moves).values[0] == approx([-5, -4, -1, 0])


DECAYS = {"alpha": 0.3, "alpha_decay": 0.97}
EXPLORES = {**DECAYS, "epsilon": 0.4, "epsilon_decay": 0.95}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, DECAYS) for name in ("td0", "mc", "off-policy-td")),
        *((name, EXPLORES) for name in ("q-learning", "sarsa", "expected-sarsa", "mc-control")),
        *((name, {"alpha": "1/n"}) for name in ("td0", "mc", "q-learning", "mc-control")),
        *((name, {"alpha": 0.2, "visits": "every"}) for name in ("mc", "mc-control")),
        ("off-policy-td", {"form": "book", "alpha": 0.1}),
        *((name, {"n": n}) for name in ("n-step-td", "n-step-sarsa") for n in (1, 2, 4, 7, 100)),
        *(
            (name, {"lam": lam, "trace": trace})
            for name in ("td-lambda", "sarsa-lambda")
            for lam in (0, 0.7, 1)
            for trace in ("accumulating", "replacing")
        ),
        *(
            ("off-policy-mc", {"alpha": "1/n", "weighting": weighting, "visits": visits})
            for weighting in ("ordinary", "weighted")
            for visits in ("first", "every")
        ),
        ("off-policy-mc-control", {"alpha": "1/n", "weighting": "weighted", "greedy_among": "all"}),
        ("dyna-q", {"planning_steps": 0}),
        ("model-based", {}),
    ],
    ids=str,
)
def test_it_matches_the_textbook_on_its_own_moves(name, settings, tmp_path):
    source = SLIPPERY.paint_arrows((0, 0), "→↓←" if name == "off-policy-td" else "↑→↓←", "behaviour")
    result = gridlab.run(source, name, episodes=80, max_episode_steps=9, starts="anywhere", seed=5, **settings)
    result.to_csv(tmp_path / "moves.csv", "transitions")
    assert 0 < result.cuts < 80

    def chances(layer):
        return lambda s, a: source.chances(layer)[s][textbook.ACTIONS.index(a)]

    book = textbook.Book(0.9, chances("policy"), chances("behaviour"), **settings)
    learned = book.learn(name, textbook.read((tmp_path / "moves.csv").read_text()))
    assert any(learned.values())
    for key, value in learned.items():
        ours = result.q[key[0]][textbook.ACTIONS.index(key[1])] if key[1] in textbook.ACTIONS else result.values[key]
        assert ours == approx(value, abs=1e-7), key


# Mistakes that people report in other tools


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "mc-control", "double-q", "off-policy-mc-control"])
def test_ties_are_broken_evenly(name, tmp_path):
    gridlab.run(world("."), name, epsilon=0, steps=4000).to_csv(tmp_path / "moves.csv", "transitions")
    text = (tmp_path / "moves.csv").read_text()
    assert [text.count(action) for action in textbook.ACTIONS] == approx([1000] * 4, abs=110)


@pytest.mark.parametrize("name", ["value-iteration", "q-learning", "dyna-q"])
@pytest.mark.parametrize(("pay", "expected"), [("enter", 1), ("leave", 0.9)])
def test_a_terminal_pays_once(name, pay, expected):
    assert gridlab.run(world(". G", pay=pay), name).values[0, 0] == approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_cut_episode_is_not_a_finished_one(name):
    endless = world(". .", step_reward=1, gamma=0.99)
    settings = taken(name, alpha=0.1)
    result = gridlab.run(endless, name, max_episode_steps=5, episodes=30_000, **settings)
    assert result.values[0] == approx([100, 100], abs=3)
    assert result.cuts == 30_000


@pytest.mark.parametrize(("visits", "expected"), [("first", -3), ("every", -2)])
def test_first_and_every_visit(visits, expected):
    result = gridlab.run(world(". . T", gamma=1), "mc", replay=table([1, -1, 0, -1, 1, -1, 2]), visits=visits)
    assert result.values[0, 1] == expected


def test_importance_weights_of_two_matching_moves():
    result = gridlab.run(RIGHTWARD, "off-policy-mc", replay=table([1, 0, 2, 1, 3]))
    assert (result.values[0, 1], result.q[0, 1, RIGHT]) == (16, 4)


@pytest.mark.parametrize("weighting", ["ordinary", "weighted"])
def test_a_mismatch_has_no_weight(weighting):
    result = gridlab.run(RIGHTWARD, "off-policy-mc", replay=table([0, 0, 1, 0, 1, 0, 2, 1, 3]), weighting=weighting)
    assert result.values[0, :2].tolist() == [0, 0]


def test_a_weighted_mean_survives_a_weight_beyond_all_numbers():
    corridor = world(". " * 600 + "T", gamma=1, policy="→ " * 600 + ".")
    moves = table([number for column in range(600) for number in (column, 1)] + [600])
    assert gridlab.run(corridor, "off-policy-mc", replay=moves, weighting="weighted").values[0, 0] == 600


@pytest.mark.parametrize(
    ("form", "action", "expected"),
    [("lecture", "up", 0.45), ("lecture", "right", 0.85), ("book", "up", 0.5), ("book", "right", 0.7)],
)
def test_both_forms_of_off_policy_td(form, action, expected):
    moves = table() + f"1,1,0,2,{action},1,0,3,terminal\n"
    assert gridlab.run(RIGHTWARD, "off-policy-td", replay=moves, init=0.5, alpha=0.1, form=form).values[0, 2] == approx(
        expected
    )


@pytest.mark.parametrize("name", ["off-policy-mc", "off-policy-td", "off-policy-mc-control"])
def test_a_behaviour_policy_must_cover_the_target(name):
    with pytest.raises(gridlab.Error, match=r"never goes \w+ in \(0, 1\)"):
        gridlab.run(RIGHTWARD.paint_arrows((0, 1), "←", "behaviour"), name)


@pytest.mark.parametrize("name", ["off-policy-mc", "off-policy-td"])
def test_arrows_on_a_terminal_do_not_weight_its_payment(name):
    painted = world("S G", pay="leave", policy="→ .", behaviour="→ →↓")
    assert gridlab.run(painted, name, alpha=0.1).values[0] == approx([0.9, 1])


def test_a_weight_uses_the_behaviour_policy_that_made_the_move():
    run = begin(RIGHTWARD, "off-policy-mc", replay=table([1, 0, 2, 1, 3]))
    run.advance(run.goal("move", 1))
    run.edit(Task(RIGHTWARD.paint_arrows((0, 1), "→", "behaviour")))
    run.finish()
    assert run.process.values[1] == 16


@pytest.mark.parametrize("name", ["sarsa", "n-step-sarsa", "sarsa-lambda"])
def test_steered_moves_teach_what_the_same_moves_teach_from_a_table(name):
    line = world("S . . T", step_reward=-1)
    stepper = gridlab.start(line, name, init="random", **({"n": 2} if name == "n-step-sarsa" else {}))
    for action in ("right", "left", "right", "right", "right"):
        stepper.steer(action)
    settings = stepper.result().settings | {"replay": table([0, -1, 1, -1, 0, -1, 1, -1, 2, -1, 3])}
    np.testing.assert_array_equal(stepper.result().q, gridlab.run(line, name, **settings).q)


def test_a_steered_action_is_taken_after_the_one_that_sarsa_counts_on():
    stepper = gridlab.start(world(". . . . . / . . S . . / . . . . ."), "sarsa").step("move").steer("down")
    assert stepper.position("move") == 3
    assert "waits for your next action" in str(stepper.explain())


def test_the_chosen_action_is_the_one_updated_after_a_slip():
    stepper = gridlab.start(world(". G . / . S . / . G .", slip=1), "q-learning", alpha=1).steer("right")
    assert stepper.result().q[1, 1].tolist() == [0, 1, 0, 0]
    assert "chose right, slipped " in str(stepper.explain())


def test_noise_slip_and_restarts_are_drawn_as_the_world_says(tmp_path):
    source = world("S C S", {"C": gridlab.Tile(reward=-2, noise=0.5, restart=True)}, slip=0.4, policy="→ . ←")
    gridlab.run(source, "td0", steps=20_000).to_csv(tmp_path / "moves.csv", "transitions")
    moves = [move for episode in textbook.read((tmp_path / "moves.csv").read_text()) for move in episode]
    falls = np.array([(r, s2 == s) for s, _, r, s2 in moves if r])
    assert len(falls) / len(moves) == approx(0.6, abs=0.015)
    assert (falls[:, 0].mean(), falls[:, 0].std(), falls[:, 1].mean()) == approx((-2, 0.5, 0.5), abs=0.015)


def test_one_episode_does_not_show_the_whole_route():
    result = gridlab.run("four-rooms", "q-learning", episodes=1, max_episode_steps=10**6)
    assert (np.nanmax(result.policy, -1, initial=0) > 0.25).sum() == 1  # only the last move has been paid


def test_a_method_that_learns_only_values_has_no_action_values(tmp_path):
    result = gridlab.run("lecture", "td0", episodes=5)
    assert np.isnan(result.q).all()
    result.to_csv(tmp_path / "q.csv", "q")
    assert (tmp_path / "q.csv").read_text().splitlines()[1] == "0,0,,,,"
    with pytest.raises(gridlab.Error, match="learns no action values"):
        gridlab.picture(result, view="action-values")
    with pytest.raises(gridlab.Error, match="no greedy_value"):
        gridlab.compare("lecture", "td0", metric="greedy_value")


# Defaults that bias no answer


@pytest.mark.parametrize("name", ["mc", "off-policy-mc"])
def test_monte_carlo_waits_for_episodes_that_are_sure_to_end(name):
    result = gridlab.run("cliff", name)
    assert result.cuts == 0
    assert result.values[3, 0] == approx(-65_375, abs=3 * 65_375 / 500**0.5)


def test_only_the_episodes_that_cannot_end_are_cut():
    source = world("S # S T", gamma=1, slip=0.001, policy="↑ . ↑ .").paint((0, 2), gridlab.Tile(-1, start=True))
    result = gridlab.run(source.define("T", gridlab.Tile(-1, terminal=True)), "mc", episodes=2000)
    assert result.cuts == approx(1000, abs=100)
    assert result.values[0, 2] == approx(-2000, rel=0.1)  # a move ends it with chance 1 in 2,000


def test_episodes_that_are_too_long_to_wait_for_are_cut(monkeypatch):
    monkeypatch.setattr("gridlab.engine.learner.PATIENCE", 5000)
    result = gridlab.run(world("S T", slip=1e-12, policy="↑ ."), "mc", episodes=3)
    assert result.curves["length"][1:].tolist() == [5000, 1000, 1000]


def test_off_policy_td_converges_at_its_defaults():
    assert gridlab.run("lecture", "off-policy-td", episodes=20_000).error < 0.03


@pytest.mark.parametrize(("source", "optimum"), [("cliff", -13), ("windy", -15)])
def test_off_policy_monte_carlo_control_finds_a_short_way(source, optimum):
    earned = [gridlab.run(source, "off-policy-mc-control", seed=seed).policy_value for seed in range(5)]
    assert np.median(earned) > 1.5 * optimum


# Berkeley's exits

EXITS = world(
    "# A # / B . D / # E #",
    {"A": gridlab.Tile(-10, terminal=True), "D": gridlab.Tile(10, terminal=True)}
    | dict.fromkeys("BE", gridlab.Tile(start=True)),
    gamma=1,
    step_reward=-1,
    pay="leave",
)


@pytest.mark.parametrize("end", ["", "terminal"])
@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("leaving", [None, "exit,{},,,", "Exit,{},x,x,terminal", "up,{},0,1,terminal"])
def test_berkeleys_direct_evaluation(end, numbered, leaving):
    lines = ["episode," * numbered + "row,col,action,reward,next_row,next_col,end"]
    episodes = [("1,0,east", "1,2", 10), ("1,0,right", "1,2", 10), ("2,1,north", "1,2", 10), ("2,1,↑", "0,1", -10)]
    for number, (first, last, pay) in enumerate(episodes):
        moves = [f"{first},-1,1,1,", f"1,1,East,-1,{last},{end}", *[f"{last},{leaving}".format(pay)] * bool(leaving)]
        lines += [f"{number}," * numbered + move for move in moves]
    result = gridlab.run(EXITS, "mc", replay="\n".join(lines))
    assert [result.values[cell] for cell in [(1, 0), (1, 1), (2, 1), (0, 1), (1, 2)]] == [8, 4, -2, -10, 10]
    assert result.episodes == 4


def test_an_exit_is_one_action(tmp_path):
    moves = "row,col,action,reward,next_row,next_col,end\n" + "1,1,right,-1,0,1,\n0,1,up,-10,0,1,terminal\n" * 2
    stepper = gridlab.start(EXITS, "q-learning", alpha=0.5, replay=moves).finish()
    result = stepper.result()
    assert (result.q[1, 1, RIGHT], result.values[0, 1], result.q[0, 1].tolist()) == (-3.25, -7.5, [-7.5] * 4)
    assert stepper.explain().working == ["Q(0,1,exit) ← −5 + 0.5·[−10 + 1·0 − (−5)] = −7.5"]
    result.to_csv(tmp_path / "moves.csv", "transitions")
    assert (tmp_path / "moves.csv").read_text().count(",exit,") == 2
    with pytest.raises(gridlab.Error, match=r"no action exit in \(1, 1\)"):
        gridlab.run(EXITS, "mc", replay=moves.replace("right", "exit"))


# Sutton and Barto's figures


def mean_curve(source, name, metric, seeds, **settings):
    task, curves = Task(gridlab.load(source)), []
    for seed in range(seeds):
        run = Run(task, name, {**settings, "seed": seed}, rewindable=False)
        run.finish()
        curves.append(run.curves.table(run.now.iteration)[1][metric])
    return np.mean(curves, 0)


def test_the_random_walk():
    td = mean_curve("random-walk", "td0", "rms_error", 200, init=0.5, alpha=0.05, episodes=100)
    mc = mean_curve("random-walk", "mc", "rms_error", 200, init=0.5, alpha=0.02, episodes=100, visits="every")
    assert td[0] == approx(0.2357, abs=1e-4)
    assert (td[100], mc[100]) == approx((0.035, 0.08), abs=0.008)


@pytest.mark.parametrize(
    ("n", "alpha", "error"), [(1, 0.8, 0.347), (2, 0.6, 0.28), (4, 0.35, 0.267), (8, 0.25, 0.28), (16, 0.15, 0.317)]
)
def test_the_long_random_walk(n, alpha, error):
    curve = mean_curve("random-walk-19", "n-step-td", "rms_error", 200, n=n, alpha=alpha, episodes=10)
    assert curve[1:].mean() == approx(error, abs=0.02)


@pytest.mark.parametrize(("name", "earned"), [("sarsa", -27), ("q-learning", -50)])
def test_the_cliff(name, earned):
    assert mean_curve("cliff", name, "return", 50, alpha=0.5)[101:].mean() == approx(earned, abs=4)


@pytest.mark.parametrize(("planning_steps", "level_after"), [(0, 30), (5, 6), (50, 3)])
def test_the_dyna_maze(planning_steps, level_after):
    lengths = mean_curve("dyna-maze", "dyna-q", "length", 30, planning_steps=planning_steps, episodes=50)
    assert lengths[level_after:].mean() == approx(17.5, abs=2)
    assert lengths[max(level_after // 3, 1)] > 30


def test_an_overflow_stops_the_run_and_keeps_the_last_numbers():
    run = finished(world("p . ."), "td-lambda", alpha=1, lam=1)
    assert "overflowed" in run.stopped
    assert np.isfinite(run.process.values).all()
