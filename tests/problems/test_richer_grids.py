import pickle
import random

import numpy as np
import pytest

import gridlab
from gridlab import Tile, World
from gridlab.problems.grid import regions
from tests.problems.walker import STEPS, Walker

GOAL = Tile(1, terminal=True)
LOCKED = World.from_map("K S D G", {"K": Tile(key="red"), "D": Tile(door="red"), "G": GOAL})


def drawn(seed):
    """A random world's keys."""
    draw = random.Random(seed)
    rows, columns = draw.randint(1, 4), draw.randint(2, 4)

    def slip():
        ways = draw.sample(["left", "right", "back", "stay"], draw.randint(1, 4))
        return draw.choice([0, 0.3, {way: draw.choice([0.1, 0.25]) for way in ways}])

    def tile():
        wind = {"wind": draw.choice([(-1, 0), (0, 2), (1, -1)])}
        kinds = [None, {}, {}, {}, {"start": True}, {"terminal": True}, {"restart": True}, {"slip": slip()}, wind]
        kinds += [wind | {"gust": draw.choice([0.5, 1])}, {"jump": (0, 0)}, {"once": True}]
        kinds += [{which: draw.choice(["red", "blue"])} for which in ("key", "door")]
        kind = draw.choice(kinds)
        return kind if kind is None or draw.random() < 0.4 else kind | {"reward": draw.randint(-5, 5)}

    grid = {cell: tile() for cell in np.ndindex(rows, columns)} | {(0, 0): draw.choice([{}, {"key": "red"}])}
    walls = [[*cell, side] for cell in grid for side in list(STEPS)[:4] if draw.random() < 0.1]
    rules = {"slip": slip(), "step_reward": -0.5, "bump_reward": draw.choice([None, -2]), "gamma": 0.6}
    rules |= {"pay": draw.choice(["enter", "leave"]), "actions": draw.sample(list(STEPS), draw.randint(1, 5))}
    return grid, rules | {"thin_walls": walls}


def made(grid, rules):
    world = World.empty(*(side + 1 for side in max(grid)), **rules)
    for cell, tile in grid.items():
        world = world.paint(cell, "#" if tile is None else Tile(**tile))
    return world


@pytest.mark.parametrize("seed", range(80))
def test_random_worlds_agree_with_an_independent_calculation(seed, tmp_path):
    world, expected = made(*drawn(seed)), Walker(drawn(seed)[0], **drawn(seed)[1]).optimum()
    best = gridlab.solve(world)
    for (cell, held), value in expected.items():
        assert best.layer(*held).values[cell] == pytest.approx(value, abs=1e-5), (cell, held)
    assert sum(np.isfinite(best.layer(place).values).sum() for place in range(len(best.layers))) == len(expected)
    gridlab.save(world, tmp_path / "world.toml")
    assert gridlab.load(tmp_path / "world.toml") == world == pickle.loads(pickle.dumps(world))


@pytest.mark.parametrize("seed", range(20))
def test_turning_a_world_turns_its_values(seed):
    grid, rules = drawn(seed)
    world = made(grid, rules | {"slip": 0.2, "actions": list(STEPS)})
    clip, values = regions.copy(world, 0, 0, *world.shape), gridlab.solve(world).values
    for turned, lay in (
        (clip.flipped(True), np.fliplr),
        (clip.flipped(False), np.flipud),
        (clip.rotated(), lambda it: np.rot90(it, -1)),
    ):
        blank = World.empty(*turned.shape, **{key: getattr(world, key) for key in rules if key != "thin_walls"})
        np.testing.assert_allclose(gridlab.solve(regions.paste(blank, turned, 0, 0)).values, lay(values), atol=1e-5)


def test_slip_in_any_direction():
    slip = {"left": 0.1, "right": 0.1, "back": 0.1}
    world = World.from_map("S . G", {"G": Tile(terminal=True)}, actions=["right"], step_reward=-1, gamma=1, slip=slip)
    assert gridlab.solve(world).values[0, 0] == pytest.approx(-3.0612, abs=1e-4)
    assert world.replace(slip={"left": 0.1, "right": 0.1}).slip == 0.2


