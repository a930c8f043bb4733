"""A table that a person types, pastes or opens."""

from collections.abc import Callable

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from gridlab.formats.contents import read_table
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.widgets import label, plain_editor

_MOST_SHOWN = 300_000
"""Characters. A longer file is used without being shown."""


class TypedTable(Form):
    def __init__(
        self, parent: QWidget, title: str, verb: str, about: str, text: str, use: Callable[[str], None]
    ) -> None:
        super().__init__(parent, title, verb, lambda: use(self.text + "\n"), about)
        self.editor, self._long = plain_editor(title), ""
        self._notes = label(role="help", wrap=True)
        self.fields.addRow(self.editor)
        self.fields.addRow(self._notes)
        self.extra_button("Open…", self._open)
        self._show(text)
        self.resize(640, 420)
        self.editor.setFocus()

    @property
    def text(self) -> str:
        return self._long or self.editor.toPlainText()

    def _open(self) -> None:
        if path := paths.to_open(self, "Open a Table", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            content = read_table(path)
            self._show(content.text)
            self._notes.setText(" ".join(content.notes))

    def _show(self, text: str) -> None:
        self._long = text * (len(text) > _MOST_SHOWN)
        self.editor.setReadOnly(bool(self._long))
        self.editor.setPlainText(text[:5000] + "\n…" if self._long else text)
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
