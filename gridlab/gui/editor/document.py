"""The open world, with its file and its undo history."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gridlab.mdp.model import MDP
from gridlab.worlds.world import World

MOST_UNDOS = 500


class Document(QObject):
    """`source` is what algorithms run on. It is the same as `world`, unless it has no grid."""

    changed = Signal(bool)
    """True when another world was opened, false for an edit."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self, undoLimit=MOST_UNDOS)
        self.source: World | MDP = World.empty(1, 1)
        self.path: Path | None = None
        self.origin = ""
        """What a source without a grid is called, such as 'puzzle'."""
        self._before: World | None = None

    @property
    def world(self) -> World | None:
        return self.source if isinstance(self.source, World) else None

    @property
    def modified(self) -> bool:
        return not self.undo.isClean() or self._before is not None

    def open(self, source: World | MDP, path: Path | None = None, unsaved: bool = False, origin: str = "") -> None:
        self.source, self.path, self.origin, self._before = source, path, origin, None
        self.undo.clear()
        if unsaved:
            self.undo.resetClean()
        self.changed.emit(True)

    def draft(self, world: World) -> None:
        """Show a stroke in progress. `commit` makes all drafts since the last one a single step."""
        self._before = self._before or self.world
        self.show(world)

    def commit(self, text: str, world: World | None = None) -> None:
        if world is not None:
            self.draft(world)
        before, self._before = self._before, None
        if before is not None and self.world is not None and before != self.world:
            self.undo.push(_Change(self, text, before, self.world))

    def abandon(self) -> None:
        before, self._before = self._before, None
        if before is not None:
            self.show(before)

    def show(self, world: World) -> None:
        if world != self.source:
            self.source = world
            self.changed.emit(False)


class _Change(QUndoCommand):
    """It keeps only what differs, so that a stroke on a large world takes little memory."""

    def __init__(self, document: Document, text: str, before: World, after: World) -> None:
        super().__init__(text)
        self._document, self._pushed = document, False
        self._fields: dict[str, tuple[np.ndarray | None, Any, Any]] = {}
        for name in (item.name for item in dataclasses.fields(World)):
            old, new = getattr(before, name), getattr(after, name)
            if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
                places = np.flatnonzero(old != new).astype(np.int32)
                if len(places) < old.size / 4:
                    self._fields[name] = places, old.take(places), new.take(places)
                    continue
            if old is not new:
                self._fields[name] = None, old, new

    def undo(self) -> None:
        self._apply(forward=False)

    def redo(self) -> None:
        if self._pushed:  # the stack calls this on push, when the change is already there
            self._apply(forward=True)
        self._pushed = True

    def _apply(self, forward: bool) -> None:
        self._document.abandon()
        world, changes = self._document.world, {}
        assert world is not None
        for name, (places, old, new) in self._fields.items():
            changes[name] = new if forward else old
            if places is not None:
                table = getattr(world, name).copy()
                table.put(places, changes[name])
                changes[name] = table
        self._document.show(dataclasses.replace(world, **changes))
