"""The mouse and the keyboard on the grid."""

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from gridlab.errors import Error
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.editor.canvas import Canvas
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.gestures import Gestures
from gridlab.gui.editor.layers import Layers
from gridlab.gui.editor.tools import Block
from gridlab.gui.widgets import Entry
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.regions import Cell
from gridlab.setting import Setting

Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
DIRECTIONS: dict[int, str] = {
    Key.Key_Up: "up",
    Key.Key_Right: "right",
    Key.Key_Down: "down",
    Key.Key_Left: "left",
    Key.Key_PageUp: "up-right",
    Key.Key_PageDown: "down-right",
    Key.Key_End: "down-left",
    Key.Key_Home: "up-left",
    Key.Key_Period: "stay",
}
REWARD = Setting("A reward", "Reward", "", None, float)
_REST = 800
"""Milliseconds that the pointer rests on a cell before it is shown where its actions lead."""


class Grid(Canvas):
    pointed = Signal()
    driven = Signal(str)
    activated = Signal(int)
    """The place of the grid that was clicked, among those side by side."""

    def __init__(self, editor: Editor, layers: Layers) -> None:
        super().__init__(editor, layers)
        self.driving = False
        self._panel: Geometry | None = None
        self._grabbed: QPointF | None = None
        self._anchor: Cell = (0, 0)
        self._steered_to: Cell | None = None
        """Enter paints only where the keyboard has led, never on a cell that was selected to be looked at."""
        self._entry = Entry("Reward of the selected cells", "reward")
        self._entry.setParent(self)
        self._entry.hide()
        self._entry.entered.connect(self._set_reward)
        self._entry.editingFinished.connect(self._close_entry)
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(self._show_leads)
        self.zoomed.connect(self._hide_leads)
        Gestures(self, self.pan, self.zoom)
        self.zoomed.connect(self._follow_zoom)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.panel_at(event.position())
        cell = at.cell_at(event.position())
        self.editor.aim(at.place_at(event.position()))
        self._hide_leads()
        if event.button() == Button.LeftButton and len(self.frame.shots) > 1:
            self.activated.emit(self.panels().index(at) // len(self.layers.shown))
        if event.button() == Button.MiddleButton or not (at.holds(cell) and at.area.contains(event.position())):
            self._grabbed = event.position()
            if event.button() == Button.LeftButton:
                self.editor.select(None)
        elif event.button() in (Button.LeftButton, Button.RightButton) and self.world:
            self._panel, self._anchor = at, cell
            self.layers.turn_to(at.layer)
            # On a Mac, ⌘ is Qt's Control, and Control+click arrives as a right click with Meta.
            select = bool(event.modifiers() & (Modifier.ControlModifier | Modifier.MetaModifier))
            self.editor.press(cell, erase=event.button() == Button.RightButton and not select, select=select)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            self.pan(event.position() - self._grabbed)
            self._grabbed = event.position()
            return
        at = self._panel or self.panel_at(event.position())
        cell = at.cell_at(event.position())
        self.editor.aim(at.place_at(event.position()))
        if self._panel:
            self.editor.drag(at.nearest(cell))
        panels = self.panels()
        place = panels.index(at) if at in panels else self.hovered_panel
        self._point_at(cell if at.holds(cell) and at.area.contains(event.position()) else None, place)
        if self._rest.isActive():
            self._rest.start()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._panel:
            self.editor.drag(self._panel.nearest(self._panel.cell_at(event.position())))
            self.editor.release()
        self._panel = self._grabbed = None

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _follow_zoom(self) -> None:
        self._panel = self._panel and self.panel_at(self._panel.area.center())

    def _point_at(self, cell: Cell | None, panel: int = 0) -> None:
        if (cell, panel) != (self.editor.hovered, self.hovered_panel) and self.world:
            self._hide_leads()
            if cell and not self._panel:
                self._rest.start()
            self.hovered_panel = panel
            self.editor.hovered = cell
            self.editor.hover(cell)
            self.update()
            self.pointed.emit()

    def _show_leads(self) -> None:
        self.resting = True
        self.update()

    def _hide_leads(self) -> None:
        """Until the pointer rests on another cell."""
        self._rest.stop()
        if self.resting:
            self.resting = False
            self.update()

    # The keyboard

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            self._hide_leads()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._steers(event):
            event.accept()  # the arrows would otherwise step
            return True
        return super().event(event)

    def _steers(self, event: QKeyEvent) -> bool:
        return self.driving and event.key() in DIRECTIONS and not event.modifiers() & ~Modifier.KeypadModifier

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editor, key = self.editor, event.key()
        if key in (*DIRECTIONS, Key.Key_Return, Key.Key_Enter):
            editor.aim(None)
        if self._steers(event):
            self.driven.emit(DIRECTIONS[key])
        elif key in DIRECTIONS and event.modifiers() & Modifier.ShiftModifier:
            self._move_cursor(STEPS[DIRECTIONS[key]], extend=bool(event.modifiers() & Modifier.ControlModifier))
        elif key == Key.Key_Escape:
            self._escape()
        elif (
            key in (Key.Key_Return, Key.Key_Enter)
            and editor.cursor
            and (editor.cursor == self._steered_to or editor.tool == "stamp")
        ):
            self._apply(editor.cursor)
        elif editor.cursor and not editor.careful and event.text() and event.text() in "0123456789-+.":
            self._open_entry(editor.cursor, event.text())
        else:
            super().keyPressEvent(event)

    def _move_cursor(self, step: Cell, extend: bool) -> None:
        editor = self.editor
        cell = (editor.cursor[0] + step[0], editor.cursor[1] + step[1]) if editor.cursor else (0, 0)
        cell = self.panels()[0].nearest(cell)
        if not (extend and editor.selection and editor.selection.holds(self._anchor)):
            self._anchor = (editor.cursor or cell) if extend else cell
        if editor.stroke is None or editor.tool != "select":
            editor.select(Block.between(self._anchor, cell), cell)
        editor.drag(cell)
        editor.hover(cell)
        self.reveal(cell)
        self._steered_to = editor.cursor

    def _apply(self, cell: Cell) -> None:
        """Enter is a click. For a tool that drags, the first Enter presses and the second releases."""
        editor = self.editor
        if editor.stroke:
            return editor.release()
        block = editor.selection
        if editor.tool == "pencil" and block and block[2:] != (1, 1) and editor.brush.kind != "jump":
            editor.change(f"Paint {editor.brush.title}", lambda world: editor.brush.paint(world, block.slices))
            return
        editor.press(cell)
        if editor.stroke and not editor.stroke.drags:
            editor.release()

    def _escape(self) -> None:
        if self._entry.isVisible():
            self._entry.setModified(False)
            self._close_entry()
        elif self.editor.stroke:
            self.editor.cancel()
        elif self.editor.tool == "stamp":
            self.editor.take_tool("select")
        else:
            self.editor.select(None)

    def _open_entry(self, cell: Cell, text: str) -> None:
        self._entry.adjustSize()
        self._entry.move(self.centre_of(*cell, self.layers.current).toPoint() - self._entry.rect().center())
        self._entry.setText(text)
        self._entry.setModified(True)
        self._entry.show()
        self._entry.setFocus()

    def _close_entry(self) -> None:
        self._entry.hide()
        self.setFocus()

    def _set_reward(self, text: str) -> None:
        try:
            self.editor.set_reward(REWARD.check(text or None))
        except Error as problem:
            self.editor.refused.emit(str(problem))
