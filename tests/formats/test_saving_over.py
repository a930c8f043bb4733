"""What a save does to the file that is already there."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import gridlab
from gridlab import Tile, World
from gridlab.experiments import lessons, shipped_setups
from gridlab.problems.grid.directions import STEPS
from tests.formats.test_world_file import seeded, worlds

TYPED = """\
# Week 3: the ledge
Gamma   = 1     # no discount
slip = 0.1      # icy
map = '''
    S   .   G
    .   #   .
'''

# What the letters mean
[tiles]
G = { terminal = true, Reward = 1 }   # the way out

[tiles.pit]  # not used yet
reward = -5
"""
SETUP = """\
# For Monday
runs = [
    "td0",  # the one to beat
    "mc",
]
world = "random-walk"  # as in the book
seeds = 2   # raise it for the slides

[settings]
episodes = 3  # short
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed(text, name="mine.toml"):
    Path(name).write_bytes(text.encode())
    return Path(name)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda world: world, "", ""),
        (lambda world: world.replace(gamma=0.5), "= 1     #", "= 0.5     #"),
        (lambda world: world.replace(slip=0), "0.1 ", "0.0 "),
        (lambda world: world.paint((1, 0), "pit"), "    .   #", "    pit #"),
        (lambda world: world.define("G", Tile(reward=2.5, terminal=True)), "Reward = 1", "Reward = 2.5"),
    ],
)
def test_only_what_changed_is_written_again(edit, old, new, ending):
    path = typed(TYPED.replace("\n", ending))
    gridlab.save(edit(gridlab.load(path)), path)
    assert path.read_bytes().decode() == TYPED.replace(old, new).replace("\n", ending)


@seeded
@given(worlds(), worlds())
def test_any_world_over_any_other_keeps_its_meaning_and_the_comments(tmp_path_factory, first, second):
    path = typed(TYPED, tmp_path_factory.getbasetemp() / "over.toml")
    for world in (first, second):
        gridlab.save(world, path)
        assert gridlab.load(path) == world
    for comment in ("# Week 3", "# no discount", "# icy", "# What the letters", "# the way out", "# not used yet"):
        assert path.read_text("utf-8").count(comment) == 1


@pytest.mark.parametrize("name", ["\x1b[0m\x7f", "two\nlines'", "'''\n", "\r\n", "# no comment"])
def test_any_name_is_saved(name):
    gridlab.save(World.empty(1, 1, name=name), path := typed(TYPED))
    assert gridlab.load(path).name == name


def test_a_long_map_keeps_its_comments():
    path = typed("# wide\nmap = '''\n" + "  .  " * 6000 + "\n'''  # one row\n")
    world = gridlab.load(path)
    gridlab.save(world.replace(slip=0.5), path)
    assert path.read_text() == "# wide\nmap = '''\n" + "  .  " * 6000 + "\n'''  # one row\nslip = 0.5\n"
    gridlab.save(world.paint((0, 0), "#"), path)
    assert path.read_text().startswith("# wide\nmap = '''\n#" + " ." * 5999 + "\n'''  # one row\n")


def test_a_damaged_world_gives_its_comments():
    gridlab.save(World.empty(2, 2), path := typed("# mine\ngamma = 0,9\nmap = '.'\n"))
    assert (gridlab.load(path), "# mine" in path.read_text()) == (World.empty(2, 2), True)


def test_a_set_up_keeps_its_comments_and_the_name_of_its_world():
    setup = gridlab.load_setup(path := typed(SETUP))
    gridlab.save_setup(setup.replace(seeds=7), path)
    assert path.read_text() == SETUP.replace("seeds = 2", "seeds = 7")
    edited = setup.replace(world=setup.world.paint((0, 1), "#"), title="Walled")
    gridlab.save_setup(edited, path)
    assert gridlab.load_setup(path) == edited
    assert all(line.partition("#")[2] in path.read_text() for line in SETUP.splitlines())


