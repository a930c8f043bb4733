"""Each key that a file can have stands in a fixture, so that no later version can lose it unnoticed."""

import dataclasses
import tomllib
from pathlib import Path

import numpy as np
import pytest

import gridlab
from gridlab import Tile, World
from gridlab.algorithms import catalogue
from gridlab.experiments import setup_file, terms
from gridlab.experiments.scenes import experiment_of, scene_of
from gridlab.experiments.steps import EXPERIMENT, Step
from gridlab.formats import world_file
from gridlab.formats.mdps import own_file, transition_table
from gridlab.problems.grid.slip import Slip

TESTS = Path(__file__).parent
PROBLEMS, SETUPS = (sorted(TESTS.glob(f"{folder}/format1*/*.toml")) for folder in ("formats", "experiments"))
ADDED = {path.stem: path for path in (*PROBLEMS, *SETUPS) if path.parent.name == "format1-added"}


def tables(paths):
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]


def under(key, parents):
    return [parent[key] for parent in parents if isinstance(parent.get(key), dict | list)]


def fields(kind):
    return [item.name for item in dataclasses.fields(kind)]


def known_and_used():
    worlds, mdps = ([one for one in tables(PROBLEMS) if ("map" in one) == grid] for grid in (True, False))
    setups = tables(SETUPS)
    steps = [step for listed in under("step", setups) for step in listed]
    in_runs = [[word.partition("=")[0] for word in run.split()] for runs in under("runs", setups) for run in runs]
    return {
        "world": (world_file._KEYS, worlds),
        "tile": (fields(Tile), [tile for tiles in under("tiles", worlds) for tile in tiles.values()]),
        "slip": (Slip._fields, under("slip", worlds)),
        "MDP": (own_file._KEYS, mdps),
        "outcome": (
            (*transition_table.COLUMNS, *transition_table._OPTIONAL),
            [one.get("transitions", "").partition("\n")[0].split(",") for one in mdps],
        ),
        "set-up": (setup_file._KEYS, setups),
        "setting": (
            [one.name for it in catalogue().values() for one in it.settings],
            in_runs + under("settings", setups),
        ),
        "step": (fields(Step), steps),
        "experiment": (EXPERIMENT, under("experiment", steps)),
        "assignment": (terms._KEYS, under("assignment", setups)),
    }


def test_every_key_is_in_a_fixture():
    """A new key goes into a new fixture. Those that are there never change."""
    missing = {part: set(known).difference(*used) for part, (known, used) in known_and_used().items()}
    assert {part: keys for part, keys in missing.items() if keys} == {}


@pytest.mark.parametrize("path", PROBLEMS + SETUPS, ids=lambda path: path.stem)
def test_a_fixture_opens_and_is_saved_whole(path, tmp_path):
    read, write = (
        (world_file.read_world, world_file.write_world)
        if path in PROBLEMS
        else (gridlab.load_setup, gridlab.save_setup)
    )
    (tmp_path / "over.toml").write_bytes(path.read_bytes())
    for name in ("new.toml", "over.toml"):
        write(read(path), tmp_path / name)
        one, other = read(tmp_path / name), read(path)
        if path.stem == "redraw":  # a compiled problem equals only itself
            assert one.world.origin == other.world.origin
            one = one.replace(world=other.world)
        assert one == other


def test_uneven_and_softened_policies():
    world = gridlab.load(ADDED["uneven"])
    assert world.chances("policy")[..., 1] == pytest.approx(np.array([[0.65, 0.625, 0.5], [0.25, 0.5, 0.5]]))
    assert world.chances("behaviour")[..., 1] == pytest.approx(np.array([[0.125, 0.5, 0.5], [0.5, 0.5, 0.875]]))
    assert world.replace(thin_walls=[[0, 0, "down"], [1, 1, "right"]]) == world


def test_a_numbered_world():
    tiles = {"G": Tile(1, terminal=True), "X": Tile(-1, terminal=True)}
    typed = World.from_map("S . G\n# . X", tiles, name="Numbered", policy="→ ↑↓ .\n. ↑0.8→0.2 .")
    assert gridlab.load(ADDED["numbered"]) == typed


def test_an_mdp_with_names():
    table = world_file.read_world(ADDED["mdp"])
    assert (table.name, table.gamma, table.actions) == ("Ferry", 0.5, ("wait", "row"))
    assert (table.space.states, table.space.axis_names) == (((0, 0), (0, 1), "home"), ("bank", "boat"))
    assert table.lines.tolist() == [
        (0, 0, 1, 1, -1, 0, False),
        (0, 1, 2, 0.25, 8, 0.5, False),
        (0, 1, 0, 0.75, 0, 0, True),
        (1, 1, 2, 1, 4, 0, False),
    ]
    assert (table.start.tolist(), table.space.layout) == ([2 / 3, 1 / 3, 0], ((0, 0), (1, 0.5), (2, 0)))
    assert table.policies["policy"].tolist() == [[0.25, 0.75], [0, 1], [0, 0]]
    assert table.policies["behaviour"].tolist() == [[0.5, 0.5], [0, 0], [0, 0]]
    assert (table.features.matrix.tolist(), table.features.weights.tolist()) == ([[1, 0], [0.5, 1], [0, 0]], [1, -2])
    assert gridlab.evaluate(table).values == pytest.approx([0.25 * (-1 + 0.5 * 4) + 0.75 * 0.25 * 8, 4, 0])


def test_a_packed_mdp():
    table = world_file.read_world(ADDED["packed"])
    assert table.lines.tolist() == [
        (0, 0, 0, 0.25, 0, 0, False),
        (0, 0, 1, 0.75, 2, 0.5, False),
        (1, 1, 1, 1, 3, 0, True),
    ]
    assert (table.space.axes, table.start.tolist()) == ((("lamp", ("off", "on")),), [1, 0])


def test_tables_and_a_steps_experiment():
    setup = gridlab.load_setup(ADDED["tables"])
    td, mc = setup.variants()
    values = gridlab.run(setup.world, "td0", **td.settings).values
    assert values[0, :2] == pytest.approx([2 + 0.5 * (0.9 * 4 - 2), 4 + 0.5 * (1 - 4)])
    assert gridlab.run(setup.world, "mc", **mc.settings).features[0, :2].tolist() == [[1], [1]]
    (step,), (written,) = setup.lesson, under("experiment", tables([ADDED["tables"]])[0]["step"])
    experiment = experiment_of(scene_of(setup, step), step)
    found = {key: getattr(experiment, key) for key in written}
    assert found == {key: tuple(value) if isinstance(value, list) else value for key, value in written.items()}


def test_a_redrawn_problem_that_changes():
    setup = gridlab.load_setup(ADDED["redraw"])
    before, after = setup.worlds_of(setup.variants()[0], seed=2)
    assert (before.origin, after.origin) == ("bandit arms=3 draw=9", "bandit arms=3 noise=2 draw=9")
    assert setup.changes[0].when == "move 10"


def test_every_setting_reaches_its_algorithm():
    setup = gridlab.load_setup(ADDED["settings"])
    for run, variant in zip(setup.runs, setup.variants(), strict=True):
        name, *pairs = run.split()
        found = {f"{key}={value}".removesuffix(".0") for key, value in variant.settings.items()}
        assert variant.algorithm.name == name
        assert found - {"steps=20"} == {*pairs, "gamma=0.5", "seed=3"}