def test_a_door_is_a_wall_until_the_key_is_held():
    best = gridlab.solve(LOCKED)
    np.testing.assert_allclose(best.values, [[0.81, 0.729, np.nan, 0]])
    np.testing.assert_allclose(best.layer("red").values, [[0.81, 0.9, 1, 0]])
    assert (best.layers, best.q.shape, best.policy[0, 1].tolist()) == ([(), ("red key",)], (1, 4, 4), [0, 0, 0, 1])
    assert best.layer("red").policy[0, 1].tolist() == [0, 1, 0, 0]
    assert gridlab.run(LOCKED, "q-learning", episodes=300).policy_value == pytest.approx(0.729)


def test_a_coin_pays_once_in_each_episode():
    world = World.from_map("S c G", {"c": Tile(5, once=True), "G": GOAL}, gamma=0.9)
    assert gridlab.solve(world).values[0, 0] == pytest.approx(5 + 0.9)
    assert set(gridlab.run(world.replace(gamma=1), "mc", episodes=20).curves["return"][1:]) == {6}


def test_too_many_states_are_refused_with_their_count():
    with pytest.raises(gridlab.Error, match="26,214,400"):
        World.empty(5, 5).paint(np.s_[:4], Tile(1, once=True))
    with pytest.raises(gridlab.Error, match=r"2\^10,000"):
        World.empty(100, 100).paint(..., Tile(1, once=True))


def test_a_thin_wall_is_one_wall_from_both_sides():
    world = World.from_map("S G\n. .", {"G": GOAL}, thin_walls=[[0, 1, "left"]])
    assert gridlab.solve(world).values[0, 0] == pytest.approx(0.81)
    assert world == world.replace(thin_walls=None).paint_thin_wall((0, 0), "right")
    assert world.paint_thin_wall((0, 0), "right", on=False).thin_walls is None


def test_many_thin_walls_are_saved_laid_out(tmp_path):
    world = World.empty(30, 30, thin_walls=np.random.default_rng(0).integers(0, 16, (30, 30)))
    gridlab.save(world, tmp_path / "maze.toml")
    assert gridlab.load(tmp_path / "maze.toml") == world
    assert (tmp_path / "maze.toml").stat().st_size < 6000


def test_rewards_come_from_an_array_in_one_call():
    rewards = np.arange(12.0).reshape(3, 4)
    rewards[1, 1] = np.nan
    world = World.from_map("S . . G\n. . # .\n. . . .", {"G": GOAL}, step_reward=-1).paint_rewards(rewards)
    assert [world.tile_at(*cell) for cell in [(0, 0), (0, 3), (1, 1), (2, 2)]] == [
        Tile(0, start=True), Tile(3, terminal=True), Tile(), Tile(10),
    ]  # fmt: skip
    assert world.name_at(1, 2) == "#"


def test_a_label_names_its_cell():
    world = World.from_map("a S G", {"a": Tile(label="A"), "G": GOAL})
    assert gridlab.solve(world).value("A") == pytest.approx(0.9)
    assert gridlab.start(world, "value-iteration").step(count=2).explain("a").working == ["V(A) ← 0 + 0.9·1 = 0.9"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: World.empty(2, 2, slip={"left": 0.7, "back": 0.5}), "add up to 1.2"),
        (lambda: World.empty(2, 2, slip={"lfet": 0.1}), "Did you mean 'left'"),
        (lambda: World.empty(2, 2, thin_walls=[[5, 0, "down"]]), "outside the 2×2 grid"),
        (lambda: World.empty(2, 2, thin_walls=[0, 0, "down"]), "a list of"),
        (lambda: World.empty(2, 2, thin_walls=[[0, 0, "up-left"]]), "Unknown side"),
        (lambda: Tile(gust=0.5), "needs a wind"),
        (lambda: Tile(door="red", start=True), "both door and start"),
        (lambda: LOCKED.paint((0, 1), Tile(jump=(0, 2))), "cannot be a door"),
        (lambda: gridlab.solve(LOCKED).layer("blue"), "Unknown key or coin"),
    ],
)
def test_bad_rules_are_refused_with_their_cause(make, message):
    with pytest.raises(gridlab.Error, match=message):
        make()
