"""What an experiment has found: a tidy table, charts and a few sentences."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab import disk
from gridlab.charts import Chart
from gridlab.errors import Error, counted, listing, unknown
from gridlab.experiments import plots
from gridlab.experiments.metrics import EARNED, HIGHER_IS_BETTER
from gridlab.experiments.record import Curve, Record
from gridlab.experiments.setup import Setup
from gridlab.formats import tables
from gridlab.notebook import Pictured
from gridlab.result import ShownChart
from gridlab.wording import figure

_MOST_LINES = 12


class Row(NamedTuple):
    run: str
    metric: str
    unit: str
    index: int  # type: ignore[assignment]
    mean: float
    low: float
    high: float


class Comparison(Pictured):
    """Iterating gives the rows of `table`, so `pandas.DataFrame(comparison)` works too."""

    def __init__(self, setup: Setup, records: Sequence[Record], total: int) -> None:
        self.setup, self._records = setup, records
        self.labels = [record.variant.label for record in records]
        self.done, self.total = sum(record.seeds for record in records), total
        self._plans = [record.plan for record in records]

    # Numbers

    @cached_property
    def table(self) -> dict[str, np.ndarray]:
        """The columns run, metric, unit, index, mean, low and high."""
        blocks = list(self._blocks())
        sizes = [len(curve.x) for _, curve in blocks]
        words = [np.array([names[k] for names, _ in blocks], object).repeat(sizes) for k in range(3)]
        numbers = [np.concatenate([np.empty(0, int), *(curve[k] for _, curve in blocks)]) for k in range(4)]
        return dict(zip(Row._fields, words + numbers, strict=True))

    def __iter__(self) -> Iterator[Row]:
        return map(Row._make, zip(*(column.tolist() for column in self.table.values()), strict=True))

    def curve(self, run: str, metric: str = "rms_error") -> Curve:
        """`x`, `mean`, `low` and `high` of one run and metric of the table."""
        curves = {names[1]: curve for names, curve in self._blocks([self._record(run)])}
        if metric not in curves:
            raise Error(unknown("metric", metric, curves))
        return curves[metric]

    def scores(self, metric: str | None = None) -> dict[str, tuple[float, float, float]]:
        """By run, what a parameter study shows: (mean, low, high) of the set-up's `score`."""
        metric = plots.check_plot(self.setup, self._plans, "curves", metric)[1]
        having = (record for record in self._records if metric in record.plan.metrics)
        return {record.variant.label: record.score(metric, self.setup.score) for record in having}

    def to_csv(self, path: disk.FilePath, excel: bool = False) -> None:
        """With `excel`: semicolons and decimal commas."""
        dialect = tables.dialect_for(excel)
        tables.write_rows(path, self.lines(dialect), dialect)

    def lines(self, dialect: tables.Dialect = tables.PLAIN) -> Iterator[str]:
        """The table as CSV, some lines at a time."""
        yield tables.text_row(Row._fields, dialect)
        for names, curve in self._blocks():
            opening = tables.text_row(names, dialect).removesuffix("\n") + dialect.separator
            for text in tables.number_rows(np.column_stack(curve[1:]), dialect, [curve.x]):
                yield "".join(opening + line for line in text.splitlines(keepends=True))

    def _record(self, run: str) -> Record:
        if run not in self.labels:
            raise Error(unknown("run", run, self.labels))
        return self._records[self.labels.index(run)]

    def _blocks(self, records: Sequence[Record] | None = None) -> Iterator[tuple[tuple[str, str, str], Curve]]:
        stepwise = any(plan.unit == "step" for plan in self._plans)
        for record in records or self._records:
            plan = record.plan
            curves = {metric: record.curve(metric) for metric in plan.metrics}
            if "values" in plan.halts:
                curves |= record.split()
            if "row" in plan.halts:
                curves |= _by_column(record)
            if "weights" in plan.halts:
                curves |= {f"weight_{k}": curve for k, curve in enumerate(record.weights().values(), 1)}
                curves |= {f"expected_weight_{k}": one for k, one in enumerate(record.expected_weights().values(), 1)}
            for metric, curve in curves.items():
                if plan.plans and stepwise and not plan.own:  # beside runs that count moves, a planner counts backups
                    yield (
                        (record.variant.label, metric, "step"),
                        curve._replace(x=record.spent(curve.x).round().astype(int)),
                    )
                else:
                    yield (record.variant.label, metric, plan.unit), curve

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
        shown, lines = list(scores), []
        if len(shown) > _MOST_LINES:
            shown = sorted(shown, key=lambda run: (np.isnan(scores[run][0]), sign * scores[run][0]))[:_MOST_LINES]
            lines.append(f"The {_MOST_LINES} {'highest' if sign < 0 else 'lowest'} of {len(scores):,} variants:")
        for run in shown:
            record, name = self._record(run), run.ljust(max(map(len, shown)))
            last, mean = (_with_margin(*record.score(metric, kind)) for kind in ("last", "mean"))
            lines.append(
                f"{name}  {metric} {last} after {counted(record.longest, record.plan.unit)}, {mean} on average"
            )
        if any(record.seeds > 1 for record in self._records):
            fewest = min(record.seeds for record in self._records if not record.plan.certain)
            lines.append(f"Means of {counted(fewest, 'seed')}; ± bounds a mean at 95%.")
        return "\n".join([*lines, *self.notes])

    @property
    def notes(self) -> list[str]:
        """What a person should know before trusting the curves."""
        notes = [f"Only {self.done:,} of {counted(self.total, 'run')} are done."] if self.done < self.total else []
        notes += dict.fromkeys(record.fault for record in self._records if record.fault)
        notes += dict.fromkeys(record.note for record in self._records if record.note)
        cuts = counted(sum(record.cuts for record in self._records), "episode")
        remarks = {
            f"{cuts} had to be cut in {{}}.": lambda record: record.cuts,
            "The weights of {} diverge, however small α is: the deadly triad of shared features, bootstrapping and "
            "off-policy updates.": lambda record: record.diverges,
            "The estimates overflowed in some seeds of {}.": lambda record: record.overflows,
            "Seeds of {} stopped at different times. One that has stopped keeps its error; other curves end with it.": (
                lambda record: record.shortest < record.longest
            ),
            "At times a policy of {} never finishes, so the mean of its true value is not finite there.": (
                lambda record: any(
                    (np.isinf if record.plan.own else _not_finite)(record.curve(name).mean).any()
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


def _by_column(record: Record) -> dict[str, Curve]:
    estimates = record.estimates()
    iterations, parts = np.array(list(estimates)), np.array([curve[1:] for curve in estimates.values()])
    columns = next(iter(estimates.values())).x
    return {f"estimate_column_{column}": Curve(iterations, *parts[:, :, k].T) for k, column in enumerate(columns)}


def _with_margin(mean: float, low: float, high: float) -> str:
    return figure(mean) + (f" ± {figure(high - mean)}" if low < high else "")
