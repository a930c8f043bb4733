"""A brief run of everything, so that its kernels are in the cache before anybody needs them."""

from gridlab.algorithms import catalogue
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.formats.sources import load
from gridlab.runs import diagnoses, snapshot
from gridlab.runs.run import Run
from gridlab.runs.verdict import verdict


def rehearse() -> None:
    for name in ("lecture", "four-by-three", "cliff"):
        task = Task(load(name))
        for algorithm in catalogue().values():
            run = Run(task, algorithm)
            run.advance(Moment(step=2000))
            if algorithm.learns:
                run.steer(None)
            snapshot.of_run(run), verdict(run), list(diagnoses.before_play(run))
