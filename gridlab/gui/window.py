"""The main window. It only builds the parts and connects them."""

import sys
import traceback
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from gridlab.errors import printable
from gridlab.experiments.steps import Step
from gridlab.explain.arithmetic import Number
from gridlab.formats.world_file import BUILT_IN, read_world
from gridlab.gui import theme
from gridlab.gui.diagram.panel import DiagramPanel
from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.layout import Layout
from gridlab.gui.lessons.course import Course
from gridlab.gui.lessons.scenery import Scenery
from gridlab.gui.menus.classes import Classes
from gridlab.gui.menus.edit import Editing
from gridlab.gui.menus.experiments import Experiments
from gridlab.gui.menus.exports import Exports
from gridlab.gui.menus.files import Files
from gridlab.gui.menus.help import Help
from gridlab.gui.menus.papers import Papers
from gridlab.gui.menus.running import Running
from gridlab.gui.menus.teaching import Teaching
from gridlab.gui.menus.unsaved import Unsaved
from gridlab.gui.menus.view import Viewing
from gridlab.gui.menus.world import Building
from gridlab.gui.messages import attempt, reason, tell
from gridlab.gui.opening import Found
from gridlab.gui.panels.algorithms import AlgorithmPanel
from gridlab.gui.panels.assignment import AssignmentCard
from gridlab.gui.panels.explain import ExplainPanel
from gridlab.gui.panels.lesson import LessonPanel
from gridlab.gui.panels.notes import Notes
from gridlab.gui.panels.parameters import Parameters
from gridlab.gui.panels.plots import Plots
from gridlab.gui.panels.practice import Practice
from gridlab.gui.panels.rules import Rules
from gridlab.gui.panels.stage import Stage
from gridlab.gui.panels.status import Status
from gridlab.gui.panels.toolbox import Toolbox
from gridlab.gui.widgets import Button, Command, column, holding, label, row
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.tile import GOAL
from gridlab.runs.retrace import origin


