"""A plot as data. The window shows it and the exporter prints it, with the same code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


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


def change_marks(moments: Sequence[float], averaged: bool = False) -> tuple[tuple[str, float], ...]:
    """Where the world changes. One label serves for all."""
    label = "the world changes" + ", on average" * averaged
    return tuple((label * (place == 0), float(moment)) for place, moment in enumerate(moments))
