"""The main window. It only assembles the parts and passes messages between them."""

import dataclasses
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QDockWidget, QMainWindow, QWidget

from gridlab.formats.world_file import BUILT_IN, read_world
from gridlab.gui import theme
from gridlab.gui.dialogs.paths import preferences
from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.editor.document import Document
from gridlab.gui.editor.editor import Editor
from gridlab.gui.engine.controller import Controller
from gridlab.gui.engine.frame import Frame, Look
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.edit import Editing
from gridlab.gui.menus.experiments import Experiments
from gridlab.gui.menus.exports import Exports
from gridlab.gui.menus.files import Files
from gridlab.gui.menus.running import Running
from gridlab.gui.menus.teaching import Teaching
from gridlab.gui.menus.view import Viewing
from gridlab.gui.opening import Found
from gridlab.gui.panels.algorithms import AlgorithmPanel
from gridlab.gui.panels.explain import ExplainPanel
from gridlab.gui.panels.lesson import LessonPanel
from gridlab.gui.panels.notes import Notes
from gridlab.gui.panels.plots import Plots
from gridlab.gui.panels.rules import Rules
from gridlab.gui.panels.stage import Stage
from gridlab.gui.panels.status import Status
from gridlab.gui.panels.toolbox import Toolbox
from gridlab.gui.waiting import wait_for
from gridlab.gui.widgets import FAULTS, Button, column, holding, reason, row, scrolling, tell
from gridlab.problems.grid.tile import GOAL
from gridlab.runs.diagnoses import Cure

Area = Qt.DockWidgetArea
_DETAILS = 0.15
"""Seconds between redrawings of the plots and the explanation, while frames come faster than anyone can read."""


