import numpy as np
import pytest

import gridlab
from gridlab import World
from gridlab.formats import world_file
from gridlab.problems.grid import regions

WORLD = World.from_map(". . .", policy="→0.7↑↓← ↓1/3→2/3 ↑→")


def test_chances_and_softening():
    expected = np.array([[[0.1, 0.7, 0.1, 0.1], [0, 2 / 3, 1 / 3, 0], [0.5, 0.5, 0, 0]]])
    assert WORLD.chances("policy") == pytest.approx(expected)
    assert WORLD.replace(policy_epsilon=0.2).chances("policy") == pytest.approx(0.8 * expected + 0.05)
    assert WORLD.replace(actions=["up", "right"]).chances("policy")[0, :, 0] == pytest.approx([1 / 8, 0, 0.5])


def test_equal_policies_make_equal_worlds():
    painted = World.empty(1, 3).paint_arrows(..., "←0.9↑").paint_arrows((0, 2), "→0.5↑0.5")
    painted = painted.paint_arrows((0, 1), {"east": 2 / 3, "down": 1 / 3}).paint_arrows((0, 0), "→0.7↑0.1↓←")
    assert painted == WORLD != WORLD.replace(policy_epsilon=0.1)
    assert WORLD.resize(1, 1).mixes == ((0.1, 0.7, 0.1, 0.1, 0, 0, 0, 0, 0),)


@pytest.mark.parametrize("numbered", [False, True])
def test_they_are_saved(tmp_path, monkeypatch, numbered):
    monkeypatch.setattr(world_file, "_MOST_IN_WORDS", 0 if numbered else 10**6)
    for world in (WORLD.replace(behaviour_epsilon=0.25), WORLD.paint_arrows((0, 2), "←0.99999↓", "behaviour")):
        gridlab.save(world, tmp_path / "world.toml")
        assert gridlab.load(tmp_path / "world.toml") == world


def test_they_are_turned_and_pasted():
    clip = regions.copy(WORLD, 0, 0, 1, 2).rotated()
    pasted = regions.paste(World.from_map(".\n.\n.", policy=".\n.\n↑0.6↓"), clip, 0, 0)
    assert pasted == World.from_map(".\n.\n.", policy="↓0.7↑→←\n←1/3↓2/3\n↑0.6↓0.4")


@pytest.mark.parametrize(
    ("word", "said"),
    [("→0.7↓0.2", r"cell \(0, 0\).*add up to 0.9"), ("0.5→", "after its arrow"), ("↗0.2→", r"has ↗ at \(0, 0\)")],
)
def test_bad_chances_are_named(word, said):
    with pytest.raises(gridlab.Error, match=said):
        World.from_map(".", policy=word)
