"""The tables of one moment, copied out so that another thread can draw or export them."""

from dataclasses import dataclass

import numpy as np

from gridlab import exact
from gridlab.engine.estimates import Estimates
from gridlab.engine.tape import moves_between
from gridlab.engine.task import Task
from gridlab.mdp.model import MDP, Problem
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run

VIEWS = {
    "values": "Values",
    "action-values": "Action values",
    "policy": "Policy",
    "error": "Error",
    "visits": "Visits",
    "traces": "Traces",
}
EXTRAS = ("visits", "traces")
NO_Q = "This method learns no action values, only the value of each state."


@dataclass(frozen=True, eq=False)
class Snapshot(Estimates):
    """A problem alone is a snapshot too."""

    problem: Problem | None
    mdp: MDP | None = None
    truth: np.ndarray | None = None
    agent: int | None = None
    trail: np.ndarray | None = None
    """The moves of the episode in progress, or of the one that has just ended."""

    @property
    def world(self) -> World | None:
        """The problem, if it has a grid to draw."""
        return self.problem if isinstance(self.problem, World) else None


def of_solution(task: Task, solution: exact.Solution, actions: bool = True) -> Snapshot:
    q, best, policy = (solution.q, solution.best, solution.policy) if actions else (None, None, None)
    return Snapshot(task.problem, task.mdp, solution.values, values=solution.values, q=q, best=best, policy=policy)


def of_run(run: Run, actions: bool = True) -> Snapshot:
    process, trail, step = run.process, None, run.now.step
    if process.agent is not None:
        moves = moves_between(process.tape, step - (process.moves or step), step)
        trail = moves[moves["episode"] == moves["episode"][-1]] if len(moves) else moves
    estimates = vars(process.estimates(actions))
    return Snapshot(run.task.problem, process.mdp, process.truth, process.agent, trail, **estimates)
