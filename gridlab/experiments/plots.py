"""Records as charts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridlab.charts import Chart, Series
from gridlab.errors import Error, counted, listing, unknown
from gridlab.experiments import references
from gridlab.experiments.metrics import AT_CELL, EARNED, METRICS, PLOTS
from gridlab.experiments.plan import Plan
from gridlab.experiments.record import Curve, Record
from gridlab.experiments.setup import Setup
from gridlab.experiments.world_rules import WORLD
from gridlab.runs.approximation import FITS
from gridlab.runs.choice import symbol

_MOST_POINTS = 2000
_VAST = 5


def choices(setup: Setup, plans: Sequence[Plan]) -> list[tuple[str, str, str]]:
    """(plot, metric, title) for all that is measured."""
    metrics = [name for name in METRICS if any(name in plan.metrics for plan in plans)]
    found = [("curves", name, _metric_label(setup, name)) for name in metrics]
    if against := _against(setup, plans):
        letter = next((symbol(one) for plan in plans if (one := plan.declared(against))), against)
        found += [("study", name, f"{title} against {letter}") for _, name, title in found]
    further = ("bias-variance", "estimates", "weights")
    return found + [(name, "", PLOTS[name]) for name in further if name in setup.asked]


def metric_of(setup: Setup, plans: Sequence[Plan]) -> str:
    """The one that is shown unless another is asked for."""
    control = all(plan.variant.algorithm.kind == "control" for plan in plans)
    return setup.metric or ("return" if control else "rms_error")


def check_plot(
    setup: Setup, plans: Sequence[Plan], plot: str | None = None, metric: str | None = None
) -> tuple[str, str]:
    """The plot and metric that are meant, or an error if they are not measured."""
    plot = plot or ("curves" if metric and setup.plot != "study" else setup.plot)
    if plot not in PLOTS:
        raise Error(unknown("plot", plot, PLOTS))
    if metric and metric not in METRICS:
        raise Error(unknown("metric", metric, METRICS))
    metric = (metric or metric_of(setup, plans)) if plot in ("curves", "study") else ""
    measured = [choice[:2] for choice in choices(setup, plans)]
    if not plans or (plot, metric) in measured:
        return plot, metric
    if plot == "study" and ("curves", metric) in measured:
        raise Error('A study needs a setting with several numbers, like "td0 alpha=0.1,0.2,0.4".')
    if metric in ("return", "length", "delta") or metric in setup.asked - {""}:
        raise Error(f"These algorithms have no {metric}. They have {listing(plans[0].metrics)}.")
    raise Error(f'{metric or plot} was not measured. Ask for it beforehand, with also=["{metric or plot}"].')


def chart(setup: Setup, records: Sequence[Record], plot: str, metric: str) -> Chart:
    if not records:
        return Chart(setup.heading, "", "")
    drawn = _DRAWN[plot](setup, records, metric)
    seeds = [record.seeds for record in records if not record.plan.certain]
    median = _median(setup) and plot != "bias-variance"
    fewest, band = min(seeds, default=0), f", {band_of(setup)}" * median
    over = f" ({'median' if median else 'mean'} of {fewest:,} seeds{band})" if fewest > 1 else " (1 seed)" * fewest
    drawn = replace(drawn, title=setup.heading + over)
    if plot in ("bias-variance", "weights"):
        drawn = replace(drawn, marks=references.marks(records, not _common_unit(records)))
    if (plot, metric) != check_plot(setup, [record.plan for record in records]):
        return drawn  # the set-up's scales and levels are meant for its own plot
    levels, y_range = (*drawn.levels, *setup.levels.items()), setup.y_range or drawn.y_range
    return replace(drawn, levels=levels, y_range=y_range, log_x=setup.log_x, log_y=setup.log_y)


def band_of(setup: Setup) -> str:
    return "quantiles {:g} to {:g}".format(*setup.quantiles)


def _median(setup: Setup) -> bool:
    return setup.average == "median"


def _curves(setup: Setup, records: Sequence[Record], metric: str) -> Chart:
    having = [record for record in records if metric in record.plan.metrics]
    curves = {record: _timed(having, record, record.curve(metric, _median(setup), _MOST_POINTS)) for record in having}
    series = tuple(_series(one.variant.caption(), curve, look=records.index(one)) for one, curve in curves.items())
    by_step, end = not _common_unit(having), max((one.x[-1] for one in series), default=0)
    series += references.level_lines(having, metric, by_step, end, records.index)
    levels, marks = references.constant_levels(having, metric), references.marks(having, by_step) if having else ()
    y_range = _range_after_start(series, levels) if metric in EARNED else None
    return Chart("", _time_label(having), _metric_label(setup, metric), series, levels, marks, y_range=y_range)


def _range_after_start(series: Sequence[Series], levels: Sequence[tuple[str, float]]) -> tuple[float, float] | None:
    """The first policy's value is left out of sight where a gap follows it, or where it would flatten all the rest."""
    shown = np.concatenate([[level for _, level in levels], *(one.y[1:] for one in series)])
    if not len(shown := shown[np.isfinite(shown)]):
        return None
    size, hidden = float(np.abs(shown).max()), False
    for one in series:
        if len(one.y) > 1 and (not np.isfinite(one.y[1]) or abs(one.y[0]) > _VAST * size):
            hidden = True
        elif np.isfinite(one.y[0]):
            shown = np.append(shown, one.y[0])
    margin = (float(np.ptp(shown)) or size) / 4
    return (float(shown.min()) - margin, float(shown.max()) + margin) if hidden and margin else None


