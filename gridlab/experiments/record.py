"""All that is kept of a variant's seeds."""

import copy
from typing import NamedTuple

import numpy as np

from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner
from gridlab.engine.process import Process
from gridlab.errors import Error
from gridlab.experiments.plan import MOST_WEIGHTS, Plan
from gridlab.experiments.running_statistics import RunningStatistics
from gridlab.experiments.trial import Sample, row_of
from gridlab.runs.plots import Row, weight_names

_ONE_STEP = ("td0", "off-policy-td")


class Curve(NamedTuple):
    """The mean over seeds at each point, and its 95% bounds."""

    x: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Record:
    def __init__(self, plan: Plan, process: Process) -> None:
        self.plan, self.variant = plan, plan.variant
        self.seeds = self.cuts = self.overflows = self.longest = 0
        self.shortest, self.light, self.note = plan.limit, False, ""
        self.fault, self.predicts = process.fault, process.algorithm.predicts
        self.off_policy = isinstance(process, Learner) and process.off_policy
        self._starts, self.truth = process.starts, process.truth
        """The true values, or their mean if each seed has a problem of its own."""
        self.row = row_of(process, plan.setup.cell) if "row" in plan.halts else np.empty(0, int)
        self._statistics: dict[str, RunningStatistics] = {}
        linear = process if isinstance(process, LinearLearner) else None
        self.fits = linear.fits if linear and ({"row", "weights"} & plan.halts.keys() or linear.off_policy) else None
        self.diverges = bool(self.fits and self.fits.diverges and not process.algorithm.returns)
        if "weights" in plan.halts:
            if not linear or linear.weights.size > MOST_WEIGHTS:
                raise Error(
                    f"The plot weights needs features with up to {MOST_WEIGHTS} weights, unlike {self.variant.label}."
                )
            self._first_weights = linear.weights

    @property
    def worth(self) -> float:
        """The true value of the starts."""
        return self._starts.mean(self.truth)

    @property
    def mean_return(self) -> float:
        return self._starts.mean_return(self.truth)

    def add(self, sample: Sample) -> None:
        for name, table in sample.tables.items():
            if name not in self._statistics:
                # A run that has stopped keeps its step and its tables, but has no more episodes or changes.
                self._statistics[name] = RunningStatistics(held=2 if name == "curves" else len(table))
            self._statistics[name].add(table)
        self.seeds += 1
        if self.plan.setup.redraw:
            self.truth = self.truth + (sample.truth - self.truth) / self.seeds
        self.light, self.note = sample.light, self.note or sample.note
        self.cuts += sample.cuts
        self.overflows += sample.overflowed
        self.shortest, self.longest = min(self.shortest, sample.reached), max(self.longest, sample.reached)

    def copy(self) -> "Record":
        twin = copy.copy(self)
        twin._statistics = copy.deepcopy(self._statistics)
        return twin

    def curve(self, metric: str) -> Curve:
        return self._curve(*self.plan.places[metric])

    def score(self, metric: str, kind: str) -> tuple[float, float, float]:
        """A curve as one number with its bounds: its 'mean' after the start, or its 'last' point."""
        name, row = self.plan.places[metric]
        mean, low, high = self._bounded(f"mean of {name}", row) if kind == "mean" else self.curve(metric)[1:]
        return float(mean[-1]), float(low[-1]), float(high[-1])

    def spent(self, index: np.ndarray) -> np.ndarray:
        """The mean number of moves or backups by then."""
        steps = self.curve("step")
        return index if self.plan.unit == "step" else np.interp(index, steps.x, steps.mean)

    def split(self) -> dict[str, Curve]:
        """Bias² and variance, each averaged over the cells that count. They add up to the mean squared error."""
        statistics, index = self._statistics["values"], self.plan.points("values", self.longest)
        unknown = np.full(len(index), np.nan)
        with np.errstate(all="ignore"):
            parts = {"bias_squared": statistics.mean**2, "variance": statistics.squares / statistics.count}
            means = {name: part.sum(0)[: len(index)] / len(part) for name, part in parts.items()}
        return {name: Curve(index, mean, unknown, unknown) for name, mean in means.items()}

    @property
    def axis(self) -> Row:
        return Row.of(self.plan.setup.world.space, self.row)

    def estimates(self) -> dict[int, Curve]:
        """The row's estimates along its axis, after each of the iterations that were asked for."""
        index, columns = self.plan.points("row", self.longest), self.axis.x
        tables = self._bounded("row", slice(None))
        return {int(iteration): Curve(columns, *(table[:, k] for table in tables)) for k, iteration in enumerate(index)}

    def weights(self) -> dict[str, Curve]:
        names = weight_names(self._first_weights, self.plan.setup.world)
        return {name: self._curve("weights", row) for row, name in enumerate(names)}

    def expected_weights(self) -> dict[str, Curve]:
        """What as many expected updates would make of the weights, where each move brings one with the same α."""
        settings, update = self.plan.settings, self.fits and self.fits.update
        steady = settings["alpha"] != "1/n" and settings["alpha_decay"] == 1 and settings["init"] != "random"
        if not (update and steady and self.plan.unit == "step") or self.variant.algorithm.name not in _ONE_STEP:
            return {}
        index = self.plan.points("weights", self.longest)
        course = update.course(self._first_weights, settings["alpha"], index)
        return {name: Curve(index, row, row, row) for name, row in zip(self.weights(), course, strict=True)}

    def _curve(self, name: str, row: int) -> Curve:
        index = self.plan.points(name, self.longest)
        return Curve(index, *(part[: len(index)] for part in self._bounded(name, row)))

    def _bounded(self, name: str, row: int | slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        statistics = self._statistics[name]
        mean, margin = statistics.mean[row], 0.0 if self.plan.certain else statistics.margin(row)
        with np.errstate(all="ignore"):
            return mean, mean - margin, mean + margin
