"""What a table is marked against, and what each known mistake would have given instead."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.algorithms import find
from gridlab.classroom import drafts, mistakes
from gridlab.classroom.mistakes import Mistake
from gridlab.engine.planner import Improving
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.errors import Error, counted, unknown
from gridlab.mdp.dynamics import real, statuses
from gridlab.mdp.model import MDP
from gridlab.own.env import terminal_values
from gridlab.problems.grid.space import Cells
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run

_MOST_BY_HAND = 2000
"""Backups or moves."""
_CONFUSED = {
    "sarsa": ("q-learning", "This is Q-learning. SARSA's target uses the action that is taken next."),
    "q-learning": ("sarsa", "This is SARSA. Q-learning's target uses the best next action."),
}


def _paid(pay: str, right: str) -> Mistake:
    cause = f"This is the other rule of pay. In this world a move is paid the reward of the cell where it {right}."
    return Mistake(cause, remodel=mistakes.under(pay=pay))


def _one_layer(mdp: MDP, states: slice) -> MDP:
    """Its states and their actions, to read a table by. Its outcomes must not be followed."""
    if not mdp.space.items:
        return mdp
    d = mdp.dynamics._replace(mix=mdp.dynamics.mix[states], status=statuses(real(mdp.dynamics.status)[states]))
    space = Cells(*mdp.space.sides, called=mdp.space.called)
    return dataclasses.replace(mdp, dynamics=d, space=space, terminal=mdp.terminal[states])


class Reference:
    """One layer of a built-in algorithm's tables or, without one, of the exact ones."""

    def __init__(self, task: Task, algorithm: str | None, settings: dict[str, Any], layer: int = 0) -> None:
        whole = task.mdp
        self.states = own = whole.layer(layer)
        self.task, self.mdp = task, _one_layer(whole, own)
        self.optional = ~exact.reachable(whole, None, whole.starts.states)[own] & bool(whole.space.items)
        """The cells that no episode comes to in this layer, such as that of a key which is not held."""
        held = f" (with {whole.space.layer_name(layer)} collected)" * bool(whole.space.items)
        self.grid = task.problem if isinstance(task.problem, World) else None
        self.run = run = None if algorithm is None else Run(task, find(algorithm), settings, rewindable=False)
        self.start: tuple[np.ndarray, np.ndarray | None] | None = None
        """A learner's first V and Q."""
        self.q: np.ndarray | None
        """Of all layers."""
        if run is None:
            for name in settings.keys() - {"policy"}:
                raise Error(unknown("setting", name, ["gamma", "policy"]) + " Other settings need an algorithm.")
            policy = settings.get("policy", "optimal")
            self.settings, self.predicts = settings, policy != "optimal"
            self.values, self.q = task.truth(policy).values[own], whole.shown(task.truth(policy).q)
            self.name = f"the exact values of the {policy} policy{held}"
            return
        unsaid = set()
        if not run.algorithm.learns and run.settings["seed"] and "init" not in settings:  # as on a worksheet
            self.run = run = Run(task, run.algorithm, settings | {"init": drafts.start_values(run)}, rewindable=False)
            unsaid, held = {"init", "seed"}, f", from the start of the worksheet with seed {settings['seed']}{held}"
        if run.algorithm.learns:
            q = run.process.action_values()
            self.start = run.process.values[own].copy(), None if q is None else q[own]
        run.finish()
        self.settings, self.predicts = dict(run.settings), run.algorithm.predicts
        changed = (one.name for one in run.algorithm.settings if self.settings[one.name] != one.default)
        self.values, self.q = run.process.values[own], run.process.action_values()
        self.name = run.algorithm.label(self.settings, (name for name in changed if name not in unsaid)) + held

    def action_values(self) -> np.ndarray:
        if self.q is None:
            raise Error(f"{self.name} learns only the values of states, so it has no action values or arrows to mark.")
        return self.q[self.states]

    def carried(self, decimals: int, by_action: bool) -> np.ndarray | None:
        """The table of one who rounds each result and works on with that. None if nobody would do it by hand."""
        if self.run is None or self.run.now.step > _MOST_BY_HAND:
            return None
        run = Run(self.task, self.run.algorithm, self.settings, rewindable=False)
        while not run.stopped and run.now.step < self.run.now.step:
            run.advance(Moment(step=run.now.step + 1))
            for table in (run.process.memory[name] for name in ("V", "Q") if name in run.process.memory):
                table[:] = np.round(table * (1 + 1e-12), decimals)  # people round a half away from 0
        table = run.process.action_values() if by_action else run.process.values[:, None]
        return None if table is None else table[self.states]

    def on_the_way(self, by_action: bool) -> Iterator[tuple[str, np.ndarray]]:
        """Tables after as many sweeps as one might do by hand, each with its cause. Only if none were asked for."""
        if not self.limit or (self.run and isinstance(self.run.algorithm, Improving)):
            return
        settings = {"policy": self.settings["policy"]} if self.predicts else {}
        algorithm = find("policy-evaluation" if self.predicts else "value-iteration")
        for order, how in (("in-place", "in place"), ("synchronous", "synchronous")):
            run = Run(self.task, algorithm, settings | {"order": order}, rewindable=False)
            for sweeps in range(1, _MOST_BY_HAND // self.task.mdp.states + 1):
                run.advance(Moment(iteration=sweeps))
                table = run.process.action_values() if by_action else run.process.values[:, None]
                if run.stopped or table is None:
                    break
                cause = f"This is the table after {counted(sweeps, 'sweep')} ({how}), short of the exact values."
                yield (
                    f"{cause} To have it checked as that, give those sweeps and that order.",
                    table[self.states],
                )

    @cached_property
    def limit(self) -> exact.Solution | None:
        """The exact solution, if that is what the tables are or have converged to."""
        algorithm = self.run and self.run.algorithm
        if algorithm and (algorithm.learns or self.settings["sweeps"] is not None):
            return None
        evaluates = self.predicts or (isinstance(algorithm, Improving) and not algorithm.repeats)
        try:
            return self.task.truth(self.settings["policy"] if evaluates else None)
        except Error:
            return None

    def best(self) -> np.ndarray:
        """A mask [state, action] of the actions that are right."""
        best = self._greedy(self.action_values())
        if self.limit:  # stopping at θ must not break a tie
            return best | self._greedy(self.limit.q[self.states])
        if self.run and isinstance(self.run.algorithm, Improving) and self.run.now.round:
            held = self.run.process.choices(None)[0][self.states]
            return held | (best & (held & best).any(1, keepdims=True))
        return best

    def _greedy(self, q: np.ndarray) -> np.ndarray:
        return exact.greedy(self.task.mdp, np.tile(q, (self.task.mdp.space.layers, 1)))[0][self.states]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each terminal's own reward, which people write in it, or 0."""
        labels, d = np.zeros(self.mdp.states), self.mdp.dynamics
        for state in np.flatnonzero(self.mdp.terminal).tolist():
            if world := self.grid:
                reward = world.tiles[world.names[world.cells.flat[state]]].reward
                labels[state] = world.step_reward if reward is None else reward
            elif len(paid := np.unique(d.reward[d.next == state])) == 1:
                labels[state] = paid[0]
        return labels

    def mistaken(self, *first: Mistake) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each known mistake's cause, V and Q."""
        algorithm = self.run.algorithm.name if self.run else None
        for one in (*first, *self._mistakes(algorithm)):
            believed = one.believed(self.task)
            if believed.mdp.actions != self.mdp.actions and self.run and "policy" in self.settings:
                continue  # a given policy has no chance for an action that the mistake adds
            if tables := one.tables(self.task, believed, algorithm, self.settings):
                yield one.cause, tables.V[self.states], tables.Q[self.states]

    def _mistakes(self, algorithm: str | None) -> Iterator[Mistake]:
        settings = self.settings
        if settings.get("sweeps") and settings["init"] == 0 and (mdp := self.task.mdp).exits.any():
            cause = "The terminals start at their rewards. Here they start at 0, and the first sweep fills them in."
            yield Mistake(cause, settings={"init": mdp.as_setting(terminal_values(mdp))})
        # The other rule of pay can look like a terminal counted twice. In a world with exits it is the likelier.
        if self.grid and self.grid.pay == "leave":
            yield _paid("enter", "begins")
        yield from mistakes.planning_mistakes(self.predicts)
        if self.grid and self.grid.pay == "enter":
            yield _paid("leave", "ends")
        if sweeps := settings.get("sweeps"):
            if settings["order"] == "in-place":
                cause = (
                    "These are synchronous sweeps. In place, each new value is used at once, in the order of the table."
                )
                cause += " If you were asked for them, set the algorithm's order to synchronous."
                yield Mistake(cause, settings={"order": "synchronous"})
            else:
                cause = "These are sweeps in place. A synchronous sweep reads only the table of the sweep before."
                cause += " If you were asked for them, set the algorithm's order to in-place."
                yield Mistake(cause, settings={"order": "in-place"})
            for other in (sweeps - 1, sweeps + 1):
                yield Mistake(f"This is the table after {counted(other, 'sweep')}.", settings={"sweeps": other})
        if settings.get("replay") is not None:
            yield mistakes.CUT_AS_END
            if "alpha" in settings:
                yield Mistake("There is no step size: each target replaces the estimate.", settings={"alpha": 1})
            if algorithm in _CONFUSED:
                yield Mistake(_CONFUSED[algorithm][1], algorithm=_CONFUSED[algorithm][0])
