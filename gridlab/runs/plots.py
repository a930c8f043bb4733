"""Runs as charts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gridlab.charts import Chart, Series, change_marks
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import Moment
from gridlab.mdp.model import Problem
from gridlab.mdp.space import Space
from gridlab.numbers import number_in
from gridlab.runs.actors import Earned, earnings_chart
from gridlab.runs.approximation import FITS
from gridlab.runs.retrace import CellStory
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot
from gridlab.runs.weight_course import MOST_WEIGHTS
from gridlab.wording import lowered

LABELS = {
    "delta": "largest change",
    "rms_error": "RMS error",
    "return": "return",
    "length": "episode length",
    "undiscounted_return": "undiscounted return",
    "total_reward": "total reward",
    "regret": "regret",
    "optimal_actions": "optimal actions",
}

SMOOTHED = ("return", "length", "undiscounted_return", "optimal_actions")
"""The curves of single episodes, which are noisy."""


@dataclass(frozen=True, eq=False)
class Track:
    """A run's curves up to its current moment, in few enough points to draw."""

    label: str
    kind: str
    counts_steps: bool
    """Another person's code counts only its yields."""
    units: tuple[str, ...]
    iterations: np.ndarray
    curves: dict[str, np.ndarray]
    expected: tuple[str, float] | None
    """The true value of the starts, with its name: what a return can be compared with."""
    latest: dict[str, float] = field(default_factory=dict)
    """The step and the running sums now, which may be within an episode."""
    earned: Earned | None = None
    changed_at: tuple[Moment, ...] = ()
    weighted: bool = False
    """Whether the run has features."""
    weights: tuple[np.ndarray, np.ndarray] | None = None
    """Moves, and the weights after each, if the run follows them."""

    @classmethod
    def of(cls, run: Run, label: str = "", most: int = 1000) -> "Track":
        algorithm, mean = (
            run.algorithm,
            run.task.once(
                ("worth", run.process.solution, run.settings.get("starts")),
                lambda: run.process.starts.mean_return(run.process.truth),
            ),
        )
        expected = (
            ("policy's value" if algorithm.predicts else "optimum", mean)
            if algorithm.learns and math.isfinite(mean)
            else None
        )
        table, latest = run.curves.table(run.now.iteration, most), {"step": run.now.step, **run.process.running_sums()}
        if isinstance(run.process, LinearLearner) and run.process.gappy:  # means over the gaps would all be unknown
            index, curves = run.curves.table(run.now.iteration)
            known = np.flatnonzero(~np.isnan(curves["rms_error"]))
            known = known[:: len(known) // most + 1]
            table = index[known], {name: curve[known] for name, curve in curves.items()}
        now = run.process.weights if isinstance(run.process, LinearLearner) else None
        weights = run.weight_course.table(run.now.step, now) if run.weight_course and now is not None else None
        track = cls(label, algorithm.kind, algorithm.recorded, run.units, *table, expected, latest, Earned.of(run))
        return replace(track, changed_at=run.changed_at, weighted=now is not None, weights=weights)


def curve_chart(tracks: Sequence[Track], metric: str, smoothing: int = 1, by_move: bool = False) -> Chart:
    """One metric of each run that has it. Planners side by side are placed by the backups that they spent."""
    if metric == "policy_value":
        return earnings_chart([(track.label, track.earned) for track in tracks])
    units = {track.units[:2] for track in tracks}
    planners = tracks[0].kind == "planning"
    # A student's code counts no backups, so beside it all are placed by their sweeps or episodes.
    by_steps = len(tracks) > 1 and (planners or len(units) > 1) and all(track.counts_steps for track in tracks)
    by_steps |= by_move and all(track.kind != "planning" for track in tracks)
    series: list[Series] = []
    for look, track in enumerate(tracks):
        if metric in track.curves:
            x, y = track.curves["step"] if by_steps else track.iterations, track.curves[metric]
            window = round(smoothing * (len(x) - 1) / max(track.iterations[-1], 1))
            if by_steps and metric in track.latest and track.latest["step"] > x[-1]:
                x, y = np.append(x, track.latest["step"]), np.append(y, track.latest[metric])
            if window > 1 and metric in SMOOTHED:
                series += [Series("", x, y, kind="faint", look=look)] * (len(tracks) == 1)
                y = _smoothed(y, window)
            series.append(Series(track.label, x, y, look=look))
    x_label = " or ".join(sorted(f"{names[0]}s" for names in units)) if by_steps else tracks[0].units[1]
    levels = tuple(dict(track.expected for track in tracks if track.expected).items()) if metric == "return" else ()
    log = metric == "delta" or (planners and metric == "rms_error")
    y_range = _settled_range(series, levels) if metric == "return" and smoothing > 1 else None
    moments = {moment[not by_steps] for track in tracks for moment in track.changed_at}
    marks, span = change_marks(sorted(moments)), max([smoothing, *(int(n) for t in tracks for n in t.iterations[1:2])])
    mean = f"mean of {span:,} episodes" * (span > 1 and metric in SMOOTHED)
    return Chart("", x_label, LABELS[metric], tuple(series), levels, marks, log_y=log, y_range=y_range, smoothing=mean)


def _settled_range(series: Sequence[Series], levels: Sequence[tuple[str, float]]) -> tuple[float, float] | None:
    """The first episodes can be so bad that all later ones look alike. Then let those few run off the plot."""
    lines = [one.y[1:] for one in series if one.kind == "line" and len(one.y) > 100]
    if not lines:
        return None
    top = max(*(float(line.max()) for line in lines), *(level for _, level in levels), -math.inf)
    first, later = (min(float(line[len(line) * start // 10 :].min()) for line in lines) for start in (0, 1))
    span = top - later
    return (later - 0.3 * span, top + 0.1 * span) if 0 < 3 * span < top - first < 1e100 else None


@np.errstate(all="ignore")
def _smoothed(y: np.ndarray, window: int) -> np.ndarray:
    """The mean of the latest `window` points. Point 0 is the start, which has none."""
    if len(y) < 2:
        return y
    sums = np.convolve(y[1:], np.ones(window))[: len(y) - 1]
    return np.append(y[0], sums / np.minimum(np.arange(1, len(y)), window))


class Row(NamedTuple):
    """States in one line, as the x axis of a plot."""

    x: np.ndarray
    label: str
    words: tuple[str, ...] = ()
    """The axis's labels, if they are no numbers. Then `x` counts them."""

    @classmethod
    def of(cls, space: Space, states: np.ndarray) -> "Row":
        if not space.axes:
            rows, columns = space.coordinates(states)
            if not len(states):
                return cls(columns, "column")
            layer, (_, width) = int(states[0]) // space.layer_size, space.sides
            where = f" in row {rows[0]}" + f", with {space.layer_name(layer)}" * bool(space.items)
            called = {cell % width: label for cell, label in space.called.items() if cell // width == rows[0]}
            words = tuple(called.get(column, str(column)) for column in range(width * bool(called)))
            return cls(columns, ("cell" if called else "column") + where, words)
        axes, places, across = space.axes, space.places[states], min(len(space.axes) - 1, 1)
        fixed = [f"{axis.name}: {axis.labels[k[0]]}" for axis, k in zip(axes, places.T, strict=True) if len(k)]
        rest = ", ".join(fixed[:across] + fixed[across + 1 :])
        name, labels = axes[across]
        label = f"{name} ({rest})" if rest else name
        numbers = [number_in(labels[place]) for place in places[:, across].tolist()]
        if None in numbers:
            return cls(places[:, across], label, labels)
        x = np.array(numbers)
        return cls(x.astype(int) if (x % 1 == 0).all() and (abs(x) < 1e15).all() else x, label)


def row_chart(shots: Sequence[Snapshot], labels: Sequence[str], space: Space, states: np.ndarray) -> Chart:
    """Estimates beside true values along one row of states."""
    states = states[:: len(states) // 2000 + 1]
    series, row, few = [], Row.of(space, states), len(states) <= 60
    for look, (shot, label) in enumerate(zip(shots, labels, strict=True)):
        if shot.mdp is None or shot.values is None or (shot.truth is None and not shot.awaits_truth):
            continue
        estimates = np.where(shot.mdp.deciding[states], shot.values[states], np.nan)
        series.append(Series(label or "estimate", row.x, estimates, kind="points" if few else "line", look=look))
        if look == len(shots) - 1 and shot.truth is not None:
            truth = np.where(shot.mdp.deciding[states], shot.truth[states], np.nan)
            series.append(Series("true", row.x, truth, kind="truth" if few else "line", look=7))
    return Chart("", row.label, "value", (*series, *_fits(shots, labels, row, states)), x_words=row.words)


def _fits(shots: Sequence[Snapshot], labels: Sequence[str], row: Row, states: np.ndarray) -> Iterator[Series]:
    """Runs that have the same fit share its line."""
    drawn: dict[tuple[str, bytes], tuple[str, np.ndarray]] = {}
    for shot, label in zip(shots, labels, strict=True):
        if shot.approximation and shot.mdp and shot.truth is not None:
            for view, table in shot.approximation.tables.items():
                y = np.where(shot.mdp.deciding[states], table[states], np.nan)
                drawn.setdefault((view, y.tobytes()), (label, y))
    for look, ((view, _), (label, y)) in enumerate(drawn.items(), len(shots)):
        whose = f", {label}" * (sum(other == view for other, _ in drawn) > 1)
        yield Series(FITS[view] + whose, row.x, y, kind="fit", look=look)


def weights_charts(shot: Snapshot, track: Track | None) -> tuple[list[Chart], str]:
    """Each weight over time or, if they are many, all as they are now. With a remark."""
    if not (linear := shot.approximation) or shot.problem is None or track is None:
        return [], "Only values with features have weights to plot."
    if track.weights is not None and track.weights[1].shape[1] == linear.weights.size:
        (moves, table), names = track.weights, weight_names(linear.weights, shot.problem)
        largest = np.argsort(-abs(table[-1]), kind="stable").tolist()  # a short legend names the first only
        series = tuple(Series(names[k], moves, table[:, k], look=k) for k in largest)
        return [Chart("", "move", "weight", series)], "These weights diverge: that is the lesson." * linear.diverges
    every = len(linear.weights) // 4000 + 1
    table, numbers = linear.weights.reshape(linear.x.total, -1)[::every], np.arange(1, linear.x.total + 1)[::every]
    names = list(map(shot.problem.space.sign, shot.problem.actions)) if linear.weights.ndim > 1 else [""]
    series = tuple(Series(name, numbers, y) for name, y in zip(names, table.T, strict=True))
    return [Chart("", "feature", "weight", series)], f"As they are now. Up to {MOST_WEIGHTS} are followed over time."


def weight_names(weights: np.ndarray, problem: Problem) -> list[str]:
    """In the order of `weights.flat`."""
    actions = [f"({problem.space.sign(action)})" for action in problem.actions] if weights.ndim > 1 else [""]
    return [f"w{lowered(feature + 1)}{action}" for feature in range(len(weights)) for action in actions]


def story_charts(story: CellStory, beside: Mapping[str, CellStory], cell: str, unit: str) -> tuple[Chart, Chart]:
    """A cell's estimate over time in all runs, and a histogram of its targets in one of them."""
    truth = (("true", story.truth),)
    lines = tuple(Series(name * (len(beside) > 1), one.steps, one.estimates) for name, one in beside.items())
    course = Chart("", unit, f"estimate at {cell}", lines, levels=truth)
    targets = story.targets[np.abs(story.targets) < 1e150]
    if not len(targets):
        return course, Chart("", "target", "count")
    low, high = float(targets.min()), float(targets.max())
    pad = 0.0 if high - low > 1e-9 * max(abs(high), 1e-290) else max(abs(high), 1) / 2
    counts, edges = np.histogram(targets, 25, (low - pad, high + pad))
    bars = Series(
        "", edges, counts * story.count / len(story.targets), kind="bars", look=list(beside.values()).index(story)
    )
    return course, Chart("", "target", "count", (bars,), marks=(*truth, ("mean", story.mean)))
