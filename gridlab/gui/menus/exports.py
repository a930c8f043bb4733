"""Tables and figures of what the window shows."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.charts import Chart
from gridlab.engine.actor.learner import PolicyGradient
from gridlab.errors import Error
from gridlab.experiments import Setup
from gridlab.formats import tables
from gridlab.gui import figures
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.figure import Figure, FigureDialog
from gridlab.gui.dialogs.paths import FileKind, Target
from gridlab.gui.drawing.diagram import fits
from gridlab.gui.drawing.moments import Strip, last_index, strip_of, usual_strip
from gridlab.gui.drawing.pages import drawable
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.plots import Plots
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.result import Result, RunResult
from gridlab.runs.choice import captions
from gridlab.runs.features import has_features, values_have_features
from gridlab.runs.run import Run
from gridlab.runs.snapshot import NO_Q, Snapshot, view_title

_TABLES = {
    "values": "Values",
    "q": "Action Values",
    "policy": "Policy",
    "curves": "Curves",
    "curves_by_move": "Curves by Move",
    "transitions": "Transitions",
    "weights": "Weights",
    "actor_weights": "Actor’s Weights",
}
_MOST_COPIED = 250_000


class Exports(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, plots: Plots) -> None:
        super().__init__(workspace, parent)
        self._plots, add = plots, self._add
        self._title: str | None = None
        workspace.document.changed.connect(self._follow_world)
        menu.addSeparator()
        for table, title in _TABLES.items():
            action = add(
                menu, f"Export {title}…", functools.partial(self._table, table), "Ctrl+E" * (table == "values")
            )
            menu.aboutToShow.connect(lambda action=action, table=table: action.setVisible(self._has(table)))
        menu.addSeparator()
        add(menu, "Export Picture…", self._picture, "Ctrl+Shift+E")
        add(menu, "Export Plot…", self._plot)
        add(menu, "Export Animation…", self._animation)
        add(menu, "Export Web Page…", self._page)
        menu.addSeparator()
        add(menu, "Quit", parent.close, "Ctrl+Q")

    def follow_setup(self, setup: Setup | None) -> None:
        """A page is named after the lesson that is open."""
        self._title = setup.title if setup and setup.title else None

    def _follow_world(self, opened: bool) -> None:
        self._title = None if opened else self._title

    def _has(self, table: str) -> bool:
        """Only runs with features have weights."""
        choice, source = self._workspace.choice, self._workspace.document.source
        if table == "actor_weights":
            return isinstance(choice.algorithm, PolicyGradient) and has_features(*choice, source)
        return table != "weights" or values_have_features(*choice, source)

    def _table(self, table: str) -> None:
        layers = self._workspace.layers
        layer, held = layers.current, layers.suffix * (table in ("values", "q", "policy"))
        if len(choices := self._workspace.choices) > 1:  # or it would be a guess whose table this is
            held += f" of {captions(choices, short=True)[self._workspace.active]}"
        what = _TABLES[table] + held
        if chosen := self._ask(f"Export {what}", what, paths.TABLES, tables.KINDS[table]):
            self._write("Writing the table…", chosen, functools.partial(_write_table, table, layer))
            if held:
                self._workspace.say(f"Wrote the {_TABLES[table].lower()}{held} to {chosen.path.name}.")

    def copy_table(self) -> None:
        """Tabs, and the decimal mark that this computer's spreadsheet expects."""
        table = {"action-values": "q", "policy": "policy"}.get(self._workspace.look.view, "values")
        dialect = tables.clipboard_dialect(QLocale.system().decimalPoint())
        layer, held = self._workspace.layers.current, self._workspace.layers.suffix

        def text(lab: Lab, reporter: Reporter) -> str:
            if lab.task and lab.task.mdp.space.layer_size > _MOST_COPIED:
                raise Error(f"The clipboard takes up to {_MOST_COPIED:,} cells. Export the table instead.")
            return "".join(_rows(lab, reporter, table, layer, dialect))

        QGuiApplication.clipboard().setText(self._workspace.job("Copying…", text))
        self._workspace.say(f"Copied the {_TABLES[table].lower()}{held}.")

    def _ask(self, title: str, what: str, kinds: list[FileKind], content: Kind = Kind.PICTURE) -> Target | None:
        self._workspace.controller.send(Lab.pause)  # what is written must be what is on the screen
        return paths.to_write(self._parent, title, f"{self._document.source.name} {what}", kinds, content)

    def _at_rest(self, read: Callable[[Lab, Reporter], Any]) -> Any:
        self._workspace.controller.send(Lab.pause)
        return self._workspace.job("Pausing…", read)

    def _write(self, doing: str, target: Target, write: Callable[[Lab, Reporter, Target], None]) -> None:
        self._workspace.job(doing, lambda lab, reporter: write(lab, reporter, target))
        self._workspace.say(f"Wrote {target.path.name}.")

    @property
    def _fixed_layers(self) -> tuple[int, ...]:
        """For figures of several moments: a layer that was picked stays, and otherwise the figure chooses."""
        layers = self._workspace.layers
        return (layers.current,) * layers.picked

    def _picture(self) -> None:
        workspace, name = self._workspace, self._document.source.name
        shots, unit, moments = self._at_rest(_shown)
        view, frame, layers = workspace.look.view, workspace.controller.frame, self._fixed_layers
        shots = {caption: replace(shot, layers=workspace.layers.shown) for caption, shot in shots.items()}
        offered = [Figure(f"{view_title(view)}, as shown", f"{name} {view}", lambda _: shots, True)] * bool(shots)

        def strip(typed: str) -> Strip:
            return workspace.job(
                "Going over the run…",
                lambda lab, reporter: strip_of(_named(lab, reporter), lab.look.level, typed, layers),
            )

        if shots and moments:
            offered.append(Figure(f"Strip of {unit}s", f"{name} {unit}s", strip, True, unit, moments))
        if (told := frame and frame.explanation) and told.diagram and fits(told.diagram):
            offered.append(Figure("Backup diagram", f"{name} backup", lambda _: told))
        if not offered:
            raise Error(figures.UNDRAWABLE)
        FigureDialog(self._parent, workspace, "Export Picture", offered).open()

    def _plot(self) -> None:
        self._at_rest(lambda lab, reporter: None)
        self._workspace.show_details()
        charts = self._plots.charts
        if not charts or not charts[0].series:
            raise Error("There is no plot yet.")

        def figure(chart: Chart) -> Figure:
            name = f"{self._document.source.name} {chart.y_label}"
            return Figure(f"{chart.y_label} by {chart.x_label}", name, lambda _: chart)

        FigureDialog(self._parent, self._workspace, "Export Plot", list(map(figure, charts))).open()

    def _animation(self) -> None:
        if chosen := self._ask("Export Animation", "run", [FileKind("Animated GIF", ".gif")]):
            self._write("Drawing the run…", chosen, functools.partial(_write_animation, None, self._fixed_layers))

    def _page(self) -> None:
        self._at_rest(lambda lab, reporter: _begun_run(lab))
        if chosen := self._ask("Export Web Page", "run", [FileKind("Web page", ".html")], Kind.PAGE):
            self._write(
                "Drawing the run…", chosen, functools.partial(_write_animation, self._title, self._fixed_layers)
            )


