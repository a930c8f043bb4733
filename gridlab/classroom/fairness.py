"""Refusing a world on which right code could fail."""

from typing import Any

import numpy as np

from gridlab.algorithms import find
from gridlab.engine.task import Task
from gridlab.errors import Error, prefixed
from gridlab.exact.expectations import every_action
from gridlab.exact.loops import staying
from gridlab.runs.run import Run

MOST_STATES, _MOST_UPDATES = 2500, 250_000


def require_fair(world: Any, algorithms: list[str]) -> None:
    """A world that is too large, or has no answer, would fail the whole class."""
    with prefixed(f"The world “{world.name}” cannot be used to check code."):
        if (task := Task(world)).mdp.states > MOST_STATES:
            raise Error(f"Students' code is tried on at most {MOST_STATES:,} {task.mdp.space.noun}s.")
        for algorithm in map(find, algorithms):
            if not algorithm.predicts and len(task.mdp.actions) == 1:
                raise Error(f"It has only one action, so {algorithm.name} has nothing to choose.")
            truth = task.truth("painted" if algorithm.predicts else None).values
            if not algorithm.learns:
                _require_settling(task, algorithm.name, truth)


def _require_settling(task: Task, name: str, truth: np.ndarray) -> None:
    """The textbook's loops must end on it, and soon enough for plain Python."""
    mdp = task.mdp
    if name == "policy-iteration" and mdp.gamma == 1 and staying(mdp.dynamics, every_action(mdp.dynamics)).any():
        raise Error("Policy iteration may start from a policy that never finishes. Give the world a γ below 1.")
    if not np.isfinite(truth).all():
        raise Error("Some of its values are infinite. Give it a γ below 1.")
    sweeps = _MOST_UPDATES // mdp.states
    run = Run(
        task, find(name if name == "policy-evaluation" else "value-iteration"), {"sweeps": sweeps}, rewindable=False
    )
    run.finish()
    if np.abs(run.process.values - truth).max() > 0.01 * np.abs(truth).max() + 1e-6:
        raise Error(f"Even right code for {name} needs more than {sweeps:,} sweeps on it. Give it a smaller γ.")
