"""What the tests of algorithms, runs and explanations share: the catalogue by kind, small worlds and typed tables."""

import numpy as np

import gridlab
from gridlab import Tile, World
from gridlab.algorithms import catalogue
from gridlab.engine.task import Task
from gridlab.runs.run import Run

ALL = list(catalogue())
PLANNERS = [name for name in ALL if catalogue()[name].kind == "planning"]
LEARNERS = [name for name in ALL if name not in PLANNERS]
TILES = {
    "G": Tile(reward=1, terminal=True),
    "X": Tile(reward=-1, terminal=True),
    "T": Tile(terminal=True),
    "C": Tile(reward=-2, restart=True),
    "p": Tile(reward=1),
    "n": Tile(reward=-1),
    "z": Tile(reward=0),
    "N": Tile(reward=0.1, noise=0.5),
}
HEADER = "episode,step,row,col,action,reward,next_row,next_col,end\n"


def world(text, tiles=(), **rules):
    """Rows are separated by '/', in the map and in the policies."""
    rules = {key: value.replace("/", "\n") if key in ("policy", "behaviour") else value for key, value in rules.items()}
    used = {name: tile for name, tile in TILES.items() if name != "N" or name in text}  # noise makes a world uncertain
    return World.from_map(text.replace("/", "\n"), used | dict(tiles), **rules)


SLIPPERY = world("S . . G / . # N X / S . C .", slip=0.2, step_reward=-0.04, policy="→↓ → → . / ↑ . ↑→ . / ↑ ← . ↑")


def table(*episodes, cut=False):
    """Moves along row 0. An episode reads [column, reward, column, reward, ..., column]."""
    lines = []
    for number, episode in enumerate(episodes, 1):
        for step in range(len(episode) // 2):
            column, reward, ahead = episode[2 * step : 2 * step + 3]
            action = "right" if ahead > column else "left" if ahead < column else "up"
            end = "" if 2 * step + 3 < len(episode) else "cut" if cut else "terminal"
            lines.append(f"{number},{step + 1},0,{column},{action},{reward},0,{ahead},{end}\n")
    return HEADER + "".join(lines)


def grid(text):
    """Numbers as the references write them, with '#' for a wall."""
    return np.array([row.replace("#", "nan").split() for row in text.split("/")], float)


def taken(name, **settings):
    """Those of the settings that this algorithm has."""
    return {one.name: settings[one.name] for one in catalogue()[name].settings if one.name in settings}


def short(name, iterations=12, **settings):
    """Settings for a brief run in which some episodes are cut."""
    if name in PLANNERS:
        return {"sweeps": iterations, "theta": 0.01, "init": "random", "seed": 3, **settings}
    if name == "r-max":  # it has no start values, and would know nothing yet
        settings = {"m": 2} | {key: value for key, value in settings.items() if key != "init"}
    return {"episodes": iterations, "max_episode_steps": 14, "seed": 3, **settings}


def begin(source, name, **settings):
    return Run(Task(gridlab.load(source)), name, settings)


def finished(source, name, **settings):
    run = begin(source, name, **settings)
    run.finish()
    return run


def seek(run, unit, index):
    goal = run.goal(unit, index)
    run.aim(goal)
    run.advance(goal)
    return run


def state_of(run):
    """All that a person can see of a run's moment, as exact bytes."""
    shown = run.process.estimates()
    tables = (
        shown.values,
        shown.q,
        shown.policy,
        *shown.extras.values(),
        *run.curves.table(run.now.iteration)[1].values(),
    )
    return run.now, run.task.problem, [table.tobytes() for table in tables if table is not None]