def _study(setup: Setup, records: Sequence[Record], metric: str) -> Chart:
    against = _against(setup, [record.plan for record in records])
    having = [record for record in records if metric in record.plan.metrics]
    lines: dict[str, list[tuple[float, ...]]] = {}
    flat = []
    for record in having:
        x, score = record.plan.place(against), record.score(metric, setup.score, _median(setup))
        if isinstance(x, int | float):
            lines.setdefault(record.variant.caption(against), []).append((x, *score))
        elif np.isfinite(score[0]):  # it has no place on this axis, like α = 1/n
            flat.append((record.variant.caption(), score[0]))
    series = tuple(_series(label, Curve(*np.array(sorted(points)).T), "points") for label, points in lines.items())
    series += references.level_against(having, metric, against)
    extents = {counted(record.longest, record.plan.unit) for record in having}
    extent = extents.pop() if len(extents) == 1 else "the run"
    mean = "sampled mean" if any(len(one.plan.sampled(metric, one.longest)) for one in having) else "mean"
    y_label = _metric_label(setup, metric) + (f", {mean} over" if setup.score == "mean" else " after") + f" {extent}"
    x_label = next((one.label for record in records if (one := record.plan.declared(against))), against.capitalize())
    levels, words = (*references.constant_levels(having, metric), *flat), tuple(setup.named_worlds) * (against == WORLD)
    return Chart("", x_label, y_label, series, levels, x_words=words)


def _bias_variance(setup: Setup, records: Sequence[Record], metric: str) -> Chart:
    series = []
    for record in records:
        for name, curve in zip(("bias²", "variance"), record.split().values(), strict=True):
            series.append(_series(f"{record.variant.caption()}: {name}", _timed(records, record, curve)))
    return Chart("", _time_label(records), f"Mean over {setup.world.space.noun}s", tuple(series))


