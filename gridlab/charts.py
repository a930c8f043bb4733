"""A plot as data. The window shows it and the exporter prints it, with the same code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridlab.errors import Error, unknown


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: np.ndarray
    y: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    """With `low`, a band around the line."""
    kind: str = "line"
    """'line', 'faint', 'points' (a line with markers), 'truth' (the same in black), 'exact' (a black line), 'fit'
    (a thin dashed one), or 'bars' between edges x."""
    look: int | None = None
    """Which colour, dash and marker it gets. By default, the next."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...] = ()
    levels: tuple[tuple[str, float], ...] = ()
    """Horizontal reference lines, each with a label."""
    marks: tuple[tuple[str, float], ...] = ()
    """Vertical ones."""
    log_x: bool = False
    log_y: bool = False
    y_range: tuple[float, float] | None = None
    x_words: tuple[str, ...] = ()
    """What stands at x = 0, 1, 2… in place of those numbers."""
    smoothing: str = ""
    """Like 'mean of 10 episodes'. On paper it follows `y_label`; the window says it above the plot."""

    def renamed(self, names: Mapping[str, str]) -> "Chart":
        """With other words for its axes, lines and levels. Each key is a label as the chart shows it."""
        labels = [self.x_label, self.y_label, *(line.label for line in self.series), *dict(self.levels)]
        for label in names.keys() - labels:
            raise Error(unknown("label", label, filter(None, labels)))
        new = {label: str(names.get(label, label)) for label in labels}
        return replace(
            self,
            x_label=new[self.x_label],
            y_label=new[self.y_label],
            series=tuple(replace(line, label=new[line.label]) for line in self.series),
            levels=tuple((new[label], level) for label, level in self.levels),
        )


def change_marks(moments: Sequence[float], averaged: bool = False) -> tuple[tuple[str, float], ...]:
    """Where the world changes. One label serves for all."""
    label = "the world changes" + ", on average" * averaged
    return tuple((label * (place == 0), float(moment)) for place, moment in enumerate(moments))
