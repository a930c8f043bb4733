"""Why the run stopped, and diagnoses with their cures."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.cards import card
from gridlab.gui.panels.rules import NUMBERS
from gridlab.gui.widgets import add_shown, column, emptied
from gridlab.mdp.model import Problem
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.world import World
from gridlab.problems.table import Table
from gridlab.runs.diagnoses import Cure
from gridlab.wording import figure

_EARLIER = "This is the world as it was before an edit. Editing goes on from the latest one."


def _changed_rules(first: Problem, now: Problem | None) -> str:
    """The grid shows the cells as they are now, but the rules' fields stay those that the run began with."""
    if not (isinstance(first, World) and isinstance(now, World)):
        return ""
    pairs = ((rule.label, getattr(now, rule.name), getattr(first, rule.name)) for rule in NUMBERS)
    return "".join(
        f" {name} is now {_worded(new)}, and began as {_worded(old)}." for name, new, old in pairs if new != old
    )


def _worded(rule: float | Slip | None) -> str:
    return "none" if rule is None else rule.describe() if isinstance(rule, Slip) else figure(rule)


class Notes(QWidget):
    cured = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._cures: list[Cure | None] = []
        self._cards = column()
        self.setLayout(self._cards)

    def show_frame(self, frame: Frame, source: Problem) -> None:
        assumed = source.notes if isinstance(source, Table) else ()
        changes = frame.changes and frame.changes + _changed_rules(source, frame.active_shot.problem)
        plain = [text for text in (*assumed, changes or _EARLIER * frame.earlier_world, frame.verdict) if text]
        texts = [*plain, *(diagnosis.text for diagnosis in frame.diagnoses)]
        self._cures = [diagnosis.cure for diagnosis in frame.diagnoses]
        if texts == self.texts:
            return
        self.texts = texts
        emptied(self._cards)
        for text in plain:
            add_shown(self._cards, card(text, "note"))
        for place, diagnosis in enumerate(frame.diagnoses):
            links = {diagnosis.cure.label: functools.partial(self._cure, place)} if diagnosis.cure else {}
            add_shown(self._cards, card(diagnosis.text, "note" if diagnosis.lesson else "warning", links))

    def _cure(self, place: int) -> None:
        """The cure as the latest frame has it, since the world may have changed under the same words."""
        for cure in filter(None, self._cures[place : place + 1]):
            self.cured.emit(cure)
