"""Why the run stopped, and diagnoses with their cures."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.cards import card
from gridlab.gui.widgets import add_shown, column, emptied
from gridlab.mdp.model import Problem
from gridlab.problems.table import Table
from gridlab.runs.diagnoses import Cure

_EARLIER = "This is the world as it was before an edit. Editing goes on from the latest one."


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
        plain = [text for text in (*assumed, frame.changes or _EARLIER * frame.earlier_world, frame.verdict) if text]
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
