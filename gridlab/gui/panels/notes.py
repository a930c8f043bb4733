"""Why the run stopped, and diagnoses with their cures."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.widgets import Button, Fold, Part, add_shown, column, emptied, holding, label, plain_editor, row
from gridlab.mdp.model import Problem
from gridlab.problems.table import Table
from gridlab.runs.diagnoses import Cure

_EARLIER = "This is the world as it was before an edit. Editing goes on from the latest one."


def card(text: str, role: str, links: Mapping[str, Callable[[], Any]] | None = None) -> QFrame:
    words = label(text, wrap=True)
    if "\n" in text:  # it holds a small map or a table
        words.setStyleSheet(f"font-family: '{QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()}'")
    buttons = [Button(name, do, "link") for name, do in (links or {}).items()]
    return holding(column(words, *[row(*buttons, None, spacing=14)] * bool(buttons), spacing=2, margin=8), role)


def finding(
    headline: str, lines: Sequence[str], role: str, links: Mapping[str, Callable[[], Any]], details: str = ""
) -> QFrame:
    """A card that leads with its point. `details` are in a font of fixed width, and folded away."""
    head = label(headline, wrap=True)
    head.setStyleSheet("font-weight: 600")
    parts: list[Part] = [head, *(label(line, wrap=True) for line in lines)]
    if links:
        parts.append(row(*(Button(name, do, "link") for name, do in links.items()), None, spacing=14))
    if details:
        page = plain_editor("Details")
        page.setReadOnly(True)
        page.setLineWrapMode(page.LineWrapMode.NoWrap)
        page.setPlainText(details)
        page.setFixedHeight(page.fontMetrics().lineSpacing() * (min(details.count("\n"), 14) + 4))
        parts.append(Fold("details", page))
    return holding(column(*parts, spacing=3, margin=8), role)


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


class Toast(QWidget):
    """A short message over the grid, which fades by itself and moves nothing."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.words = label(role="toast", wrap=True)
        self.setLayout(column(self.words))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str) -> None:
        self.words.setText(text)
        self.place()
        self.show()
        self.raise_()
        self._timer.start(2000 + 45 * len(text))

    def place(self) -> None:
        """Below the tabs of the views."""
        stage, metrics = self.parentWidget(), self.words.fontMetrics()
        assert stage is not None
        width = min(metrics.horizontalAdvance(self.words.text()) + 40, stage.width() - 40)
        strip = stage.findChild(QWidget, "layers")
        top = metrics.height() + 26 + (strip.height() if strip and strip.isVisible() else 0)
        self.setGeometry((stage.width() - width) // 2, top, width, self.words.heightForWidth(width))
