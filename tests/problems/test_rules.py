"""Each rule of movement and pay, on a world small enough to work out by hand."""

import numpy as np
import pytest

from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

TILES = {
    "G": Tile(reward=10, terminal=True),
    "T": Tile(terminal=True),
    "p": Tile(reward=3),
    "z": Tile(reward=0),
    "C": Tile(reward=-100, restart=True),
    "J": Tile(reward=5, jump=(0, 0)),
    "K": Tile(reward=7, jump=(0, 0), terminal=True),
    "N": Tile(reward=2, noise=0.5),
    "^": Tile(wind=(-2, 0)),
    ">": Tile(wind=(0, 3)),
    "<": Tile(wind=(0, -1)),
}


def compiled(rows, **rules):
    rules = {"step_reward": -1, "actions": list(STEPS)} | rules
    return compile_world(World.from_map("\n".join(map(" ".join, rows.split("/"))), TILES, **rules))


def outcomes(rows, cell, action, **rules):
    mdp = compiled(rows, **rules)
    found = mdp.outcomes(cell[0] * mdp.shape[1] + cell[1], mdp.actions.index(action))
    return {
        ("end" if ahead == mdp.end else mdp.space.coordinates(ahead), reward): chance for chance, ahead, reward in found
    }


@pytest.mark.parametrize(
    ("rows", "cell", "action", "lands"),
    [
        ("..../..../....", (1, 2), "up", (0, 2)),
        ("..../..../....", (1, 2), "right", (1, 3)),
        ("..../..../....", (1, 2), "down", (2, 2)),
        ("..../..../....", (1, 2), "left", (1, 1)),
        ("..../..../....", (1, 2), "up-right", (0, 3)),
        ("..../..../....", (1, 2), "down-right", (2, 3)),
        ("..../..../....", (1, 2), "down-left", (2, 1)),
        ("..../..../....", (1, 2), "up-left", (0, 1)),
        ("..../..../....", (1, 2), "stay", (1, 2)),
        pytest.param("../..", (0, 1), "right", (0, 1), id="the edge does not wrap"),
        pytest.param(".#.", (0, 0), "right", (0, 0), id="a wall"),
        pytest.param("../..", (0, 0), "up-right", (0, 1), id="a diagonal is clipped to the grid"),
        pytest.param(".#/#.", (0, 0), "down-right", (1, 1), id="a diagonal passes between walls"),
        pytest.param("../.#", (0, 0), "down-right", (0, 0), id="a diagonal does not slide along a wall"),
        pytest.param("../../^.", (2, 0), "right", (0, 1), id="wind adds to the move"),
        pytest.param("../../^.", (2, 0), "stay", (0, 0), id="wind moves one who stays"),
        pytest.param("../../^.", (2, 1), "left", (2, 0), id="wind counts where the move begins"),
        pytest.param("././^", (2, 0), "down", (1, 0), id="the sum is clipped, not each part"),
        pytest.param("../#./^.", (2, 0), "right", (0, 1), id="the diagonal part comes first"),
        pytest.param("../.#/^.", (2, 0), "right", (2, 0), id="a wall on the diagonal part"),
        pytest.param(">..#.", (0, 0), "right", (0, 2), id="wind stops before a wall"),
        pytest.param(">GCJ.", (0, 0), "right", (0, 4), id="only the last cell counts"),
    ],
)
def test_where_a_move_ends(rows, cell, action, lands):
    assert outcomes(rows, cell, action) == {(lands, -1): 1}


