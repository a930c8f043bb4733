"""Why the run stopped, and diagnoses with their cures."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.widgets import Button, add_shown, column, emptied, holding, label, row


def card(text: str, role: str, links: dict[str, Callable[[], Any]] | None = None) -> QFrame:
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
        for place, diagnosis in enumerate(frame.diagnoses):
            links = {diagnosis.cure.label: lambda place=place: self._cure(place)} if diagnosis.cure else {}
            add_shown(layout, card(diagnosis.text, "warning", links))  # type: ignore[arg-type]

    def _cure(self, place: int) -> None:
        if self._frame:
            self.cured.emit(self._frame.diagnoses[place].cure)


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
