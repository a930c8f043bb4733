"""Telling a person what went wrong, and asking for consent."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from gridlab.errors import Error, printable
from gridlab.gui.widgets import Button, submit_typing

Answer = QMessageBox.StandardButton
FAULTS = (Error, MemoryError)
"""What is told in a sentence, since it is no bug."""


def reason(problem: BaseException) -> str:
    short = "There is not enough memory for that. Your world is kept, and you can save it."
    return short if isinstance(problem, MemoryError) else str(problem)


def tell(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    """A message that stays until it is read, and blocks no code."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def attempt(window: QWidget, do: Callable[[], Any]) -> Any:
    """Bad input in `do` becomes a message, and the result is then None."""
    submit_typing(window)
    try:
        return do()
    except FAULTS as problem:
        tell(window, "GridLab", reason(problem))


class Fault(QLabel):
    """The line in a dialog or a panel that says why something failed. One that `hides` takes no room while empty."""

    def __init__(self, hides: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "fault")
        self._hides = hides
        self.say("")

    def say(self, text: str) -> None:
        self.setText(printable(text))
        if self._hides:
            self.setVisible(bool(text))

    def catch(self, do: Callable[[], Any]) -> Any:
        """Bad input in `do` is said here, and the result is then None."""
        try:
            return do()
        except FAULTS as problem:
            self.say(reason(problem))

    def attempt(self, do: Callable[[], Any]) -> Any:
        """As `catch`, but what was said before goes first."""
        self.say("")
        return self.catch(do)

    def button(self, text: str, do: Callable[[], Any], role: str = "link") -> Button:
        return Button(text, lambda: self.attempt(do), role)


def _ask(parent: QWidget, question: str, answers: Answer, default: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.Question, "GridLab", question, answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def agrees(parent: QWidget, question: str) -> bool:
    return _ask(parent, question, Answer.Yes | Answer.No, Answer.No) == Answer.Yes


def agrees_to_overwrite(parent: QWidget, path: Path) -> bool:
    return agrees(parent, f"{path.name} has changed on disk since it was opened or saved here. Replace those changes?")


def saves_or_discards(parent: QWidget, question: str, save: Callable[[], Any]) -> bool:
    """False if the question is cancelled, or `save` comes to nothing."""
    answer = _ask(parent, question, Answer.Save | Answer.Discard | Answer.Cancel, Answer.Save)
    return answer == Answer.Discard or (answer == Answer.Save and bool(save()))
