"""One seed of one variant, run to its end and measured as its plan says."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.process import Moment, Process
from gridlab.engine.tape import blank_tape, moves_between
from gridlab.experiments.metrics import EARNED
from gridlab.experiments.plan import Plan
from gridlab.runs.curves import Curves

_UPDATES_A_CALL = 2**20
_TAPE = 1024


class Sample(NamedTuple):
    tables: dict[str, np.ndarray]
    """[row, point] for 'curves', for each of the plan's halts and, as 'mean of …', the rows' means after the start."""
    reached: int
    """How far it came, in the plan's unit."""
    cuts: int
    overflowed: bool
    light: bool
    """Whether it was mostly Python and little kernel, so that threads would only queue for the GIL."""


def row_of(process: Process, cell: tuple[int, int] | None) -> np.ndarray:
    """The states in the row of a cell, or else of the first start, where there is something to estimate."""
    mdp = process.mdp
    row = cell[0] if cell else mdp.cell(next(iter(process.starts), 0))[0]
    states = np.arange(mdp.shape[1]) + row * mdp.shape[1]
    return states[mdp.deciding[states]]


class Trial:
    """It calls the process in stretches of a fixed size. `Run` sizes them by the clock, which would change the order
    in which binned points are summed, and with it their last bits.
    """

    def __init__(self, plan: Plan, process: Process, check: Callable[[], None]) -> None:
        self._plan, self._process, self._check = plan, process, check
        self._stretch = max(_UPDATES_A_CALL // plan.effort, 1)
        self._start = [0.0, process.error()[0]] + [np.nan] * (len(plan.curves) - 2)
        self._curves = Curves(tuple(plan.curves), self._start)
        self._curves.stride = plan.stride
        self._sums, self._ended = np.zeros(len(plan.curves)), 0
        self._columns = [self._start]
        self._openings: deque[bool] = deque()
        self._now, self._stopped, self._calls = process.now, process.stopped, 0
        self._greedy: tuple[np.ndarray, float] | None = None
        if "first_action" in plan.curves:
            process.tape = blank_tape(_TAPE)
            process.tape.head["since"], self._stretch = 0, min(self._stretch, _TAPE)

    def run(self) -> Sample:
        plan, process = self._plan, self._process
        wanted = {name: set(halts.tolist()) for name, halts in plan.halts.items()}
        stepwise = set(plan.index[1:].tolist()) if plan.unit == "step" else set()
        looks: dict[str, list[np.ndarray]] = {name: [] for name in wanted}
        for halt in sorted(stepwise.union([plan.limit], *wanted.values())):
            self._advance(Moment(step=halt) if plan.unit == "step" else Moment(iteration=halt))
            over = bool(self._stopped)
            if halt in stepwise or (over and stepwise):
                self._close_stretch()
            for name in wanted:
                if halt in wanted[name] or (over and len(looks[name]) < len(wanted[name])):
                    looks[name].append(self._look(name))
            if over:
                break
        tables = {"curves": self._table()} | {name: np.column_stack(columns) for name, columns in looks.items()}
        now, cuts = self._now, 0 if plan.plans else int(process.clock["cuts"])
        reached = now.step if plan.unit == "step" else now.iteration
        for name in tables.keys() - {"values", "row"}:
            tables[f"mean of {name}"] = _mean_after_start(tables[name], plan.points(name, reached))
        return Sample(tables, reached, cuts, "overflow" in self._stopped, plan.light(now.step, self._calls))

    def _advance(self, goal: Moment) -> None:
        process = self._process
        while not (self._stopped or self._now.reaches(goal)):
            self._check()
            before = self._now
            points = process.advance(Moment(min(goal.step, before.step + self._stretch), goal.iteration))
            now = self._now = process.now
            self._stopped, self._calls = process.stopped, self._calls + 1
            if "first_action" in self._plan.curves:
                points = np.column_stack([points, self._opened(before.step, now.step, len(points))])
            if self._plan.unit != "step":
                self._curves.extend(points, now.iteration)
            elif len(points):
                self._sums += np.einsum("ij->j", points)  # several times as fast as `sum`
                self._ended += len(points)

    def _opened(self, after: int, until: int, ended: int) -> list[bool]:
        """For each episode that has just ended, whether it began with one of the set-up's first actions."""
        moves = moves_between(self._process.tape, after, until)
        counted = np.array([name in self._plan.setup.first_actions for name in self._process.mdp.actions])
        self._openings.extend(counted[moves["action"][moves["t"] == 0]].tolist())
        return [self._openings.popleft() for _ in range(ended)]

    def _close_stretch(self) -> None:
        """A point by step: the error now, and the mean of the episodes since the last point, if any have ended."""
        means = (self._sums[2:] / self._ended).tolist() if self._ended else self._columns[-1][2:]
        self._columns.append([self._now.step, self._error(), *means])
        self._sums[:], self._ended = 0, 0

    def _error(self) -> float:
        """On a large world a pass over all cells would cost more than the moves, so trust the learner's running sum."""
        clock = self._process.clock
        if self._stopped or self._plan.states <= 10_000:
            return self._process.error()[0]
        return clock["scale"] * np.sqrt(clock["squares"] / clock["counted"])

    def _table(self) -> np.ndarray:
        plan, now = self._plan, self._now
        if plan.unit == "step":
            return np.array(self._columns).T
        ends, columns = self._curves.table(now.iteration)
        table = np.array(list(columns.values()))
        if plan.unit == "sweep":
            return table[:, ends.searchsorted(plan.points("curves", now.iteration))]
        if now.iteration < plan.limit:  # it stopped within an episode, and that is the error it is left with
            return np.column_stack([table, [now.step, self._process.error()[0], *self._start[2:]]])
        return table

    def _look(self, name: str) -> np.ndarray:
        process, cell = self._process, self._plan.setup.cell
        if name in EARNED:
            return np.array([self._earned(name)])
        if name == "row":
            return process.values[row_of(process, cell)]
        if name == "values":
            return process.values[:-2][process.counted] - process.truth[:-2][process.counted]
        assert cell is not None
        state = cell[0] * (*process.mdp.shape, 1)[1] + cell[1]
        gap = float(process.values[state]) - float(process.truth[state])
        return np.array([process.values[state], gap * gap])

    def _earned(self, name: str) -> float:
        """What the policy that it shows earns. A planner that holds a policy has a greedy one too."""
        process = self._process
        if process.predicts and name == "policy_value":
            return process.policy_value()
        q = process.action_values()
        greedy = name == "greedy_value" and not process.learns
        policy = exact.greedy(process.mdp, q)[1] if greedy else process.choices(q)[1]
        if self._greedy is None or not np.array_equal(policy, self._greedy[0]):
            self._greedy = policy, exact.earned(process.mdp, policy, process.starts, self._check)
        return self._greedy[1]


def _mean_after_start(table: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Each row's mean, a point weighing as much as the stretch that it ends."""
    points, widths = table[:, 1 : len(index)], index[1:] - index[:-1]
    means = (points * widths).sum(1) / index[-1]
    for row in np.flatnonzero(np.isnan(points[:, :1])):  # by step, no return is known until an episode has ended
        known = np.logical_or.accumulate(~np.isnan(points[row]))
        means[row] = (points[row] * widths)[known].sum() / widths[known].sum()
    return means[:, None]
