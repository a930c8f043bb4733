"""The middle of the window: the views' tabs, the grid or what stands in for it, and the transport."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from gridlab.explain.arithmetic import Number
from gridlab.gui.diagram.driving import ActionRow
from gridlab.gui.diagram.page import DiagramPage
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor.grid import Grid
from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.axes import AxesPage
from gridlab.gui.panels.bar import Bar
from gridlab.gui.panels.features import FeatureLine
from gridlab.gui.panels.layers import LayerStrip
from gridlab.gui.panels.puzzle import PuzzlePanel
from gridlab.gui.panels.states import StateTable
from gridlab.gui.panels.toast import Toast
from gridlab.gui.panels.transport import Transport
from gridlab.gui.widgets import Button, Command, column, native, row
from gridlab.gui.workspace import Workspace
from gridlab.problems.puzzle import board_of
from gridlab.runs.approximation import tab_of
from gridlab.runs.snapshot import VIEWS

_DRIVE = "Steer the agent yourself, while the algorithm learns from your moves (Ctrl+D)"


class Stage(QWidget):
    selected = Signal(object)
    """A state, or None."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("stage")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._workspace, self._document = workspace, workspace.document
        self.grid, self.puzzle, self.table = Grid(workspace.editor, workspace.layers), PuzzlePanel(), StateTable()
        self.pages = QStackedWidget()
        self._pages = {"grid": self.grid, "puzzle": self.puzzle, "table": self.table}
        self.diagram, self.axes = DiagramPage(workspace), AxesPage(workspace)
        self._pages |= {"diagram": self.diagram, "axes": self.axes}
        for page in self._pages.values():
            self.pages.addWidget(page)
        self.toast, self.transport, self.offers = Toast(self), Transport(workspace), column()
        self.views, group = {}, QActionGroup(self)
        for place, (view, title) in enumerate(VIEWS.items(), 1):
            self.views[view] = group.addAction(
                Command(self, f"Show {title}", f"Ctrl+{place}" * (place < 10), checked=place == 1)
            )
            self.views[view].setIconText(title)
        self.exact = Command(self, "Show Exact Solution", "Ctrl+T", "exact", checked=False)
        self.exact.setIconText("Exact")
        self.drive = Command(self, "Drive", "Ctrl+D", "drive", checked=False)
        self.drive.setToolTip(native(_DRIVE))
        self._tabs = {view: Button.of(command, role="tab") for view, command in self.views.items()}
        self._drive, exact = (Button.of(command, words=True, role="tab") for command in (self.drive, self.exact))
        head = Bar(row(*self._tabs.values(), None, spacing=2), row(None, self._drive, exact, spacing=2))
        self.steering, self.layers = ActionRow(), LayerStrip(self.grid)
        self.features = FeatureLine(workspace)
        parts = self.offers, head, self.features, self.layers, self.pages, self.steering, self.transport
        self.setLayout(layout := column(*parts, spacing=2, margin=6))
        layout.setStretchFactor(self.pages, 1)
        self.drive.toggled.connect(self._offer_views)
        workspace.document.changed.connect(self._follow)
        workspace.editor.selected.connect(self._select_cell)
        workspace.layers.changed.connect(self._select_layer)
        workspace.selecting.connect(self.select)
        workspace.said.connect(self.toast.say)
        workspace.looked.connect(self._show_look)
        workspace.chosen.connect(self._offer_views)
        workspace.framed.connect(self._show_frame)
        self.grid.zoomed.connect(lambda: workspace.set_look(detail=self.grid.detailed))
        self.grid.activated.connect(self._activate)
        self.diagram.activated.connect(self._activate)
        for other in (self.puzzle, self.table, self.diagram, self.axes):
            other.selected.connect(self.selected)

    @property
    def page(self) -> QWidget:
        return self._pages[self._document.source.view]

    @property
    def canvas(self) -> Grid | DiagramPage:
        """What zooms."""
        return self.diagram if self._document.diagram else self.grid

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.toast.place()

    def light(self, term: Number | None) -> None:
        """Mark the state of a term that is pointed at in Explain."""
        for page in (self.grid, self.diagram, self.axes.canvas):
            page.term = term
            page.update()
        self.grid.arrange()

    def select(self, state: int | None) -> None:
        """On whichever page is shown. The puzzle always has a board."""
        workspace = self._workspace
        if self.page is self.grid:
            workspace.editor.select(None) if state is None else workspace.layers.select(state)
        elif self.page is self.diagram:
            workspace.diagram.select(None if state is None else Part("state", state))
        elif self.page is not self.puzzle:
            self.table.show_selection(state if self.page is self.table else None)
            self.selected.emit(state)
        elif state is not None:
            self.puzzle.show_board(board_of(state))

    def escape(self, key: QKeyEvent) -> None:
        """A grid or a diagram may have something else to drop than its selection."""
        self.canvas.keyPressEvent(key) if self.page is self.canvas else self.select(None)

    def _activate(self, place: int) -> None:
        if place != self._workspace.active and place < len(self._workspace.choices):
            self._workspace.activate(place)

    def _show_frame(self, frame: Frame) -> None:
        page = self.pages.currentWidget()
        assert isinstance(page, Grid | PuzzlePanel | StateTable | DiagramPage | AxesPage)
        page.show_frame(frame)
        if not self.steering.isHidden():
            self.steering.show_frame(frame)
        self.transport.show_frame(frame, self._workspace.controller.current)

    def _show_look(self) -> None:
        self.exact.setChecked(self._workspace.look.exact)
        self.views[tab_of(self._workspace.look.view)].setChecked(True)

    def _offer_views(self) -> None:
        """Show only what applies to the algorithm."""
        offered = self._workspace.views
        for view, tab in self._tabs.items():
            tab.setVisible(view in offered)
            self.views[view].setEnabled(view in offered)
        if tab_of(self._workspace.look.view) not in offered:
            self._workspace.set_look(view="values")
        drives = any(one.algorithm.steerable for one in self._workspace.choices)
        self._drive.setVisible(drives)
        self.drive.setEnabled(drives)
        self.drive.setChecked(self.drive.isChecked() and drives)
        self.steering.setVisible(self.drive.isChecked() and self._document.world is None)

    def _follow(self, opened: bool) -> None:
        if opened:
            self.pages.setCurrentWidget(page := self.page)
            self.table.show_selection(None)
            self.selected.emit(self.puzzle.state if page is self.puzzle else None)
            self._offer_views()

    def _select_cell(self) -> None:
        if self._document.world:
            self.selected.emit(self._workspace.layers.selected_state)

    def _select_layer(self) -> None:
        """The selection goes along to another layer."""
        if self._workspace.layers.selected_state not in (None, self._workspace.look.state):
            self._select_cell()
