"""Work on paper: marking a table that was worked out by hand, and worksheets."""

from PySide6.QtWidgets import QMenu, QWidget

from gridlab import classroom
from gridlab.classroom.worksheets import worksheet_paths
from gridlab.engine.settings import SEED
from gridlab.errors import Error
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.paths import FileKind
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.messages import agrees, tell
from gridlab.gui.waiting import in_background
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.setting import Setting

_WORKSHEETS = [paths.PDF, FileKind("Markdown", ".md")]


class Papers(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu) -> None:
        super().__init__(workspace, parent)
        self._typed: list[str] = []
        """The fields of Check a Table, as they were left on this world."""
        self._document.changed.connect(lambda opened: self._typed.clear() if opened else None)
        menu.addSeparator()
        self._add(menu, "Check a Table…", self._check_table)
        self._add(menu, "Worksheet…", self._worksheet)

    def _check_table(self) -> None:
        source, (algorithm, given) = self._document.source, self._workspace.choice

        def check(text: str) -> None:
            count = Setting("Sweeps", "", "", None, int, 0).check(sweeps.text() or None) if planner else None
            name = algorithm.name if count is not None or "replay" in given else None
            settings = given | {"sweeps": count}
            if planner and given.get("init", 0) == 0:
                settings |= {"init": None, "seed": SEED.check(seed.text() or 0)}
            if name is None:  # the exact answer
                policy = given.get("policy", "painted") if algorithm.predicts else None
                settings = {"gamma": given.get("gamma"), "policy": policy}
            verdict = in_background(dialog, "Checking…", lambda: classroom.check_table(text, source, name, **settings))
            if not verdict.passed:
                raise Error(verdict.text)
            tell(self._parent, "Check a Table", verdict.text)

        def keep() -> None:
            self._typed = [dialog.text, sweeps.text(), seed.text()]

        if not algorithm.recorded:
            raise Error("Pick a built-in algorithm to check a table against.")
        planner = algorithm.kind == "planning"
        about = (
            "Type your values or arrows laid out like the grid, with # on walls, "
            "or action values such as Q((0,1), right) = 0.5."
        )
        text = ""
        if not self._document.world:
            about = "After each state, type its value or its best action. Or type lines such as Q(state, action) = 0.5."
            text = "".join(
                f"{source.space.name(state)} = \n" for state in range(source.shape[0] * (source.shape[0] <= 30))
            )
        text, *numbers = self._typed or [text, "", ""]
        dialog = TypedTable(self._parent, "Check a Table", "Check", about, text, check)
        sweeps = dialog.entry(f"Sweeps of {algorithm.name}", numbers[0], "none: the exact answer")
        seed = dialog.entry("Seed of the worksheet", numbers[1], "none: all values start at 0")
        dialog.finished.connect(keep)
        dialog.fields.setRowVisible(sweeps, planner)
        dialog.fields.setRowVisible(seed, planner and given.get("init", 0) == 0)
        dialog.fault.setFont(dialog.editor.font())  # a verdict's table lines up
        dialog.open()

    def _worksheet(self) -> None:
        advised = ""

        def write() -> None:
            nonlocal advised
            from gridlab.gui.pdf import write_worksheet

            number = Setting("The count", "", "", None, int, 1).check(count.text() or None)
            keep, who = start.currentIndex() == 1, students.text().strip()
            source, (algorithm, given) = self._document.source, self._workspace.choice
            settings = {"init": 0} | given if keep else {k: v for k, v in given.items() if k != "init" or v != 0}

            def work(lab: Lab, _: object) -> classroom.Worksheet | classroom.ClassSet | None:
                if lab.active and who:
                    return classroom.class_set(source, algorithm, who, number, lab.check, **settings)
                return classroom.worksheet(lab.active, number, keep) if lab.active else None

            sheet = self._workspace.job("Working out the key…", work)
            if sheet is None:
                raise Error("This algorithm cannot run here. The note beside the grid says why.")
            if sheet.advice and sheet.advice != advised:
                advised = sheet.advice
                raise Error(f"{sheet.advice} Press Export again to write it all the same.")
            name = f"{self._document.source.name} worksheet"
            if chosen := paths.to_write(form, "Worksheet", name, _WORKSHEETS, Kind.WORKSHEET):
                _, key = worksheet_paths(chosen.path)
                if not key.exists() or agrees(form, f"Replace {key.name}?"):
                    names = (path.name for path in write_worksheet(sheet, chosen.path))
                    self._workspace.say("Wrote two files: the exercise {} and its answer key {}.".format(*names))

        def pick_names() -> None:
            if path := paths.to_open(form, "Students' Names", "Names (*.txt *.csv *.tsv *.xlsx)"):
                students.setText(str(path))

        self._workspace.controller.send(Lab.pause)
        about = "An exercise on this world and algorithm, and a second file with its worked key. "
        about += "For a class, each student gets a variant."
        form = Form(self._parent, "Worksheet", "Export…", write, about)
        planner = self._workspace.choice.algorithm.kind == "planning"
        count = form.entry("Sweeps" if planner else "Updates", None, "usually 3" if planner else "usually 6 to 18")
        students = form.entry("Students", None, "a number, or a file of names")
        start = form.picker("Start values", {"drawn": "Chosen for the exercise", "kept": "As in the settings"})
        form.extra_button("Names…", pick_names)
        form.open()