@pytest.mark.parametrize(
    ("rows", "column", "action", "rules", "ahead", "on_entering", "on_leaving"),
    [
        pytest.param(".p", 0, "right", {}, 1, 3, -1, id="a reward replaces the step reward"),
        pytest.param("pz", 0, "right", {}, 1, 0, 3, id="so does a reward of 0"),
        pytest.param("p#", 0, "right", {}, 0, 3, 3, id="a bump enters its own cell again"),
        pytest.param("p#", 0, "right", {"bump_reward": -4}, 0, -4, -4, id="the bump reward is paid instead"),
        pytest.param("p.", 0, "up", {"bump_reward": 0}, 0, 0, 0, id="at the edge too, and when it is 0"),
        pytest.param("p.", 0, "stay", {"bump_reward": -4}, 0, 3, 3, id="to stay is no bump"),
        pytest.param(".<.", 1, "right", {"bump_reward": -4}, 1, -4, -4, id="wind that cancels a move is a bump"),
        pytest.param(".G", 0, "right", {}, 1, 10, -1, id="into a terminal"),
        pytest.param("pT", 0, "right", {}, 1, -1, 3, id="a terminal without a reward"),
        pytest.param(".G", 1, "up", {"bump_reward": -4}, "end", 0, 10, id="out of a terminal"),
        pytest.param("p.J", 2, "up", {}, 0, 5, 5, id="a jump pays its own reward"),
        pytest.param("pJ", 0, "right", {}, 1, -1, 3, id="a jump is entered as floor"),
        pytest.param("J.", 0, "left", {"bump_reward": -4}, 0, 5, 5, id="a jump comes before a bump"),
        pytest.param(".K", 1, "left", {}, "end", 0, 7, id="a terminal comes before a jump"),
        pytest.param("SpC", 1, "right", {}, 0, -100, -100, id="a cliff"),
        pytest.param("SC", 0, "right", {"bump_reward": -4}, 0, -100, -100, id="a cliff comes before a bump"),
    ],
)
def test_what_a_move_pays(rows, column, action, rules, ahead, on_entering, on_leaving):
    ahead = "end" if ahead == "end" else (0, ahead)
    assert outcomes(rows, (0, column), action, pay="enter", **rules) == {(ahead, on_entering): 1}
    assert outcomes(rows, (0, column), action, pay="leave", **rules) == {(ahead, on_leaving): 1}


@pytest.mark.parametrize(
    ("action", "slip", "chances"),
    [
        ("right", 0.2, {(1, 2): 0.8, (0, 1): 0.1, (2, 1): 0.1}),
        ("up", 1, {(1, 0): 0.5, (1, 2): 0.5}),
        ("up-right", 0.5, {(0, 2): 0.5, (0, 0): 0.25, (2, 2): 0.25}),
        ("stay", 0.5, {(1, 1): 1}),
    ],
)
def test_a_slip_turns_by_a_right_angle_even_where_no_action_goes(action, slip, chances):
    found = outcomes(".../.../...", (1, 1), action, slip=slip, actions=[action])
    assert found == pytest.approx({(cell, -1): chance for cell, chance in chances.items()})


def test_a_slip_can_bump_and_is_blown_by_the_wind():
    assert outcomes("..", (0, 0), "right", slip=0.2, bump_reward=-4) == {((0, 1), -1): 0.8, ((0, 0), -4): 0.2}
    assert outcomes("../.<", (1, 1), "left", slip=1) == {((0, 0), -1): 0.5, ((1, 0), -1): 0.5}


def test_a_jump_does_not_slip():
    assert outcomes("..J/...", (0, 2), "down", slip=0.5) == {((0, 0), 5): 1}


def test_a_cliff_leads_to_each_start_evenly():
    assert outcomes("S.CS", (0, 1), "right") == {((0, 0), -100): 0.5, ((0, 3), -100): 0.5}


def test_without_a_start_any_cell_will_do_but_walls_cliffs_and_terminals():
    for pay in ("enter", "leave"):
        assert compiled(".#CGp", pay=pay).starts.states.tolist() == [0, 4]


def test_walls_and_cliffs_have_no_value():
    table = compiled(".#./CG.").laid_out(np.arange(6))
    np.testing.assert_equal(table, [[0, np.nan, 2], [np.nan, 4, 5]])


def test_noise_goes_with_the_reward():
    def noise(**rules):
        return compiled(".N", actions=["left", "right"], **rules).dynamics.noise.reshape(2, 2).tolist()

    assert noise() == [[0, 0.5], [0, 0.5]]
    assert noise(pay="leave") == [[0, 0], [0.5, 0.5]]
    assert noise(bump_reward=-4) == [[0, 0.5], [0, 0]]
