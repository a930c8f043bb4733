"""What the grid shows, zoom, themes, and help."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.stage import Stage
from gridlab.gui.preferences import preferences
from gridlab.gui.widgets import Command
from gridlab.gui.workspace import Workspace


class Viewing(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, stage: Stage) -> None:
        super().__init__(workspace, parent)
        for view, command in stage.views.items():
            self._add(menu, command, functools.partial(workspace.set_look, view=view))
        menu.addSeparator()
        self._add_switch(menu, stage.exact, lambda on: workspace.set_look(exact=on))
        menu.addSeparator()
        self._add(menu, "Zoom In", lambda: stage.canvas.zoom(1.25), ["Ctrl++", "Ctrl+="])
        self._add(menu, "Zoom Out", lambda: stage.canvas.zoom(0.8), "Ctrl+-")
        self._add(menu, "Fit", lambda: stage.canvas.fit(), "Ctrl+0")
        menu.addSeparator()
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.dark = Command(parent, "Dark Theme", checked=bool(preferences().value("dark", system, bool)))
        self.presentation = Command(parent, "Presentation", "F5", checked=False)
        self._add_switch(menu, self.dark, lambda on: preferences().setValue("dark", on))
        self._add(menu, self.presentation, lambda: None)  # the window follows its state
        self.presentation.toggled.connect(lambda on: workspace.set_careful("presentation", on))
        # A clicker sends these keys, and Esc or F5 from its third button.
        self.onward, self.backward = Command(parent, "Onward", "PgDown"), Command(parent, "Backward", "PgUp")
        leave = Command(parent, "Leave the Presentation", "Esc")
        leave.triggered.connect(lambda: self.presentation.setChecked(False))
        for command in (self.onward, self.backward, leave):
            command.setEnabled(False)
            self.presentation.toggled.connect(command.setEnabled)
            parent.addAction(command)
        menu.addSeparator()
