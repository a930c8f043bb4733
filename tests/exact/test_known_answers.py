"""Published figures, and values that can be worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gridlab.exact import evaluate, solve
from gridlab.formats.world_file import BUILT_IN, read_world
from gridlab.problems.grid.directions import ARROWS, STEPS
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.puzzle import puzzle_mdp

WALL = np.nan


def built_in(name, **rules):
    return read_world(BUILT_IN / f"{name}.toml").replace(**rules)


def optimum(name, **rules):
    mdp = compile_world(built_in(name, **rules))
    return mdp.laid_out(solve(mdp).values)


def painted(name):
    world = built_in(name)
    mdp = compile_world(world)
    return mdp.laid_out(evaluate(mdp, world.chances("policy").reshape(mdp.states, -1)).values)


def test_the_lecture():
    assert_allclose(painted("lecture"), [[0, 0, -1, 0.81], [0, 0, 0, 0.9], [0, 0, 0.9, 1], [0, 0, 1, 0]], atol=1e-15)
    table = [[0.59049, 0.6561, 0.729, 0.81], [0.6561, 0.729, 0, 0.9], [0.729, 0.81, 0.9, 1], [0.81, 0.9, 1, 0]]
    assert_allclose(optimum("lecture"), table, atol=1e-15)


def test_the_lectures_arrows_are_among_the_best():
    mdp = compile_world(built_in("lecture"))
    for state, (arrow, best) in enumerate(zip("↓→→↓↓↓·↓↓↓↓↓→→→·", solve(mdp).best, strict=True)):
        assert mdp.terminal[state] or arrow in [ARROWS[action] for action in np.array(mdp.actions)[best]]


def test_the_cell_beside_a_terminal():
    assert optimum("lecture")[3, 2] == 1
    assert optimum("lecture", pay="leave")[3, 2] == 0.9


def test_the_puzzle():
    values = solve(puzzle_mdp()).values
    moves = np.round(np.log(values[values > 0]) / np.log(0.9)) + 1
    assert len(moves) + 1 == 181_440
    assert np.bincount(moves.astype(int))[30:].tolist() == [221, 2]


def test_sutton_and_barto():
    assert_array_equal(painted("jumps")[0].round(1), [3.3, 8.8, 4.4, 5.3, 1.5])
    assert_array_equal(optimum("jumps")[0].round(1), [22.0, 24.4, 22.0, 19.4, 17.5])
    assert_allclose(painted("corners")[0], [0, -14, -20, -22], atol=1e-11)
    assert_allclose(painted("random-walk")[0, 1:-1], np.arange(1, 6) / 6, atol=1e-13)
    assert_allclose(painted("random-walk-19")[0, 1:-1], np.arange(-9, 10) / 10, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "rules", "value"),
    [
        ("windy", {}, -15),
        ("windy", {"actions": list(STEPS)[:8]}, -7),
        ("cliff", {}, -13),
        ("dyna-maze", {}, 0.95**13),
    ],
)
def test_the_value_of_the_start(name, rules, value):
    assert_allclose(optimum(name, **rules)[built_in(name).where("start")], value, atol=1e-14)


@pytest.mark.parametrize(
    ("rules", "digits", "table"),
    [
        ({}, 3, [[0.812, 0.868, 0.918, 1], [0.762, WALL, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]),
        (
            {"pay": "enter"},
            4,
            [[0.8516, 0.9078, 0.9578, 0], [0.8016, WALL, 0.7003, 0], [0.7453, 0.6953, 0.6514, 0.4279]],
        ),
        (
            {"gamma": 0.9, "step_reward": 0},
            2,
            [[0.64, 0.74, 0.85, 1], [0.57, WALL, 0.57, -1], [0.49, 0.43, 0.48, 0.28]],
        ),
    ],
)
def test_four_by_three(rules, digits, table):
    assert_array_equal(optimum("four-by-three", **rules).round(digits), table)


def test_four_by_three_changes_its_policy_at_the_known_step_rewards():
    def best(step_reward):
        return solve(compile_world(built_in("four-by-three", step_reward=step_reward))).best.tobytes()

    changes = [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221]
    before, after = ([best(change + shift) for change in changes] for shift in (-1e-4, 1e-4))
    assert [best(-10), *after] == [*before, best(-1e-3)]
    assert len({*before, *after}) == len(changes) + 1