@pytest.mark.parametrize("entry", (lessons() | shipped_setups()).values(), ids=lambda entry: entry.path.stem)
def test_a_lesson_is_saved_over_itself(entry):
    setup = gridlab.load_setup(path := Path(shutil.copy(entry.path, "lesson.toml")))
    gridlab.save_setup(setup, path)
    assert path.read_bytes() == entry.path.read_bytes()
    if isinstance(setup.world, World):
        edited = setup.replace(world=setup.world.paint((0, 1), Tile(reward=3.5)), seeds=3)
        gridlab.save_setup(edited, path)
        assert gridlab.load_setup(path) == edited


def test_names_that_differ_only_in_case_each_get_their_new_numbers():
    outcomes = "state,action,probability,next_state,reward\na,go,1,A,1\nA,go,1,a,1\n"
    path = typed(f"transitions = '''\n{outcomes}'''\n[features]\na = [1]\nA = [2]\n")
    gridlab.save(gridlab.load(path).with_features([[3], [4]]), path)
    assert gridlab.load(path).features.matrix.tolist() == [[3], [4]]
    path = typed(SETUP + "[levels]\nbest = 1\nBest = 2\n", "setup.toml")
    gridlab.save_setup(gridlab.load_setup(path).replace(levels={"best": 3, "Best": 4}), path)
    assert gridlab.load_setup(path).levels == {"best": 3, "Best": 4}


def test_worlds_and_set_ups_do_not_replace_each_other():
    tricky = 'text = """\nmap = the grid\n"""\n' + SETUP
    world, setup = typed(TYPED), typed(tricky, "setup.toml")
    with pytest.raises(gridlab.Error, match="it is a set-up, not a world"):
        gridlab.save("cliff", setup)
    with pytest.raises(gridlab.Error, match="it is a world, not a set-up"):
        gridlab.save_setup(gridlab.load_setup(setup), world)
    assert (world.read_text(), setup.read_text()) == (TYPED, tricky)


def test_the_api_replaces_no_file_of_another_kind():
    result, path = gridlab.solve("lecture"), typed("[project]\nname = 'mine'\n")
    for write in (result.to_csv, lambda path: gridlab.save("cliff", path)):
        with pytest.raises(gridlab.Error, match="Will not overwrite"):
            write(path)
    with pytest.raises(gridlab.Error, match="Will not overwrite"):
        gridlab.picture(result, typed("%PDF-1.5 a thesis", "thesis.pdf"))
    assert path.read_text() == "[project]\nname = 'mine'\n"


def test_the_largest_world_with_long_names_and_many_arrows_opens_again():
    chance, shape = np.random.default_rng(0), (2048, 2048)
    tiles = {"a-very-long-name-for-a-tile": Tile(reward=1), "S": Tile(start=True, reward=2)}
    layers = {layer: chance.integers(0, 512, shape) for layer in ("policy", "behaviour")}
    world = World(chance.integers(0, 4, shape), tiles, actions=tuple(STEPS), **layers)
    gridlab.save(world, "large.toml")
    assert gridlab.load("large.toml") == world


def test_a_numbered_world():
    text = "numbered = true\nmap = '2 0 1 3'\npolicy = '2 5 0 0'\n[tiles]\nG = { terminal = true }\n"
    world = World.from_map("S . # G", {"G": Tile(terminal=True)}, policy="→ ↑↓ . .", name="mine")
    assert gridlab.load(typed(text)) == world
    with pytest.raises(gridlab.Error, match=r"cell \(0, 3\).*from 0 to 3, not '4'"):
        gridlab.load(typed(text.replace("1 3", "1 4")))


def test_solving_does_not_import_the_writer():
    code = "import sys, gridlab.cli\ntry: gridlab.cli.main(['solve', 'lecture'])\nfinally: print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert ("gridlab.api" in modules, "tomlkit" in modules) == (True, False)
