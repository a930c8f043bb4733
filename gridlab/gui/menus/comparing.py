"""A student's run beside the built-in, brought to its first wrong update."""

import threading

from PySide6.QtWidgets import QWidget

from gridlab.classroom.beside import mirror_of
from gridlab.engine.task import Task
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.cards import finding
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import add_shown, column, emptied
from gridlab.gui.workspace import Workspace
from gridlab.runs.choice import Choice


class Comparing(Commands):
    """`cards` holds what was found, for as long as the mirror stays."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent)
        self.cards = column()
        self._shown: object = None
        workspace.chosen.connect(lambda: None if workspace.mirror else self._clear())

    def compare(self, choice: Choice) -> bool:
        """Returns whether there is a wrong update."""
        workspace, source, cancel = self._workspace, self._document.source, threading.Event()
        workspace.controller.send(Lab.stop_code)
        doing = "Running your code beside the built-in…"
        mirror = in_background(self._parent, doing, lambda: mirror_of(Task(source), choice, cancel), cancel.set)
        self._clear()
        workspace.choose([choice, mirror.choice], 1, mirror)
        self._go()
        return mirror.difference is not None

    def _go(self) -> None:
        workspace = self._workspace
        if not (wrong := workspace.mirror and workspace.mirror.difference):
            return
        workspace.select(wrong.state)
        workspace.activate(1)
        by_action = wrong.action >= 0 and "action-values" in workspace.views
        level = 0 if workspace.choice.algorithm.learns else 1
        workspace.set_look(level=level, view="action-values" if by_action else "values")
        workspace.move(Lab.seek_difference)

    def show_frame(self, frame: Frame) -> None:
        mirror = self._workspace.mirror
        if mirror is None or self._shown == (shown := (id(mirror), frame.at_difference)):
            return
        self._clear()
        self._shown = shown
        links = {"Go to it": self._go} if mirror.difference and not frame.at_difference else {}
        add_shown(
            self.cards, finding(mirror.headline, mirror.remarks, "warning" if mirror.difference else "note", links)
        )

    def _clear(self) -> None:
        self._shown = None
        emptied(self.cards)
