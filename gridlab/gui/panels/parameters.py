"""A built-in problem's parameters as a form."""

import functools

from PySide6.QtWidgets import QWidget

from gridlab.gui.messages import FAULTS, reason
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Entry, add_shown, column, emptied, holding, label, row, tip
from gridlab.gui.workspace import Workspace
from gridlab.problems import built_in_problems
from gridlab.setting import Setting, written


class Parameters(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._name = workspace.document, ""
        self._opened: object = None
        self._given: dict[str, str] = {}
        self.entries: dict[str, Entry] = {}
        self._fields, self.fault = column(spacing=4), label(role="fault", wrap=True)
        self.setLayout(column(label("PARAMETERS", "heading"), self._fields, self.fault, spacing=4))
        self.hide()
        self._document.changed.connect(self._follow)

    def _follow(self, opened: bool) -> None:
        """It is disabled after an edit, which reopening the problem would throw away."""
        edited = not opened and not self.isHidden() and self._document.source != self._opened
        self.setEnabled(not edited)
        self.setToolTip("These apply to the problem as it was opened. Undo your edits to change them." * edited)
        if opened:
            self._opened = self._document.source
            self._refresh()

    def _refresh(self) -> None:
        name, *words = self._document.source.origin.split(" ")
        known = built_in_problems().get(name) if name and not self._document.modified else None
        self.setVisible(bool(known and known.parameters))
        if known is None:
            return
        if name != self._name:
            emptied(self._fields)
            self._name, self.entries = name, {setting.name: self._field(setting) for setting in known.parameters}
        self._given = dict(word.partition("=")[::2] for word in words)
        for setting in known.parameters:
            self.entries[setting.name].show_value(self._given.get(setting.name, written(setting.default)))
        self.fault.clear()

    def _field(self, setting: Setting) -> Entry:
        entry = Entry(setting.label, written(setting.default))
        entry.setFixedWidth(entry.sizeHint().width())
        entry.entered.connect(functools.partial(self._change, setting))
        line = holding(row(label(setting.label), None, entry))
        line.setToolTip(tip(setting.help))
        add_shown(self._fields, line)
        return entry

    def _change(self, setting: Setting, text: str) -> None:
        """An empty field stands for the default."""
        known, source = built_in_problems()[self._name], self._document.source
        try:
            given = self._given | {setting.name: setting.but(name=setting.label).check(text or None)}
            made = in_background(self.window(), "Building the problem…", lambda: known.made(self._name, given))
        except FAULTS as problem:
            self._refresh()
            self.fault.setText(reason(problem))
        else:
            if self.window().focusWidget() is self.entries[setting.name]:
                self.window().setFocus()  # after the waiting dialog, a button would get it and take Space from Play
            self._document.open(made) if made.origin != source.origin else self._refresh()