def _estimates(setup: Setup, records: Sequence[Record], metric: str) -> Chart:
    series, truths, fits = [], {}, {}
    few = len(records[0].row) <= 60
    for record in records:
        name = f"{record.variant.caption()}: " if len(records) > 1 else ""
        for iteration, curve in record.estimates(_median(setup)).items():
            series.append(
                _series(f"{name}after {counted(iteration, record.plan.unit)}", curve, "points" if few else "line")
            )
        for place, era in enumerate(record.eras):
            truth, since = era.truth[record.row], f" after {setup.changes[place - 1].when}" if place else ""
            line = Series(f"{name}truth{since}", record.axis.x, truth, kind="truth" if few else "exact")
            truths[truth.tobytes()] = line if place == len(record.eras) - 1 else replace(line, kind="fit")
        for view, table in record.fits.views().items() if record.fits else ():
            if view == "best-fit" or not record.variant.algorithm.returns:  # type: ignore[attr-defined]
                fits[table.tobytes()] = name, Series(FITS[view], record.axis.x, table[record.row], kind="fit")
    for name, fit in fits.values():
        series.append(
            replace(fit, label=name * (sum(one.label == fit.label for _, one in fits.values()) > 1) + fit.label)
        )
    if len(truths) == 1:
        truths = {key: replace(one, label="true values") for key, one in truths.items()}
    _, label, words = records[0].axis
    if any(record.axis[1:] != (label, words) for record in records):  # one world's names would mislabel another's
        label, words = "place along the row", ()
    return Chart("", label[:1].upper() + label[1:], "Estimate", (*series, *truths.values()), x_words=words)


def _weights(setup: Setup, records: Sequence[Record], metric: str) -> Chart:
    series: list[Series] = []
    for record in records:
        run, expected, first = f"{record.variant.label}: " * (len(records) > 1), record.expected_weights(), len(series)
        series += [
            _series(run + name, _timed(records, record, curve))
            for name, curve in record.weights(_median(setup)).items()
        ]
        series += [
            _series("expected updates" * (place == 0), curve, "fit", first + place)
            for place, curve in enumerate(expected.values())
        ]
    return Chart("", _time_label(records), "Weight", tuple(series))


_DRAWN = {
    "curves": _curves,
    "study": _study,
    "bias-variance": _bias_variance,
    "estimates": _estimates,
    "weights": _weights,
}


def _against(setup: Setup, plans: Sequence[Plan]) -> str:
    """The setting along a study's x axis, or '' if none takes several numbers."""
    numbers: dict[str, set[float]] = {}
    for plan in plans:
        for name, value in (plan.variant.settings | plan.variant.rules).items():
            if isinstance(value, int | float):
                numbers.setdefault(name, set()).add(value)
    varied = [name for name, values in numbers.items() if len(values) > 1]
    return setup.against or max(
        varied, key=lambda name: (name == "alpha", len(numbers[name])), default=WORLD * bool(setup.worlds)
    )


def _common_unit(records: Sequence[Record]) -> str:
    """'episode' or 'sweep', if that is what all are compared by. One's own planner does not count its backups."""
    units = {record.plan.unit for record in records}
    by_sweep = units == {"sweep"} and any(record.plan.own for record in records)
    return units.pop() if by_sweep or units == {"episode"} else ""


def _timed(records: Sequence[Record], record: Record, curve: Curve) -> Curve:
    """Planners, and runs that count in different units, are compared by the backups or moves that they spend."""
    return curve if _common_unit(records) else curve._replace(x=record.spent(curve.x))


def _time_label(records: Sequence[Record]) -> str:
    spent = [_common_unit(records)] if _common_unit(records) else [one.variant.algorithm.units[0] for one in records]
    return " or ".join(f"{unit}s" for unit in sorted(set(spent))).capitalize()


def _series(label: str, curve: Curve, kind: str = "line", look: int | None = None) -> Series:
    x, mean, low, high = (np.asarray(part, float) for part in curve)
    banded = bool((low < high).any())
    return Series(label, x, mean, low if banded else None, high if banded else None, kind, look)


def _metric_label(setup: Setup, metric: str) -> str:
    if metric == "first_action":
        return f"{METRICS[metric]}: {', '.join(setup.first_actions)}"
    return METRICS[metric] + (f" at {setup.cell}" if metric in AT_CELL else "")
