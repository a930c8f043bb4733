"""Setting an assignment, and marking a class."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from gridlab.algorithms import find
from gridlab.classroom.assignment import Assignment
from gridlab.classroom.checking import CHECKED
from gridlab.errors import Error, listing
from gridlab.experiments import Setup
from gridlab.experiments.terms import MOST_POINTS
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.marking import MarkingDialog
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.files import Files
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Entry, label, literal
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.setting import Setting


class Classes(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, files: Files) -> None:
        super().__init__(workspace, parent)
        self._files = files
        self._dialog: MarkingDialog | None = None
        self._latest: Path | None = None
        """An assignment that was made or opened since the dialog was last shown."""
        files.setup_opened.connect(self._follow_setup)
        menu.addSeparator()
        self._add(menu, "Make an Assignment…", self._make)
        self._add(menu, "Mark a Class…", self._mark)

    def _follow_setup(self, setup: Setup) -> None:
        if setup.assignment is not None:
            self._latest = self._document.path

    def _mark(self) -> None:
        self._dialog = self._dialog or MarkingDialog(self._parent, self._workspace)
        if self._latest:
            self._dialog.offer(self._latest)
        self._latest = None
        self._dialog.show()
        self._dialog.raise_()

    def _make(self) -> None:
        """From the world and the algorithms on the screen. An open assignment keeps its words and further worlds."""
        document, choices = self._document, self._workspace.choices
        names = tuple(dict.fromkeys(getattr(one.algorithm, "built_in", one.algorithm.name) for one in choices))
        if lacking := [name for name in names if name not in CHECKED]:
            raise Error(f"There is no check for {listing(lacking)}. Pick from {listing(CHECKED, most=20)}.")
        opened = document.setup if document.setup and document.setup.assignment is not None else None
        section, before = (opened.assignment or {}, opened.terms().points) if opened else ({}, {})
        world, gamma = document.original, self._workspace.choice.settings.get("gamma")
        if gamma is not None and (edited := document.world or document.diagram):
            world = edited.replace(gamma=gamma)  # the check knows only a world's own γ

        def write() -> None:
            keys = section | {"points": {name: _points(entry) for name, entry in points.items()}}
            keys |= {"try_world": tried.isChecked(), "cuts": cuts.isChecked()}
            keys["world_points"] = _points(extra) if tried.isChecked() and extra.text().strip() else 0
            words: dict[str, Any] = {"title": title.text().strip(), "assignment": keys}
            if opened and names == tuple(before):
                setup = opened.with_world(world).replace(**words)
            else:
                setup = Setup(world, names, text=opened.text if opened else "", **words)
            in_background(form, "Checking the assignment…", lambda: Assignment.of(setup))
            if chosen := paths.to_write(
                form, "Save Assignment", setup.title or "assignment", [paths.SETUP], Kind.SETUP
            ):
                self._files.save_setup(setup, chosen.path)
                self._latest = chosen.path
                self._workspace.say(f"Saved {chosen.path.name}. Teach > Mark a Class marks against it.")

        about = "Students write the algorithms that are on the screen. GridLab tries them on small worlds of its own."
        form = Form(self._parent, "Make an Assignment", "Save…", write, about)
        title = form.entry("Title", opened.title if opened else "Assignment 1")
        points = {name: form.entry(f"Points for {find(name).title}", before.get(name, 1)) for name in names}
        tried = QCheckBox(f"Try them on “{literal(world.name[:40])}” too")
        tried.setChecked(section.get("try_world", True))
        form.fields.addRow(tried)
        extra = form.entry("Extra points for that world", section.get("world_points") or None, "none")
        rule = label("With none, an algorithm that is wrong on that world earns nothing.", "help", wrap=True)
        form.fields.addRow(rule)
        for part in (extra, rule):
            part.setEnabled(tried.isChecked())
            tried.toggled.connect(part.setEnabled)
        cuts = QCheckBox("Fail code that treats the move limit as a terminal state")
        cuts.setChecked(section.get("cuts", False))
        form.fields.addRow(cuts)
        form.fields.setRowVisible(cuts, any(choice.algorithm.learns for choice in choices))
        form.setMinimumWidth(440)
        form.open()


def _points(entry: Entry) -> float:
    number = Setting(entry.accessibleName(), "", "", 1.0, float, 0, MOST_POINTS).check(entry.value())
    return int(number) if number.is_integer() else number
