"""Damages a file for each reader, which must read it or refuse it with a short message of GridLab's own.

For a long trial, run it as a module with a number of rounds, and perhaps the first seed and the names of some readers.
It prints each fault and each slow case with its seed, and keeps that file.
"""

import contextlib
import faulthandler
import functools
import logging
import random
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gridlab
from gridlab import Error, Tile, World
from gridlab.classroom import check_table, class_set
from gridlab.classroom.assignment import Assignment
from gridlab.experiments import Experiment, lessons
from gridlab.experiments.scenes import experiment_of, scene_of
from gridlab.formats.feature_tables import FeatureTable
from gridlab.formats.maps import Reading
from gridlab.formats.sources import finished, look_up
from gridlab.formats.state_tables import PolicyTable, ValueTable
from gridlab.formats.transitions import Replay
from gridlab.formats.world_file import write_world
from gridlab.lessons.attempt import Attempt
from gridlab.lessons.drafts import drafts_of
from gridlab.lessons.words import rich, steps_of
from gridlab.own.algorithm import load_algorithms
from tests.formats.damage import (
    of_json,
    of_picture,
    of_text,
    of_toml,
    of_workbook,
    workbook,
)
from tests.formats.mazes import boxed, drawn, maze, ruled, typed, underscored

TESTS = Path(__file__).parents[1]
LONGEST_MESSAGE, SLOW, HUNG = 1000, 2, 120

LABELLED = World.from_map(
    "S b G\n. # X", {"b": Tile(label="B"), "G": Tile(1, terminal=True), "X": Tile(-1, terminal=True)}
)
PROBLEMS = {
    "grid": LABELLED,
    "layers": World.from_map("S k D G", {"k": Tile(key="red"), "D": Tile(door="red"), "G": Tile(1, terminal=True)}),
    "names": gridlab.load("racing-car"),
}


@contextlib.contextmanager
def never_refused():
    try:
        yield
    except Error as problem:
        raise AssertionError(f"What was read is refused later: {problem}") from problem


def open_problem(path, grid=None):
    found = look_up(path, grid=grid)
    if isinstance(found, Reading):
        assert sum(found.counts.values()) == found.preview().cells.size
        found = found.with_legend(dict.fromkeys(found.doubts, "floor"))
    finished(found, path).compile()
    return found


def open_and_save(path):
    found = open_problem(path)
    with never_refused():
        write_world(found, path)
        assert look_up(path) == found


def open_setup(path):
    """With all that the window works out before anything runs."""
    setup = gridlab.load_setup(path)
    with never_refused():
        for step in steps_of(setup):
            Attempt(step, scene_of(setup, step).world, []).asked.compile()
            rich(step.text)
        drafts_of(setup)
    for step in setup.lesson:
        if step.experiment is not None:
            Experiment(experiment_of(scene_of(setup, step), step))
    Experiment(setup)
    gridlab.save_setup(setup, path)
    with never_refused():
        gridlab.load_setup(path)


def on(problem, read):
    return functools.partial(read, PROBLEMS[problem].compile())


def open_policy(mdp, path):
    assert np.allclose(PolicyTable(path, "policy").chances(mdp).sum(1), 1)


def open_values(mdp, path):
    assert np.isfinite(ValueTable(path, "init").start(mdp, by_action=True)).all()


def open_features(mdp, path):
    FeatureTable(path, "features").features(mdp)


def open_moves(mdp, path):
    moves = Replay.of(path).moves(mdp)
    assert mdp.live[moves["state"]].all()
    assert (moves["next"] <= mdp.end).all()
    assert np.isfinite(moves["reward"]).all()


def marked_on(problem):
    return lambda path: check_table(path, PROBLEMS[problem])


# Readers


class Reader(NamedTuple):
    ending: str
    damage: Callable
    samples: list
    """Each is a sound file's content, and what opens it."""
    sound: Callable = str.encode


def each(read, *contents):
    return [(content, read) for content in contents]


def files(*patterns):
    return [path.read_text("utf-8") for pattern in patterns for path in sorted(TESTS.glob(pattern))]


