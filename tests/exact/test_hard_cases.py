"""Infinite values, ties that stall, extreme numbers and worlds large enough for each of the solver's methods."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gridlab.errors import Error
from gridlab.exact import best_actions, can_finish, evaluate, fates, greedy, solve
from gridlab.exact.sweeps import Sweeps
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from tests.exact.brute_force import dense

INF = np.inf
TILES = {
    "G": Tile(reward=1, terminal=True),
    "B": Tile(reward=10, terminal=True),
    "H": Tile(reward=0, terminal=True),
    "p": Tile(reward=1),
    "n": Tile(reward=-1),
    "C": Tile(reward=-5, restart=True),
    "w": Tile(wind=(-1, 0)),
}
SIDEWAYS = ["left", "right"]


def mdp_of(map, tiles=None, **rules):
    return compile_world(World.from_map(map.replace("/", "\n"), TILES | (tiles or {}), **{"gamma": 1, **rules}))


def strewn(size, shares, seed=0, **rules):
    """A square with tiles at random, and a goal in the last corner."""
    cells = np.random.default_rng(seed).choice(
        [*shares, "."], (size, size), p=[*shares.values(), 1 - sum(shares.values())]
    )
    cells[-3:, -3:], cells[-1, -1] = ".", "G"
    return mdp_of("/".join(map(" ".join, cells)), **rules)


def uniform(mdp):
    return np.full((mdp.states, len(mdp.actions)), 1 / len(mdp.actions))


def first_choice(policy):
    return np.eye(policy.shape[1])[policy.argmax(axis=1)]


def assert_earns(solution, tolerance=1e-6):
    for policy in (solution.policy, first_choice(solution.policy)):
        assert_allclose(evaluate(solution.mdp, policy).values, solution.values, rtol=0, atol=tolerance)


def test_a_pocket_loses_for_ever_and_the_rest_keep_their_values():
    solution = solve(mdp_of(". . # . . G", step_reward=-1))
    assert_array_equal(solution.values[:6], [-INF, -INF, 0, 0, 1, 0])
    assert solution.notes[0].startswith("The true value is -inf at (0, 0) and (0, 1):")


def test_a_paying_loop_gains_for_ever():
    solution = solve(mdp_of("p . . G . .", step_reward=-1))
    assert_array_equal(solution.values[:6], [INF, INF, INF, 0, 1, 0])
    assert "inf at (0, 0), (0, 1) and (0, 2)" in solution.notes[0]
    assert_earns(solution)


@pytest.mark.parametrize(("step", "values"), [(-0.99, [INF] * 3), (-1, [10, 9, 10]), (-1.01, [9.99, 8.99, 10])])
def test_pacing_over_a_reward_gains_breaks_even_or_loses(step, values):
    solution = solve(mdp_of(". p . B", step_reward=step, actions=SIDEWAYS))
    assert_allclose(solution.values[:3], values)
    assert_earns(solution)


@pytest.mark.parametrize("map", [". p .", ". p . . . . H"])
def test_a_swinging_sum_has_no_value(map):
    mdp = mdp_of(map, step_reward=-1, actions=SIDEWAYS)
    assert np.isnan(fates(mdp).limit[:3]).all()
    with pytest.raises(Error, match=r"no value at \(0, 0\), \(0, 1\).*swings"):
        solve(mdp)


def test_a_forced_gamble_between_infinities_has_no_value():
    mdp = mdp_of("u . d", {"u": Tile(reward=1, jump=(0, 0)), "d": Tile(reward=-1, jump=(0, 2))}, actions=["up"], slip=1)
    assert_array_equal(fates(mdp).limit[:3], [INF, np.nan, -INF])
    with pytest.raises(Error, match=r"no value at \(0, 1\): chance decides"):
        solve(mdp)


def test_a_free_loop_beats_a_costly_end():
    solution = solve(mdp_of(". . n n H"))
    assert_array_equal(solution.values[:5], 0)
    assert_earns(solution)


@pytest.mark.parametrize("gamma", [0, 0.5, 1])
@pytest.mark.parametrize("map", [".", "#", "G", "C", "# # / # #", "G H / H G", "C # G"])
def test_worlds_with_nothing_to_decide(map, gamma):
    mdp = mdp_of(map, gamma=gamma, slip=0.2)
    for solution in (solve(mdp), evaluate(mdp, uniform(mdp))):
        assert not solution.values.any()
        assert_array_equal(solution.policy, 0.25)


def test_a_cliff_leads_to_the_mean_of_the_starts():
    # Each start is worth v = 1/2 × 1 + 1/2 × (−5 + v).
    mdp = mdp_of("G S C S G", actions=SIDEWAYS)
    assert_allclose(evaluate(mdp, uniform(mdp)).values[[1, 3]], -4)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_huge_rewards(gamma):
    huge = {"G": Tile(reward=1e300, terminal=True), "X": Tile(reward=-1e308, terminal=True)}
    assert_allclose(solve(mdp_of(". . G", huge, gamma=gamma)).values[:2], [gamma * 1e300, 1e300])
    solution = solve(mdp_of("X . . H", huge, gamma=gamma, step_reward=-1))
    assert_allclose(solution.values[1:3], [-1, 0])
    assert solution.best[1].tolist() == [False, True, False, False]
    with pytest.raises(Error, match=r"values at \(0, 0\).* too large"):
        solve(mdp_of(". . . . H", gamma=gamma, step_reward=-1e308))


def test_ties_are_relative_and_every_row_has_a_best_action():
    q = [[1e-167, 0.9e-167, -100], [0.1 + 0.2, 0.3, 0], [-INF] * 3, [INF, 1e308, INF], [np.nan, -1, -INF], [np.nan] * 3]
    assert best_actions(np.array(q)).astype(int).tolist() == [
        [1, 0, 0],
        [1, 1, 0],
        [1] * 3,
        [1, 0, 1],
        [0, 1, 0],
        [1] * 3,
    ]


@pytest.mark.parametrize("size", [9, 90])
@pytest.mark.parametrize("gamma", [0.99, 1])
def test_an_open_grid_shows_both_ways_on_its_diagonal(size, gamma):
    solution = solve(strewn(size, {}, gamma=gamma, step_reward=-0.04, slip=0.2))
    assert (solution.policy[: -1 : size + 1] == [0, 0.5, 0.5, 0]).all()


@pytest.mark.parametrize("end", ["G", "p"])
@pytest.mark.parametrize(("gamma", "step"), [(0.9, 0), (0.5, 0), (0.9, -1)])
def test_the_policy_leads_on_where_values_are_tiny_underflow_or_saturate(gamma, step, end):
    solution = solve(mdp_of(". " * 3650 + end, gamma=gamma, step_reward=step))
    assert (solution.policy[:-1, 1] == 1).all()
    if (gamma, step, end) == (0.9, 0, "G"):
        assert solution.values[0] == pytest.approx(0.9**3649, rel=1e-9, abs=0)


def test_all_safe_moves_tie_on_a_dry_lake_yet_the_policy_reaches_the_goal():
    mdp = mdp_of(". . . . / . H . H / . . . H / H . . G")
    solution = solve(mdp)
    assert solution.best[0].all()
    assert_array_equal(evaluate(mdp, first_choice(solution.policy)).values[mdp.live], 1)


def test_a_table_of_minus_infinity_still_gives_a_policy_that_finishes():
    mdp = mdp_of(". . . / . # . / . . G", step_reward=-1)
    best, policy = greedy(mdp, np.full((9, 4), -INF))
    assert best.all()
    assert can_finish(mdp, first_choice(policy) > 0)[mdp.live].all()


def test_the_frozen_lake():
    solution = solve(mdp_of(". . . . / . H . H / . . . H / H . . G", slip=2 / 3))
    assert_allclose(solution.values[:16] * 17, [14, 14, 14, 14, 14, 0, 9, 0, 14, 14, 13, 0, 0, 15, 16, 0])
    assert_earns(solution, 1e-12)


@pytest.mark.parametrize(("slip", "holes"), [(0.02, 0.1), (0.2, 0.1), (2 / 3, 0.05), (2 / 3, 0.2)])
def test_the_policy_earns_its_values_on_a_large_slippery_lake(slip, holes):
    solution = solve(strewn(30, {"H": holes}, slip=slip))
    assert not solution.notes
    assert solution.values.max() <= 1 + 1e-9
    assert_allclose(solution.q.max(axis=1), solution.values, atol=1e-9)
    assert_earns(solution)


@pytest.mark.parametrize(
    ("shares", "rules"),
    [
        ({"#": 0.2, "n": 0.2}, {"gamma": 0.99, "slip": 0.3}),
        ({"#": 0.1, "p": 0.02}, {"gamma": 0.9999, "slip": 0.2}),
        ({"C": 0.05, "S": 0.05}, {"gamma": 1, "slip": 0.2}),
        ({"H": 0.05, "n": 0.3}, {"gamma": 1, "slip": 0.5, "step_reward": 0}),
    ],
)
def test_against_a_linear_programme(shares, rules):
    from scipy.optimize import linprog

    mdp = strewn(22, shares, **{"step_reward": -0.04, **rules})
    chances, rewards = dense(mdp)
    size = len(rewards)
    rows = (mdp.gamma * chances - np.eye(size)[:, None]).reshape(-1, size)
    free = rules.get("step_reward") == 0
    resting = rewards == 0
    for _ in range(size if free else 0):  # where the agent can stay for nothing, it gets at least 0
        resting &= chances @ ~resting.any(axis=1) == 0
    limits = [(0 if free and can else None, None) for can in resting.any(axis=1)[:-1]] + [(0, 0)]
    tight = {"primal_feasibility_tolerance": 1e-10, "presolve": False}
    truth = linprog(np.ones(size), rows, -rewards.ravel(), bounds=limits, options=tight).x
    assert_allclose(solve(mdp).values, truth[:-1], rtol=1e-8, atol=1e-6)


@pytest.mark.parametrize(
    ("shares", "rules"),
    [
        ({"#": 0.2, "n": 0.2}, {}),
        ({"#": 0.2, "p": 0.01}, {"gamma": 0.9999}),
        ({"#": 0.2, "C": 0.02}, {}),
        ({"H": 0.05}, {"slip": 2 / 3, "step_reward": 0}),
    ],
)
def test_sweeps_settle_in_few_passes_where_the_agent_circles(shares, rules, monkeypatch):
    monkeypatch.setattr(Sweeps, "run", lambda self, _, check, run=Sweeps.run: run(self, 150 * 12 * 120**2, check))
    monkeypatch.delattr("gridlab.exact.finite.policy_iteration")
    mdp = strewn(120, shares, **{"gamma": 0.99, "slip": 0.2, "step_reward": -0.04, **rules})
    solution = solve(mdp)
    assert solution.bound <= max(1e-6, 1e-8 * np.abs(solution.values).max())
    assert_allclose(solution.q.max(axis=1), solution.values, rtol=0, atol=solution.bound * (1 - mdp.gamma))


def test_certain_moves_to_many_goals_need_no_sweeps(monkeypatch):
    monkeypatch.delattr("gridlab.exact.finite.Sweeps")
    assert_allclose(solve(mdp_of("H . . G . . . G", gamma=0.5)).values[:8], [0, 0.5, 1, 0, 1, 0.5, 1, 0])


def test_a_gain_is_found_where_the_wind_keeps_the_agent_from_leaving_it():
    rounds = iter(range(1000))
    mdp = strewn(30, {"p": 0.002, "w": 0.2}, seed=2, slip=0.4, step_reward=-0.04)
    assert fates(mdp, check=lambda: next(rounds)).limit[0] == INF


@pytest.mark.parametrize("cells", [50, 3000, 30_000])
def test_a_long_random_walk(cells):
    mdp = mdp_of("H " + ". " * cells + "H", step_reward=-1, pay="leave", actions=SIDEWAYS)
    solution, place = evaluate(mdp, uniform(mdp)), np.arange(cells + 2)
    assert solution.bound <= 1e-8 * cells**2 / 4
    assert_allclose(solution.values, -place * (cells + 1 - place), rtol=0, atol=solution.bound)


def test_a_walk_against_the_odds():
    # With 1 chance in 10 of going on, crossing from cell k to the next takes t(k) = 10 + 9 t(k − 1) moves.
    mdp = mdp_of(". " * 60 + "G", {"G": Tile(terminal=True)}, step_reward=-1, actions=SIDEWAYS)
    moves = sum(10 * (9 ** (k + 1) - 1) // 8 for k in range(60))
    assert evaluate(mdp, np.tile([0.9, 0.1], (61, 1))).values[0] == pytest.approx(-moves, rel=1e-9)


def test_a_policy_must_be_chances():
    mdp = mdp_of(". . G")
    with pytest.raises(Error, match="3 rows of 4"):
        evaluate(mdp, np.ones((4, 3)))
    with pytest.raises(Error, match=r"at \(0, 1\) must be"):
        evaluate(mdp, np.array([[1, 0, 0, 0], [np.nan, 1, 0, 0], [0, 0, 0, 0]]))


def test_a_check_can_cancel():
    def cancel():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        solve(mdp_of(". . G", gamma=0.9), check=cancel)


def test_importing_loads_neither_numba_nor_scipy():
    code = "import sys, gridlab.exact; sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_action_that_is_called_best_earns_the_value():
    tiles = {"c": Tile(reward=0.5, start=True)}
    mdp = compile_world(World.from_map(". c", tiles, gamma=0.999999, slip=0.0001, pay="leave"))
    # Up and down slip off c now and then. That costs 2.5e-5 a move, a twenty-billionth of the value.
    assert_array_equal(solve(mdp).best, [[False, True, False, False]] * 2)
