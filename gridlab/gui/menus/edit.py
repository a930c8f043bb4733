"""Undo, the clipboard, the selection, and the keys of tools and brushes."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from gridlab.errors import Error
from gridlab.formats.maps import read_map_text
from gridlab.gui.dialogs import worlds
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.editor.tools import TOOLS, Block
from gridlab.gui.waiting import in_background
from gridlab.problems.grid.regions import Clip
from gridlab.problems.grid.world import World

if TYPE_CHECKING:
    from gridlab.gui.window import Window

Key = QKeySequence.StandardKey


class Editing:
    def __init__(self, window: "Window", menu: QMenu, world_menu: QMenu) -> None:
        self._window, self._editor, self._copied = window, window.editor, ""
        add, editor, stack = window.commands.add, window.editor, window.document.undo
        for name, do, keys, possible in (
            ("Undo", stack.undo, ("Ctrl+Z",), stack.canUndoChanged),
            ("Redo", stack.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), stack.canRedoChanged),
        ):
            action = add(menu, name, do, keys)
            action.setEnabled(False)
            possible.connect(action.setEnabled)
        menu.addSeparator()
        add(menu, "Cut", self._cut, Key.Cut)
        add(menu, "Copy", self._copy, Key.Copy)
        add(menu, "Paste", self._paste, Key.Paste)
        add(menu, "Delete", editor.clear, ("Del", "Backspace"))
        add(menu, "Select All", lambda: editor.select(Block(0, 0, *self._world().shape)), Key.SelectAll)
        menu.addSeparator()
        add(menu, "Flip Left to Right", lambda: editor.turn("Flip", lambda clip: clip.flipped(True)), "X")
        add(menu, "Flip Top to Bottom", lambda: editor.turn("Flip", lambda clip: clip.flipped(False)), "Y")
        add(menu, "Rotate", lambda: editor.turn("Rotate", Clip.rotated), "Z")
        menu.addSeparator()
        add(menu, "Copy Table", window.exports.copy_table, "Ctrl+Shift+C")

        add(world_menu, "Resize…", lambda: worlds.resize_world(window, window.document, self._world()).open(), "Ctrl+R")
        add(world_menu, "Clear", lambda: editor.change("Clear", _cleared))
        world_menu.addSeparator()
        tools, brushes = world_menu.addMenu("Tool"), world_menu.addMenu("Brush")
        for name, tool in TOOLS.items():
            if tool.title:
                add(tools, tool.title, lambda name=name: editor.take_tool(name), tool.key, name).setCheckable(True)
        for kind, brush in BRUSHES.items():
            add(brushes, brush.title, lambda kind=kind: editor.take_brush(kind), brush.key).setCheckable(True)

    def edit_tile(self, name: str) -> None:
        worlds.edit_tile(self._window, self._window.document, self._world(), name).open()

    def _world(self) -> World:
        if (world := self._window.document.world) is None:
            raise Error("This world has no grid to edit.")
        return world

    def _copy(self) -> None:
        if self._editor.selection is None:
            return self._window.exports.copy_table()
        self._copied = self._editor.copy().text()
        QGuiApplication.clipboard().setText(self._copied)

    def _cut(self) -> None:
        self._editor.copy()
        self._copy()
        self._editor.clear()

    def _paste(self) -> None:
        """Cells that were copied here, or else a map as text."""
        text = QGuiApplication.clipboard().text()
        if self._editor.clip and text.split() == self._copied.split():
            self._editor.take_tool("stamp")
            self._editor.hover(self._window.stage.grid.hovered or self._editor.cursor)
            self._window.say("Click or press Enter to place it. X and Y flip it, Z rotates it.")
        elif text.strip():
            self._window.files.use(in_background(self._window, "Reading the map…", lambda: read_map_text(text)))
        else:
            raise Error("The clipboard holds neither cells nor a map as text.")


def _cleared(world: World) -> World:
    return world.replace(cells=world.cells * 0, policy=None, behaviour=None)
