"""What a page is asked to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QRectF

from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.scale import Scale
from gridlab.runs.snapshot import Snapshot


@dataclass
class Explained:
    """An explanation to draw on a page. The drawing says in `boxes` where it has put each of `states`."""

    told: Explanation
    states: Sequence[int]
    by_move: bool = False
    """Whether an episode is followed, whose trail then stands in for the greedy route."""
    boxes: dict[int, QRectF] = field(default_factory=dict)


class Subject(NamedTuple):
    shots: Mapping[str, Snapshot]
    """Of one problem, by their captions."""
    view: str
    scale: Scale
    side: float
    """About how wide or high one of them may be."""
    across: int
    """How many stand in a row. With 0, the drawing chooses."""
    explained: Explained | None
    noted: bool
    """Whether there is to be room for a footnote."""
