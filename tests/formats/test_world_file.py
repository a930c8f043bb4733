import contextlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlab.errors import Error
from gridlab.formats.world_file import (
    BUILT_IN,
    built_in_names,
    parse_toml,
    read_world,
    world_from_table,
    world_text,
    write_world,
)
from gridlab.problems.grid.directions import STEPS, bits_of, write_arrows
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

EVERY_KEY = Path(__file__).parent / "format1" / "world.toml"
SMALL = "map = '''\nS . G\n. # .\n'''\n\n[tiles]\nG = { reward = 1, terminal = true }\n"
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "mine.toml"
        path.write_bytes(text.encode())
        return read_world(path)

    return read


def test_format_1_opens_with_every_key():
    world = read_world(EVERY_KEY)
    assert (world.name, world.shape) == ("Every key: מבוך 迷宫", (3, 4))
    assert (world.gamma, world.step_reward, world.bump_reward, world.slip) == (0.95, -0.04, -0.5, 0.1)
    assert world.pay == "leave"
    assert " ".join(world.actions) == "stay up right down left up-right down-right down-left up-left"
    assert " ".join(world.names[code] for code in world.cells.flat) == "S . w G . # J C B . coin ."
    assert " ".join(map(write_arrows, world.policy.flat)) == "→ →↓ ↗ . ↑ . • . ↘ ↙ ↖ ←"
    assert " ".join(map(write_arrows, world.behaviour.flat)) == ". . . . ↑↓ . . . . . . •"
    assert {name: world.tiles[name] for name in world.names[3:]} == {
        "G": Tile(reward=10, terminal=True),
        "C": Tile(reward=-100, restart=True),
        "J": Tile(reward=5, jump=(2, 1)),
        "w": Tile(wind=(1, -2)),
        "B": Tile(start=True),
        "coin": Tile(reward=0.25, noise=1.5),
    }


def test_defaults(read):
    world = read(SMALL)
    assert (world.name, world.gamma, world.step_reward, world.slip, world.pay) == ("mine", 0.9, 0, 0, "enter")
    assert world.actions == ("up", "right", "down", "left")
    assert (world.bump_reward, world.policy, world.behaviour) == (None, None, None)
    assert world_text(world).startswith("format = 1\n")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SMALL,
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "  \n\n  "),
        SMALL.replace(" ", " \t "),
        SMALL.replace("map", "Map").replace("reward", "REWARD"),
        SMALL.replace("'''", '"""'),
        SMALL.rstrip(),
    ],
)
def test_typed_by_hand(read, text):
    assert read(text) == read(SMALL)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gama = 1", "Unknown key 'gama'. Did you mean 'gamma'"),
        ("step-reward = 1", "Did you mean 'step_reward'"),
        ("behavior = '.'", "Did you mean 'behaviour'"),
        ("gamma = 1\nGamma = 1", "given twice"),
        ("gamma = 1.5", "gamma must be between 0 and 1, not 1.5"),
        ("gamma = '0.9'", "gamma must be a finite number"),
        ("gamma = true", "gamma must be a finite number"),
        ("gamma = 0,9", "Not valid TOML.*line 1"),
        ("slip = -0.1", "slip must be between 0 and 1"),
        ("step_reward = nan", "step_reward must be a finite number"),
        ("bump_reward = -inf", "bump_reward must be a finite number"),
        ("step_reward = 1" + "0" * 400, "step_reward must be a finite number"),
        ("pay = 'entre'", "Did you mean 'enter'"),
        ("name = 3", "name must be text"),
        ("actions = []", "at least one"),
        ("actions = ['up', 'rigth']", "Did you mean 'right'"),
        ("actions = ['up', 'up']", "twice"),
        ("policy = '↓ ↓ ↓'", "policy is 1×3, but the map is 2×3"),
        ("policy = '''\n↓ ↓ ↓\n↓ v ↓'''", r"policy, cell \(1, 1\): 'v'"),
        ("behaviour = '''\n↓ ↓ ↗\n↓ ↓ ↓'''", r"behaviour has ↗ at \(0, 2\)"),
        ("policy = [1]", "policy must be text"),
        ("format = 2\nportals = 1", "format 2.*newer GridLab"),
        ("format = 0", "format must be a whole number"),
    ],
)
def test_a_wrong_key_is_named(read, line, message):
    with pytest.raises(Error, match=f"^mine.toml: .*{message}"):
        read(f"{line}\n{SMALL}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("S . G", "S . g", r"cell \(0, 2\): Unknown tile 'g'. Did you mean 'G'"),
        ("S . G", "S.G", "Put spaces between the cells"),
        (". # .", ". #", "row 1 has 2 cells, but row 0 has 3"),
        ("S . G\n. # .", "", "map is empty"),
        ("map = '''\nS . G\n. # .\n'''", "", "'map' is missing"),
        ("'''\nS . G\n. # .\n'''", "['S . G']", "map must be text"),
        ("reward", "rewrad", "Tile 'G': .*Did you mean 'reward'"),
        ("reward = 1", "reward = 'one'", "Tile 'G': reward must be a finite number"),
        ("reward = 1", "noise = -1", "noise must be at least 0"),
        ("reward = 1", "start = true", "both terminal and start"),
        ("true", "'yes'", "terminal must be true or false"),
        ("terminal = true", "jump = [2, 0]", r"jumps to \(2, 0\).*outside the 2×3 grid"),
        ("terminal = true", "jump = [-1, 0]", "outside"),
        ("terminal = true", "jump = [1, 1]", "a wall"),
        ("terminal = true", "jump = [1]", "jump must be two whole numbers"),
        ("terminal = true", "wind = [0.5, 0]", "wind must be two whole numbers"),
        ("{ reward = 1, terminal = true }", "1", "Tile 'G': Expected keys and values"),
        ("[tiles]", "[tiles]\ngamma = 1", "'gamma' stands below"),
        ("[tiles]", "[tiles]\n'#' = { reward = 1 }", "built in"),
        ("[tiles]", "[tiles]\n'a b' = {}", "one word"),
    ],
)
def test_a_wrong_map_or_tile_is_named(read, old, new, message):
    with pytest.raises(Error, match=message):
        read(SMALL.replace(old, new))


