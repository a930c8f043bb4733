"""Known mistakes, each as a change to the problem under which the built-in algorithm gives the mistaken numbers."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.process import Moment
from gridlab.engine.settings import REPLAY
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import CUT, ENDED, FINISHED, extended, widths
from gridlab.mdp.model import MDP
from gridlab.own.env import terminal_values
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run

SWAPPED = "Rows and columns are swapped. A cell is (row, col), with row 0 on top."


class Tables(NamedTuple):
    V: np.ndarray
    Q: np.ndarray


@dataclass(frozen=True)
class Mistake:
    """With no fields but `cause`, it is no mistake."""

    cause: str = ""
    topic: str = "target"
    gamma: float | None = None
    pay: Callable[[np.ndarray, np.ndarray, float], np.ndarray] = lambda reward, ends, gamma: reward
    remodel: Callable[[Task], MDP] = lambda task: task.mdp
    algorithm: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    ends_at_cut: bool = False
    sign: int = 0
    """If not 0, it stops once no change has this sign."""

    def believed(self, task: Task) -> Task:
        """The task that one who makes this mistake really solves."""
        mdp = self.remodel(task)
        d = mdp.dynamics
        d = d._replace(reward=self.pay(d.reward, d.status[d.next] == ENDED, mdp.gamma))
        believed = Task(dataclasses.replace(mdp, dynamics=d, gamma=mdp.gamma if self.gamma is None else self.gamma))
        believed.problem = task.problem  # for its painted policies
        return believed

    def tables(self, task: Task, believed: Task, algorithm: str | None, settings: Mapping[str, Any]) -> Tables | None:
        """What an algorithm reaches or, without one, the exact answer. None if the mistake leads to no answer."""
        algorithm, settings, actions = self.algorithm or algorithm, {**settings, **self.settings}, len(task.mdp.actions)
        if (replay := REPLAY.check(settings.get(REPLAY.name))) is not None:
            settings[REPLAY.name] = self._remembered(replay.moves(task.mdp), task.mdp)
        try:
            if algorithm is None:
                solution = believed.truth(settings.get("policy"))
                return Tables(solution.values, solution.q[:, :actions])
            run = Run(believed, algorithm, settings, rewindable=False)
        except Error:
            return None
        self._finish(run)
        values, Q = run.process.values, run.process.action_values()
        Q = (look_ahead(run.task.mdp, values) if Q is None else Q)[:, :actions]  # to mark an answer in action values
        return Tables(values if "values" in run.algorithm.estimates else np.fmax.reduce(Q, 1), Q)

    def _remembered(self, script: np.ndarray, mdp: MDP) -> np.ndarray:
        script = script.copy()
        script["reward"] = self.pay(script["reward"], script["end"] == FINISHED, mdp.gamma)
        if self.ends_at_cut:
            cut = script["end"] == CUT
            script["next"][cut], script["end"][cut] = mdp.end, FINISHED
        return script

    @np.errstate(invalid="ignore")
    def _finish(self, run: Run) -> None:
        while self.sign and not run.stopped:
            before = run.process.values.copy()
            run.advance(Moment(iteration=run.now.iteration + 1))
            if not (self.sign * (run.process.values - before) > 1e-4).any():
                return
        run.finish()


RIGHT = Mistake()
CUT_AS_END = Mistake(
    "A cut is taken for an end. When an episode is only truncated, the next state's estimate still counts.",
    ends_at_cut=True,
)


def _with_a_free_exit(task: Task) -> MDP:
    """A max that starts at 0 is one more action, which ends the episode and pays nothing."""
    mdp, d = task.mdp, task.mdp.dynamics
    outcomes, ends = np.zeros(len(widths(d)), np.uint32), d.begin[d.actions :: d.actions].astype(int)
    outcomes[d.mix] = np.diff(d.first)
    d = d._replace(
        first=d.first + np.arange(len(d.first), dtype=np.uint32),
        next=np.insert(d.next, d.first[1:].astype(int), mdp.end),
        reward=np.insert(d.reward, d.first[1:].astype(int), 0),
        noise=d.noise[:0],
        actions=d.actions + 1,
        width=0,
        begin=np.append(0, np.pad(widths(d), ((0, 0), (0, 1)), constant_values=1).cumsum()).astype(np.uint32),
        slot=np.insert(d.slot, ends, outcomes),
        chance=np.insert(d.chance, ends, 1),
        choices=np.pad(d.choices, ((0, 0), (0, 1)), constant_values=True) if len(d.choices) else d.choices,
    )
    return dataclasses.replace(mdp, dynamics=d, actions=(*mdp.actions, "exit"), landing=None, directions=())


def _paid_on_entering_too(task: Task) -> MDP:
    d = task.mdp.dynamics
    again = extended(terminal_values(task.mdp))[d.next]
    return dataclasses.replace(task.mdp, dynamics=d._replace(reward=d.reward + again))


def under(**rules: Any) -> Callable[[Task], MDP]:
    """The task's world under other rules. A problem that has none stays as it is."""

    def remodel(task: Task) -> MDP:
        world = task.problem
        if not isinstance(world, World):
            return task.mdp
        own = {name: tile for name, tile in world.tiles.items() if "slip" in rules and tile.slip is not None}
        tiles = world.tiles | {name: dataclasses.replace(tile, slip=None) for name, tile in own.items()}
        return world.replace(gamma=task.mdp.gamma, tiles=tiles, **rules).compile()

    return remodel


