"""Earlier moments of runs, for an animation, a strip or a page. Twins go over the runs again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridlab.engine.process import Moment
from gridlab.engine.tape import blank_tape
from gridlab.errors import Error, counted, quote
from gridlab.gui.drawing.scale import Scale, field
from gridlab.runs.run import TAPE, Run
from gridlab.runs.snapshot import Snapshot, of_run
from gridlab.setting import Setting

MOST_IN_A_STRIP = 24
_INDEX = Setting("A strip's moment", "", "", None, int, 0, words=("last",))


def last_index(runs: Iterable[Run], level: int) -> int:
    """`level` is a place in their units."""
    return max(run.position(run.unit_at(level)) for run in runs)


def retraced(runs: Iterable[Run], level: int, indices: Sequence[int]) -> Iterator[tuple[Run, ...]]:
    """Twins at each of these rising indices. None goes further than its run has."""
    return zip(*(_retraced(run, run.unit_at(level), indices) for run in runs), strict=True)


def _retraced(run: Run, unit: str, indices: Sequence[int]) -> Iterator[Run]:
    twin = run.twin()
    twin.rewindable, twin.process.tape = True, blank_tape(TAPE)  # the tape holds the trail, and what Explain reads
    try:
        for index in indices:
            goal = twin.goal(unit, index) if index <= run.position(unit) else Moment(step=run.now.step)
            run.task.check()
            while not twin.advance(goal, 0.1):
                run.task.check()
            yield twin
    finally:
        twin.process.close()


def shared_scale(shots: Iterable[Snapshot], view: str) -> Scale:
    """One that spans them all, while only one of them is held at a time."""
    scales, blank = [], Scale()
    for shot in shots:
        scale, numbers = Scale.of([shot], view), field(shot, view)
        if (scale.low, scale.high) == (0, 1) and (numbers is None or not np.nan_to_num(numbers).any()):
            blank = scale  # its 1 only stands in for a missing end
        else:
            scales.append(scale)
    scales = scales or [blank]
    low, high = min(one.low for one in scales), max(one.high for one in scales)
    return replace(scales[-1], low=low, high=high, open_ends=any(one.open_ends for one in scales))


class Strip(dict[str, Snapshot]):
    """Moments by their captions. Runs side by side take a row each."""

    rows = 1


def usual_strip(runs: Iterable[Run], level: int) -> list[int]:
    """Sweeps differ most at first. Episodes change little one by one."""
    first, *_ = runs = list(runs)
    last, early = last_index(runs, level), (0, 1, 10, 100) if first.unit_at(level) == "episode" else (0, 1, 2, 3, 10)
    return [*(index for index in early if index < last), last]


def strip_of(runs: Mapping[str, Run], level: int, wanted: Any, layers: tuple[int, ...] = ()) -> Strip:
    """`wanted` is True for the usual moments, or else their numbers, as a list or as text."""
    last, unit = last_index(runs.values(), level), next(iter(runs.values())).unit_at(level)
    if wanted is True:
        wanted = usual_strip(runs.values(), level)
    words = wanted.replace(",", " ").split() if isinstance(wanted, str) else wanted
    if not hasattr(words, "__len__") or not 0 < len(words) <= MOST_IN_A_STRIP or any(one is None for one in words):
        raise Error(f"A strip takes 1 to {MOST_IN_A_STRIP} {unit}s, like 0, 1, 2, last, not {quote(wanted)}.")
    indices = sorted({last if index == "last" else index for index in map(_INDEX.check, words)})
    if indices[-1] > last:
        raise Error(f"There is no {unit} {indices[-1]:,} to draw: the run has made {counted(last, unit)}.")
    strip = Strip()
    strip.rows = len(runs)
    for name, run in runs.items():
        own = run.unit_at(level)
        for index, (twin,) in zip(indices, retraced([run], level, indices), strict=True):
            when = f"{own} {index:,}" + f" (stopped at {run.position(own):,})" * (index > run.position(own))
            strip[f"{name}, {when}" if len(runs) > 1 else when.capitalize()] = replace(of_run(twin), layers=layers)
    return strip
