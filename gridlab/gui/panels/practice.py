"""Predict, then see: the question above Explain, its numbers within Explain, and the answer typed on the stage."""

import functools

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QWidget

from gridlab.classroom.practice_answers import judge
from gridlab.classroom.practice_question import Question
from gridlab.explain.explanation import Explanation
from gridlab.gui.editor.grid import DIRECTIONS
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.practice import HIDING, PracticeLab
from gridlab.gui.panels.explain import ExplainPanel
from gridlab.gui.panels.practice_fields import answer_field, arrow_pad, bring_into_sight, lay_over, place_of
from gridlab.gui.panels.practice_words import given_html, how_to_answer, prompt_of
from gridlab.gui.panels.stage import Stage
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import Button, Command, column, emptied, holding, label, literal, row
from gridlab.gui.workspace import Workspace


class Practice(QFrame):
    """A lesson calls `set_on`, and listens to `answered`."""

    answered = Signal(bool)
    """For each answer, whether it is right. Giving up is a wrong one."""

    def __init__(self, workspace: Workspace, stage: Stage, explain: ExplainPanel) -> None:
        super().__init__()
        self._workspace, self._stage, self._frame = workspace, stage, Frame(workspace.look)
        self.question: Question | None = None
        """The one that waits for an answer."""
        self.right = self.asked = 0
        self._tried = self._hinted = False
        self._settled: Question | None = None
        self.switch = Command(stage, "Practice", "Ctrl+P", checked=False)
        self.switch.setToolTip("Predict each update before you see it.")
        self.switch.toggled.connect(self._turn)
        self.switch.triggered.connect(self._unselect)
        self._build()
        self._button = Button.of(self.switch)
        explain.head.insertWidget(1, self._button)
        explain.head.insertSpacing(1, 8)
        explain.parts.insertWidget(2, self)
        explain.body.insertWidget(1, self.given)
        for part in (self, self.given, self.cell, self.pad):
            part.hide()
        pages = stage.grid, stage.diagram, stage.axes.canvas, stage.table, stage.table.viewport()
        for keyed in (*pages, self, self.entry, self.cell):
            keyed.installEventFilter(self)
        self._placer = QTimer(self, singleShot=True)
        self._placer.timeout.connect(self._place)
        workspace.framed.connect(self._show_frame)
        workspace.looked.connect(self._keep_the_truth_hidden)
        stage.drive.toggled.connect(lambda on: self.set_on(False) if on else None)

    def _build(self) -> None:
        self.setProperty("role", "note")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.prompt, self.reply, self.score = label(role="title", wrap=True), label(wrap=True), label(role="help")
        self.given = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.entry, self.cell = answer_field("Your answer", "a number, or a sum"), answer_field("Your answer here", "?")
        self.cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.entry.textEdited.connect(self.cell.setText)
        self.cell.textEdited.connect(self.entry.setText)
        self.cell.textChanged.connect(lambda: self._placer.start())
        self._arrows = arrow_pad(self._answer)
        self.pad: QFrame = holding(self._arrows)
        self.cell.setParent(self._stage.grid)
        self.pad.setParent(self._stage.grid)
        self._choices = QGridLayout()
        self._typing = holding(row(self.entry, Button("Check", self._enter, "primary")))
        self._hint, self._give_up = Button("Hint", self._show_hint, "link"), Button("Show me", self._reveal, "link")
        self._next = Button("Next update (Enter)", self._enter, "primary")
        self._again = Button("Start over", self._workspace.reset, "primary")
        links = row(self._hint, self._give_up, self._next, self._again, None, self.score, spacing=12)
        self.setLayout(column(self.prompt, self._typing, self._choices, self.reply, links, spacing=5, margin=8))

    def restyle(self, theme: Theme, text: float) -> None:
        edge = f"border: 2px solid {theme.accent}; border-radius: 5px; background: {theme.paper}"
        self.cell.setStyleSheet(f"QLineEdit {{ {edge}; font-size: {round(text * 1.2)}px; padding: 1px; }}")
        self.pad.setStyleSheet(f"QToolButton {{ {edge}; padding: 0; }}")
        self._button.setStyleSheet(
            f"QToolButton {{ border-color: {theme.accent}; color: {theme.accent}; font-weight: 600; }}"
            f"QToolButton:checked {{ background: {theme.accent}; color: {theme.paper}; }}"
        )
        self._say(self.reply.text().removeprefix("✓ "), self.reply.text().startswith("✓"))
        self._show_given()

    def set_on(self, on: bool) -> None:
        """If it is on already, the next question is asked."""
        if on and self.switch.isChecked():
            self._ask()
        self.switch.setChecked(on)

    def explanation(self, frame: Frame) -> Explanation | None:
        """What Explain is to show."""
        return self.question.posed(self._hinted) if self.question else frame.explanation

    def _turn(self, on: bool) -> None:
        self._workspace.set_careful("practice", on)
        self.right = self.asked = 0
        if on:
            self._stage.drive.setChecked(False)
            self._workspace.set_look(level=0)
            self._ask()
        else:
            self._workspace.controller.send(PracticeLab.practise, False)

    def _unselect(self, on: bool) -> None:
        """Explain would say that it keeps to the selection, while the questions are about any state."""
        if on and self._stage.page is not self._stage.puzzle:
            self._workspace.select(None)

    def _ask(self) -> None:
        look = self._workspace.look
        self._workspace.set_look(exact=False, shift=0, view="values" if look.view == "error" else look.view)
        self._workspace.controller.send(PracticeLab.practise, True)

    def _keep_the_truth_hidden(self) -> None:
        look = self._workspace.look
        if self.switch.isChecked() and self._frame.practice in HIDING and (look.exact or look.view == "error"):
            self._workspace.say("The true values are hidden until you have answered.")
            self._workspace.set_look(exact=False, view="values" if look.view == "error" else look.view)

    # Answering

    def _enter(self) -> None:
        if self.question:
            self._answer(self.entry.text())
        elif self._frame.practice in ("shown", "watching"):
            self._ask()

    def _answer(self, text: str) -> None:
        for button in self._arrows.buttons.values():
            button.setChecked(False)
        if self.question is None:
            return
        right, words = judge(self.question, text)
        self._say(words + " Try again." * (right is False), right)
        if right is None:
            return
        self._count(right)
        if right:
            self._reveal(given_up=False)
        for field in (self.entry, self.cell):
            if field.hasFocus():
                field.selectAll()
        self.answered.emit(right)

    def _count(self, right: bool) -> None:
        if not self._tried:
            self.right, self.asked, self._tried = self.right + right, self.asked + 1, True
        self._show_score()

    def _reveal(self, given_up: bool = True) -> None:
        if (question := self.question) is None:
            return
        self._workspace.controller.send(PracticeLab.reveal, question)
        self._settled, self.question = question, None
        if given_up:
            self._count(False)
            self._say("The whole arithmetic is below.")
            self.answered.emit(False)

    def _show_hint(self) -> None:
        self._hinted = True
        self._hint.setEnabled(False)
        self._show_given()
        self._workspace.show_details()

    # Showing

    def _say(self, words: str, right: bool | None = None) -> None:
        self.reply.setStyleSheet(f"color: {self._workspace.theme.ahead}; font-weight: 600" * bool(right))
        self.reply.setText("✓ " * bool(right) + words)
        self.reply.setVisible(bool(words))

    def _show_score(self) -> None:
        self.score.setText(f"{self.right} of {self.asked} at first try" * bool(self.asked))

    def _show_frame(self, frame: Frame) -> None:
        before, self._frame = self._frame, frame
        if frame.source is None and self.switch.isChecked():  # a world is being opened
            self._frame = frame = Frame(frame.look, practice="seeking")
        phase = frame.practice
        if (phase, frame.question, frame.why_idle) == (before.practice, before.question, before.why_idle):
            return
        question = self.question = frame.question if phase == "asking" and frame.question is not self._settled else None
        self._tried = self._hinted = False
        picks = bool(question and question.choices)
        self.prompt.setText(prompt_of(frame))
        if phase != "shown":
            self._say(frame.why_idle or (how_to_answer(question) if question else ""))
        emptied(self._choices)
        for place, action in enumerate(question.choices if question else ()):
            words = literal(self._workspace.document.source.space.sign(action)[:16])
            button = Button(words, functools.partial(self._answer, action), "primary")
            button.setAccessibleName(action)
            button.setMinimumWidth(44)
            self._choices.addWidget(button, *divmod(place, 5 if len(words) < 4 else 3))
        shown: dict[QWidget, object] = {self._hint: question, self._give_up: question}
        shown[self._typing] = question and not picks
        shown |= {self._next: phase in ("shown", "watching"), self._again: phase == "idle", self: phase}
        typing = self.entry.hasFocus() or self.cell.hasFocus() or self.hasFocus()
        if typing:  # or the focus would pass on to some setting
            self.setFocus() if phase and self._stage.page is self._stage.puzzle else self._stage.page.setFocus()
        for part, visible in sorted(shown.items(), key=lambda it: bool(it[1])):  # all at once would widen the window
            part.setVisible(bool(visible))
        if frame.why_idle and not self.isVisible():  # a student's code has put Explain away
            self._workspace.say(frame.why_idle)
        self._hint.setEnabled(True)
        for field in (self.entry, self.cell):
            field.clear()
        self._show_score()
        self._show_given()
        if question:
            bring_into_sight(self._stage, question.state)
        self._place()
        if question and not isinstance(self.window().focusWidget(), QLineEdit):
            self._focus()

    def _focus(self) -> None:
        next((part for part in (self.cell, self.entry) if part.isVisible()), self).setFocus()

    def _show_given(self) -> None:
        self.given.setVisible(self.question is not None)
        if self.question:
            listed = not (self._hinted and self.question.hint.options)  # a hint's sums hold the same numbers
            self.given.setText(given_html(self.question, self._workspace.theme, listed))

    def _place(self) -> None:
        question = self.question
        found = place_of(self._stage, self._frame, question.state) if question and not question.of_weight else None
        arrows = bool(question and question.choices and self._stage.page is self._stage.grid)
        if question and found and not question.choices:
            needed = self.cell.fontMetrics().horizontalAdvance(self.cell.text()) + 20
            width = min(max(min(found[1].width() - 14, 110), 64, needed), 360)
            height = max(self.cell.sizeHint().height(), min(found[1].height() // 3, 64))  # covers the old number
            lay_over(self.cell, *found, QSize(width, height))
        else:
            if self.cell.hasFocus():
                self.entry.setFocus()
            self.cell.hide()
        if question and found and arrows:
            for action, button in self._arrows.buttons.items():
                button.setVisible(action in question.choices)
            lay_over(self.pad, *found, found[1].size().expandedTo(QSize(60, 60)) + QSize(24, 24))
        else:
            self.pad.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Paint and self.question and watched not in (self, self.cell, self.entry):
            self._placer.start()  # whatever has moved the state has also redrawn it
        if not (isinstance(event, QKeyEvent) and self._frame.practice) or kind == QEvent.Type.KeyRelease:
            return False
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            return False
        question, key, text = self.question, event.key(), event.text()
        enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        arrow = bool(question and DIRECTIONS.get(key) in question.choices)
        digit = bool(question and not question.choices and text and text in "0123456789-−+.,(")
        if not (enter or arrow or (digit and not isinstance(watched, QLineEdit))):
            return False
        event.accept()
        if kind == QEvent.Type.KeyPress and digit:
            self._focus()
            for field in (self.entry, self.cell):
                field.setText(text)
        elif kind == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._enter() if enter else self._answer(DIRECTIONS[key])
        return True