class Window(QMainWindow):
    def __init__(self, found: Found, source: Any = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.theme, self.look = theme.LIGHT, Look()
        self._detailed_at = 0.0
        self._frame: Frame | None = None
        self._details = QTimer(self, singleShot=True)
        self._details.timeout.connect(self.show_details)
        self.document, self.controller, self.commands = Document(self), Controller(self), Commands(self)
        self.editor = Editor(self.document)
        self._make_menus()
        self._make_panels()
        self._connect()
        self.restyle()
        self._restore_layout()
        self.document.open(read_world(BUILT_IN / "lecture.toml"))  # what stays if the import of a map is cancelled
        self._follow_choices()
        self.files.use(found, source)
        self.stage.grid.setFocus()
        QTimer.singleShot(0, self, self._begin)

    def _begin(self) -> None:
        """Once the window is up."""
        self.controller.start()
        self.files.offer_unsaved()

    # Assembly

    def _make_menus(self) -> None:
        names = ("&File", "&Edit", "&World", "&Run", "&View", "&Lessons", "&Teach", "&Help")
        file, edit, world, run, self._view_menu, lessons, teach, help = map(self.menuBar().addMenu, names)
        self.files, self.exports = Files(self, file), Exports(self, file)
        self.editing, self.running = Editing(self, edit, world), Running(self, run)
        self.viewing, self.teaching = Viewing(self, self._view_menu, help), Teaching(self, teach)
        self.experiments = Experiments(self, run, lessons)

    def _make_panels(self) -> None:
        self.stage, self.plots = Stage(self.editor, self.commands), Plots()
        self.toolbox, self.rules = Toolbox(self.editor, self.commands, self.editing.edit_tile), Rules(self.editor)
        self.algorithms, self.lesson, self.notes, self.explain = (
            AlgorithmPanel(),
            LessonPanel(),
            Notes(),
            ExplainPanel(),
        )
        self.status = Status(self.stage.grid, self.controller)
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self._painting = holding(column(self.toolbox, self.rules, spacing=12))
        gallery = row(Button.of(self.commands["Gallery…"], words=True), None)
        self.commands["Gallery…"].setIconText("Other worlds…")
        right = self.lesson, self.algorithms, self.notes, self.teaching.panel, self.explain
        self.docks = {
            "Paint": self._dock(
                "Paint", Area.LeftDockWidgetArea, scrolling(column(self._painting, None, gallery, margin=10))
            ),
            "Algorithm": self._dock("Algorithm", Area.RightDockWidgetArea, scrolling(column(*right, None, margin=10))),
            "Plots": self._dock("Plots", Area.BottomDockWidgetArea, self.plots),
        }
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)

    def _dock(self, name: str, area: Area, content: QWidget) -> QDockWidget:
        dock = QDockWidget(f"{name} Panel", self)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        self._view_menu.addAction(dock.toggleViewAction())
        return dock

    def _connect(self) -> None:
        grid, transport, send = self.stage.grid, self.stage.transport, self.controller.send
        self.controller.framed.connect(self._show_frame)
        self.controller.failed.connect(self._show_failure)
        self.document.failed.connect(self._show_failure)
        self.document.changed.connect(self._follow_world)
        self.document.undo.cleanChanged.connect(self.show_title)
        self.files.recovery.reported.connect(self._show_recovery)
        self.algorithms.changed.connect(self._follow_choices)
        self.algorithms.activated.connect(self._follow_active)
        self.algorithms.replay_wanted.connect(self.running.ask_replay)
        self.stage.selected.connect(self._follow_selection)
        self.explain.shifted.connect(lambda by: self.set_look(shift=self.look.shift + by))
        self.explain.any_cell.clicked.connect(lambda: self.editor.select(None))
        self.notes.cured.connect(self._cure)
        self.rules.dragged.connect(self._show_effect)
        grid.zoomed.connect(lambda: self.set_look(detail=grid.detailed))
        grid.driven.connect(self.running.steer)
        transport.level_chosen.connect(lambda level: self.set_look(level=level))
        transport.rate_chosen.connect(lambda rate: send(Lab.set_rate, rate))
        transport.sought.connect(self.running.seek)

    def restyle(self) -> None:
        self.theme = theme.DARK if self.commands["Dark Theme"].isChecked() else theme.LIGHT
        points = max(QApplication.font().pointSizeF(), 9) * (1.4 if self.commands["Presentation"].isChecked() else 1)
        text = points * self.logicalDpiY() / 72
        theme.apply(self, self.theme, points)
        self.setWindowIcon(tile_thumbnail(GOAL, theme.LIGHT))
        self.commands.restyle(self.theme)
        self.toolbox.restyle(self.theme)
        self.stage.puzzle.tiles.theme = self.theme
        for part in (self.stage.grid, self.plots, self.explain):
            part.restyle(self.theme, text)
        self.docks["Paint"].setMinimumWidth(int(text * 19.5))
        self.docks["Algorithm"].setMinimumWidth(int(text * 21))

    def size_docks(self) -> None:
        left, right, bottom = self.docks.values()
        wide = min(max(right.minimumWidth() * 1.42, self.width() * 0.24), self.width() * 0.36)
        self.resizeDocks([left, right], [left.minimumWidth(), int(wide)], Qt.Orientation.Horizontal)
        self.resizeDocks([bottom], [int(self.height() * 0.25)], Qt.Orientation.Vertical)

    def _restore_layout(self) -> None:
        room = self.screen().availableGeometry()
        self.resize(min(room.width() - 8, 1560), min(room.height() - 40, 940))
        geometry, state = (preferences().value(key) for key in ("geometry", "layout"))
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        if not (isinstance(state, QByteArray) and self.restoreState(state)):
            self.size_docks()

    # For the menus

    def say(self, text: str) -> None:
        self.stage.toast.say(text)

    def set_look(self, **changes: Any) -> None:
        if any(choice.algorithm in self.algorithms.own.values() for choice in self.algorithms.choices):
            changes["level"] = 1  # a student's code has no smaller step than a yield
        if (look := dataclasses.replace(self.look, **changes)) != self.look:
            self.look = look
            self.controller.send(Lab.set_look, look)

    def job(self, doing: str, work: Callable[[Lab, Reporter], Any]) -> Any:
        self.controller.start()
        return wait_for(self, doing, self.controller.job(work), self.controller.cancel_job)

    def show_title(self) -> None:
        document = self.document
        name = document.source.name[:80] + (f" ({document.path.name})" if document.path else "")
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – GridLab")
        self.setWindowModified(document.modified)

    # From the panels to the worker

    def _follow_world(self, opened: bool) -> None:
        self.controller.send(Lab.set_world, self.document.source, opened, overtakes=True)
        self.show_title()
        if (
            self.editor.stroke
            and self.editor.brush.layer == "policy"
            and self.algorithms.choice.settings.get("policy", "painted") != "painted"
        ):
            self.algorithms.set({"policy": None})  # or the arrows would have no effect
        if opened:
            self._show_frame(Frame(self.look))  # nothing of the last world may stay while this one is prepared
            self.lesson.hide()
            self._painting.setVisible(self.document.world is not None)
            if any("replay" in choice.settings for choice in self.algorithms.choices):
                self.algorithms.set({"replay": None}, everywhere=True)
            self._follow_active(self.algorithms.active)

    def _follow_choices(self) -> None:
        self.controller.send(Lab.set_choices, tuple(self.algorithms.choices), overtakes=True)

    def _follow_active(self, place: int) -> None:
        self.set_look(active=place, shift=0)
        self.teaching.follow_choice()
        names = [{setting.name for setting in choice.algorithm.settings} for choice in self.algorithms.choices]
        has_q = any(choice.algorithm.has_q for choice in self.algorithms.choices)
        self.stage.offer_views(any("replay" in one for one in names), any("lam" in one for one in names), has_q)

    def _follow_selection(self, state: int | None) -> None:
        self.set_look(state=state, shift=0)
        self.explain.any_cell.setVisible(self.editor.cursor is not None)
        if state is None and self.plots.page == "cell":
            self.plots.turn_to("curves")
        elif state is not None and self.plots.page == "curves" and self.document.world:
            self.plots.turn_to("cell")

    def _show_effect(self) -> None:
        """A rule is dragged. Unless a run is there to adapt, the exact solution shows what that does."""
        frame = self.controller.frame
        if not (frame and frame.begun):
            self.commands["Show Exact Solution"].setChecked(True)

    def _cure(self, cure: Cure) -> None:
        if cure.settings:
            self.algorithms.set(cure.settings)
        if cure.rules and self.document.world:
            self.editor.change(cure.label, lambda world: world.replace(**cure.rules))
        elif "gamma" in cure.rules:
            self.algorithms.set(cure.rules)
        if cure.brush:
            self.editor.take_brush(cure.brush)

    # From the worker to the panels

    def _show_frame(self, frame: Frame) -> None:
        if frame.source is not None and frame.source.shape != self.document.source.shape:
            return
        self._frame = frame
        self.stage.show_frame(frame, self.controller.current)
        self.running.show_frame(frame)
        self.status.refresh()
        wait = self._detailed_at + _DETAILS - time.monotonic()
        if wait <= 0 or (self.controller.idle and self.editor.stroke is None):
            self.show_details()
        elif not self._details.isActive():
            self._details.start(int(wait * 1000))

    def show_details(self) -> None:
        self._details.stop()
        if frame := self._frame:
            self.notes.show_frame(frame)
            self.explain.show_explanation(frame.explanation)
            self.teaching.show_frame(frame)
            self.plots.show_frame(frame)
        self._detailed_at = time.monotonic()

    def _show_recovery(self, fault: str) -> None:
        self.files.warn(fault and f"Save your work: the copy that would outlive a crash cannot be kept. {fault}")

    def _show_failure(self, problem: Exception) -> None:
        if isinstance(problem, FAULTS):
            self.say(reason(problem))
        else:
            sys.excepthook(type(problem), problem, problem.__traceback__)

    def report_bug(self, kind: type[BaseException], problem: BaseException, trace: Any) -> None:
        """An error that nobody expected. The world stays as it is, and one message is enough."""
        if isinstance(problem, MemoryError):
            return self.say(reason(problem))
        details = "".join(traceback.format_exception(kind, problem, trace))
        print(details, file=sys.stderr)
        if not any(box.isVisible() and box.windowTitle() == "Unexpected Error" for box in self.findChildren(QDialog)):
            text = (
                f"Something went wrong inside GridLab ({kind.__name__}). Your world is unchanged, and you can save it."
            )
            tell(self, "Unexpected Error", text, details)

    # Qt's events

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # wherever the focus is
            self.stage.grid.keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        QTimer.singleShot(0, self, lambda: self.commands.attempt(lambda: self.files.open(path)))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isVisible():
            return self.controller.shut_down()
        if not self.files.may_discard():
            return event.ignore()
        self.commands["Presentation"].setChecked(False)
        preferences().setValue("geometry", self.saveGeometry())
        preferences().setValue("layout", self.saveState())
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self.hide()
        self.experiments.close()
        self.files.close()
        self.controller.shut_down()