def _write_table(table: str, layer: int, lab: Lab, reporter: Reporter, target: Target) -> None:
    dialect = target.kind.dialect
    tables.write_rows(target.path, _checked(lab, _rows(lab, reporter, table, layer, dialect)), dialect)


def _shown(lab: Lab, reporter: Reporter) -> tuple[dict[str, Snapshot], str, str]:
    """What can be drawn of the screen; and the unit and usual moments of a strip, if the runs have come far enough."""
    _check_shown(lab)
    shots = dict(zip(reporter.captions(), reporter.shots(True), strict=True))
    shots = {caption: shot.routed(lab.look.state) for caption, shot in shots.items() if drawable(shot.problem)}
    if not lab.runs or not last_index(lab.runs, lab.look.level):
        return shots, "", ""
    return shots, lab.runs[0].unit_at(lab.look.level), ", ".join(map(str, usual_strip(lab.runs, lab.look.level)))


def _named(lab: Lab, reporter: Reporter) -> dict[str, Run]:
    return dict(zip(reporter.names(), lab.runs, strict=True))


def _write_animation(title: str | None, layers: tuple[int, ...], lab: Lab, reporter: Reporter, target: Target) -> None:
    _begun_run(lab)
    figures.animate_runs(_named(lab, reporter), target.path, lab.look.view, lab.look.level, title=title, layers=layers)


def _check_shown(lab: Lab) -> None:
    if lab.refusal and (lab.unfinished or not lab.look.exact):  # the runs are still those of the world before
        raise Error(f"There is nothing to export. {lab.refusal.text}")


def _begun_run(lab: Lab) -> Run:
    if lab.active is None or not lab.active.now.step:
        raise Error("Nothing has run yet. Play or step first.")
    return lab.active


def _rows(lab: Lab, reporter: Reporter, table: str, layer: int, dialect: tables.Dialect) -> Iterator[str]:
    if table in ("transitions", "curves", "curves_by_move"):
        return RunResult(_begun_run(lab)).rows(table, dialect)
    _check_shown(lab)
    if table in ("weights", "actor_weights") and lab.active:
        return RunResult(lab.active).rows(table, dialect)
    shots = reporter.shots(actions=table != "values")
    shot = shots[min(lab.look.active, len(shots) - 1)] if shots else None
    if shot is None or shot.mdp is None or shot.values is None:
        raise Error("There are no values to export. The note on the right says why.")
    if getattr(shot, table) is None:
        raise Error(NO_Q)
    return Result(shot.problem, shot.mdp, shot.values, lambda: shot).layer(layer).rows(table, dialect)


def _checked(lab: Lab, rows: Iterable[str]) -> Iterator[str]:
    for text in rows:
        lab.check()
        yield text
