"""A brief run of everything, so that its kernels are in the cache before anybody needs them."""

from gridlab.algorithms import catalogue
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.formats.sources import load
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from gridlab.runs import diagnoses, snapshot
from gridlab.runs.run import Run
from gridlab.runs.verdict import verdict


def rehearse() -> None:
    Task(World.empty(30, 30, gamma=1, step_reward=-1).paint((0, 0), Tile(terminal=True))).truth("uniform")
    for name in ("lecture", "four-by-three", "cliff"):
        task = Task(load(name))
        for algorithm in catalogue().values():
            run = Run(task, algorithm)
            run.advance(Moment(step=2000))
            if algorithm.learns:
                run.steer(None)
            snapshot.of_run(run), verdict(run), list(diagnoses.before_play(run))