def planning_mistakes(predicts: bool) -> Iterator[Mistake]:
    """Where several match, the earlier one is named."""
    cause = "Every value is still 0: the update is missing, or its result is never stored."
    yield Mistake(cause, "entry", pay=lambda r, *_: 0 * r)
    yield Mistake("The discount is forgotten: multiply the next state's value by γ.", gamma=1)
    on_reward = "The discount is applied to the reward. It belongs to the next state's value alone: r + γ·V(s′)."
    yield Mistake(on_reward, pay=lambda r, ends, gamma: gamma * r)
    yield Mistake(on_reward, pay=lambda r, ends, gamma: gamma * r, gamma=1)
    twice = "A terminal's reward is counted twice: for the move into it, and again as its value."
    yield Mistake(twice, pay=lambda r, ends, gamma: r + gamma * r * ends)
    yield Mistake(twice, pay=lambda r, ends, gamma: r + r * ends)
    yield Mistake(twice, remodel=_paid_on_entering_too)
    if not predicts:
        cause = "The max starts at 0, so it never goes below 0. Start it at minus infinity, or at the first action."
        yield Mistake(cause, remodel=_with_a_free_exit)
    for gamma in (0.9, 0.95, 0.99):
        yield Mistake(f"The discount is fixed at {gamma}, which is not this world's γ.", gamma=gamma)
    cause = "Slip is ignored. Sum over all of an action's outcomes, each by its probability."
    yield Mistake(cause, remodel=under(slip=0))
    if predicts:
        yield Mistake("The policy is ignored: every action gets the same weight.", settings={"policy": "uniform"})
        yield Mistake("It takes the best action, where it should follow the policy.", settings={"policy": "optimal"})


def coding_mistakes(predicts: bool) -> Iterator[Mistake]:
    """With those that only a program makes."""
    yield from planning_mistakes(predicts)
    yield Mistake("The reward has the wrong sign.", pay=lambda r, *_: -r)
    if not predicts:
        yield Mistake(
            "It takes the mean of the actions, where it should take the best.", settings={"policy": "uniform"}
        )
    algorithm = "policy-evaluation" if predicts else "value-iteration"
    for order in ("in-place", "synchronous"):
        cause = "It stops after the first sweep. Look at the stopping test, and at how far the return is indented."
        cause += " If it keeps the old values, are they a copy?"
        cause += " Or else V(s′) is missing from the sum." * (order == "synchronous")
        yield Mistake(cause, "stopping", algorithm=algorithm, settings={"order": order, "sweeps": 1})
        for sign in (1, -1):
            cause = "The change is measured without its absolute value, so the sweeps stop too early."
            yield Mistake(cause, "stopping", algorithm=algorithm, settings={"order": order}, sign=sign)
