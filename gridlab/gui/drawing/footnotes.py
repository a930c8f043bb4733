"""The quiet lines under a grid or a diagram: what its route or its episode earns, and what there is no room to show."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from gridlab.engine.process import AWAITED
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.board import ARROWS_FROM, MARKS_FROM, NUMBERS_FROM, wedge_numbers_from
from gridlab.gui.drawing.scale import field
from gridlab.gui.theme import Theme
from gridlab.runs.approximation import FEATURE_VIEWS, tab_of
from gridlab.runs.route import tally
from gridlab.runs.snapshot import EXTRAS, Snapshot

LINE = 1.5
"""The height of one, in heights of the type."""


def draw_footnote(
    painter: QPainter, box: QRectF, shot: Snapshot, view: str, text: float, theme: Theme, by_move: bool = False
) -> None:
    """About one run."""
    if lack := _lacking(shot, view):
        glyphs.write(painter, box, lack, text * 0.92, theme.soft)
    elif by_move and shot.trail is not None and shot.mdp:
        sums = [tally(shot.trail, shot.mdp.gamma, most) for most in (12, 9, 7, 5, 4, 3)]
        glyphs.write(painter, box, _fitting(sums, box, text), text, theme.agent, True)
    elif shot.route:
        glyphs.write(painter, box, _fitting([shot.route.words, shot.route.brief], box, text * 0.75), text, theme.ink)


def _fitting(wordings: list[str], box: QRectF, text: float) -> str:
    """The first that fits in bold type of this size, or else the last."""
    metrics = QFontMetricsF(glyphs.font(int(text), True))
    return next((one for one in wordings if metrics.horizontalAdvance(one) < box.width()), wordings[-1])


def _lacking(shot: Snapshot, view: str) -> str:
    if shot.values is None:
        return AWAITED * shot.awaits_truth
    if view == "action-values" and shot.q is None and shot.policy is not None:
        return "This method has state values only."
    if tab_of(view) in FEATURE_VIEWS:
        return shot.approximation.lack(view) if shot.approximation else "A table of values has no features."
    if field(shot, view) is None:
        if shot.awaits_truth and view not in EXTRAS:
            return AWAITED
        if view == "unknown":
            return "Only R-max tells known actions from unknown ones."
        return f"This method keeps no {view}." if view in EXTRAS else "There are no true values to compare with."
    return ""


def _uneven(shot: Snapshot) -> bool:
    """Whether its policy has chances that the number of arrows does not tell. Of a large world it looks at a sample."""
    if shot.policy is None:
        return False
    sample = shot.policy[:: len(shot.policy) // 10_000 + 1]
    return bool(((sample > 0) & (sample < sample.max(1, keepdims=True) - 1e-6)).any())


def left_out(size: float, shot: Snapshot, view: str, written: bool) -> str:
    """What cells of this size cannot hold. `written` says that their numbers stand beside the grid."""
    numbers: float
    if view == "policy":
        arrows, numbers, name = ARROWS_FROM, glyphs.CHANCES_FROM, "chances"
        written = not (arrows <= size < numbers and _uneven(shot))
    elif view == "action-values" and shot.mdp:
        arrows, numbers, name = MARKS_FROM, wedge_numbers_from(shot.mdp.actions), "numbers"
    else:
        arrows, numbers, name = MARKS_FROM * (view == "values"), NUMBERS_FROM, "numbers"
    missing = [name] * (size < numbers and not written) + ["arrows"] * (size < arrows)
    if not missing or shot.values is None:
        return ""
    other = " or choose Policy" * (view == "values" and ARROWS_FROM <= size < arrows)
    return f"No room for {' and '.join(missing)}: zoom in{other}, or point at a cell."
