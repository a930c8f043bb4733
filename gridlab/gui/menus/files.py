"""New, open, save, and never losing work on the way."""

from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gridlab import disk
from gridlab.experiments import Setup, write_setup
from gridlab.formats.contents import PICTURES, WORKBOOKS
from gridlab.formats.maps import Reading
from gridlab.formats.world_file import write_world
from gridlab.gui.dialogs import paths, worlds
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.importing import ImportDialog
from gridlab.gui.editor.document import Content
from gridlab.gui.menus.commands import Commands
from gridlab.gui.messages import agrees_to_overwrite, attempt, saves_or_discards
from gridlab.gui.opening import Found, file_of, find
from gridlab.gui.preferences import preferences
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Command, literal, submit_typing
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.mdp.model import Problem
from gridlab.problems.grid.world import World
from gridlab.problems.table_edits import blank

Key = QKeySequence.StandardKey
_ENDINGS = (".toml", ".txt", ".csv", ".tsv", ".json", ".map", ".lay", *WORKBOOKS, *PICTURES)
_OPENS = f"Worlds, MDPs, set-ups and maps (*{' *'.join(_ENDINGS)})"
_MOST_RECENT = 8


class Runs(Protocol):
    """The algorithms that are on the screen, and those of the open set-up."""

    def current(self) -> Setup: ...
    def runs_edited(self) -> bool: ...
    def to_keep(self) -> Setup | None: ...


