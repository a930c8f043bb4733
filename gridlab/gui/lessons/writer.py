"""Writing a lesson. The main window stays in use, since each step's scene is taken from it."""

import copy
import dataclasses
import functools
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QTextEdit, QWidget

from gridlab import disk
from gridlab.errors import Error
from gridlab.experiments import Setup, read_setup, write_setup
from gridlab.experiments.steps import PAINTS
from gridlab.gui.dialogs import paths
from gridlab.gui.lessons.player import Player
from gridlab.gui.lessons.scenery import Scenery
from gridlab.gui.messages import Fault, agrees_to_overwrite, saves_or_discards
from gridlab.gui.panels.lesson import Words
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Picker, column, holding, label, named, row, scrolling
from gridlab.kinds import Kind
from gridlab.lessons.drafts import ALWAYS, KINDS, Draft, describe, drafts_of, lesson_of
from gridlab.lessons.words import spoken

_FIELDS = {
    "paint": ("Cell to paint", "like (2, 3)", 1),
    "brush": ("Brush", ", ".join(PAINTS), 1),
    "set": ("To set", "like slip = 0.2", 1),
    "reach": ("Moment to reach", "like 3, or end", 1),
    "select": ("Right cells", "(0, 3); (1, 2), or a state's name", 1),
    "arrive": ("Terminal", "(0, 3), or a state's name", 1),
    "earn": ("Least return", "any", 1),
    "predict": ("How many", "like 2", 1),
    "number": ("Right number", "like 0.81", 1),
    "within": ("Allowed error", "optional, like 0.05", 1),
    "choices": ("Choices", "One on each line", 3),
    "right": ("Right choice", "Its line: 1, 2…", 1),
    "wrong": ("If wrong", "like 0.9: Count the moves again.", 2),
    "hint": ("Hint", "", 2),
    "then": ("Afterwards", "What is said once the step is done", 2),
    "then_at": ("Then run to", "optional, like 3 or end", 1),
}
"""Each with its label, an example and its lines."""
_MARKS = "*emphasis*   **bold**   S_t   S_{t+1}   γ^2   \\gamma\n$a formula$   An empty line begins a paragraph."
_AFRESH = "Students get this world, and a fresh run to this moment: without your driving, or edits on the way."


