"""The status bar: the cell under the pointer, the run's figures, and what the worker is busy with."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStatusBar

from gridlab.gui.editor.grid import Grid
from gridlab.gui.engine.controller import Controller
from gridlab.gui.widgets import label, native
from gridlab.problems.grid.directions import ARROWS
from gridlab.problems.grid.tile import WALL
from gridlab.wording import figure

_HINTS = {
    "axes": "Space to play. Point at a state for its numbers, and click it to see why it changed.",
    "table": "Space to play. Click a heading to sort, and a state to see why it changed.",
}


class Status(QStatusBar):
    def __init__(self, grid: Grid, controller: Controller) -> None:
        super().__init__(sizeGripEnabled=False)
        self._grid, self._controller, self._heard = grid, controller, time.monotonic()
        self.cell, self.busy, self.run = label(), label(role="fault"), label()
        for part in (self.cell, self.run):
            part.setMinimumWidth(1)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.cell, 1)
        self.addPermanentWidget(self.busy)
        self.addPermanentWidget(self.run)
        timer = QTimer(self, interval=150)
        timer.timeout.connect(self._show_busy)
        timer.start()
        grid.pointed.connect(self._show_cell)
        for signal in (grid.editor.selected, grid.editor.changed):  # once the grid has heard of the change too
            signal.connect(self._show_cell, Qt.ConnectionType.QueuedConnection)

    def refresh(self) -> None:
        frame, self._heard = self._controller.frame, time.monotonic()
        self.run.setText(("exact solution · " * frame.look.exact + frame.status).strip(" ·") if frame else "")
        self.busy.clear()
        self._show_cell()

    def _show_busy(self) -> None:
        controller = self._controller
        if controller.current and not controller.compiling:
            self._heard = time.monotonic()
        if time.monotonic() - self._heard > 0.4:
            self.busy.setText(
                "Compiling, on first use only. You can go on painting." if controller.compiling else "Working…"
            )
        else:
            self.busy.clear()

    def _show_cell(self) -> None:
        grid, world = self._grid, self._grid.world
        cell = grid.editor.hovered or grid.editor.cursor
        if world is None or cell is None or not grid.panels()[0].holds(cell):
            hint = "Drag to paint, right-drag to erase, Space to play. Ctrl+click a cell to see why it changed."
            return self.cell.setText(native(hint) if world else _HINTS.get(grid.editor.document.source.view, ""))
        tile, wall = world.tile_at(*cell), world.name_at(*cell) == WALL
        parts = [f"cell {cell}", "wall" if wall else tile.describe()]
        state = cell[0] * world.shape[1] + cell[1]
        shots = [shot for shot in grid.frame.shots if shot.values is not None]
        if shots and not wall and not tile.restart:
            parts.append("value " + " / ".join(figure(shot.values[state]) for shot in shots if shot.values is not None))
            if shots[0].truth is not None and not grid.frame.look.exact:
                parts.append(f"true {figure(shots[0].truth[state])}")
            if grid.frame.look.view == "action-values" and (q := shots[0].q) is not None and not tile.terminal:
                parts[2:] = (
                    f"{ARROWS[action]} {figure(value)}" for action, value in zip(world.actions, q[state], strict=False)
                )
        self.cell.setText(" · ".join(parts))
        grid.setAccessibleDescription(self.cell.text())