class Window(QMainWindow):
    def __init__(self, found: Found, source: Any = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.workspace = workspace = Workspace(self)
        self.document, self.editor, self.controller = workspace.document, workspace.editor, workspace.controller
        self.stage, self.toolbox, self.rules = Stage(workspace), Toolbox(self.editor), Rules(workspace)
        self.algorithms, self.lesson, self.notes = AlgorithmPanel(workspace), LessonPanel(), Notes()
        self.explain, self.plots, self.status = (
            ExplainPanel(),
            Plots(self.editor, workspace.layers),
            Status(self.stage.grid, self.controller),
        )
        self.practice = Practice(workspace, self.stage, self.explain)
        self._make_menus(workspace)
        self._arrange()
        self._connect(workspace)
        self._restyle()
        self.panels.restore()
        self.document.open(read_world(BUILT_IN / "lecture.toml"))  # what stays if the import of a map is cancelled
        workspace.choose(workspace.choices)
        self.files.use(found, source)
        self.stage.page.setFocus()
        QTimer.singleShot(0, self, self._begin)

    def show(self) -> None:
        first = not self.isVisible()
        super().show()
        if first:
            self.experiments.bring_forward()

    def _begin(self) -> None:
        """Once the window is up."""
        self.controller.start()
        self.unsaved.offer()
        self.course.unsaved.offer()

    def _make_menus(self, workspace: Workspace) -> None:
        names = ("&File", "&Edit", "&World", "&Run", "&View", "&Lessons", "&Teach", "&Help")
        file, edit, world, run, self._view_menu, lessons, teach, help = map(self.menuBar().addMenu, names)
        self.files = Files(workspace, self, file)
        self.unsaved = Unsaved(workspace, self, self.files, self.stage.offers)
        self.exports = Exports(workspace, self, file, self.plots)
        self.editing = Editing(workspace, self, edit, self.files, self.exports)
        self.building = Building(workspace, self, world, self.toolbox)
        self.running = Running(workspace, self, run, self.stage, self.practice.switch)
        self.viewing = Viewing(workspace, self, self._view_menu, self.stage)
        self.help = Help(workspace, self, help)
        self.teaching = Teaching(workspace, self, teach, self.files, self.explain)
        self.classes = Classes(workspace, self, teach, self.files)
        self.papers = Papers(workspace, self, teach)
        self.experiments = Experiments(workspace, self, run, self.files, self.plots)
        self.files.runs = self.experiments
        scenery = Scenery(workspace, self.files, self.experiments, self.stage, self.plots, self.practice)
        self.course = Course(scenery, self, lessons, teach, self.lesson)
        self.course.unsaved.recovery.reported.connect(self.unsaved.warn)
        self.status.addPermanentWidget(self.course.invitation)

    def _arrange(self) -> None:
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self._painting = holding(column(self.toolbox, self.rules, spacing=10))
        self.parameters = Parameters(self.workspace)
        self.drawing = DiagramPanel(self.workspace)
        self._name = label(role="title")
        self._name.setMinimumWidth(1)
        world = row(self._name, None, Button("Other worlds…", self.files.gallery.trigger, "link"))
        setup = column(world, self.algorithms, self._painting, self.parameters, self.drawing, None, spacing=8)
        setup.setStretchFactor(self.drawing, 1)
        self.explaining = column(self.explain, self.teaching.panel)
        self.explaining.setStretchFactor(self.explain, 1)
        notes = column(self.notes)
        self.assignment = AssignmentCard(self.document, self.teaching.starter)
        tasks = column(self.assignment, self.lesson)
        self.panels = Layout(self, self._view_menu, tasks, setup, holding(self.explaining), notes, self.plots)
        self.panels.notes.borrow_from(self.explain.area)

    def _connect(self, workspace: Workspace) -> None:
        # This comes after the panels' own connections, so that they know a new world before they get a frame of it.
        self.document.changed.connect(workspace.follow_world)
        self.document.changed.connect(self._follow_world)
        self.document.saved.connect(self._show_title)
        workspace.chosen.connect(self._show_title)
        self.experiments.touched.connect(self._show_title)
        self.document.undo.cleanChanged.connect(self._show_title)
        workspace.chosen.connect(self._name_the_subject)
        workspace.framed.connect(self.status.refresh)
        workspace.detailed.connect(self._show_details)
        self.algorithms.replay_wanted.connect(self.running.ask_replay)
        self.stage.selected.connect(self._follow_selection)
        self.explain.shifted.connect(lambda by: workspace.set_look(shift=workspace.look.shift + by))
        self.explain.any_cell.clicked.connect(lambda: self.stage.select(None))
        self.explain.pointed.connect(self.stage.light)
        self.explain.followed.connect(lambda number: attempt(self, lambda: self._follow_back(number)))
        self.practice.switch.toggled.connect(lambda on: self.panels.right.show() if on else None)
        self.notes.cured.connect(workspace.cure)
        self.files.setup_opened.connect(self.exports.follow_setup)
        self.course.player.stepped.connect(self._bring_into_sight)
        self.course.player.stepped.connect(lambda _: self.exports.follow_setup(self.course.player.lesson))
        self.course.player.stepped.connect(lambda step: self.stage.transport.spell_out(step.reach))
        self.course.player.left.connect(lambda: self.stage.transport.spell_out(None))
        self.viewing.onward.triggered.connect(lambda: attempt(self, lambda: self.course.player.click(1)))
        self.viewing.backward.triggered.connect(lambda: attempt(self, lambda: self.course.player.click(-1)))
        self.viewing.dark.toggled.connect(self._restyle)
        self.viewing.presentation.toggled.connect(self._present)

    # Style and layout

    def _restyle(self) -> None:
        colours = self.workspace.theme = theme.DARK if self.viewing.dark.isChecked() else theme.LIGHT
        points = max(QApplication.font().pointSizeF(), 9)
        points *= self.panels.enlargement if self.viewing.presentation.isChecked() else 1
        text = points * self.logicalDpiY() / 72
        theme.apply(self, colours, points)
        self.setWindowIcon(tile_thumbnail(GOAL, theme.LIGHT))
        for command in self.findChildren(Command):
            command.restyle(colours)
        self.toolbox.restyle(colours)
        self.stage.puzzle.tiles.theme = colours
        for part in (self.stage.grid, self.stage.diagram, self.plots, self.explain, self.practice):
            part.restyle(colours, text)
        self.drawing.sheet.lines.theme = colours
        self.panels.fit(text)

    def _present(self, on: bool) -> None:
        """Large type, without the brushes and the plots. Their keys still work, and the View menu has them."""
        if on:  # first, or the widths to come back to would be those of the large type
            self.panels.present(True)
            self.course.invitation.hide()
            if (part := self.workspace.diagram.part) and part.kind != "state":  # its band would pass for the route's
                self.workspace.diagram.select(None)
        self._name_the_subject()
        self._restyle()
        if not on:
            self.panels.present(False)

    def _name_the_subject(self) -> None:
        """A presentation has no title bar and no set-up to say what is shown."""
        names = " and ".join(dict.fromkeys(choice.algorithm.title for choice in self.workspace.choices))
        subject = f"{names} · {printable(self.document.source.name[:80])}"
        self.status.show_subject(subject * self.viewing.presentation.isChecked())

    # What several panels follow

    def _show_title(self) -> None:
        document = self.document
        name = document.source.name[:80] + (f" ({document.path.name})" if document.path else "")
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – GridLab")
        self._name.setText(printable(document.source.name[:80]))
        self.setWindowModified(self.files.modified)

    def _follow_world(self, opened: bool) -> None:
        self._show_title()
        if opened:
            self._name_the_subject()
            self._painting.setVisible(self.document.world is not None)
            self.drawing.setVisible(self.document.diagram is not None)
            self.panels.fit(wide=self.document.diagram is not None)
        elif (table := self.document.diagram) and (state := self.workspace.look.state) is not None:
            self.explain.show_selection(
                table.space.title(state) if state < table.shape[0] else ""
            )  # it may have been renamed

    def _bring_into_sight(self, step: Step) -> None:
        """The lesson, and the plot and the fields that its step speaks of."""
        presenting = self.viewing.presentation.isChecked()
        (self.panels.right if presenting else self.panels.left).show()
        if presenting or step.plot:
            self.panels.bottom.setVisible(bool(step.plot))
        fields = self.algorithms.fields | self.rules.sliders
        self.panels.setup.verticalScrollBar().setValue(0)
        for name in step.set.keys() & fields.keys():  # once the column has made room for the step
            QTimer.singleShot(50, fields[name], partial(self.panels.setup.ensureWidgetVisible, fields[name], 0))

    def _follow_selection(self, state: int | None) -> None:
        self.workspace.set_look(state=state, shift=0)
        optional = self.document.source.view != "puzzle"  # where a board is always selected
        self.explain.show_selection(self.document.source.space.title(state) if optional and state is not None else "")
        if state is None and self.plots.page == "cell":
            self.plots.turn_to("curves")
        elif state is not None and self.plots.page == "curves" and optional:
            self.plots.turn_to("cell")

    def _follow_back(self, number: Number) -> None:
        """Rewind to the update that made a term, and keep Explain on its state."""
        told, state, source = self.explain.explanation, number.state, self.document.source
        if told is None or told.update is None or state is None or number.role == "reward":
            return
        step = self.workspace.job(
            "Going back over the run…",
            lambda lab, _: lab.active and origin(lab.active, state, number.value, told.update),
        )
        if step is None:
            where = source.space.label(state) if state < source.space.size else "the end of an episode"
            return self.workspace.say(f"No update made that number. It is the start value of {where}.")
        self.workspace.move(Lab.go_to_step, step)
        self.stage.select(state)

    def _show_details(self, frame: Frame) -> None:
        self.notes.show_frame(frame, self.document.source)
        self.explain.show_explanation(self.practice.explanation(frame), frame.playing)
        self.explain.show_run("".join(frame.captions[frame.look.active :][:1]))
        self.teaching.show_frame(frame)
        self.plots.show_frame(frame)

    def report_bug(self, kind: type[BaseException], problem: BaseException, trace: Any) -> None:
        """An error that nobody expected. The world stays as it is, and one message is enough."""
        if isinstance(problem, MemoryError):
            return self.workspace.say(reason(problem))
        details = "".join(traceback.format_exception(kind, problem, trace))
        print(details, file=sys.stderr)
        text = f"Something went wrong inside GridLab ({kind.__name__}). Your world is unchanged, and you can save it."
        if not any(box.isVisible() for box in self.findChildren(QDialog, "bug")):
            tell(self, "Unexpected Error", text, details).setObjectName("bug")

    # Qt's events

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # wherever the focus is
            self.stage.escape(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Qt passes a vanishing widget's focus to its neighbour, where Space would press a button and not play."""
        held, page = self.focusWidget(), self.stage.page
        if held and held is not page and page.isVisible() and not (held.isVisible() and held.isEnabled()):
            page.setFocus()
            return True
        return super().focusNextPrevChild(next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        QTimer.singleShot(0, self, lambda: attempt(self, lambda: self.files.open(path)))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isVisible():
            return self.controller.shut_down()
        if not (self.course.may_close() and self.files.may_discard()):
            return event.ignore()
        self.viewing.presentation.setChecked(False)
        self.panels.save()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self.hide()
        self.experiments.close()
        self.unsaved.close()
        self.course.unsaved.close()
        self.controller.shut_down()
