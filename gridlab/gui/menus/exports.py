"""Tables and figures of what the window shows."""

import functools
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.errors import Error
from gridlab.formats import tables
from gridlab.gui import figures
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.paths import FileKind, Target
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.plots import Plots
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.result import Result, RunResult
from gridlab.runs.run import Run
from gridlab.runs.snapshot import NO_Q

_TABLES = {
    "values": "Values",
    "q": "Action Values",
    "policy": "Policy",
    "curves": "Curves",
    "curves_by_move": "Curves by Move",
    "transitions": "Transitions",
}
_MOST_COPIED = 250_000


class Exports(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, plots: Plots) -> None:
        super().__init__(workspace, parent)
        self._plots, add = plots, self._add
        menu.addSeparator()
        for table, title in _TABLES.items():
            add(menu, f"Export {title}…", functools.partial(self._table, table), "Ctrl+E" * (table == "values"))
        menu.addSeparator()
        add(menu, "Export Picture…", self._picture, "Ctrl+Shift+E")
        add(menu, "Export Plot…", self._plot)
        add(menu, "Export Animation…", self._animation)
        menu.addSeparator()
        add(menu, "Quit", parent.close, "Ctrl+Q")

    def _table(self, table: str) -> None:
        if chosen := self._ask(f"Export {_TABLES[table]}", _TABLES[table], paths.TABLES, tables.KINDS[table]):
            self._write("Writing the table…", chosen, functools.partial(_write_table, table))

    def copy_table(self) -> None:
        """Tabs, and the decimal mark that this computer's spreadsheet expects."""
        table = {"action-values": "q", "policy": "policy"}.get(self._workspace.look.view, "values")
        dialect = tables.clipboard_dialect(QLocale.system().decimalPoint())

        def text(lab: Lab, reporter: Reporter) -> str:
            if lab.task and lab.task.mdp.states > _MOST_COPIED:
                raise Error(f"The clipboard takes up to {_MOST_COPIED:,} cells. Export the table instead.")
            return "".join(_rows(lab, reporter, table, dialect))

        QGuiApplication.clipboard().setText(self._workspace.job("Copying…", text))
        self._workspace.say(f"Copied the {_TABLES[table].lower()}.")

    def _ask(self, title: str, what: str, kinds: list[FileKind], content: Kind = Kind.PICTURE) -> Target | None:
        self._workspace.controller.send(Lab.pause)  # what is written must be what is on the screen
        return paths.to_write(self._parent, title, f"{self._document.source.name} {what}", kinds, content)

    def _write(self, doing: str, target: Target, write: Callable[[Lab, Reporter, Target], None]) -> None:
        self._workspace.job(doing, lambda lab, reporter: write(lab, reporter, target))
        self._workspace.say(f"Wrote {target.path.name}.")

    def _picture(self) -> None:
        if chosen := self._ask("Export Picture", self._workspace.look.view, paths.PICTURES):
            self._write("Drawing…", chosen, _write_picture)

    def _plot(self) -> None:
        self._workspace.controller.send(Lab.pause)
        self._workspace.job("Pausing…", lambda lab, reporter: None)
        self._workspace.show_details()
        charts = self._plots.charts
        if not charts or not charts[0].series:
            raise Error("There is no plot yet.")

        def export(place: int) -> None:
            if chosen := self._ask("Export Plot", charts[place].y_label, paths.PICTURES):
                figures.picture(charts[place], chosen.path)
                self._workspace.say(f"Wrote {chosen.path.name}.")

        if len(charts) == 1:
            return export(0)
        form = Form(self._parent, "Export Plot", "Export…", lambda: export(which.currentIndex()))
        which = form.picker("Plot", dict(enumerate(f"{chart.y_label} by {chart.x_label}" for chart in charts)))
        form.open()

    def _animation(self) -> None:
        if chosen := self._ask("Export Animation", "run", [FileKind("Animated GIF", ".gif")]):
            self._write("Drawing the run…", chosen, _write_animation)


def _write_table(table: str, lab: Lab, reporter: Reporter, target: Target) -> None:
    dialect = target.kind.dialect
    tables.write_rows(target.path, _checked(lab, _rows(lab, reporter, table, dialect)), dialect)


def _write_picture(lab: Lab, reporter: Reporter, target: Target) -> None:
    _check_shown(lab)
    figures.picture(dict(zip(reporter.captions(), reporter.shots(True), strict=True)), target.path, lab.look.view)


def _write_animation(lab: Lab, reporter: Reporter, target: Target) -> None:
    _begun_run(lab)
    figures.animate_runs(dict(zip(reporter.names(), lab.runs, strict=True)), target.path, lab.look.view, lab.look.level)


def _check_shown(lab: Lab) -> None:
    if lab.refusal and (lab.unfinished or not lab.look.exact):  # the runs are still those of the world before
        raise Error(f"There is nothing to export. {lab.refusal.text}")


def _begun_run(lab: Lab) -> Run:
    if lab.active is None or not lab.active.now.step:
        raise Error("Nothing has run yet. Play or step first.")
    return lab.active


def _rows(lab: Lab, reporter: Reporter, table: str, dialect: tables.Dialect) -> Iterator[str]:
    if table in ("transitions", "curves", "curves_by_move"):
        return RunResult(_begun_run(lab)).rows(table, dialect)
    _check_shown(lab)
    shots = reporter.shots(actions=table != "values")
    shot = shots[min(lab.look.active, len(shots) - 1)] if shots else None
    if shot is None or shot.mdp is None or shot.values is None:
        raise Error("There are no values to export. The note on the right says why.")
    if getattr(shot, table) is None:
        raise Error(NO_Q)
    return Result(shot.problem, shot.mdp, shot.values, lambda: shot).rows(table, dialect)


def _checked(lab: Lab, rows: Iterable[str]) -> Iterator[str]:
    for text in rows:
        lab.check()
        yield text