BLOCKS = maze(3, 4, 0)
PICTURES = drawn(BLOCKS), drawn(BLOCKS, 12, 12), ruled(np.where(BLOCKS[1:4, 1:5], "black", "white"))
GRIDS = None, None, "thin", "thick", "pixels", "3x4", "1x1 thin", "60x70", "in 5,5,70,60"
WORLDS, SETUPS = files("formats/format1*/*.toml"), files("experiments/format1*/*.toml")
OUTCOMES = [
    ["state", "action", "probability", "next_state", "reward"],
    ["a", "go", 0.5, "b", 1],
    ["a", "go", 0.5, "a", 0],
]

READERS = {
    "worlds": Reader(".toml", of_toml, each(open_and_save, *(text for text in WORLDS if "\nmap" in text))),
    "mdps": Reader(".toml", of_toml, each(open_and_save, *(text for text in WORLDS if "\nmap" not in text))),
    "transition-tables": Reader(".csv", of_text, each(
        open_problem,
        "state;action;probability;next_state;reward\na;go;0,5;b;1\na;go;1/2;a;0",
        "Title\n| s | a | p | s' | r | noise | done |\n|---|---|---|---|---|---|---|\n"
        "| a | go | 100% | b | 1 | 2 | yes |",
    )),
    "listings": Reader(".txt", of_text, each(
        open_problem, "numStates 2\nnumActions 1\nstart 0\nend 1\ntransition 0 0 1 4 1\nmdptype episodic\ndiscount 0.9"
    )),
    "json": Reader(".json", of_json, each(
        open_problem,
        '{"gamma": 0.5, "start": "a", "P": {"a": {"go": [[1, "b", 1]]}, "b": {"go": [[1, "a", 0, true]]}}}',
        '{"P": {"0": {"0": [[1, 1, 1]]}, "1": {}}, "states": ["a", "b"], "actions": ["go"], "name": "Two"}',
        '{"P": [[[1, 0], [0, 1]]], "R": [[1], [0]], "actions_first": true, "available": [[true], [true]],'
        ' "start": [1, 0], "states": ["a", "b"], "actions": ["go"]}',
    )),
    "maps": Reader(".txt", of_text, each(
        open_problem,
        "type octile\nheight 2\nwidth 3\nmap\n.@.\n..T",
        "M = [0 1 0; 0 0 0];",
        '["SFF", "FHG"]',
        "A maze\n2 3\nS,0,1\n0,-1,+5\n",
        ";A;B\n1;S;\n2;#;0,5\n",
        "#####\n#S G#\n#####",
    )),
    "edge-mazes": Reader(".txt", of_text, each(
        open_problem,
        typed(BLOCKS),
        boxed(BLOCKS),
        boxed(BLOCKS, short=True),
        underscored(BLOCKS),
        "+-----+\n|S: | |\n| : :G|\n+-----+",
        "---------\n| S |   |\n---------\n| # | G |\n---------",
    )),
    "pacman": Reader(".lay", of_text, each(open_problem, "%%%%%%\n%P G.%\n% %o %\n%%%%%%")),
    "workbooks": Reader(".xlsx", of_workbook, [
        *each(open_problem, [["S", 0, 1], [0, 1, "G"]], OUTCOMES),
        ([[0.5, 1, 0], [2, None, 0]], on("grid", open_values)),
    ], workbook),
    "pictures": Reader(".png", of_picture, [
        (data, functools.partial(open_problem, grid=grid)) for data in PICTURES for grid in GRIDS
    ], bytes),
    "policies": Reader(".csv", of_text, [
        ("row,col,up,right,down,left\n0,0,0,1,0,0\n0,1,0,50%,1/2,0\n1,0,1,0,0,0\n", on("grid", open_policy)),
        ('state,action\n"0,0",right\n"0,1",→\n"0,2 with red key",east\n', on("layers", open_policy)),
        ("cool;slow\nwarm;fast\n", on("names", open_policy)),
    ]),
    "start-values": Reader(".csv", of_text, [
        ("0.5,1,0\n2,,0\n", on("grid", open_values)),
        ("| 0,5 | 1 | 0 |\n| 2 | # | 0 |\n", on("grid", open_values)),
        ("state,value,slow,fast\ncool,1,1,2\nwarm,-1,0,1e3\n", on("names", open_values)),
    ]),
    "features": Reader(".csv", of_text, [
        ("row,col,x1,x2\n0,0,1,0\n0,1,0.5,\n1,0,0,1\n", on("grid", open_features)),
        ("state;x\ncool;1\nwarm;0,5\n", on("names", open_features)),
    ]),
    "moves": Reader(".csv", of_text, [
        (
            "episode,step,row,col,action,reward,next_row,next_col,end,layer\n"
            "1,1,0,0,right,0,0,1,,0\n1,2,0,1,right,0,0,2,cut,1\n2,1,0,2,right,1,0,3,terminal,1\n",
            on("layers", open_moves),
        ),
        ("B,up,0,B\nB,right,1,terminal\n", on("grid", open_moves)),
        ("s;a;r;sp\ncool;fast;2;warm\nwarm;fast;-10;overheated\n", on("names", open_moves)),
    ]),
    "worked-tables": Reader(".txt", of_text, [
        *each(marked_on("grid"), "0.9 1 0\n0.81 # 0\n", "→ → G\n↑ # X\n", "V(0,0) = 0.9\nV(B) = 1\nV(1,0) = 0,81\n"),
        *each(
            marked_on("names"),
            "Q(cool, slow) = 2.75\nQ(cool, fast) = 3.5\nQ(warm, slow) = 2.5\nQ(warm, fast) = -10\n",
            "state,slow,fast\ncool,2.75,3.5\nwarm,2.5,-10\n",
            "slow:\ncool = 2.75\nwarm = 2.5\nfast:\ncool = 3.5\nwarm = -10\n",
            "cool: fast\nwarm: slow\n",
        ),
    ]),
    "class-lists": Reader(".csv", of_text, each(
        lambda path: class_set("racing-car", "value-iteration", path, 1), "First name,Last name,ID\nAnn,Lee,1\n"
    )),
    "set-ups": Reader(".toml", of_toml, each(open_setup, *(text for text in SETUPS if "[[step]]" not in text))),
    "lessons": Reader(".toml", of_toml, each(
        open_setup,
        *(text for text in SETUPS if "[[step]]" in text),
        lessons()["rewards"].path.read_text("utf-8"),
        'world = "racing-car"\nruns = ["td0"]\n'
        '[[step]]\ntext = "Set γ."\nrules = { gamma = 0.9 }\nset = { gamma = 0.2 }',
    )),
    "assignments": Reader(".toml", of_toml, each(Assignment.of, *files("experiments/format1/assignment.toml"))),
    "notebooks": Reader(".ipynb", of_json, each(load_algorithms, *files("classroom/samples/*.ipynb"))),
    "programs": Reader(".py", of_text, each(load_algorithms, *files("classroom/s*/*--g*.py", "classroom/styles/*.py"))),
}  # fmt: skip