def test_a_jump_onto_a_cliff_is_refused(read):
    with pytest.raises(Error, match="a cliff"):
        read("map = 'J C S'\n[tiles]\nJ = { jump = [0, 1] }\nC = { restart = true }")


def test_the_limit_on_cells(read):
    with pytest.raises(Error, match="2,049×2,048 is past the limit of 4,194,304 cells"):
        read("map = '''\n" + ". " * 2048 + "\n" + ".\n" * 2048 + "'''")


@pytest.mark.parametrize("path", [EVERY_KEY, *(BUILT_IN / f"{name}.toml" for name in built_in_names())], ids=str)
def test_a_file_saves_and_loads(path, tmp_path):
    world = read_world(path)
    write_world(world, tmp_path / "copy.toml")
    assert read_world(tmp_path / "copy.toml") == world


@st.composite
def worlds(draw):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    amounts, shares = st.floats(-1e300, 1e300), st.floats(0, 1)
    kinds = st.sampled_from([{}, {"terminal": True}, {"start": True}, {"restart": True}, {"jump": (0, 0)}])
    winds = st.tuples(st.integers(-3, 3), st.integers(-3, 3))
    tile = st.builds(
        lambda kind, *rest: Tile(*rest[:2], wind=rest[2], **kind), kinds, st.none() | amounts, shares, winds
    )
    names = st.text("aG+-=.#'\"\\[é迷", min_size=1, max_size=4) | st.sampled_from(["map", "gamma", "tiles"])
    tiles = draw(st.dictionaries(names.filter(lambda n: n not in ".#" and "'''" not in n), tile, max_size=4))
    actions = draw(st.lists(st.sampled_from(list(STEPS)), min_size=1, unique=True))

    def table(most):
        entries = st.lists(st.integers(0, most), min_size=rows * columns, max_size=rows * columns)
        return np.reshape(draw(entries), (rows, columns))

    cells = table(len(tiles) + 2)
    cells[0, 0] = 0  # where the jumps lead
    return World(
        cells,
        tiles,
        name=draw(st.text(max_size=8)),
        gamma=draw(shares),
        step_reward=draw(amounts),
        bump_reward=draw(st.none() | amounts),
        slip=draw(shares),
        pay=draw(st.sampled_from(["enter", "leave"])),
        actions=actions,
        policy=table(511) & bits_of(actions),
        behaviour=table(511) & bits_of(actions),
    )


@seeded
@given(worlds())
def test_save_then_load_changes_nothing(world):
    text = world_text(world)
    loaded = world_from_table(parse_toml(text))
    assert loaded == world
    assert world_text(loaded) == text


ANY_VALUE = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


@seeded
@given(ANY_VALUE)
def test_any_value_under_any_key_is_read_or_refused(value):
    table = parse_toml(EVERY_KEY.read_text(encoding="utf-8"))
    changes = [{key: value} for key in table] + [
        {"tiles": table["tiles"] | {"G": {key: value}}} for key in vars(Tile())
    ]
    for change in changes:
        with contextlib.suppress(Error):
            world_from_table(table | change)
