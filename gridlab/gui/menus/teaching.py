"""A student's own algorithm, and its check."""

import threading
from pathlib import Path
from typing import Any

from PySide6.QtCore import QFileSystemWatcher, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from gridlab import classroom, disk
from gridlab.algorithms import find
from gridlab.errors import Error
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.paths import FileKind
from gridlab.gui.dialogs.typed_table import plain_editor
from gridlab.gui.engine.frame import Frame
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.files import Files
from gridlab.gui.panels.notes import card
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Button, add_shown, column, emptied, label, row
from gridlab.gui.workspace import Workspace, carried
from gridlab.own.algorithm import load_algorithm

_NO_SANDBOX = "It runs with all your rights: this is not a sandbox. Load only code that you trust."


class Teaching(Commands):
    """`panel` shows under the algorithm's settings while a student's algorithm is picked, in place of `explain`."""

    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, files: Files, explain: QWidget) -> None:
        super().__init__(workspace, parent)
        self._files, self._explain = files, explain
        workspace.chosen.connect(self._follow_choice)
        self._watcher, self._settle = QFileSystemWatcher(self), QTimer(self, singleShot=True, interval=200)
        # Editors save by replacing a file, which ends the watch on it, so its folder is watched too.
        self._watcher.fileChanged.connect(lambda: self._settle.start())
        self._watcher.directoryChanged.connect(lambda: self._settle.start())
        self._settle.timeout.connect(self._reload)
        self._read: dict[str, bytes] = {}
        self._add(menu, "New Algorithm…", self._new)
        self._add(menu, "Load Algorithm…", self._browse)
        self.check = self._add(menu, "Check Algorithm", self._check)
        self.check.setIconText("Check")

        self.output, self._verdicts, self.panel = plain_editor("What your code printed"), column(), QWidget()
        self.output.setReadOnly(True)
        self.output.setLineWrapMode(self.output.LineWrapMode.NoWrap)  # a traceback's ^^^ must stay under its line
        self.output.setPlaceholderText("What your code prints appears here. It reloads whenever you save the file.")
        self.output.setMinimumHeight(150)
        beside = Button("Show the built-in one beside it", self._beside, "link")
        buttons = row(Button.of(self.check, role="primary"), beside, None, spacing=10)
        self.panel.setLayout(column(buttons, self._verdicts, self.output, label(_NO_SANDBOX, "help", wrap=True)))

    @property
    def path(self) -> str | None:
        """The file of the algorithm that is picked, if it is a student's."""
        picked = self._workspace.choice.algorithm
        return next((path for path, algorithm in self._workspace.own.items() if algorithm is picked), None)

    def _follow_choice(self) -> None:
        self.panel.setVisible(self.path is not None)
        self._explain.setVisible(self.path is None)
        self.check.setEnabled(self.path is not None)

    def show_frame(self, frame: Frame) -> None:
        if frame.output != self.output.toPlainText():
            self.output.setPlainText(frame.output)
            self.output.verticalScrollBar().setValue(self.output.verticalScrollBar().maximum())

    def load(self, file: Path) -> None:
        path = str(file)
        algorithm = load_algorithm(path)
        self._read[path] = disk.read_bytes(path)
        self._watcher.addPaths([path, str(file.parent)])
        emptied(self._verdicts)
        self._workspace.offer(path, algorithm)
        self._workspace.pick(algorithm)

    def _browse(self) -> None:
        if path := paths.to_open(self._parent, "Load Algorithm (it will run with all your rights)", "Python (*.py)"):
            self.load(path)

    def _new(self) -> None:
        def write() -> None:
            name = kind.currentData()
            if chosen := paths.to_write(form, "New Algorithm", f"my {name}", [FileKind("Python", ".py")]):
                disk.write_text(chosen.path, classroom.starter(name))
                self.load(chosen.path)
                self._workspace.say(f"Open {chosen.path} in your editor, and write the update.")

        about = "GridLab writes a starter file for you to complete in any editor, and runs it again whenever you save."
        form = Form(self._parent, "New Algorithm", "Save Starter…", write, about)
        kind = form.picker("Algorithm", classroom.STARTERS)
        kind.setCurrentIndex(kind.findData("value-iteration"))
        form.open()

    def _reload(self) -> None:
        for path, before in self._read.items():
            try:
                now = self._read[path] = disk.read_bytes(path) if Path(path).exists() else before
                if path not in self._watcher.files() and Path(path).exists():
                    self._watcher.addPath(path)
                if now != before:
                    self._workspace.offer(path, load_algorithm(path))
                    self._verdict(f"Reloaded {Path(path).name}.", "note")
            except Error as problem:
                self._verdict(f"{problem} The last version that loaded is still in use.", "warning")

    def _verdict(self, text: str, role: str, links: dict[str, Any] | None = None) -> None:
        emptied(self._verdicts)
        add_shown(self._verdicts, card(text, role, links))

    def _beside(self) -> None:
        choice = self._workspace.choice
        self._workspace.add(carried(find(getattr(choice.algorithm, "built_in", "")), choice))

    def _check(self) -> None:
        path, cancel = str(self.path), threading.Event()
        verdict = in_background(
            self._parent, "Checking on small worlds…", lambda: classroom.check_file(path, cancel=cancel), cancel.set
        )
        world = verdict.world
        links = {"Open that world": lambda: self._files.replace(world)} if world else {}
        self._verdict(verdict.text, "note" if verdict.passed else "warning", links)
