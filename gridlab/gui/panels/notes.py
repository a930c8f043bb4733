"""Why the run stopped, and diagnoses with their cures."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.widgets import Button, add_shown, column, emptied, holding, label, row


def card(text: str, role: str, links: Mapping[str, Callable[[], Any]] | None = None) -> QFrame:
    words = label(text, wrap=True)
    if "\n" in text:  # it holds a small map or a table
        words.setStyleSheet(f"font-family: '{QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()}'")
    buttons = [Button(name, do, "link") for name, do in (links or {}).items()]
    return holding(column(words, *[row(*buttons, None, spacing=14)] * bool(buttons), spacing=2, margin=8), role)


class Notes(QWidget):
    cured = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._frame: Frame | None = None
        self.setLayout(column())

    def show_frame(self, frame: Frame) -> None:
        past = [
            "This is the world as it was before an edit. Painting goes on from the latest one."
        ] * frame.earlier_world
        plain = [*past, *filter(None, [frame.verdict])]
        texts, self._frame = [*plain, *(diagnosis.text for diagnosis in frame.diagnoses)], frame
        if texts == self.texts or (layout := self.layout()) is None:
            return
        self.texts = texts
        emptied(layout)
        for text in plain:
            add_shown(layout, card(text, "note"))
        for diagnosis in frame.diagnoses:
            links = {diagnosis.cure.label: functools.partial(self._cure, diagnosis.text)} if diagnosis.cure else {}
            add_shown(layout, card(diagnosis.text, "warning", links))

    def _cure(self, text: str) -> None:
        """The cure as the latest frame has it, since the world may have changed under the same words."""
        for diagnosis in self._frame.diagnoses if self._frame else ():
            if diagnosis.text == text and diagnosis.cure:
                self.cured.emit(diagnosis.cure)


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
        stage = self.parentWidget()
        assert stage is not None
        self.words.setText(text)
        width = min(self.fontMetrics().horizontalAdvance(text) + 40, stage.width() - 40)
        self.setGeometry((stage.width() - width) // 2, 4, width, self.words.heightForWidth(width))
        self.show()
        self.raise_()
        self._timer.start(2000 + 45 * len(text))
