"""A dialog that stays open, with the reason, until what was entered works."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from gridlab.gui.widgets import FAULTS, Entry, Picker, column, label, reason


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str, apply: Callable[[], Any], about: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._apply = apply
        self.fields, self.fault = QFormLayout(), label(role="fault", wrap=True)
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

    def accept(self) -> None:
        try:
            self._apply()
        except FAULTS as problem:
            self.fault.setText(reason(problem))
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()
