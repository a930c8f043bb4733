"""The fields that open in place, over a state, a dot or an arrow."""

import functools

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from gridlab.gui.diagram.editor import DiagramEditor
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.widgets import Entry, column, holding, label, row


class Fields(QFrame):
    """Tab goes to the next, Enter or a click elsewhere keeps what was typed, and Esc drops it."""

    def __init__(self, canvas: QWidget, editor: DiagramEditor) -> None:
        super().__init__(canvas)
        self.setProperty("role", "popup")
        self._canvas, self._editor = canvas, editor
        self._part: Part | None = None
        self.entries = {name: Entry(name.capitalize()) for name in ("name", "action", "chance", "reward")}
        self._boxes = {name: holding(column(label(name, "help"), one, spacing=0)) for name, one in self.entries.items()}
        self.setLayout(row(*self._boxes.values(), margin=6))
        for name, entry in self.entries.items():
            entry.entered.connect(functools.partial(self._enter, name))
            entry.returnPressed.connect(functools.partial(self._finish, entry))
        editor.selected.connect(self.cancel)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        self.hide()

    def open(self, part: Part, centre: QPoint, first: str = "") -> None:
        names = {"state": ["name"], "action": ["action", "reward"], "outcome": ["chance", "reward"]}[part.kind]
        if part.kind == "action" and float(self._editor.table.lines["chance"][part.place]) != 1:
            names = ["action"]  # each of its outcomes has a reward of its own
        for name, box in self._boxes.items():
            box.setVisible(name in names)
            self.entries[name].show_value(self._editor.text(part, name) if name in names else "")
        self._part = part
        self.adjustSize()
        corner, room = centre - self.rect().center(), self._canvas.size() - self.size()
        if part.kind != "state":  # the arrow stays in sight
            corner.setY(centre.y() + 26 if centre.y() + 26 <= room.height() else centre.y() - 26 - self.height())
        self.move(max(min(corner.x(), room.width()), 0), max(min(corner.y(), room.height()), 0))
        self.show()
        self.entries[first if first in names else names[0]].setFocus(Qt.FocusReason.TabFocusReason)

    def cancel(self) -> None:
        self._part = None
        if self.isAncestorOf(self.window().focusWidget() or self._canvas):
            self._canvas.setFocus()
        self.hide()

    def _enter(self, name: str, text: str) -> None:
        if self._part:
            self._editor.enter(self._part, name, text)

    def _finish(self, entry: Entry) -> None:
        entry.submit()
        self.cancel()

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if self._part and new is not None and not self.isAncestorOf(new):
            self.cancel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