class Writer(QDialog):
    """Closing it only puts it away. The lesson is kept until GridLab closes, which asks about it."""

    edited = Signal()

    def __init__(self, parent: QWidget, scenery: Scenery, player: Player) -> None:
        super().__init__(parent)
        self._scenery, self._player = scenery, player
        self.drafts: list[Draft] = []
        self.path: Path | None = None
        self._opened: Setup | None = None
        self._fingerprint: bytes | None = None
        self._removed: list[tuple[int, Draft]] = []
        self._saved: object = None
        self._blank: Draft | None = None
        """The step that a new lesson opens with, until a step is added."""
        self._aside: QRect | None = None
        """Where it stood before it made way for a step that is tried."""
        self.title, self.steps = named(QLineEdit(placeholderText="The lesson's title"), "Title"), QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview, self.scene, self.fault = Words(), label(wrap=True), Fault(hides=True)
        self.kind = Picker("Waits for", {kind: title for kind, (title, _) in KINDS.items()})
        self.fields: dict[str, QLineEdit | QTextEdit] = {}
        self._form = QFormLayout()
        self._form.addRow("Waits for", self.kind)
        text = self._field("text", "Text", "Some 40 words that set the scene, and say what to do.", 5)
        for key, (name, example, lines) in _FIELDS.items():
            self._form.addRow(name, self._field(key, name, example, lines))
        self._arrange(text)
        player.left.connect(self._come_back)
        self.kind.activated.connect(self._change_kind)
        self.steps.currentRowChanged.connect(self._show_draft)
        self.title.textEdited.connect(self._show_title)
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(lambda: self.fault.attempt(self.save))
        self._load(None, None)
        self._stand_over_explain(parent)

    def _stand_over_explain(self, window: QWidget) -> None:
        """Which is the one part of the window that sets no scene."""
        stage, room = self._scenery.stage, window.geometry()
        corner = stage.mapToGlobal(stage.rect().topRight())
        width = max(room.right() - corner.x() - 4, self.minimumSizeHint().width())
        self.setGeometry(room.right() - width - 1, corner.y(), width, room.bottom() - corner.y() - 8)

    def _field(self, key: str, name: str, example: str, lines: int) -> QWidget:
        # Unlike the plain editor, this one aligns a paragraph with its direction.
        field = QTextEdit(tabChangesFocus=True, acceptRichText=False) if lines > 1 else QLineEdit()
        field.setPlaceholderText(example)
        if lines > 1:
            field.setFixedHeight(lines * field.fontMetrics().lineSpacing() + 14)
        field.textChanged.connect(functools.partial(self._type, key))
        self.fields[key] = named(field, name)
        return field

    def _arrange(self, text: QWidget) -> None:
        button = self.fault.button
        self._undo = button("Put back", self._put_back)
        moves = button("Up", lambda: self._move(-1)), button("Down", lambda: self._move(1))
        order = row(button("Add a step", self._add), None, self._undo, *moves, button("Remove", self._remove))
        self.steps.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 8)
        self.scene.setToolTip(_AFRESH)
        scene = row(label("SCENE", "heading"), None, button("Take it from the screen", self._take))
        preview = label("PREVIEW", "heading"), holding(column(self.preview, margin=8), "note")
        step = column(scene, self.scene, text, label(_MARKS, "help", wrap=True), self._form, 2, *preview, None)
        self._form.setVerticalSpacing(4)
        self.kind.setMinimumWidth(1)
        files = [button("New", self._new), button("Open…", self._open), button("Save As…", self.save_as)]
        ends = button("Try this step", self._try), button("Save", self.save, "primary")
        foot = row(*files, None, *ends, spacing=2)
        self.setLayout(column(self.title, self.steps, order, scrolling(step), self.fault, foot, spacing=4, margin=10))

    # The steps

    @property
    def _draft(self) -> Draft:
        if not self.drafts:
            raise Error("Set up the main window as the first step shall show it, and press Add a step.")
        return self.drafts[self.steps.currentRow()]

    def _list(self, current: int) -> None:
        with QSignalBlocker(self.steps):
            self.steps.clear()
            self.steps.addItems([self._caption(place) for place in range(len(self.drafts))])
            self.steps.setCurrentRow(min(current, len(self.drafts) - 1))
        self._undo.setVisible(bool(self._removed))
        self._show_draft()

    def _caption(self, place: int) -> str:
        return f"{place + 1}. {spoken(self.drafts[place].typed.get('text', '')[:200])}"

    def _show_draft(self) -> None:
        draft = self._draft if self.drafts else Draft({})
        for key, field in self.fields.items():
            with QSignalBlocker(field):
                (field.setText if isinstance(field, QLineEdit) else field.setPlainText)(draft.typed.get(key, ""))
            field.setEnabled(bool(self.drafts))
        for key in _FIELDS:
            wanted = key in KINDS[draft.kind][1] or (key in ALWAYS and (key in ("then", "hint") or bool(draft.kind)))
            rare = key == "brush" and draft.kind != "paint"
            self._form.setRowVisible(self.fields[key], (wanted and not rare) or (key in ALWAYS and key in draft.typed))
        self.kind.setEnabled(bool(self.drafts))
        self.kind.setCurrentIndex(self.kind.findData(draft.kind))
        self.scene.setText(describe(draft.scene, self._opened) if self.drafts else "Add a step to take one.")
        self._show_preview(draft)

    def _show_preview(self, draft: Draft) -> None:
        choices = draft.typed.get("choices", "").splitlines() if draft.kind == "choices" else []
        parts = [draft.typed.get("text", ""), *(f"○ {choice}" for choice in choices), draft.typed.get("then", "")]
        self.preview.say("\n\n".join(parts))
        self._show_title()

    def _show_title(self) -> None:
        name = f"{self.path.name.replace('[*]', '[*][*]')}[*] – " if self.path else "[*]"
        self.setWindowTitle(f"{name}Write a Lesson")
        self.setWindowModified(self._saved != (self.title.text(), self.drafts))
        self.edited.emit()

    def _type(self, key: str, _: str = "") -> None:
        field = self.fields[key]
        self._draft.typed[key] = field.text() if isinstance(field, QLineEdit) else field.toPlainText()
        self.steps.currentItem().setText(self._caption(self.steps.currentRow()))
        self._show_preview(self._draft)

    def _change_kind(self) -> None:
        self._draft.kind = self.kind.currentData()
        self._show_draft()

    def _add(self) -> None:
        """If nothing was typed into a new lesson's first step, that becomes the step."""
        draft, place = Draft(self._scenery.take()), self.steps.currentRow() + 1
        if self.drafts == [self._blank] and not (self._draft.kind or any(self._draft.typed.values())):
            self.drafts, place = [], 0
        self._blank = None
        self.drafts.insert(place, draft)
        self._list(place)
        self.fields["text"].setFocus()

    def _take(self) -> None:
        self._draft.scene = self._scenery.take()
        self._show_draft()

    def _move(self, by: int) -> None:
        if 0 <= (place := self.steps.currentRow() + by) < len(self.drafts) > 1:
            self.drafts.insert(place, self.drafts.pop(place - by))
            self._list(place)

    def _remove(self) -> None:
        if self.drafts:
            self._removed.append((place := self.steps.currentRow(), self.drafts.pop(place)))
            self._list(place)

    def _put_back(self) -> None:
        place, draft = self._removed.pop()
        self.drafts.insert(place, draft)
        self._list(place)

    def _lesson(self) -> Setup:
        """If a step is at fault, it is the one that is shown."""
        try:
            return lesson_of(self.title.text(), self.drafts, self._opened)
        except Error as problem:
            if step := re.match(r"Step (\d+)", str(problem)):
                self.steps.setCurrentRow(int(step[1]) - 1)
            raise

    def _try(self) -> None:
        """Only this step has to be finished."""
        lesson = lesson_of(self.title.text(), [self._draft], self._opened, self.steps.currentRow() + 1)
        self._player.begin(lesson, last_words="Back to writing")
        if self._player.lesson is lesson:
            self._aside = self.geometry()
            self.hide()
            self._scenery.stage.activateWindow()

    def _come_back(self) -> None:
        if self._aside and self.isHidden():
            self.setGeometry(self._aside)
            self.show()
        self._aside = None

    # The file

    def _load(self, lesson: Setup | None, path: Path | None) -> None:
        self._opened, self.drafts, self._removed = lesson, drafts_of(lesson) if lesson else [], []
        self.title.setText(lesson.title if lesson else "")
        self._list(0)
        if lesson is None:
            self.fault.attempt(self._add)
        self._blank = self.drafts[0] if self.drafts and lesson is None else None
        self._mark_saved(path)

    def _mark_saved(self, path: Path | None) -> None:
        self.path, self._fingerprint = path, disk.fingerprint(path) if path else None
        self._saved = self.title.text(), copy.deepcopy(self.drafts)
        self._show_title()

    def _new(self) -> None:
        if self.may_discard():
            self._load(None, None)

    def _open(self) -> None:
        if self.may_discard() and (path := paths.to_open(self, "Open a Lesson", "Lessons and set-ups (*.toml)")):
            self._load(in_background(self, "Opening…", lambda: read_setup(path)), path)

    def save(self) -> bool:
        if self.path is None:
            return self.save_as()
        unchanged = disk.fingerprint(self.path) == self._fingerprint
        return (unchanged or agrees_to_overwrite(self, self.path)) and self._write(self._lesson(), self.path)

    def save_as(self) -> bool:
        lesson = self._lesson()
        chosen = paths.to_write(self, "Save the Lesson", lesson.title or "lesson", [paths.SETUP], Kind.SETUP)
        return chosen is not None and self._write(lesson, chosen.path)

    def _write(self, lesson: Setup, path: Path) -> bool:
        in_background(self, "Saving…", lambda: write_setup(lesson, path))
        self._mark_saved(path)
        return True

    def unsaved(self) -> dict[str, Any] | None:
        """What `restore` takes, as plain data. None if all is saved."""
        drafts, path = list(map(dataclasses.asdict, self.drafts)), self.path and str(self.path.absolute())
        return {"title": self.title.text(), "path": path, "drafts": drafts} if self.isWindowModified() else None

    def restore(self, title: str, path: str | None, drafts: list[dict[str, Any]]) -> bool:
        """The file that it came from holds what its steps share. Only steps with scenes of their own do without."""
        if not self.may_discard():
            return False
        source = Path(path) if path else None
        if source and not source.exists() and all({"world", "runs"} <= one["scene"].keys() for one in drafts):
            source = None
        self._load(in_background(self, "Opening…", lambda: read_setup(source)) if source else None, source)
        self.drafts, self._blank = [Draft(**one) for one in drafts], None
        self.title.setText(title)
        self._list(0)
        return True

    def may_discard(self) -> bool:
        if not self.isWindowModified():
            return True
        self.show()
        question = f"Save the lesson “{self.title.text()[:80] or 'Untitled'}”?"
        return saves_or_discards(self, question, lambda: self.fault.attempt(self.save))
