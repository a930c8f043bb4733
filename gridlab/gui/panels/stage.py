"""The middle of the window: the views' tabs, the grid or what stands in for it, and the transport."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.grid import Grid
from gridlab.gui.engine.frame import Frame
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.notes import Toast
from gridlab.gui.panels.puzzle import PuzzlePanel
from gridlab.gui.panels.states import StateTable
from gridlab.gui.panels.transport import Transport
from gridlab.gui.widgets import Button, column, row
from gridlab.problems.puzzle import BOARDS
from gridlab.runs.snapshot import VIEWS


class Stage(QWidget):
    selected = Signal(object)
    """A state, or None."""

    def __init__(self, editor: Editor, commands: Commands) -> None:
        super().__init__()
        self.setObjectName("stage")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._editor, self._commands = editor, commands
        self.grid, self.puzzle, self.table = Grid(editor), PuzzlePanel(), StateTable()
        self.pages = QStackedWidget()
        for page in (self.grid, self.puzzle, self.table):
            self.pages.addWidget(page)
        self.toast, self.transport, self.offers = Toast(self), Transport(commands), column()
        self.tabs = {view: Button.of(commands[_command(view)], role="tab") for view in VIEWS}
        self.drive, self.exact = (
            Button.of(commands[name], words=True, role="tab") for name in ("Drive", "Show Exact Solution")
        )
        head = row(*self.tabs.values(), None, self.drive, self.exact, spacing=2)
        self.setLayout(column(self.offers, head, self.pages, self.transport, spacing=2, margin=6))
        editor.document.changed.connect(self._follow)
        editor.selected.connect(self._select_cell)
        editor.refused.connect(self.toast.say)
        self.puzzle.selected.connect(self.selected)
        self.table.selected.connect(self.selected)

    def show_frame(self, frame: Frame, current: bool) -> None:
        page = self.pages.currentWidget()
        assert isinstance(page, Grid | PuzzlePanel | StateTable)
        page.show_frame(frame)
        self.transport.show_frame(frame, current)

    def offer_views(self, learns: bool, traces: bool, has_q: bool) -> None:
        """Show only what applies to the algorithm."""
        gridded = self._editor.document.world is not None
        for view, tab in self.tabs.items():
            applies = gridded and {"visits": learns, "traces": traces, "action-values": has_q}.get(view, True)
            tab.setVisible(applies)
            tab.defaultAction().setEnabled(applies)
            if tab.isChecked() and not applies:
                self.tabs["values"].defaultAction().setChecked(True)
        self.drive.setVisible(gridded and learns)
        self.drive.defaultAction().setEnabled(gridded and learns)
        self.drive.defaultAction().setChecked(self.drive.isChecked() and gridded and learns)

    def _follow(self, opened: bool) -> None:
        if opened:
            source = self._editor.document.source
            page = (
                self.grid if self._editor.document.world else self.puzzle if source.shape == (BOARDS,) else self.table
            )
            self.pages.setCurrentWidget(page)
            self.selected.emit(self.puzzle.state if page is self.puzzle else None)

    def _select_cell(self) -> None:
        cursor, world = self._editor.cursor, self._editor.document.world
        if world:
            self.selected.emit(cursor and cursor[0] * world.shape[1] + cursor[1])


def _command(view: str) -> str:
    return f"Show {VIEWS[view]}"
