"""A lesson's words, above the grid."""

import itertools
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from gridlab.experiments import Setup, lessons
from gridlab.gui.widgets import Button, column, holding, label, row


class LessonPanel(QFrame):
    wanted = Signal(object)
    """The file of the next lesson."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self._following: Path | None = None
        self.title = label(role="title", wrap=True)
        self.text, self.try_this, self.question, self.answer = (label(wrap=True) for _ in range(4))
        self.reveal = Button("Show the answer", self._reveal, "link")
        self.next = Button("Next lesson", lambda: self.wanted.emit(self._following), "link")
        links = row(self.reveal, None, self.next, Button("Close", self.hide, "link"), spacing=12)
        self._body = holding(column(self.text, self.try_this, self.question, self.answer, links))
        self._fold = Button("", lambda: self._unfold(self._body.isHidden()), "link")
        self.title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setLayout(column(row(self.title, self._fold), self._body, margin=8))
        self.hide()

    def show_lesson(self, setup: Setup) -> None:
        course = itertools.pairwise(lessons().values())
        self._following = next((after.path for entry, after in course if entry.title == setup.title), None)
        self._unfold(True)
        parts = {self.title: ("", setup.title), self.text: ("", setup.text), self.answer: ("Answer: ", setup.answer)}
        parts |= {self.try_this: ("Try: ", setup.try_this), self.question: ("Question: ", setup.question)}
        for widget, (lead, words) in parts.items():
            widget.setText(lead + " ".join(words.split()))
            widget.setVisible(bool(words) and widget is not self.answer)
        self.reveal.setVisible(bool(setup.answer))
        self.next.setVisible(self._following is not None)
        self.setVisible(bool(setup.text or setup.try_this or setup.question))

    def _unfold(self, opened: bool) -> None:
        """Folded, it leaves the room to Explain."""
        self._body.setVisible(opened)
        self._fold.setText("▾ Fold" if opened else "▸ Unfold")

    def _reveal(self) -> None:
        self.answer.show()
        self.reveal.hide()
