"""The open world, with its file and its undo history."""

import dataclasses
import sys
import zlib
from pathlib import Path
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gridlab.experiments import Setup
from gridlab.mdp.model import Problem
from gridlab.problems.grid.world import TABLES, World
from gridlab.problems.table import Table

MOST_UNDOS, MOST_UNDO_BYTES = 500, 128 * 2**20
Content = Problem | Setup


class Document(QObject):
    """`source` is what algorithms run on. It is the same as `world`, unless it has no grid."""

    changed = Signal(bool)
    """True when another world was opened, false for an edit."""
    saved = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self, undoLimit=MOST_UNDOS)
        self.source: Problem = World.empty(1, 1)
        self.path: Path | None = None
        self.fingerprint: bytes | None = None
        """Of the file, when it was opened or last saved."""
        self.setup: Setup | None = None
        """The set-up or lesson that the world came in, and is saved in."""
        self._before: Problem | None = None
        self._opened: tuple[Problem, Problem] = self.source, self.source

    @property
    def world(self) -> World | None:
        return self.source if isinstance(self.source, World) else None

    @property
    def diagram(self) -> Table | None:
        return self.source if isinstance(self.source, Table) and self.source.view == "diagram" else None

    @property
    def original(self) -> Problem:
        """The source, but in the form that it came in as long as it is not edited."""
        return self._opened[0] if self.source is self._opened[1] else self.source

    @property
    def modified(self) -> bool:
        return not self.undo.isClean() or self._before is not None

    def open(self, content: Content, path: Path | None = None, unsaved: bool = False) -> None:
        self.setup, given = (content, content.first_world) if isinstance(content, Setup) else (None, content)
        self.source = Table.of(given) if given.view == "diagram" else given
        self._opened = given, self.source
        self.path, self._before = path, None
        self.undo.clear()
        if unsaved:
            self.undo.resetClean()
        self.changed.emit(True)

    def draft(self, world: Problem) -> None:
        """Show a stroke in progress. `commit` makes all drafts since the last one a single step."""
        self._before = self._before or self.source
        self.show(world)

    def commit(self, text: str, world: Problem | None = None) -> None:
        if world is not None:
            self.draft(world)
        before, after = self._before, self.source
        # If memory runs out here, the draft stays open and so still counts as unsaved.
        step: _Step | _Swap | None = None
        if before and before != after:
            step = (
                _Step(before, after) if isinstance(before, World) and isinstance(after, World) else _Swap(before, after)
            )
        self._before = None
        if step:
            self.undo.push(_Change(self, text, step))
            self._trim()

    def _trim(self) -> None:
        """Forget the oldest steps past the limit in bytes. Qt's stack cannot, so it is filled again without them."""
        changes = [cast(_Change, self.undo.command(place)) for place in range(self.undo.count())]
        kept = max(int((np.cumsum([one.step.bytes for one in changes[::-1]]) <= MOST_UNDO_BYTES).sum()), 1)
        if kept < len(changes):
            clean = self.undo.cleanIndex() - (len(changes) - kept)
            again = [_Change(self, one.text(), one.step) for one in changes[-kept:]]
            self.forget()
            for place, change in enumerate(again):
                if place == clean:
                    self.undo.setClean()
                self.undo.push(change)

    def forget(self) -> None:
        """Keep the world, as unsaved, without its history."""
        self.undo.clear()
        self.undo.resetClean()

    def abandon(self) -> None:
        before, self._before = self._before, None
        if before is not None:
            self.show(before)

    def show(self, world: Problem) -> None:
        if world != self.source:
            self.source = world
            self.changed.emit(False)


class _Packed:
    """An array of whole numbers from 0, compressed. A fill repeats one number, so it takes next to nothing."""

    def __init__(self, table: np.ndarray) -> None:
        self._shape, self._type = table.shape, np.min_scalar_type(table.max(initial=0))
        self.data = zlib.compress(table.astype(self._type).tobytes(), 1)

    def unpacked(self) -> np.ndarray:
        return np.frombuffer(zlib.decompress(self.data), self._type).reshape(self._shape)


class _Step:
    """It keeps only what differs: by field, a mask of the changed cells if it is a table, the old and the new."""

    def __init__(self, before: World, after: World) -> None:
        self._fields: dict[str, list[Any]] = {}
        for name in (item.name for item in dataclasses.fields(World)):
            old, new, mask = getattr(before, name), getattr(after, name), None
            if old is new or (name not in TABLES and old == new):
                continue
            if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
                changed = old != new
                old, new, mask = old[changed], new[changed], np.packbits(changed)
            self._fields[name] = [_Packed(part) if isinstance(part, np.ndarray) else part for part in (mask, old, new)]
        parts = (part for parts in self._fields.values() for part in parts)
        self.bytes = sum(sys.getsizeof(part.data if isinstance(part, _Packed) else part) for part in parts)

    def applied(self, world: Problem, forward: bool) -> Problem:
        assert isinstance(world, World)
        changes: dict[str, Any] = {}
        for name, (mask, old, new) in self._fields.items():
            value = new if forward else old
            changes[name] = value.unpacked() if isinstance(value, _Packed) else value
            if mask is not None:
                table = getattr(world, name).copy()
                table.ravel()[np.unpackbits(mask.unpacked(), count=table.size).view(bool)] = changes[name]
                changes[name] = table
        return dataclasses.replace(world, **changes)


class _Swap:
    """A diagram is small enough to keep whole."""

    def __init__(self, before: Problem, after: Problem) -> None:
        self._before, self._after, self.bytes = before, after, 64 * after.size()

    def applied(self, world: Problem, forward: bool) -> Problem:
        return self._after if forward else self._before


class _Change(QUndoCommand):
    def __init__(self, document: Document, text: str, step: _Step | _Swap) -> None:
        super().__init__(text)
        self._document, self.step, self._pushed = document, step, False

    def undo(self) -> None:
        self._apply(forward=False)

    def redo(self) -> None:
        if self._pushed:  # the stack calls this on push, when the change is already there
            self._apply(forward=True)
        self._pushed = True

    def _apply(self, forward: bool) -> None:
        document = self._document
        document.abandon()
        try:
            world = self.step.applied(document.source, forward)
        except MemoryError:
            # The stack moves on all the same, so its steps and its mark of "saved" no longer fit the world.
            QTimer.singleShot(0, document, document.forget)
            document.failed.emit(MemoryError())  # an exception cannot pass through Qt's stack
        else:
            document.show(world)
