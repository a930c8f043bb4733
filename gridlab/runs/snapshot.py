"""The tables of one moment, copied out so that another thread can draw or export them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.estimates import Estimates
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.planner import Improving
from gridlab.engine.tape import moves_between
from gridlab.engine.task import Task
from gridlab.errors import Error, unknown
from gridlab.formats.state_tables import PolicyTable, ValueTable
from gridlab.mdp.model import MDP, Problem
from gridlab.problems.grid.world import World
from gridlab.runs.approximation import FEATURE_VIEWS, Approximation, tab_of
from gridlab.runs.route import Route, route_of
from gridlab.runs.run import Run

VIEWS = {
    "values": "Values",
    "action-values": "Action values",
    "policy": "Policy",
    "error": "Error",
    "visits": "Visits",
    "traces": "Traces",
    "unknown": "Unknown",
    **FEATURE_VIEWS,
}
EXTRAS = ("visits", "traces", "unknown")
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
    found: bool = False
    """Whether its policy is one that was looked for, not one that was given."""
    greedy: bool = True
    """Whether that policy follows its values. Policy iteration keeps one of its own."""
    route: Route | None = None
    layers: tuple[int, ...] = ()
    """Those that a picture is asked to show, if any are."""
    approximation: Approximation | None = None
    awaits_truth: bool = False

    def routed(self, origin: int | None = None) -> "Snapshot":
        """With the greedy route, if it has one to draw. That can take a solve, so it waits to be asked for."""
        drawn = self.problem is not None and self.problem.view in ("grid", "diagram")
        if self.route or not (self.found and drawn) or self.mdp is None or self.policy is None:
            return self
        return replace(self, route=route_of(self.mdp, self.policy, origin, self.greedy))

    @property
    def world(self) -> World | None:
        """The problem, if it has a grid to draw."""
        return self.problem if isinstance(self.problem, World) else None

    def __repr__(self) -> str:
        return f"<Snapshot of {self.problem!r}>"


def view_title(view: str) -> str:
    """It refuses a view that there is not."""
    if tab_of(view) not in VIEWS:
        raise Error(unknown("view", view, VIEWS))
    return VIEWS.get(view) or view.replace("-", " ").capitalize()


def of_tables(task: Task, values: Any, q: Any, policy: Any, judged: bool = False) -> Snapshot:
    """Of anyone's arrays, dicts, results or files. Action values stand in for missing values and a missing policy."""
    mdp = task.mdp

    def read(source: Any, name: str, axis: int) -> np.ndarray | None:
        if source is not None and (source := ValueTable(source, name).entries(mdp)[axis]) is None:
            raise Error(f"{name} must hold a number for each {mdp.space.noun}{' and action' * axis}.")
        return source

    values, q = read(values, "values", 0), read(q, "q", 1)
    policy = None if policy is None else task.policy(PolicyTable(policy, "policy"))
    if q is not None:
        q = mdp.shown(np.where(mdp.available, q, np.nan))
        best = np.fmax.reduce(q, axis=1)
        values = np.where(mdp.live, best, 0) if values is None else values
        if policy is None:
            policy = exact.evenly((q == best[:, None]) | (np.isnan(best)[:, None] & (task.policy("uniform") > 0)))
    truth, taken = task.truth().values if judged else None, None if policy is None else policy > 0
    return Snapshot(task.problem, mdp, truth, values=values, q=q, best=taken, policy=policy)


def of_solution(task: Task, solution: exact.Solution, actions: bool = True) -> Snapshot:
    policy, q, best = (solution.find_policy(task.check), solution.q, solution.best) if actions else (None, None, None)
    values, found = solution.refined, solution.evaluated is None
    return Snapshot(task.problem, task.mdp, values, found=found, values=values, q=q, best=best, policy=policy)


def of_run(run: Run, actions: bool = True, linear: Approximation | None = None) -> Snapshot:
    """`linear` stands in for its approximation, which is slow to work out."""
    process, trail, step = run.process, None, run.now.step
    if process.agent is not None:
        moves = moves_between(process.tape, step - (process.moves or step), step)
        trail = moves[moves["episode"] == moves["episode"][-1]] if len(moves) else moves
    estimates = vars(process.estimates(actions))
    found, greedy = process.has_policy and not run.algorithm.predicts, not isinstance(run.algorithm, Improving)
    linear = linear or (Approximation.of(process) if isinstance(process, LinearLearner) else None)
    estimates = estimates | {"approximation": linear, "awaits_truth": run.blind}
    truth = None if run.blind else process.truth
    return Snapshot(run.task.problem, process.mdp, truth, process.agent, trail, found, greedy, **estimates)