def outcome(name, seed, folder):
    """'read' or 'refused'. Anything else raises."""
    reader, chance = READERS[name], random.Random(f"{name} {seed}")
    content, read = chance.choice(reader.samples)
    (path := Path(folder, f"file{reader.ending}")).write_bytes(reader.damage(content, chance))
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            read(path)
        return "read"
    except Error as refusal:
        message = str(refusal)
    assert 0 < len(message) < LONGEST_MESSAGE, f"A message of {len(message)} characters: {message[:150]}"
    return "refused"


def trial(rounds, first, names):
    counts, folder = {name: Counter() for name in names}, Path(tempfile.mkdtemp(prefix="fuzzing-"))
    logging.disable()
    print(f"The files are in {folder}.", flush=True)
    for name in names:
        reader = READERS[name]
        for seed in range(first, first + rounds):
            faulthandler.dump_traceback_later(HUNG, exit=True)
            began, fault = time.process_time(), ""
            try:
                counts[name][outcome(name, seed, folder)] += 1
            except Exception as problem:
                last = traceback.extract_tb(problem.__traceback__)[-1]
                counts[name]["faults"] += 1
                fault = f"{Path(last.filename).name}:{last.lineno} {problem!r:.200}"
            if (seconds := time.process_time() - began) > SLOW:
                counts[name]["slow"] += 1
                fault += f" {seconds:.0f} s"
            if fault:
                chance = random.Random(f"{name} {seed}")
                data = reader.damage(chance.choice(reader.samples)[0], chance)
                (folder / f"{name}-{seed}{reader.ending}").write_bytes(data)
                print(name, seed, fault, flush=True)
        print(f"{name}: {dict(counts[name])}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    return sum(counts.values(), Counter())


if __name__ == "__main__":
    print(total := trial(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0, sys.argv[3:] or READERS))
    sys.exit(bool(total["faults"]))
