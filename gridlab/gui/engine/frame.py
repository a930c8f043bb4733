"""What the window asks to see, and what it is sent."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab.classroom.practice_question import Question
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.scale import Scale
from gridlab.runs.diagnoses import Diagnosis
from gridlab.runs.plots import Track
from gridlab.runs.retrace import CellStory
from gridlab.runs.snapshot import Snapshot


@dataclass(frozen=True)
class Look:
    view: str = "values"
    exact: bool = False
    detail: bool = True
    """Whether cells are large enough for arrows."""
    active: int = 0
    """The run that is explained."""
    level: int = 1
    """The unit of a step, as a place in a run's `units`."""
    state: int | None = None
    shift: int = 0

    @property
    def by_move(self) -> bool:
        """Then a learner's episode is shown, and not its greedy route."""
        return self.level == 0 and not self.exact


@dataclass
class Frame:
    """One moment, copied for the window's thread. Apart from `shots` and `tracks`, it is about the active run."""

    look: Look
    source: Any = None
    """The world that the worker was last given."""
    shots: list[Snapshot] = field(default_factory=list)
    captions: list[str] = field(default_factory=list)
    scale: Scale = field(default_factory=Scale)
    layers: tuple[int, ...] = (0,)
    """Those that can be reached."""
    tracks: list[Track] = field(default_factory=list)
    units: tuple[str, ...] = ()
    position: int = 0
    positions: tuple[int, ...] = ()
    """The same at each level, whatever the unit of a step is."""
    horizon: int = 0
    begun: bool = False
    stopped: bool = False
    playing: bool = False
    working: bool = False
    """Whether more frames will follow without being asked for."""
    awaits_truth: bool = False
    """Whether a run has gone ahead of a slow solve. Another frame will bring what depends on that."""
    changes: str = ""
    """What there is to say about a set-up's changes of the world."""
    awaits_fits: bool = False
    """Whether exact fits are being worked out. Another frame will bring them."""
    earlier_world: bool = False
    """Whether it was rewound to before an edit."""
    refused: bool = False
    """Whether the algorithm cannot run on the source, so that the shots may be of the world before."""
    status: str = ""
    verdict: str = ""
    diagnoses: list[Diagnosis] = field(default_factory=list)
    explanation: Explanation | None = None
    story: CellStory | None = None
    stories: dict[str, CellStory] = field(default_factory=dict)
    """The selected cell's past in every run, by the run's name."""
    selected_q: np.ndarray | None = None
    """The selected state's action values, if the method has any."""
    output: str = ""
    """What a student's code has printed."""
    at_difference: bool = False
    """Whether the runs stand at a student's wrong update."""
    practice: str = ""
    """In practice: 'seeking', 'asking', 'shown', 'watching', or 'idle' if there is nothing to ask."""
    question: Question | None = None
    why_idle: str = ""
    answered: int = 0
    """How many commands the worker had taken."""

    @property
    def active_shot(self) -> Snapshot:
        return self.shots[min(self.look.active, len(self.shots) - 1)] if self.shots else Snapshot(None)
