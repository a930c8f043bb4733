"""All that is kept of a variant's seeds."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.engine.actor.learner import LoneActor
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner
from gridlab.engine.process import Moment, Process
from gridlab.errors import Error
from gridlab.experiments.changes import Change
from gridlab.experiments.metrics import AT_CELL, BY_EPISODE
from gridlab.experiments.plan import MOST_WEIGHTS, Plan
from gridlab.experiments.quantiles import quantiles
from gridlab.experiments.running_statistics import RunningStatistics
from gridlab.experiments.trial import Sample, row_of
from gridlab.runs.changing import Era
from gridlab.runs.plots import Row, weight_names

_ONE_STEP = ("td0", "off-policy-td")


class Curve(NamedTuple):
    """The mean over seeds at each point, and its 95% bounds. Or in their places, the median and its quantiles."""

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
        self.valueless = isinstance(process, LoneActor)
        self.startless: list[Change] = []
        """The changes that take a grid's last start away."""
        self.eras: list[Era] = []
        """Each begins at the mean moment of the seeds that met it. With `redraw`, its truth is a mean too."""
        self.met: list[int] = []
        """How many seeds came to each era."""
        self._kept: list[tuple[int, dict[str, np.ndarray]]] = []
        """How far each seed came and its tables, if the set-up keeps them."""
        self.row = row_of(process, plan.setup.cell) if "row" in plan.halts else np.empty(0, int)
        self._statistics: dict[str, RunningStatistics] = {}
        linear = process if isinstance(process, LinearLearner) else None
        self.fits = linear.fits if linear and ({"row", "weights"} & plan.halts.keys() or linear.off_policy) else None
        self.diverges = bool(self.fits and self.fits.diverges and not process.algorithm.returns)
        self.loses_fits = bool(plan.setup.changes and self.fits and {"row", "weights"} & plan.halts.keys())
        if plan.setup.changes:  # they hold only in the first world
            self.fits = None
        if "weights" in plan.halts:
            if not linear or linear.weights.size > MOST_WEIGHTS:
                raise Error(
                    f"The plot weights needs features for the values, with up to {MOST_WEIGHTS} weights. "
                    f"The values of {self.variant.label} have {f'{linear.weights.size:,}' if linear else 'none'}."
                )
            self._first_weights = linear.weights

    def add(self, sample: Sample) -> None:
        for name, table in sample.tables.items():
            if name not in self._statistics:
                # A run that has stopped keeps its step and its tables, but has no more episodes or changes.
                self._statistics[name] = RunningStatistics(held=2 if name == "curves" else len(table))
            self._statistics[name].add(table)
        self.seeds += 1
        if self.plan.setup.keeps_seeds:
            self._kept.append((sample.reached, {name: one for name, one in sample.tables.items() if name != "values"}))
        for place, era in enumerate(sample.eras):
            self._meet(place, era)
        self.light, self.note = sample.light, self.note or sample.note
        self.cuts += sample.cuts
        self.overflows += sample.overflowed
        self.shortest, self.longest = min(self.shortest, sample.reached), max(self.longest, sample.reached)

    def _meet(self, place: int, era: Era) -> None:
        if place == len(self.eras):
            self.eras, self.met = [*self.eras, era], [*self.met, 0]
        self.met[place] += 1
        if not (place or self.plan.setup.redraw):
            return
        (began, starts, truth), count = self.eras[place], self.met[place]
        if began != era.began:
            began = Moment(*np.add(began, np.subtract(era.began, began) / count).tolist())
        if self.plan.setup.redraw:
            truth = truth + (era.truth - truth) / count
        self.eras[place] = Era(began, starts, truth)

    def copy(self) -> "Record":
        twin = copy.copy(self)
        twin._statistics = copy.deepcopy(self._statistics)
        twin.eras, twin.met, twin._kept = list(self.eras), list(self.met), list(self._kept)
        return twin

    def curve(self, metric: str, median: bool = False, most: int = 0) -> Curve:
        """With `most`, in about so many points at most."""
        return self._curve(*self.plan.places[metric], median, metric, most)

    def lacks(self, metric: str) -> bool:
        return metric not in self.plan.metrics or (self.valueless and metric in ("rms_error", *AT_CELL))

    def endless(self, metric: str) -> bool:
        """Whether it is a metric of whole episodes, and a seed's moves ran out within its first."""
        if self.plan.unit != "step" or metric not in BY_EPISODE or self.lacks(metric):
            return False
        return bool(np.isnan(self.score(metric, "last")[0])) and not self.overflows

    def blanked(self, metric: str) -> bool:
        name, row = self.plan.places[metric]
        gaps = self._statistics[name].blanked(row)
        if name == "curves" and self.plan.unit == "step":  # to begin once every seed has ended an episode is no gap
            gaps = gaps[len(self._index(name)) - 1 :][:1]
        return bool(gaps.any())

    def of_each_seed(self, metric: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The points and values of its curve, as far as it came."""
        name, row = self.plan.places[metric]
        for reached, tables in self._kept:
            index = self.plan.points(name, reached)[: tables[name].shape[1]]
            yield index, tables[name][row, : len(index)]

    def score(self, metric: str, kind: str, median: bool = False) -> tuple[float, float, float]:
        """A curve as one number with its bounds: its 'mean' after the start, or its 'last' point."""
        name, row = self.plan.places[metric]
        last = 0 if kind == "mean" else len(self._index(name)) - 1
        parts = self._bounded(f"mean of {name}" if kind == "mean" else name, row, np.array([last]), median, metric)
        mean, low, high = (float(part[0]) for part in parts)
        return mean, low, high

    def spent(self, index: np.ndarray) -> np.ndarray:
        """The mean number of moves or backups by then."""
        steps = self.curve("step")
        return index if self.plan.unit == "step" else np.interp(index, steps.x, steps.mean)

    def split(self) -> dict[str, Curve]:
        """Bias² and variance, each averaged over the cells that count. They add up to the mean squared error."""
        statistics, index = self._statistics["values"], self._index("values")
        unknown = np.full(len(index), np.nan)
        with np.errstate(all="ignore"):
            parts = {"bias_squared": statistics.mean**2, "variance": statistics.squares / statistics.count}
            means = {name: part.sum(0)[: len(index)] / len(part) for name, part in parts.items()}
        return {name: Curve(index, mean, unknown, unknown) for name, mean in means.items()}

    @property
    def axis(self) -> Row:
        return Row.of(self.plan.world.space, self.row)

    def estimates(self, median: bool = False) -> dict[int, Curve]:
        """The row's estimates along its axis, after each of the iterations that were asked for."""
        index, columns = self._index("row"), self.axis.x
        rows = [self._bounded("row", row, np.arange(len(index)), median) for row in range(len(columns))]
        tables = np.reshape(rows, (len(columns), 3, len(index)))
        return {int(iteration): Curve(columns, *tables[:, :, k].T) for k, iteration in enumerate(index)}

    def weights(self, median: bool = False) -> dict[str, Curve]:
        names = weight_names(self._first_weights, self.plan.world)
        return {name: self._curve("weights", row, median) for row, name in enumerate(names)}

    def expected_weights(self) -> dict[str, Curve]:
        """What as many expected updates would make of the weights, where each move brings one with the same α."""
        settings, update = self.plan.settings, self.fits and self.fits.update
        steady = settings["alpha"] != "1/n" and settings["alpha_decay"] == 1 and settings["init"] != "random"
        if not (update and steady and self.plan.unit == "step") or self.variant.algorithm.name not in _ONE_STEP:
            return {}
        index = self._index("weights")
        course = update.course(self._first_weights, settings["alpha"], index)
        return {name: Curve(index, row, row, row) for name, row in zip(self.weights(), course, strict=True)}

    def _index(self, name: str) -> np.ndarray:
        return self.plan.points(name, self.longest)

    def _curve(self, name: str, row: int, median: bool, metric: str = "", most: int = 0) -> Curve:
        index = self._index(name)
        points = np.arange(len(index))
        if 0 < most < len(index):
            early = np.geomspace(1, len(index), most // 2) - 1  # most happens at the start
            points = np.union1d(np.linspace(0, len(index) - 1, most // 2).round(), early.round()).astype(int)
        return Curve(index[points], *self._bounded(name, row, points, median, metric))

    def _bounded(self, name: str, row: int, points: np.ndarray, median: bool, metric: str = "") -> list[np.ndarray]:
        statistics = self._statistics[name]
        if median:
            table = np.array([statistics.row_of(tables[name], row)[points] for _, tables in self._kept])
            return quantiles(table, (0.5, *self.plan.setup.quantiles), metric)
        mean, margin = statistics.mean[row, points], 0.0 if self.plan.certain else statistics.margin(row)[points]
        with np.errstate(all="ignore"):
            return [mean, mean - margin, mean + margin]
