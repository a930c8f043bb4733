"""A student's own algorithm, and its check."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from gridlab import classroom, disk
from gridlab.errors import Error
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.paths import FileKind
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.comparing import Comparing
from gridlab.gui.menus.files import Files
from gridlab.gui.messages import agrees, attempt
from gridlab.gui.panels.cards import card, finding
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Button, add_shown, column, emptied, label, plain_editor, row
from gridlab.gui.workspace import Workspace
from gridlab.own.algorithm import StudentAlgorithm, load_algorithms
from gridlab.runs.choice import Choice

_NO_SANDBOX = "It runs with all your rights: this is not a sandbox. Load only code that you trust."


class Teaching(Commands):
    """`panel` shows under the algorithm's settings while a student's algorithm is picked, or beside its mirror."""

    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, files: Files, explain: QWidget) -> None:
        super().__init__(workspace, parent)
        self._files, self._explain = files, explain
        self._comparing, self._reloading = Comparing(workspace, parent), False
        self._owed = False
        """Whether a comparison waits for a version that runs."""
        files.code_opened.connect(lambda file: attempt(parent, lambda: self._load_trusted(file)))
        workspace.chosen.connect(self._follow_choice)
        self._watcher, self._settle = QFileSystemWatcher(self), QTimer(self, singleShot=True, interval=200)
        # Editors save by replacing a file, which ends the watch on it, so its folder is watched too.
        self._watcher.fileChanged.connect(lambda: self._settle.start())
        self._watcher.directoryChanged.connect(lambda: self._settle.start())
        self._settle.timeout.connect(self._reload)
        self._read: dict[str, bytes] = {}
        self.starter = self._add(menu, "New Algorithm…", self._new)
        self._add(menu, "Load Algorithm…", self._browse)
        self.check = self._add(menu, "Check Algorithm", self._check)
        self.check.setIconText("Check")
        self.compare = self._add(menu, "Compare with the Built-in", lambda: self._comparing.compare(self._choice))
        self.compare.setIconText("Compare")
        self.compare.setToolTip("Run the built-in beside your code, and stop at your first wrong update.")
        self.edit = self._add(menu, "Open in Editor", lambda: open_in_editor(str(self.path)))

        self.output, self._verdicts, self.panel = plain_editor("What your code printed"), column(), QWidget()
        self.output.setReadOnly(True)
        self.output.setLineWrapMode(self.output.LineWrapMode.NoWrap)  # a traceback's ^^^ must stay under its line
        self.output.setPlaceholderText("What your code prints appears here. It reloads whenever you save the file.")
        self.output.setMinimumHeight(150)
        compare, edit = Button.of(self.compare, role="link"), Button.of(self.edit, role="link")
        buttons = row(Button.of(self.check, role="primary"), compare, edit, None, spacing=10)
        self._warning = label(_NO_SANDBOX, "help", wrap=True)
        self.panel.setLayout(column(buttons, self._comparing.cards, self._verdicts, self.output, self._warning))

    @property
    def _choice(self) -> Choice:
        return self._workspace.choices[0] if self._workspace.mirror else self._workspace.choice

    @property
    def path(self) -> str | None:
        """The file of the algorithm that is picked or mirrored, if it is a student's."""
        picked = self._choice.algorithm
        return next((path for (path, _), one in self._workspace.own.items() if one is picked), None)

    def _follow_choice(self) -> None:
        theirs = isinstance(self._workspace.choice.algorithm, StudentAlgorithm)
        self.panel.setVisible(self.path is not None)
        self._explain.setVisible(not theirs)
        for part in (self.output, self._warning):
            part.setVisible(theirs)
        for command in (self.check, self.compare, self.edit):
            command.setEnabled(self.path is not None)
        if self._workspace.mirror:
            emptied(self._verdicts)

    def show_frame(self, frame: Frame) -> None:
        self._comparing.show_frame(frame)
        if frame.output != self.output.toPlainText():
            self.output.setPlainText(frame.output)
            self.output.verticalScrollBar().setValue(self.output.verticalScrollBar().maximum())

    def load(self, file: Path) -> None:
        path = str(file)
        algorithms = load_algorithms(path)
        self._read[path] = disk.read_bytes(path)
        self._watcher.addPaths([path, str(file.parent)])
        emptied(self._verdicts)
        if self._workspace.mirror:
            self._workspace.choose([self._choice])
        self._owed = False
        self._workspace.offer(path, algorithms)
        self._workspace.pick(algorithms[0])
        if len(algorithms) > 1:
            self._workspace.say(f"{file.name} has {len(algorithms)} algorithms. They are at the end of the list.")

    def _load_trusted(self, file: Path) -> None:
        """Whoever drops a file or opens it may expect only data."""
        if agrees(self._parent, f"Load {file.name} as an algorithm? {_NO_SANDBOX}"):
            self.load(file.absolute())

    def _browse(self) -> None:
        title = "Load Algorithm (it will run with all your rights)"
        if path := paths.to_open(self._parent, title, "Python and notebooks (*.py *.ipynb)"):
            self.load(path)

    def _new(self) -> None:
        def write() -> None:
            name = kind.currentData()
            if chosen := paths.to_write(form, "New Algorithm", f"my {name}", [FileKind("Python", ".py")]):
                disk.write_text(chosen.path, classroom.starter(name))
                self.load(chosen.path)
                self._workspace.say(f"Press Open in Editor, and write the update in {chosen.path.name}.")

        about = "GridLab writes a starter file for you to complete in any editor, and runs it again whenever you save."
        form = Form(self._parent, "New Algorithm", "Save Starter…", write, about)
        kind = form.picker("Algorithm", classroom.STARTERS)
        kind.setCurrentIndex(max(kind.findData(self._asked_for()), 0))
        form.open()

    def _asked_for(self) -> str:
        """In an assignment, the algorithm that is picked."""
        setup = self._document.setup
        return self._choice.algorithm.name if setup and setup.assignment is not None else "value-iteration"

    def _reload(self) -> None:
        if QApplication.activeModalWidget() or self._reloading:  # such as a comparison, of the version before
            return self._settle.start()
        self._reloading = True
        try:
            for path in list(self._read):
                self._reload_file(path)
        finally:
            self._reloading = False

    def _reload_file(self, path: str) -> None:
        """The new version is brought to where the last one was, or to its own first wrong update."""
        workspace, before = self._workspace, self._read[path]
        frame, compared = workspace.controller.frame, workspace.mirror is not None or self._owed
        try:
            now = self._read[path] = disk.read_bytes(path) if Path(path).exists() else before
            if path not in self._watcher.files() and Path(path).exists():
                self._watcher.addPath(path)
            if now == before:
                return
            running = workspace.offer(path, load_algorithms(path))
        except Error as problem:
            return self._show(card(f"{problem} The last version that loaded is still in use.", "warning"))
        self._show(card(f"Reloaded {Path(path).name}.", "note"))
        self._owed = False
        try:
            if running and not (compared and self._comparing.compare(self._choice)) and frame and frame.position:
                workspace.move(Lab.seek, frame.position)
        except Error as problem:
            self._owed = compared
            self._show(card(str(problem), "warning"))

    def _show(self, verdict: QWidget) -> None:
        emptied(self._verdicts)
        add_shown(self._verdicts, verdict)

    def _check(self) -> None:
        path, cancel, picked = str(self.path), threading.Event(), self._choice.algorithm
        assert isinstance(picked, StudentAlgorithm)
        function = picked.program.function if sum(file == path for file, _ in self._workspace.own) > 1 else None
        verdict = in_background(
            self._parent,
            "Checking on small worlds…",
            lambda: classroom.check_file(path, cancel=cancel, function=function),
            cancel.set,
        )
        world = verdict.world
        links = {"Open that world": lambda: self._files.replace(world)} if world else {}
        lines = [f"Likely cause: {verdict.cause}"] * (verdict.cause not in verdict.headline) + [
            f"Remark: {it}" for it in verdict.remarks
        ]
        details = "\n".join(line for line in verdict.text.split("\n")[1:] if line not in lines).strip("\n")
        self._show(finding(verdict.headline, lines, "note" if verdict.passed else "warning", links, details))


def open_in_editor(path: str) -> None:
    """Windows and macOS may run a Python file that is merely opened, so they are asked to edit it."""
    try:
        if sys.platform == "win32" and path.lower().endswith(".py"):
            os.startfile(path, "edit")
        elif sys.platform == "darwin" and path.lower().endswith(".py"):
            subprocess.run(["open", "-t", path], check=True)
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            raise OSError
    except (OSError, subprocess.CalledProcessError):
        raise Error(f"This computer names no editor for such files. Open {path} in one yourself.") from None
