"""A dialog that stays open, with the reason, until what was entered works."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from gridlab.gui.messages import FAULTS, Fault, reason
from gridlab.gui.widgets import Entry, Picker, column, label


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str, apply: Callable[[], Any], about: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._apply = apply
        self.fields, self.fault = QFormLayout(), Fault()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(verb)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if about:
            self.fields.addRow(label(about, "help", wrap=True))
        self.setLayout(column(self.fields, self.fault, self.buttons, margin=14))
        self.setMinimumWidth(340)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def entry(self, name: str, value: Any, placeholder: str = "") -> Entry:
        made = Entry(name, placeholder)
        made.show_value(value)
        self.fields.addRow(name, made)
        if self.focusWidget() is None:  # or the buttons would have the focus, and typing would go nowhere
            made.setFocus()
            made.selectAll()
        return made

    def picker(self, name: str, titles: Mapping[Any, str]) -> Picker:
        self.fields.addRow(name, made := Picker(name, titles))
        return made

    def extra_button(self, text: str, do: Callable[[], Any]) -> QPushButton:
        """One that leaves the dialog open."""
        made = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ResetRole)
        made.clicked.connect(lambda: self.fault.attempt(do))
        return made

    def accept(self) -> None:
        try:
            self._apply()
        except FAULTS as problem:
            self.fault.say(reason(problem))
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()
