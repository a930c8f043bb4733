import numpy as np
import pytest

from gridlab.errors import Error
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World


def test_an_edit_leaves_the_old_world_alone():
    cells = np.zeros((2, 3), np.int32)
    world = World(cells)
    cells[0, 0] = 1
    edited = world.paint((1, 2), "#").paint_arrows((0, 0), "→").replace(gamma=1).resize(3, 3)
    assert world == World.empty(2, 3) != edited
    assert edited.walls.tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
    with pytest.raises(ValueError, match="read-only"):
        edited.cells[0, 0] = 1


def test_equal_tiles_share_a_name_and_change_together():
    world = World.empty(1, 3).paint((0, 0), Tile(1, terminal=True)).paint((0, 2), Tile(1, terminal=True))
    assert world.names == (".", "#", "S", "G")
    world = world.define("G", Tile(reward=5))
    assert [world.tile_at(0, column).reward for column in range(3)] == [5, None, 5]


def test_a_plain_tile_is_floor_and_not_wall():
    assert not World.from_map("# #").paint((0, 0), Tile()).walls[0, 0]


def test_arrows_are_even_chances_and_go_with_their_action():
    world = World.from_map(". .", policy="↓→ .")
    assert world.chances("policy").tolist() == [[[0, 0.5, 0.5, 0], [0.25] * 4]]
    assert world.replace(actions=["left", "right"]).chances("policy").tolist() == [[[0, 1], [0.5, 0.5]]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda world: world.paint((5, 0), "#"), "not within the 1×3 grid"),
        (lambda world: world.paint((0, 0), "s"), "Did you mean 'S'"),
        (lambda world: world.paint((0, 0), 5), "gridlab.Tile"),
        (lambda world: world.paint((0, 2), "#"), "cannot be a wall"),
        (lambda world: world.paint_arrows((0, 0), "↗"), "not in actions"),
        (lambda world: world.replace(gama=1), "Did you mean 'gamma'"),
        (lambda world: world.resize(1, 2), "outside the 1×2 grid"),
        (lambda world: world.resize(0, 3), "at least 1"),
        (lambda world: world.resize(3000, 3000), "limit"),
        (lambda world: world.resize(np.int16(4096), np.int16(4096)), "limit"),
    ],
)
def test_a_wrong_edit_is_named(edit, message):
    with pytest.raises(Error, match=message):
        edit(World.from_map("J . .", {"J": Tile(jump=(0, 2))}))
