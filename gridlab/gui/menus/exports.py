"""Tables and figures of what the window shows."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from gridlab.errors import Error
from gridlab.formats import tables
from gridlab.gui import figures
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.gui.widgets import Picker
from gridlab.kinds import Kind
from gridlab.runs import retrace
from gridlab.runs.run import Run
from gridlab.runs.snapshot import NO_Q

if TYPE_CHECKING:
    from gridlab.gui.window import Window

TABLE_KINDS = {"CSV": ".csv", "CSV for Excel, with semicolons and decimal commas": ".csv"}
_TABLES = {
    "values": "Values",
    "q": "Action Values",
    "policy": "Policy",
    "curves": "Curves",
    "transitions": "Transitions",
}
_MOST_COPIED = 250_000


class Exports:
    def __init__(self, window: "Window", menu: QMenu) -> None:
        self._window = window
        add = window.commands.add
        menu.addSeparator()
        for table, title in _TABLES.items():
            add(menu, f"Export {title}…", lambda table=table: self.table(table), "Ctrl+E" * (table == "values"))
        menu.addSeparator()
        add(menu, "Export Picture…", self._picture, "Ctrl+Shift+E")
        add(menu, "Export Plot…", self._plot)
        add(menu, "Export Animation…", self._animation)
        menu.addSeparator()
        add(menu, "Quit", window.close, "Ctrl+Q")

    def table(self, table: str) -> None:
        if chosen := self._ask(f"Export {_TABLES[table]}", _TABLES[table], TABLE_KINDS, tables.KINDS[table]):
            dialect = tables.dialect_for("Excel" in chosen[1])

            def write(lab: Lab, reporter: Reporter) -> None:
                tables.write_rows(chosen[0], _checked(lab, _rows(lab, reporter, table, dialect)), dialect)

            self._window.job("Writing the table…", write)
            self._window.say(f"Wrote {chosen[0].name}.")

    def copy_table(self) -> None:
        """Tabs, and the decimal mark that this computer's spreadsheet expects."""
        table = {"action-values": "q", "policy": "policy"}.get(self._window.look.view, "values")
        dialect = tables.clipboard_dialect(QLocale.system().decimalPoint())

        def text(lab: Lab, reporter: Reporter) -> str:
            if lab.task and lab.task.mdp.states > _MOST_COPIED:
                raise Error(f"The clipboard takes up to {_MOST_COPIED:,} cells. Export the table instead.")
            return "".join(_rows(lab, reporter, table, dialect))

        QGuiApplication.clipboard().setText(self._window.job("Copying…", text))
        self._window.say(f"Copied the {_TABLES[table].lower()}.")

    def _ask(self, title: str, what: str, kinds: dict[str, str], content: Kind = Kind.PICTURE) -> Any:
        self._window.controller.send(Lab.pause)  # what is written must be what is on the screen
        return paths.to_write(self._window, title, f"{self._window.document.source.name} {what}", kinds, content)

    def _picture(self) -> None:
        window = self._window
        if chosen := self._ask("Export Picture", window.look.view, paths.PICTURES):

            def draw(lab: Lab, reporter: Reporter) -> None:
                _check_shown(lab)
                figures.picture(
                    dict(zip(reporter.captions(), reporter.shots(True), strict=True)), chosen[0], lab.look.view
                )

            window.job("Drawing…", draw)
            window.say(f"Wrote {chosen[0].name}.")

    def _plot(self) -> None:
        window = self._window
        window.controller.send(Lab.pause)
        window.job("Pausing…", lambda lab, reporter: None)
        window.show_details()
        charts = window.plots.charts
        if not charts or not charts[0].series:
            raise Error("There is no plot yet.")

        def export(place: int) -> None:
            if chosen := self._ask("Export Plot", charts[place].y_label, paths.PICTURES):
                figures.picture(charts[place], chosen[0])
                window.say(f"Wrote {chosen[0].name}.")

        if len(charts) == 1:
            return export(0)
        form, which = Form(window, "Export Plot", "Export…", lambda: export(which.currentIndex())), Picker("Plot")
        which.addItems([f"{chart.y_label} by {chart.x_label}" for chart in charts])
        form.fields.addRow("Plot", which)
        form.open()

    def _animation(self) -> None:
        if chosen := self._ask("Export Animation", "run", {"Animated GIF": ".gif"}):

            def draw(lab: Lab, reporter: Reporter) -> None:
                begun_run(lab)
                figures.animate_runs(
                    dict(zip(reporter.names(), lab.runs, strict=True)), chosen[0], lab.look.view, lab.look.level
                )

            self._window.job("Drawing the run…", draw)
            self._window.say(f"Wrote {chosen[0].name}.")


def _check_shown(lab: Lab) -> None:
    if lab.refusal and not lab.look.exact:  # the runs are still those of the world before
        raise Error(f"There is nothing to export. {lab.refusal.text}")


def begun_run(lab: Lab) -> Run:
    if lab.active is None or not lab.active.now.step:
        raise Error("Nothing has run yet. Play or step first.")
    return lab.active


def _rows(lab: Lab, reporter: Reporter, table: str, dialect: tables.Dialect) -> Iterator[str]:
    if table == "transitions":
        return retrace.transitions(begun_run(lab), dialect)
    if table == "curves":
        run = begun_run(lab)
        iterations, curves = run.curves.table(run.now.iteration)
        return tables.curve_rows(
            run.units[1], iterations, {name: curves[name] for name in run.process.algorithm.curves[1:]}, dialect
        )
    _check_shown(lab)
    shots = reporter.shots(actions=table != "values")
    shot = shots[min(lab.look.active, len(shots) - 1)] if shots else None
    if shot is None or shot.mdp is None or shot.values is None:
        raise Error("There are no values to export. The note beside the grid says why.")
    if table == "values":
        return tables.value_rows(shot.mdp.laid_out(shot.values), dialect)
    if getattr(shot, table) is None:
        raise Error(NO_Q)
    return tables.action_rows(shot.mdp, getattr(shot, table), dialect)


def _checked(lab: Lab, rows: Iterable[str]) -> Iterator[str]:
    for text in rows:
        lab.check()
        yield text
