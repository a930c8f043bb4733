"""What a chart's curves are held against: the truth of each world, and the moments at which it changes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from gridlab.charts import Series, change_marks
from gridlab.experiments.metrics import EARNED
from gridlab.experiments.record import Record

K = TypeVar("K")
_MOST_LINES = 6


class Level(NamedTuple):
    name: str
    values: tuple[float, ...]
    """One for each era."""


def level_of(records: Sequence[Record], metric: str) -> Level | None:
    """The truth that the curves should near, if it is the same for all that have one."""
    levels = {level for record in records if (level := _level(record, metric))}
    longest = max(levels, key=lambda level: len(level.values), default=None)
    if longest is None or not np.isfinite(longest.values).any():
        return None
    return longest if all(one == (longest.name, longest.values[: len(one.values)]) for one in levels) else None


def _level(record: Record, metric: str) -> Level | None:
    cell = record.plan.setup.cell
    if metric == "estimate" and cell:
        state = record.plan.world.space.find(cell)
        return Level("true value", tuple(float(era.truth[state]) for era in record.eras))
    if metric in EARNED and not record.predicts:
        return Level("optimum", tuple(era.starts.mean(era.truth) for era in record.eras))
    # An off-policy learner's returns are those of another policy than it evaluates.
    if metric == "return" and not (record.predicts and record.off_policy):
        name = "true value" if record.predicts else "optimum"
        return Level(name, tuple(era.starts.mean_return(era.truth) for era in record.eras))
    return None


def constant_levels(records: Sequence[Record], metric: str) -> tuple[tuple[str, float], ...]:
    level = level_of(records, metric)
    return ((level.name, level.values[0]),) if level and len(set(level.values)) == 1 else ()


def level_lines(
    records: Sequence[Record], metric: str, by_step: bool, end: float, look: Callable[[Record], int]
) -> tuple[Series, ...]:
    """Where no one level holds: a line for each world, which steps at each change."""
    if constant_levels(records, metric):
        return ()
    groups = {"": records} if level_of(records, metric) else _grouped(records, lambda one: one.variant.world_caption())
    lines = []
    for caption, group in groups.items() if len(groups) <= _MOST_LINES else ():
        if level := level_of(group, metric):
            x = np.array([0, *np.repeat(_moments(group, by_step)[0][: len(level.values) - 1], 2), end])
            y, label = np.repeat(level.values, 2)[: len(x)], ", ".join(filter(None, [level.name, caption]))
            lines.append(Series(label, x, y, kind="fit" if len(groups) > 1 else "exact", look=look(group[0])))
    return tuple(lines)


def level_against(records: Sequence[Record], metric: str, rule: str) -> tuple[Series, ...]:
    """For a study with a rule on its x axis: the truth at each of its values."""
    ruled = [record for record in records if rule in record.variant.rules]
    groups = _grouped(ruled, lambda one: one.variant.world_caption(rule))
    lines = []
    for caption, group in groups.items() if len(groups) <= _MOST_LINES and not constant_levels(records, metric) else ():
        levels = {
            x: constant_levels(same, metric) for x, same in _grouped(group, lambda one: one.plan.place(rule)).items()
        }
        if points := sorted((x, level[0][1], level[0][0]) for x, level in levels.items() if level):
            x, y, names = zip(*points, strict=True)
            label = ", ".join(filter(None, [names[0], caption]))
            lines.append(Series(label, np.array(x, float), np.array(y), kind="truth"))
    return tuple(lines)


def marks(records: Sequence[Record], by_step: bool) -> tuple[tuple[str, float], ...]:
    return change_marks(*_moments(records, by_step))


def _moments(records: Sequence[Record], by_step: bool) -> tuple[list[float], bool]:
    """When each change came, and whether that is a mean of moments that differ."""
    changes = records[0].plan.setup.changes
    times = [[era.began[not by_step] for era in record.eras[1:]] for record in records]
    means = [float(np.mean([one[k] for one in times if k < len(one)])) for k in range(max(map(len, times)))]
    return means, bool(changes) and changes[0].moment[not by_step] != changes[0].count


def _grouped(records: Sequence[Record], key: Callable[[Record], K]) -> dict[K, Sequence[Record]]:
    groups: dict[K, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return dict(groups)
