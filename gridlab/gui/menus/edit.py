"""Undo, the clipboard and the selection."""

from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.errors import Error
from gridlab.formats.maps import read_map_text
from gridlab.gui.editor.tools import Block
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.exports import Exports
from gridlab.gui.menus.files import Files
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import native
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.regions import Clip

Key = QKeySequence.StandardKey


class Editing(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, files: Files, exports: Exports) -> None:
        super().__init__(workspace, parent)
        self._files, self._exports, self._copied = files, exports, ""
        add, editor, stack = self._add, self._editor, self._document.undo
        for name, do, keys, possible in (
            ("Undo", stack.undo, ["Ctrl+Z"], stack.canUndoChanged),
            ("Redo", stack.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], stack.canRedoChanged),
        ):
            action = add(menu, name, do, keys)
            action.setEnabled(False)
            possible.connect(action.setEnabled)
        menu.addSeparator()
        cut = add(menu, "Cut", self._cut, Key.Cut)
        add(menu, "Copy", self._copy, Key.Copy)
        add(menu, "Paste", self._paste, Key.Paste)
        add(menu, "Delete", self._delete, ["Del", "Backspace"])
        everything = add(menu, "Select All", lambda: editor.select(Block(0, 0, *self._world().shape)), Key.SelectAll)
        menu.addSeparator()
        turns = [
            add(menu, "Flip Left to Right", lambda: editor.turn("Flip", lambda clip: clip.flipped(True), True), "X"),
            add(menu, "Flip Top to Bottom", lambda: editor.turn("Flip", lambda clip: clip.flipped(False), True), "Y"),
            add(menu, "Rotate", lambda: editor.turn("Rotate", Clip.rotated), "Z"),
        ]
        self._only_on_grids([cut, everything, *turns])
        menu.addSeparator()
        add(menu, "Copy Table", exports.copy_table, "Ctrl+Shift+C")

    def _delete(self) -> None:
        if self._editor.careful:  # Backspace is too easily meant for a field
            first = "Choose Draw on the diagram" if self._document.diagram else "Take a tool or a brush"
            return self._workspace.say(f"Nothing was deleted. {first} first.")
        if self._document.diagram:
            return self._workspace.diagram.delete()
        self._world()
        self._editor.clear()

    def _copy(self) -> None:
        if self._editor.selection is None:
            return self._exports.copy_table()
        self._copied = self._editor.copy().text()
        QGuiApplication.clipboard().setText(self._copied)

    def _cut(self) -> None:
        self._editor.copy()
        self._copy()
        self._editor.clear()

    def _paste(self) -> None:
        """Cells that were copied here, or else a map as text."""
        text = QGuiApplication.clipboard().text()
        if self._document.world and self._editor.clip and text.split() == self._copied.split():
            self._editor.take_tool("stamp")
            self._editor.hover(self._editor.hovered or self._editor.cursor)
            self._workspace.say(native("Click or press Enter to place it. X and Y flip it, Z rotates it."))
        elif text.strip():
            self._files.use(in_background(self._parent, "Reading the map…", lambda: read_map_text(text)))
        else:
            raise Error("The clipboard holds neither cells nor a map as text.")
