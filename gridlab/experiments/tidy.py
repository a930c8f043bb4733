"""A comparison's tables: the summary over seeds, and the rows of each seed."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridlab.experiments.record import Curve, Record
from gridlab.formats import tables
from gridlab.setting import written

_NAMES = ("run", "metric", "unit")
_MEANS = ("mean", "low", "high")
_MEDIANS = ("median", "quantile_low", "quantile_high")
_SEEDS = ("seed", "value")


class Block(NamedTuple):
    """The rows of one curve."""

    record: Record
    metric: str
    unit: str
    whole: tuple[np.ndarray, ...]
    numbers: tuple[np.ndarray, ...]

    @property
    def names(self) -> tuple[str, str, str]:
        return self.record.variant.label, self.metric, self.unit


class Tidy:
    """Three columns of names, whole numbers, other numbers, and then one for each setting or rule in `varied`."""

    def __init__(
        self, whole: Sequence[str], numbers: Sequence[str], varied: Sequence[str], blocks: Callable[[], Iterable[Block]]
    ) -> None:
        fixed = (*_NAMES, *whole, *numbers)
        self.header = (*fixed, *("setting_" * (name in fixed) + name for name in varied))
        self._counts, self._varied, self._blocks = (len(whole), len(numbers)), varied, blocks

    def columns(self) -> dict[str, np.ndarray]:
        blocks = list(self._blocks())
        sizes = [len(block.whole[0]) for block in blocks]
        names, held = [block.names for block in blocks], [self._held(block) for block in blocks]
        found = [np.array([row[k] for row in names], object).repeat(sizes) for k in range(len(_NAMES))]
        parts = [(*block.whole, *block.numbers) for block in blocks]
        found += [np.concatenate([np.empty(0, int), *(part[k] for part in parts)]) for k in range(sum(self._counts))]
        found += [_column([row[k] for row in held]).repeat(sizes) for k in range(len(self._varied))]
        return dict(zip(self.header, found, strict=True))

    def lines(self, dialect: tables.Dialect) -> Iterator[str]:
        """As CSV, some lines at a time."""
        yield tables.text_row(self.header, dialect)
        for block in self._blocks():
            opening = tables.text_row(block.names, dialect).removesuffix("\n") + dialect.separator
            closing = tables.text_row([None, *self._held(block)], dialect)
            for text in tables.number_rows(np.column_stack(block.numbers), dialect, block.whole):
                yield "".join(opening + line + closing for line in text.splitlines())

    def _held(self, block: Block) -> list[Any]:
        values = map(block.record.plan.held.get, self._varied)
        return [value if value is None or isinstance(value, int | float) else written(value) for value in values]


def _column(values: list[Any]) -> np.ndarray:
    """Numbers if it has no words, with NaN where a run lacks the setting."""
    if any(isinstance(value, str) for value in values):
        return np.array(values, object)
    return np.array(values, float if None in values else None)


def rows(columns: dict[str, np.ndarray]) -> Iterator[Any]:
    """Named tuples. A setting's name, such as lambda, need not be one that Python allows."""
    row = type("Row", (namedtuple("Row", columns, rename=True),), {"_fields": tuple(columns), "__slots__": ()})
    return map(row._make, zip(*(column.tolist() for column in columns.values()), strict=True))  # type: ignore[attr-defined]


def summary(records: Sequence[Record], varied: Sequence[str], medians: bool) -> Tidy:
    def blocks() -> Iterator[Block]:
        for record in records:
            middles = curves_of(record, records, median=True) if medians else {}
            for metric, curve in curves_of(record, records).items():
                more = middles[metric][1:] if metric in middles else (np.full(len(curve.x), np.nan),) * 3 * medians
                yield Block(record, metric, _unit(record, records), (curve.x,), (*curve[1:], *more))

    return Tidy(["index"], _MEANS + _MEDIANS * medians, varied, blocks)


def by_seed(records: Sequence[Record], varied: Sequence[str]) -> Tidy:
    def blocks() -> Iterator[Block]:
        for record in records:
            unit, first = _unit(record, records), record.plan.settings["seed"]
            for metric in record.plan.metrics:
                curves = list(record.of_each_seed(metric))
                if unit != record.plan.unit:
                    pairs = zip(curves, record.of_each_seed("step"), strict=True)
                    curves = [(np.interp(x, *steps).round().astype(int), y) for (x, y), steps in pairs]
                index, values = map(np.concatenate, zip(*curves, strict=True))
                seeds = (first + np.arange(len(curves))).repeat([len(x) for x, _ in curves])
                yield Block(record, metric, unit, (index, seeds), (values,))

    return Tidy(["index", _SEEDS[0]], _SEEDS[1:], [name for name in varied if name != "seed"], blocks)


def curves_of(record: Record, among: Sequence[Record], median: bool = False) -> dict[str, Curve]:
    """By the table's name for each. Some have no median."""
    halts = record.plan.halts
    curves = {metric: record.curve(metric, median) for metric in record.plan.metrics}
    if "values" in halts and not median:
        curves |= record.split()
    if "row" in halts:
        curves |= _by_column(record.estimates(median))
    if "weights" in halts:
        curves |= {f"weight_{k}": curve for k, curve in enumerate(record.weights(median).values(), 1)}
        curves |= {f"expected_weight_{k}": one for k, one in enumerate(record.expected_weights().values(), 1)}
    if _unit(record, among) == record.plan.unit:
        return curves
    return {metric: curve._replace(x=record.spent(curve.x).round().astype(int)) for metric, curve in curves.items()}


def _unit(record: Record, among: Sequence[Record]) -> str:
    """Beside runs that count moves, a planner counts backups."""
    plan = record.plan
    return "step" if plan.plans and not plan.own and any(one.plan.unit == "step" for one in among) else plan.unit


def _by_column(estimates: dict[int, Curve]) -> dict[str, Curve]:
    iterations, parts = np.array(list(estimates)), np.array([curve[1:] for curve in estimates.values()])
    columns = next(iter(estimates.values())).x
    return {f"estimate_column_{column}": Curve(iterations, *parts[:, :, k].T) for k, column in enumerate(columns)}
