"""The tables of one moment, copied out so that another thread can draw or export them."""

from dataclasses import dataclass, replace

import numpy as np

from gridlab import exact
from gridlab.engine.learner import Learner
from gridlab.engine.tape import moves_between
from gridlab.engine.task import Task
from gridlab.mdp.model import MDP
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
NO_Q = "This method learns no action values, only the value of each cell."


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Tables are by state. Any may be missing: a world alone is a snapshot too."""

    world: World | None
    mdp: MDP | None = None
    values: np.ndarray | None = None
    truth: np.ndarray | None = None
    q: np.ndarray | None = None
    best: np.ndarray | None = None
    """The actions to show. Those with a chance in `policy` are taken; the others only tie with them."""
    policy: np.ndarray | None = None
    visits: np.ndarray | None = None
    traces: np.ndarray | None = None
    agent: int | None = None
    trail: np.ndarray | None = None
    """The moves of the episode in progress, or of the one that has just ended."""


def of_solution(task: Task, solution: exact.Solution, actions: bool = True) -> Snapshot:
    values = solution.values[:-2]
    shot = Snapshot(task.world, task.mdp, values, values)
    return replace(shot, q=solution.q, best=solution.best, policy=solution.policy) if actions else shot


def of_run(run: Run, actions: bool = True) -> Snapshot:
    """Without `actions` it leaves out the tables that have an axis for actions, which are slow on a large world."""
    process = run.process
    shot = Snapshot(
        run.task.world, process.mdp, process.values[:-2].copy(), process.truth[:-2], traces=process.traces()
    )
    if actions:
        q = process.action_values()
        best, policy = process.choices(q)
        shot = replace(shot, q=q if process.has_q else None, best=best, policy=policy)
    if isinstance(process, Learner):
        step = run.now.step
        moves = moves_between(process.tape, step - (process.clock["age"] or step), step)
        trail = moves[moves["episode"] == moves["episode"][-1]] if len(moves) else moves
        shot = replace(
            shot, visits=process.memory["visits"][:-2].copy(), agent=int(process.clock["state"]), trail=trail
        )
    return shot
