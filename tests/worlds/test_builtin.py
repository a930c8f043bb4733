import numpy as np
import pytest

from gridlab.exact import solve
from gridlab.formats.world_file import BUILT_IN, read_world
from gridlab.problems.grid.rules import compile_world


def compiled(name):
    return compile_world(read_world(BUILT_IN / f"{name}.toml"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("blocking-maze", 0.95**9),  # five moves right, then five up
        ("shortcut-maze", 0.95**15),  # three left, five up, eight right
        ("four-rooms", 0.9**19),  # ten down and ten right
        ("key-and-door", 0.9**12),  # six moves to the key, four back and three on
        ("bridge", 0.9 * (0.8 * 1 + 0.2 * -100)),  # the near prize, with one risk of falling
        ("maximisation-bias", 0),
    ],
)
def test_the_value_of_the_start(name, value):
    mdp = compiled(name)
    assert np.ravel(solve(mdp).values)[mdp.starts.states] == pytest.approx([value], abs=1e-6)


def test_maximisation_bias_offers_a_sure_zero_or_a_noisy_loss():
    mdp = compiled("maximisation-bias")
    assert [mdp.outcomes(2, action) for action in range(6)] == [[(1, 1, 0)]] * 3 + [[(1, 3, 0)]] * 3
    assert [mdp.outcomes(1, action) for action in range(6)] == [[(1, 0, -0.1)]] * 6
    assert mdp.dynamics.noise.reshape(4, 6).tolist() == [[0] * 6, [1] * 6, [0] * 6, [0] * 6]


def chances(mdp, cell, action):
    found = mdp.outcomes(mdp.space.find(cell), mdp.actions.index(action))
    return {mdp.space.coordinates(ahead): pytest.approx(chance) for chance, ahead, _ in found}


def test_the_slippery_rooms_move_as_chosen_two_times_in_three():
    mdp = compiled("four-rooms-slippery")
    assert chances(mdp, (2, 2), "right") == {(2, 3): 2 / 3, (1, 2): 1 / 9, (3, 2): 1 / 9, (2, 1): 1 / 9}
    assert mdp.present.sum() == 104


def test_gusts_vary_the_wind_by_thirds_and_only_where_it_blows():
    mdp = compiled("windy-gusts")
    assert len(mdp.actions) == 8
    assert chances(mdp, (4, 8), "left") == {(4, 7): 1 / 3, (3, 7): 1 / 3, (2, 7): 1 / 3}
    assert chances(mdp, (4, 1), "down-right") == {(5, 2): 1}
