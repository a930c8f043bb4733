"""A lesson's step: its words, a place for the answer, and the ways on and back."""

import functools

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QSizePolicy

from gridlab.gui.widgets import Button, add_shown, column, emptied, holding, label, named, row
from gridlab.lessons.attempt import Attempt
from gridlab.lessons.words import rich, spoken


class Words(QLabel):
    """Text in a lesson's marks. `rich` lets no other HTML through."""

    def __init__(self, text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setMinimumWidth(1)
        self.words = text
        self.setText(rich(text))

    def say(self, text: str) -> None:
        if text != self.words:
            self.words = text
            self.setText(rich(text))
        self.setVisible(bool(text))


class _Choice(Button):
    """A button whose words wrap."""

    def __init__(self, text: str) -> None:
        super().__init__(role="choice")
        self.setAccessibleName(spoken(text))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._content = column(Words(text))
        self._content.setContentsMargins(8, 4, 8, 4)
        self.setLayout(self._content)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        """One line. Wrapped words guess at a narrow column, which would stretch the whole step."""
        return QSize(0, self.fontMetrics().height() + 8)


class LessonPanel(QFrame):
    typed = Signal(str)
    chose = Signal(int)
    """A choice's place, from 1."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self._attempt: Attempt | None = None
        self._hinted = False
        self.title, self.place = label(role="heading", wrap=True), label(role="help")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text, self.reply, self.hint_text = Words(), Words(), Words()
        self.entry = named(QLineEdit(placeholderText="your answer", maxLength=60), "Answer to the lesson's question")
        self._check = Button("Check", lambda: self.typed.emit(self.entry.text()), "primary")
        self._typing, self._choices = holding(row(self.entry, self._check)), column(spacing=3)
        self._choosing = holding(self._choices)
        self.leave = named(Button("✕", role="link"), "Leave the lesson")
        self.leave.setToolTip("Leave the lesson. Lessons > Continue brings you back.")
        self.back, self.give_up = Button("Back", role="link"), Button("Show me", role="link")
        self.hint, self.restore = Button("Hint", self._show_hint, "link"), Button("Set the scene again", role="link")
        self.experiment, self.next = Button("Show the experiment", role="link"), Button("Next", role="primary")
        head = row(self.title, self.place, self.leave)
        head.setStretchFactor(self.title, 1)
        reply = self._replying = holding(column(self.reply), "reply")
        self.reply.setContentsMargins(6, 1, 0, 1)
        links = row(self.back, None, self.hint, self.give_up, self.next, spacing=10)
        parts = self.text, self.experiment, self._typing, self._choosing, reply, self.hint_text, self.restore
        self.setLayout(column(head, *parts, links, spacing=5, margin=8))
        self.hide()

    def show_step(self, attempt: Attempt, title: str, place: int, count: int, onward: str) -> None:
        """`onward` is what the button that leads on says."""
        self._attempt, self._hinted, step = attempt, False, attempt.step
        self.title.setText(title[:120])
        self.place.setText(f"{place + 1}/{count}")
        self.text.say(step.text)
        self.next.setText(onward)
        self.give_up.setText("Skip" if step.arrive or step.predict else "Show me" if step.waits else "Show the answer")
        self.back.setVisible(place > 0)
        self.experiment.setVisible(step.experiment is not None)
        self.entry.clear()
        emptied(self._choices)
        for number, text in enumerate(step.choices, 1):
            add_shown(self._choices, button := _Choice(text))
            button.clicked.connect(functools.partial(self._choose, number))
        self.refresh()
        self.show()
        if step.number is not None:
            self.entry.setFocus()

    def show_end(self) -> None:
        self.text.say("**End of the lesson.**")
        self.back.show()
        for part in (self._replying, self.experiment):
            part.hide()

    def _choose(self, number: int, _: bool = False) -> None:
        self.chose.emit(number)

    def refresh(self) -> None:
        assert self._attempt is not None
        attempt, step = self._attempt, self._attempt.step
        waiting, reply = not attempt.done, attempt.reply
        self.next.setVisible(attempt.done)
        if attempt.done and self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.next.setFocus()  # or the focus would pass on to some setting
        self.reply.say(reply)
        self.hint_text.say(step.hint * (waiting and self._hinted))
        self._replying.setVisible(bool(reply))
        self.restore.setVisible(waiting and (attempt.strayed or attempt.moved))
        self._typing.setVisible(waiting and step.number is not None)
        self._choosing.setVisible(waiting and bool(step.choices))
        self.hint.setVisible(waiting and bool(step.hint) and not self._hinted)
        self.give_up.setVisible(waiting)

    def _show_hint(self) -> None:
        self._hinted = True
        self.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While a number is asked for, one that is typed on the stage is the answer, and no cell's reward."""
        typed = event.text() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else ""
        if not (typed and typed in "0123456789-−+.," and self.entry.isVisible()):
            return False
        self.entry.setFocus()
        self.entry.setText(typed)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return super().keyPressEvent(event)
        focused = self.window().focusWidget()
        if not event.isAutoRepeat():
            self.entry.selectAll()
            (focused if isinstance(focused, Button) else self._check).click()
