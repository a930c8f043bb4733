"""Work on paper: marking a table that was worked out by hand, and worksheets."""

from PySide6.QtWidgets import QMenu, QWidget

from gridlab import classroom
from gridlab.classroom.worksheets import worksheet_paths
from gridlab.errors import Error
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.paths import FileKind
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import tell
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.setting import Setting

_WORKSHEETS = [paths.PDF, FileKind("Markdown", ".md")]


class Papers(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu) -> None:
        super().__init__(workspace, parent)
        menu.addSeparator()
        self._add(menu, "Check a Table…", self._check_table)
        self._add(menu, "Worksheet…", self._worksheet)

    def _check_table(self) -> None:
        source, (algorithm, given) = self._document.source, self._workspace.choice

        def check(text: str) -> None:
            count = Setting("Sweeps", "", "", None, int, 0).check(sweeps.text() or None) if planner else None
            name = algorithm.name if count is not None or "replay" in given else None
            settings = given | {"sweeps": count}
            if name is None:  # the exact answer
                policy = given.get("policy", "painted") if algorithm.predicts else None
                settings = {"gamma": given.get("gamma"), "policy": policy}
            verdict = in_background(dialog, "Checking…", lambda: classroom.check_table(text, source, name, **settings))
            if not verdict.passed:
                raise Error(verdict.text)
            tell(self._parent, "Check a Table", verdict.text)

        if not algorithm.recorded:
            raise Error("Pick a built-in algorithm to check a table against.")
        planner = algorithm.kind == "planning"
        about = "Type the values that you worked out for this world, laid out like the grid, with # on walls."
        text = ""
        if not self._document.world:
            about = "Type the values that you worked out, a line for each state: its name, then its value."
            text = "".join(
                f"{source.space.name(state)} = \n" for state in range(source.shape[0] * (source.shape[0] <= 30))
            )
        dialog = TypedTable(self._parent, "Check a Table", "Check", about, text, check)
        sweeps = dialog.entry(f"Sweeps of {algorithm.name}", None, "none: the exact answer")
        dialog.fields.setRowVisible(sweeps, planner)
        dialog.open()

    def _worksheet(self) -> None:
        advised = ""

        def write() -> None:
            nonlocal advised
            from gridlab.gui.pdf import write_worksheet

            number = Setting("The count", "", "", None, int, 1).check(count.text() or None)
            sheet = self._workspace.job(
                "Working out the key…", lambda lab, _: lab.active and classroom.worksheet(lab.active, number)
            )
            if sheet is None:
                raise Error("This algorithm cannot run here. The note beside the grid says why.")
            if sheet.advice and sheet.advice != advised:
                advised = sheet.advice
                raise Error(f"{sheet.advice} Press Export again to write it all the same.")
            name = f"{self._document.source.name} worksheet"
            if chosen := paths.to_write(form, "Worksheet", name, _WORKSHEETS, Kind.WORKSHEET):
                _, key = worksheet_paths(chosen.path)
                if not key.exists() or paths.agrees(form, f"Replace {key.name}?"):
                    names = (path.name for path in write_worksheet(sheet, chosen.path))
                    self._workspace.say("Wrote {} and {}.".format(*names))

        self._workspace.controller.send(Lab.pause)
        about = "An exercise on this world and algorithm, and its key with the worked arithmetic."
        form = Form(self._parent, "Worksheet", "Export…", write, about)
        planner = self._workspace.choice.algorithm.kind == "planning"
        count = form.entry("Sweeps" if planner else "Updates", None, "a few")
        form.open()
