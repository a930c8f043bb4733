"""What an experiment has found: a tidy table, charts and a few sentences."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.charts import Chart
from gridlab.errors import Error, counted, listing, quote, unknown
from gridlab.experiments import plots, tidy
from gridlab.experiments.metrics import EARNED, HIGHER_IS_BETTER, METRICS
from gridlab.experiments.plan import varied
from gridlab.experiments.record import Curve, Record
from gridlab.experiments.setup import Setup
from gridlab.formats import tables
from gridlab.notebook import Pictured
from gridlab.result import ShownChart
from gridlab.wording import figure

_MOST_LINES = 12
BLANKED = "A few seeds have no finite value at times, and leave gaps in the mean."


class Comparison(Pictured):
    """Iterating gives the rows of `table`, so `pandas.DataFrame(comparison)` works too."""

    def __init__(self, setup: Setup, records: Sequence[Record], total: int) -> None:
        self.setup, self._records = setup, records
        self.labels = [record.variant.label for record in records]
        self.done, self.total = sum(record.seeds for record in records), total
        self._median = setup.average == "median"
        self._plans = [record.plan for record in records]

    # Numbers

    @cached_property
    def table(self) -> dict[str, np.ndarray]:
        """The columns run, metric, unit, index, mean, low and high; any medians; each setting or rule that varies."""
        return self._tidy().columns()

    @cached_property
    def seed_table(self) -> dict[str, np.ndarray]:
        """The columns run, metric, unit, index, seed and value, and each setting or rule that varies."""
        return self._tidy(each_seed=True).columns()

    def __iter__(self) -> Iterator[Any]:
        return tidy.rows(self.table)

    def curve(self, run: str, metric: str = "rms_error", median: bool = False) -> Curve:
        """`x`, `mean`, `low` and `high` of one run and metric of the table, or else its median and quantiles."""
        if median:
            self._check_kept('average="median"')
        curves = tidy.curves_of(self._record(run), self._records, median)
        if metric in METRICS and metric not in curves:
            raise Error(f'{metric} was not measured for {quote(run)}. Where it applies, also=["{metric}"] adds it.')
        if metric not in curves:
            raise Error(unknown("metric", metric, curves))
        return curves[metric]

    def scores(self, metric: str | None = None) -> dict[str, tuple[float, float, float]]:
        """By run, what a parameter study shows: (mean, low, high) of the set-up's `score`, or median and quantiles."""
        metric = plots.check_plot(self.setup, self._plans, "curves", metric)[1]
        having = (record for record in self._records if metric in record.plan.metrics)
        return {record.variant.label: record.score(metric, self.setup.score, self._median) for record in having}

    def blanked(self, metric: str | None = None) -> bool:
        """Whether a few seeds take away a mean that it shows, where the median would stand."""
        metric = plots.check_plot(self.setup, self._plans, "curves", metric)[1]
        return not self._median and any(one.blanked(metric) for one in self._records if metric in one.plan.metrics)

    def to_csv(self, path: disk.FilePath, excel: bool = False, each_seed: bool = False) -> None:
        """With `excel`: semicolons and decimal commas. With `each_seed`: the `seed_table`."""
        dialect = tables.dialect_for(excel)
        tables.write_rows(path, self._tidy(each_seed).lines(dialect), dialect)

    def lines(self, dialect: tables.Dialect = tables.PLAIN) -> Iterator[str]:
        """The table as CSV, some lines at a time."""
        return self._tidy().lines(dialect)

    def _tidy(self, each_seed: bool = False) -> tidy.Tidy:
        if each_seed:
            self._check_kept("each_seed=True")
            return tidy.by_seed(self._records, varied(self._plans))
        return tidy.summary(self._records, varied(self._plans), self._median)

    def _check_kept(self, key: str) -> None:
        if not self.setup.keeps_seeds:
            raise Error(f"The single seeds were not kept. Ask for that beforehand, with {key}.")

    def _record(self, run: str) -> Record:
        if run not in self.labels:
            raise Error(unknown("run", run, self.labels))
        return self._records[self.labels.index(run)]

    # Pictures

    def plots(self) -> list[tuple[str, str, str]]:
        """(plot, metric, title) for each chart that it can draw."""
        return plots.choices(self.setup, self._plans) if self._records else []

    def chart(self, plot: str | None = None, metric: str | None = None) -> Chart:
        """By default, the set-up's own."""
        chart = plots.chart(self.setup, self._records, *plots.check_plot(self.setup, self._plans, plot, metric))
        return ShownChart(**vars(chart))

    # Words

    @property
    def summary(self) -> str:
        """A line for each run, or for the best few of many, then the notes."""
        metric = plots.check_plot(self.setup, self._plans, "curves")[1]
        scores, sign = self.scores(), -1 if metric in HIGHER_IS_BETTER else 1
        shown, lines = [one.variant.label for one in self._records if not one.lacks(metric)], []
        if len(shown) > _MOST_LINES:
            shown = sorted(shown, key=lambda run: (np.isnan(scores[run][0]), sign * scores[run][0]))[:_MOST_LINES]
            lines.append(f"The {_MOST_LINES} {'highest' if sign < 0 else 'lowest'} of {len(scores):,} variants:")
        for run in shown:
            record, name = self._record(run), run.ljust(max(map(len, shown)))
            worded = _with_quantiles if self._median else _with_margin
            last, mean = (worded(*record.score(metric, kind, self._median)) for kind in ("last", "mean"))
            unit, points = record.plan.unit, record.plan.sampled(metric, record.longest)
            over = f" over {counted(len(points), 'point')} from {unit} {points[0]:,} on" if len(points) else ""
            lines.append(f"{name}  {metric} {last} after {counted(record.longest, unit)}, {mean} on average{over}")
        if any(record.seeds > 1 for record in self._records):
            fewest = min(record.seeds for record in self._records if not record.plan.certain)
            lines.append(
                f"Medians of {counted(fewest, 'seed')}, with {plots.band_of(self.setup)} in brackets."
                if self._median
                else f"Means of {counted(fewest, 'seed')}; ± bounds a mean at 95%."
            )
        offer = [f'{BLANKED} For the median, add --average median, or average="median".']
        return "\n".join([*lines, *self.notes, *offer * any(map(self.blanked, self._asked))])

    @property
    def _asked(self) -> list[str | None]:
        return [None, *(name for name in EARNED if any(name in plan.metrics for plan in self._plans))]

    @property
    def notes(self) -> list[str]:
        """What a person should know before trusting the curves."""
        notes = [f"Only {self.done:,} of {counted(self.total, 'run')} are done."] if self.done < self.total else []
        notes += dict.fromkeys(record.fault for record in self._records if record.fault)
        notes += dict.fromkeys(record.note for record in self._records if record.note)
        cuts = counted(sum(record.cuts for record in self._records), "episode")
        metric, changes = plots.metric_of(self.setup, self._plans), self.setup.changes
        mixed = metric == "rms_error" and len({plan.variant.algorithm.predicts for plan in self._plans}) > 1
        remarks: dict[str, Callable[..., object]] = {
            f"There is no {metric} to measure in {{}}.": lambda record: record.lacks(metric),
            f"No episode ended in some seeds of {{}}, so there is no {metric}. Ask for total_reward or rms_error.": (
                lambda record: record.endless(metric)
            ),
            f"{cuts} had to be cut in {{}}.": lambda record: record.cuts,
            "The weights of {} diverge, however small α is: the deadly triad of shared features, bootstrapping and "
            "off-policy updates.": lambda record: record.diverges,
            "The estimates overflowed in some seeds of {}.": lambda record: record.overflows,
            "Seeds of {} stopped at different times. One that has stopped keeps its error and its values.": (
                lambda record: record.shortest < record.longest
            ),
            "Some seeds of {} ended before the limit of moves. Give it more episodes.": (
                lambda record: record.plan.own and record.plan.unit == "step" and record.shortest < record.plan.limit
            ),
            "The error of {} is against its policy's values, and that of the others against the optimum.": (
                lambda record: mixed and record.variant.algorithm.predicts
            ),
            "Some seeds of {} ended before a change of the world.": lambda record: record.met[-1] < record.seeds,
            **{
                f"The change after {change.when} never came: every seed of {{}} had ended.": (
                    lambda record, place=place: len(record.met) == place
                )
                for place, change in enumerate(changes, 1)
            },
            **{
                f"The change after {change.when} leaves no start, so from then on {{}} may start in any cell.": (
                    lambda record, change=change: change in record.startless
                )
                for change in changes
            },
            "The exact fits and expected updates of {} are not drawn, since the world changes.": (
                lambda record: record.loses_fits
            ),
            f"At times a policy of {{}} never finishes, so its {self.setup.average} true value is not finite there.": (
                lambda record: any(
                    (np.isinf if record.plan.own else _not_finite)(record.curve(name, self._median).mean).any()
                    for name in EARNED
                    if name in record.plan.metrics
                )
            ),
        }
        for sentence, applies in remarks.items():
            if labels := [record.variant.caption() for record in self._records if applies(record)]:
                notes.append(
                    sentence.format(listing([f"“{label}”" if "," in label else label for label in labels], most=3))
                )
        return notes

    def __repr__(self) -> str:
        return f"<Comparison on {self.setup.world.name!r}: {listing(self.labels) or 'nothing yet'}>"


def _not_finite(numbers: np.ndarray) -> np.ndarray:
    return ~np.isfinite(numbers)


def _with_quantiles(median: float, low: float, high: float) -> str:
    return figure(median) + (f" [{figure(low)}, {figure(high)}]" if low != high and not np.isnan(median) else "")


def _with_margin(mean: float, low: float, high: float) -> str:
    return figure(mean) + (f" ± {figure(high - mean)}" if low < high else "")
