"""What every group of commands in the menus starts from."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.errors import Error
from gridlab.gui.messages import attempt
from gridlab.gui.widgets import Command, Keys
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.world import World


class Commands(QObject):
    """`parent` is for dialogs. Bad input in any command becomes a message."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._parent = workspace, parent
        self._document, self._editor = workspace.document, workspace.editor

    def _add(self, menu: QMenu, command: QAction | str, do: Callable[[], Any], keys: Keys = "") -> QAction:
        """A caption makes a command that no button shares."""
        action = Command(self._parent, command, keys) if isinstance(command, str) else command
        action.triggered.connect(lambda: attempt(self._parent, do))
        menu.addAction(action)
        return action

    def _add_switch(self, menu: QMenu, switch: QAction, do: Callable[[bool], Any]) -> None:
        switch.toggled.connect(lambda on: attempt(self._parent, lambda: do(on)))
        menu.addAction(switch)

    def _only_on_grids(self, actions: list[QAction]) -> None:
        def follow() -> None:
            for action in actions:
                action.setEnabled(self._document.world is not None)

        self._document.changed.connect(follow)

    def _world(self) -> World:
        if self._document.world is None:
            raise Error("This world has no grid to edit.")
        return self._document.world
