"""One seed of one variant, run to its end and measured as its plan says."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.learner import Learner
from gridlab.engine.process import RUNNING_SUMS, Moment, Process
from gridlab.engine.tape import NEVER, blank_tape, moves_between
from gridlab.experiments.metrics import EARNED
from gridlab.experiments.plan import Plan
from gridlab.runs.changing import ChangingRun, Era
from gridlab.runs.curves import Curves
from gridlab.runs.run import Run

_TAPE = 1024
_MANY_STEPS = 2**20


class Sample(NamedTuple):
    tables: dict[str, np.ndarray]
    """[row, point] for 'curves', for each of the plan's halts and, as 'mean of …', the rows' means after the start."""
    reached: int
    """How far it came, in the plan's unit."""
    cuts: int
    overflowed: bool
    light: bool
    """Whether it was mostly Python and little kernel, so that threads would only queue for the GIL."""
    note: str
    eras: list[Era]


def row_of(process: Process, cell: tuple[int, int] | None) -> np.ndarray:
    """The states in the row of a cell, or else of the first start, where there is something to estimate."""
    mdp = process.mdp
    states = mdp.space.row(mdp.space.find(cell) if cell else next(iter(process.starts.states), 0))
    assert states is not None
    return states[mdp.deciding[states]]


class Trial:
    def __init__(self, plan: Plan, run: Run, check: Callable[[], None]) -> None:
        self._plan, self._run, self._process, self._check = plan, run, run.process, check
        run.process.prepare(plan.limit, check)
        self._start = [0.0, run.process.error()[0]] + [
            0.0 if name in RUNNING_SUMS else np.nan for name in plan.curves[2:]
        ]
        stride = NEVER // 2**20 if plan.unit == "step" else plan.stride  # by step, only the totals are needed
        run.curves, run.batch = Curves(run.process.curves, self._start[:2], stride), plan.batch or run.batch
        self._openings = [Curves(("first_action",), [], stride)] * ("first_action" in plan.curves)
        self._opened: list[bool] = []
        self._columns, self._totals, self._ended, self._calls = [self._start], np.zeros(1), 0, 0
        self._greedy: tuple[np.ndarray, float] | None = None
        self._row = row_of(run.process, plan.setup.cell) if "row" in plan.halts else None
        if self._openings:
            run.process.tape = blank_tape(_TAPE)
            run.process.tape.head["since"] = 0

    def run(self) -> Sample:
        plan, process = self._plan, self._process
        wanted = {name: set(halts.tolist()) for name, halts in plan.halts.items()}
        stepwise = set(plan.index[1:].tolist()) if plan.unit == "step" else set()
        looks: dict[str, list[np.ndarray]] = {name: [] for name in wanted}
        for halt in sorted(stepwise.union([plan.limit], *wanted.values())):
            self._advance(Moment(step=halt) if plan.unit == "step" else Moment(iteration=halt))
            over = bool(process.stopped)
            if halt in stepwise or (over and stepwise):
                self._close_stretch(over)
            for name in wanted:
                if halt in wanted[name] or (over and len(looks[name]) < len(wanted[name])):
                    looks[name].append(self._look(name))
            if over:
                break
        tables = {"curves": self._table()} | {name: np.column_stack(columns) for name, columns in looks.items()}
        now, plan.batch = process.now, self._run.batch
        reached = now.step if plan.unit == "step" else now.iteration
        for name in looks if process.disowned else ():
            tables[name][:, : len(plan.points(name, reached)) - 1] = np.nan
        for name in tables.keys() - {"values", "row", "weights"}:
            tables[f"mean of {name}"] = _mean_after_start(tables[name], plan.points(name, reached), not plan.own)
        light = plan.light(now.step, self._calls)
        run = self._run
        eras = run.eras if isinstance(run, ChangingRun) else [Era(Moment(0, 0, 0), process.starts, process.truth)]
        return Sample(tables, reached, process.cuts, bool(process.overflowed), light, process.note, eras)

    def _advance(self, goal: Moment) -> None:
        run, arrived = self._run, False
        while not arrived:
            self._check()
            self._calls += 1
            if self._plan.own:  # it waits for its child, which says nothing about how many steps fit in a slice
                run.batch = _MANY_STEPS
            if not self._openings:
                arrived = run.advance(goal, 0.02)
                continue
            before = run.now
            run.advance(Moment(min(goal.step, before.step + _TAPE), goal.iteration))
            self._count_openings(before, now := run.now)
            arrived = now.reaches(goal) or bool(run.stopped)

    def _count_openings(self, before: Moment, now: Moment) -> None:
        """For each episode that has just ended, whether it began with one of the set-up's first actions."""
        moves, ended = moves_between(self._process.tape, before.step, now.step), now.iteration - before.iteration
        counted = np.array([name in self._plan.setup.first_actions for name in self._process.mdp.actions])
        self._opened += counted[moves["action"][moves["t"] == 0]].tolist()
        self._openings[0].extend(np.array(self._opened[:ended], float)[:, None], now.iteration)
        del self._opened[:ended]

    def _close_stretch(self, over: bool) -> None:
        """A point by step: the error now, and the mean of the episodes since the last point, if any have ended."""
        process, now = self._process, self._process.now
        totals = np.concatenate([curves.totals() for curves in (self._run.curves, *self._openings)])[2:]
        ended = now.iteration - self._ended
        means = ((totals - self._totals) / ended).tolist() if ended else self._columns[-1][2:]
        # On a large world a pass over all states would cost more than the moves.
        quick = isinstance(process, Learner) and not over and self._plan.states > 10_000
        error = process.running_error if quick else process.error()[0]  # type: ignore[attr-defined]
        self._columns.append([now.step, error, *self._summed(means)])
        self._totals, self._ended = totals, now.iteration

    def _summed(self, means: list[float]) -> list[float]:
        """The curves after the error, with the running sums as they stand now."""
        sums = self._process.running_sums()
        return [sums.get(name, mean) for name, mean in zip(self._plan.curves[2:], means, strict=True)]

    def _table(self) -> np.ndarray:
        plan, now = self._plan, self._process.now
        if plan.unit == "step":
            return np.array(self._columns).T
        tables = [curves.table(now.iteration) for curves in (self._run.curves, *self._openings)]
        table = np.array([column for _, columns in tables for column in columns.values()])
        if plan.unit == "sweep":
            return table[:, tables[0][0].searchsorted(plan.points("curves", now.iteration))]
        if (
            now.iteration < plan.limit and not plan.own
        ):  # it stopped within an episode, and that is the error it is left with
            return np.column_stack([table, [now.step, self._process.error()[0], *self._summed(self._start[2:])]])
        return table

    def _look(self, name: str) -> np.ndarray:
        process, cell = self._process, self._plan.setup.cell
        if name in EARNED:
            return np.array([self._earned(name)])
        if name == "weights":
            return process.memory["weights"].flatten()
        if name == "row":
            return process.values[self._row]
        if name == "values" and self._plan.setup.changes:
            # Other states count after a change. So all are kept, scaled to give the mean square of those that count.
            errors = np.where(process.counted, process.values - process.truth, 0)
            return errors / np.sqrt(process.counted.mean())
        if name == "values":
            return process.values[process.counted] - process.truth[process.counted]
        state = process.mdp.space.find(cell)
        gap = float(process.values[state]) - float(process.truth[state])
        return np.array([process.values[state], gap * gap])

    def _earned(self, name: str) -> float:
        """What the policy that it shows earns, or else its greedy one."""
        process = self._process
        if process.algorithm.predicts and name == "policy_value":
            return process.policy_value()
        if not process.has_policy:
            return np.nan
        policy = process.greedy_policy() if name == "greedy_value" else process.choices(process.action_values())[1]
        if self._greedy is None or not np.array_equal(policy, self._greedy[0]):
            self._greedy = policy, exact.earned(process.mdp, policy, process.starts, self._check)
        return self._greedy[1]


def _mean_after_start(table: np.ndarray, index: np.ndarray, late: bool) -> np.ndarray:
    """Each row's mean, a point weighing as much as the stretch that it ends.

    With `late`, a row may begin unknown, and the stretch of its first known point then reaches back to the start.
    """
    points, widths = table[:, 1 : len(index)], index[1:] - index[:-1]
    means = (points * widths).sum(1) / index[-1]
    for row in np.flatnonzero(np.isnan(points[:, :1]) & late):  # by step, no return is known until an episode has ended
        known = np.logical_or.accumulate(~np.isnan(points[row]))
        means[row] = np.where(known, points[row], points[row, known.argmax()]) @ widths / index[-1]
    return means[:, None]
