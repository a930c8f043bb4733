"""The status bar: the cell under the pointer, the run's figures, and what the worker is busy with."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStatusBar

from gridlab.gui.drawing.board import is_spent
from gridlab.gui.drawing.scale import field
from gridlab.gui.editor.grid import Grid
from gridlab.gui.engine.controller import Controller
from gridlab.gui.widgets import label, native
from gridlab.problems.grid.directions import ARROWS
from gridlab.problems.grid.regions import Cell
from gridlab.problems.grid.tile import WALL
from gridlab.problems.grid.world import World
from gridlab.runs.approximation import FEATURE_VIEWS, tab_of
from gridlab.runs.snapshot import EXTRAS, Snapshot
from gridlab.wording import figure

_HINTS = {
    "axes": "Space to play. Point at a state for its numbers, and click it to see why it changed.",
    "table": "Space to play. Click a heading to sort, and a state to see why it changed.",
}

_DOING = {"fill": "Click to fill", "pick": "Click to pick a brush", "stamp": "Click to paste"}


class Status(QStatusBar):
    def __init__(self, grid: Grid, controller: Controller) -> None:
        super().__init__(sizeGripEnabled=False)
        self._grid, self._controller, self._heard = grid, controller, time.monotonic()
        self._subject = ""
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
        # Once the grid has heard of the change too.
        for signal in (grid.editor.selected, grid.editor.changed, grid.layers.changed):
            signal.connect(self._show_cell, Qt.ConnectionType.QueuedConnection)

    def refresh(self) -> None:
        frame, self._heard = self._controller.frame, time.monotonic()
        self.run.setText(("exact solution · " * frame.look.exact + frame.status).strip(" ·") if frame else "")
        self.busy.clear()
        self._show_cell()

    def show_subject(self, subject: str) -> None:
        """For an audience, it takes the place of the hints."""
        self._subject = subject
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

    def _hint(self) -> str:
        editor, view = self._grid.editor, self._grid.editor.document.source.view
        if view == "diagram":
            return "Space to play. Click a state to see why it changed" + (
                "." if editor.careful else ", and double-click it to edit it."
            )
        if view != "grid":
            return _HINTS.get(view, "")
        going = "Steer with the arrow keys" if self._grid.driving else "Space to play"
        if editor.careful:
            return f"{going}. Click a cell to see why it changed. To paint, take a brush."
        if editor.tool == "select":
            return f"{going}. Click a cell to see why it changed, or drag to select a block."
        doing = _DOING.get(editor.tool, "Drag to paint")
        if editor.brush.kind == "jump" and editor.tool not in ("pick", "stamp"):
            doing = "Drag from a cell to its target"
        return f"{doing}, right-drag to erase. {going}. Ctrl+click a cell to see why it changed."

    def _show_cell(self) -> None:
        grid, world = self._grid, self._grid.world
        cell = grid.editor.hovered or grid.editor.cursor
        if world is None or cell is None or not grid.panels()[0].holds(cell):
            return self.cell.setText(self._subject or native(self._hint()))
        self.cell.setText(" · ".join(filter(None, [self._subject, *_about_cell(grid, world, cell)])))
        grid.setAccessibleDescription(self.cell.text())


def _about_cell(grid: Grid, world: World, cell: Cell) -> list[str]:
    """Its name, its kind, and its numbers if it has any."""
    tile, wall = world.tile_at(*cell), world.name_at(*cell) == WALL
    space, layer, place = grid.layers.space, grid.pointed_layer, cell[0] * world.shape[1] + cell[1]
    state, called = layer * world.cells.size + place, world.space.called.get(place)
    name = f"cell {called} {cell}" if called else f"cell {cell}"
    name += f" with {space.layer_name(layer)}" * bool(space.items)
    kind = "wall" if wall else tile.describe().removesuffix(f", called {called}")
    shots = [shot for shot in grid.frame.shots if shot.values is not None and grid.layers.applies_to(shot)]
    spent = bool(shots) and is_spent(shots[0], tile, state)
    if tile.door:
        kind += ", open" if spent else ", locked"
    elif spent:
        kind += ", collected"
    if not shots or wall or tile.restart or (tile.door and not spent):
        return [name, kind]
    values = _values(shots, state, with_truth=not grid.frame.look.exact)
    shot, view = grid.frame.active_shot, grid.frame.look.view
    if view == "action-values" and shot.q is not None and not tile.terminal:
        values = [f"{ARROWS[a]} {figure(q)}" for a, q in zip(world.actions, shot.q[state], strict=False)]
    elif view in ("values", "policy") and shot.policy is not None and not tile.terminal:
        shown = world.chances(grid.layer, cell) if grid.layer else shot.policy[state]
        chances = zip(world.actions, shown.tolist(), strict=False)
        taken = (ARROWS[a] + f" {figure(p)}" * (view == "policy" and p < 1) for a, p in chances if p)
        values.insert(0 if view == "policy" else len(values), " ".join(taken))
    elif tab_of(view) in ("error", *EXTRAS, *FEATURE_VIEWS) and (numbers := field(shot, view)) is not None:
        values.insert(0, f"{view.replace('-', ' ')}{' =' * view[-1].isdigit()} {figure(numbers[state])}")
    return [name, kind, *values]


def _values(shots: list[Snapshot], state: int, with_truth: bool) -> list[str]:
    """Each run's. Runs side by side may be after different true values, and then each has its own."""
    parts = ["value " + " / ".join(figure(shot.values[state]) for shot in shots if shot.values is not None)]
    truths = ["?" if shot.truth is None else figure(shot.truth[state]) for shot in shots]
    if with_truth and set(truths) != {"?"}:
        word = "optimal " if all(shot.found for shot in shots) else "true "
        parts.append(word + " / ".join(truths if len(set(truths)) > 1 else truths[:1]))
    return parts
