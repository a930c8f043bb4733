import itertools

import numpy as np
import pytest

from gridlab.errors import Error
from gridlab.problems.grid.directions import write_arrows
from gridlab.problems.grid.regions import clear, copy, flood, line, move, paste
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

WORLD = World.from_map(
    "J w # .\n. S . K\n. . . O",
    {"J": Tile(jump=(1, 2)), "w": Tile(wind=(-1, 2)), "K": Tile(jump=(1, 1)), "O": Tile(jump=(2, 0))},
    policy="→ ↑→ . .\n↓ . . .\n. . . ←",
    behaviour=". . . .\n. ← . .\n. . . .",
)


def drawn(world, layer=None):
    table, word = (getattr(world, layer), write_arrows) if layer else (world.cells, world.names.__getitem__)
    return " / ".join(" ".join(map(word, row)) for row in table)


def test_a_line_joins_its_ends_by_sides_and_stays_near_the_straight():
    for end in itertools.product(range(-5, 6), repeat=2):
        cells = np.transpose(line((7, 9), (7 + end[0], 9 + end[1]))) - (7, 9)
        assert cells[[0, -1]].tolist() == [[0, 0], list(end)]
        assert (abs(np.diff(cells, axis=0)).sum(1) == 1).all()
        assert (abs(cells @ (end[1], -end[0])) <= 0.71 * np.hypot(*end)).all()


def test_a_flood_does_not_pass_corners():
    assert flood(np.array([[5, 5, 1], [5, 1, 5]]), (0, 1)).tolist() == [[1, 1, 0], [1, 0, 0]]


def test_a_block_goes_into_another_world_with_its_tiles_and_arrows():
    world = paste(World.empty(3, 4), copy(WORLD, 0, 0, 2, 3), 1, 1)
    assert drawn(world) == ". . . . / . J w # / . . S ."
    assert drawn(world, "policy") == ". . . . / . → ↑→ . / . ↓ . ."
    assert drawn(world, "behaviour") == ". . . . / . . . . / . . ← ."
    assert (world.tiles["J"].jump, world.tiles["w"].wind) == ((2, 3), (-1, 2))


def test_a_name_that_is_taken_keeps_its_tile():
    world = paste(World.from_map("w .", {"w": Tile(reward=1)}, actions=["up"]), copy(WORLD, 0, 1, 1, 1), 0, 1)
    assert [world.tile_at(0, 0), world.tile_at(0, 1)] == [Tile(reward=1), Tile(wind=(-1, 2))]
    assert drawn(world, "policy") == ". ↑"


def test_a_copied_jump_keeps_a_target_outside_the_block_and_the_original_keeps_its_own():
    assert paste(WORLD, copy(WORLD, 2, 3, 1, 1), 0, 3).tile_at(0, 3).jump == (2, 0)
    world = paste(WORLD, copy(WORLD, 0, 0, 2, 3), 1, 1)
    assert [world.tile_at(place, place).jump for place in (0, 1)] == [(1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("corner", "expected"),
    [((-1, -1), ". . / . ."), ((-1, 0), "S . / . ."), ((1, 1), ". . / . w"), ((9, -9), ". . / . .")],
)
def test_a_paste_is_clipped(corner, expected):
    assert drawn(paste(World.empty(2, 2), copy(WORLD, 0, 1, 2, 2), *corner)) == expected


@pytest.mark.parametrize(
    ("turn", "cells", "arrows", "jump", "wind"),
    [
        (lambda clip: clip.flipped(True), "# w J / . S .", ". ↑← ← / . . ↓", (1, 0), (-1, -2)),
        (lambda clip: clip.flipped(False), ". S . / J w #", "↑ . . / → →↓ .", (0, 2), (1, 2)),
        (lambda clip: clip.rotated(), ". J / S w / . #", "← ↓ / . →↓ / . .", (2, 0), (2, 1)),
    ],
)
def test_wind_arrows_and_jumps_turn_with_the_block(turn, cells, arrows, jump, wind):
    clip = turn(copy(WORLD, 0, 0, 2, 3))
    world = paste(World.empty(*clip.shape), clip, 0, 0)
    assert (drawn(world), drawn(world, "policy")) == (cells, arrows)
    assert (world.tiles["J"].jump, world.tiles["w"].wind) == (jump, wind)


def test_a_full_turn_changes_nothing():
    assert paste(WORLD, copy(WORLD, 0, 0, 3, 4).rotated().rotated().rotated().rotated(), 0, 0) == WORLD


def test_a_move_takes_along_every_jump_into_the_block():
    world = move(WORLD, 0, 0, 2, 3, 1, 0)
    assert drawn(world) == ". . . . / J w # K / . S . O"
    assert [world.tiles[name].jump for name in "JKO"] == [(2, 2), (2, 1), (2, 0)]
    assert move(world, 1, 0, 2, 3, 0, 0).policy.tolist() == WORLD.policy.tolist()


def test_a_jump_cannot_lose_its_target():
    with pytest.raises(Error, match="outside"):
        move(WORLD, 0, 0, 2, 3, 2, 0)


def test_clear_and_text():
    world = clear(WORLD, -1, -1, 3, 3)
    assert (drawn(world), world.behaviour) == (". . # . / . . . K / . . . O", None)
    assert copy(WORLD, 0, 1, 2, 9).text() == "w\t#\t.\nS\t.\tK\n"
    with pytest.raises(Error, match="no cell"):
        copy(WORLD, 5, 5, 1, 1)