class Files(Commands):
    setup_opened = Signal(object)
    lesson_opened = Signal(object, object)
    """A set-up with steps, and its name or path. Its first step opens the world."""
    code_opened = Signal(object)
    runs: Runs

    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu) -> None:
        super().__init__(workspace, parent)
        self._saves = 0
        self.gallery = Command(parent, "Gallery…", "Ctrl+G")
        self._add(menu, "New…", self._ask_new, Key.New)
        self._add(menu, "New Diagram", self._new_diagram, "Ctrl+Shift+N")
        self._add(menu, "Open…", self._browse, Key.Open)
        self._add(menu, self.gallery, lambda: worlds.gallery(parent, workspace.theme, self.open).open())
        self._add(menu, "Open from Gymnasium…", self._ask_gym)
        self.recent = menu.addMenu("Open Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        self._add(menu, "Save", self.save, Key.Save)
        self._add(menu, "Save As…", self.save_as, "Ctrl+Shift+S")

    # Opening

    def open(self, source: Any) -> None:
        """If it cannot be read, the current world stays."""
        if str(source).lower().endswith((".py", ".ipynb")):
            return self.code_opened.emit(Path(source))
        self.use(in_background(self._parent, "Opening…", lambda: find(source)), source)

    def use(self, found: Found, source: Any = None) -> None:
        path, theme = file_of(source), self._workspace.theme
        if isinstance(found, Reading):
            ImportDialog(self._parent, found, theme, lambda world: self.replace(world, unsaved=True)).open()
        elif isinstance(found, Setup) and found.lesson:
            self.lesson_opened.emit(found, source)
        elif self.replace(found, path) and isinstance(found, Setup):
            self.setup_opened.emit(found)
        if path:
            self._remember(path)

    def replace(self, content: Content, path: Path | None = None, unsaved: bool = False, why: str = "") -> bool:
        saves, fingerprint = self._saves, disk.fingerprint(path) if path else None
        if not self.may_discard(why):
            return False
        if self._saves > saves and path and self._is_open(path):
            return True  # what was read is older than what has just been saved over it
        self._document.fingerprint = fingerprint
        self._document.open(content, path, unsaved)
        return True

    def _is_open(self, path: Path) -> bool:
        own = self._document.path
        return bool(own and own.exists() and path.exists() and path.samefile(own))

    def _new_diagram(self) -> bool:
        """With one algorithm, or the canvas would split under the hand at the first action."""
        if replaced := self.replace(blank()):
            self._workspace.choose([self._workspace.choice])
        return replaced

    def _ask_new(self) -> None:
        form = worlds.new_world(self._parent, self.replace)
        diagram = form.extra_button("Draw a Diagram Instead", lambda: form.reject() if self._new_diagram() else None)
        diagram.setAutoDefault(False)
        form.open()

    def _browse(self) -> None:
        if path := paths.to_open(self._parent, "Open", _OPENS):
            self.open(path)

    def _ask_gym(self) -> None:
        about = "Any environment with a table of transitions, such as FrozenLake-v1, CliffWalking-v1 or Taxi-v4."
        form = Form(self._parent, "Open from Gymnasium", "Open", lambda: self.open(f"gym:{name.text().strip()}"), about)
        name = form.entry("Environment", "FrozenLake-v1")
        form.open()

    def _remember(self, path: Path) -> None:
        preferences().setValue("recent", [str(path), *(one for one in _recent() if one != str(path))][:_MOST_RECENT])

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in _recent():
            action = self.recent.addAction(literal(path))
            action.triggered.connect(lambda _=False, path=path: attempt(self._parent, lambda: self.open(path)))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    # Saving

    @property
    def modified(self) -> bool:
        return self._document.modified or bool(self._document.path and self.runs.runs_edited())

    def save(self) -> bool:
        document = self._document
        own = document.path and document.path.suffix.lower() == ".toml"  # another tool's file is left as it is
        return self._write(document.path, self.runs.to_keep()) if document.path and own else self.save_as()

    def save_as(self) -> bool:
        """A world is saved alone, or in the set-up that it came in, unless the dialog's file type says otherwise."""
        setup, path = self.runs.to_keep(), self._document.path
        kinds = [*[paths.SETUP] * bool(setup), paths.WORLD, paths.WITH_ALGORITHMS]
        chosen = paths.to_write(self._parent, "Save As", path.stem if path else self._document.source.name, kinds)
        if chosen and chosen.kind is paths.WITH_ALGORITHMS:
            setup = self.runs.current().replace(show="run", lesson=(), assignment=None)
        return chosen is not None and self._write(chosen.path, None if chosen.kind is paths.WORLD else setup)

    def save_setup(self, setup: Setup, path: Path) -> None:
        """If it takes the place of the open file, later saves build on it."""
        if self._may_replace(path, Kind.SETUP):
            in_background(self._parent, "Saving…", lambda: write_setup(setup, path))
            if self._is_open(path):
                self._saved(path, setup.first_world, setup)

    def _write(self, path: Path, setup: Setup | None) -> bool:
        document = self._document
        self._editor.release()
        if not self._may_replace(path, Kind.SETUP if setup else Kind.WORLD):
            return False
        edited = document.world or document.diagram
        if setup is None and edited and edited.name == World.name:  # still the default
            document.commit("Rename", edited.replace(name=path.stem))
        source = document.source
        if setup:
            setup = setup.with_world(document.original)
            in_background(self._parent, "Saving…", lambda: write_setup(setup, path))
        else:
            in_background(self._parent, "Saving…", lambda: write_world(source, path))
        self._saved(path, source, setup)
        return True

    def _may_replace(self, path: Path, kind: Kind) -> bool:
        disk.check_writable(path, kind)
        if not self._is_open(path) or disk.fingerprint(path) == self._document.fingerprint:
            return True
        return agrees_to_overwrite(self._parent, path)

    def _saved(self, path: Path, source: Problem, setup: Setup | None) -> None:
        document = self._document
        document.path, document.setup, document.fingerprint = path, setup, disk.fingerprint(path)
        self._saves += 1
        document.undo.setClean() if source in (document.source, document.original) else document.undo.resetClean()
        self._remember(path)
        document.saved.emit()

    def may_discard(self, why: str = "") -> bool:
        """Whether the current world is saved, or its owner gives it up. `why` follows the question."""
        submit_typing(self._parent)
        if not self.modified:
            return True
        what = "the world" if self._document.modified else "the runs of"
        question = f"Save the changes to {what} “{self._document.source.name[:80]}”? {why}".strip()
        return saves_or_discards(self._parent, question, lambda: attempt(self._parent, self.save))


def _recent() -> list[str]:
    return [str(path) for path in preferences().value("recent", [], list)]  # type: ignore[attr-defined]
