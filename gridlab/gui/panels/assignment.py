"""What an open assignment asks for."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from gridlab.algorithms import find
from gridlab.gui.editor.document import Document
from gridlab.gui.widgets import Button, column, label, named, row
from gridlab.wording import figure


class AssignmentCard(QFrame):
    """`starter` writes a file to begin with."""

    def __init__(self, document: Document, starter: QAction) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self._document = document
        self.title, self.task = label(role="heading", wrap=True), label(wrap=True)
        head = row(self.title, named(Button("✕", self.hide, "link"), "Put the assignment away"))
        head.setStretchFactor(self.title, 1)
        begin = row(Button("Begin with a starter file…", starter.trigger, "link"), None)
        self.setLayout(column(head, self.task, begin, spacing=3, margin=8))
        self.hide()
        document.changed.connect(lambda opened: self._follow() if opened else None)
        document.saved.connect(self._follow)

    def _follow(self) -> None:
        setup = self._document.setup
        if setup is None or setup.assignment is None:
            return self.hide()
        terms = setup.terms()
        most = {find(name).title: points + sum(terms.world_points) for name, points in terms.points.items()}
        lines = [f"• {name}: {figure(points)} point{'s' * (points != 1)}" for name, points in most.items()]
        self.title.setText(setup.title[:120] or "Assignment")
        self.task.setText("\n".join(["Write in Python, and hand in:", *lines]))
        self.show()
