"""Tools receive cells, not pixels, so the mouse and the keyboard drive the same ones."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gridlab.gui.editor.brushes import Brush
from gridlab.problems.grid import regions
from gridlab.problems.grid.regions import Cell, Clip
from gridlab.problems.grid.world import World

if TYPE_CHECKING:
    from gridlab.gui.editor.editor import Editor

_PREVIEW_CELLS = 100_000
"""A fill is previewed up to this size, where it takes less than a frame."""


class Block(NamedTuple):
    top: int
    left: int
    rows: int = 1
    columns: int = 1

    @classmethod
    def between(cls, a: Cell, b: Cell) -> "Block":
        return cls(min(a[0], b[0]), min(a[1], b[1]), abs(a[0] - b[0]) + 1, abs(a[1] - b[1]) + 1)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.rows), slice(self.left, self.left + self.columns)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.top < self.rows and 0 <= cell[1] - self.left < self.columns


class Stroke:
    """One use of a tool, from press to release. `result` is shown on the way and kept at the end."""

    live = False
    """Whether runs see it before it is released."""
    drags = True
    """Whether it needs a second cell, and so a second Enter from the keyboard."""

    def __init__(self, editor: "Editor", world: World, brush: Brush, first: Cell) -> None:
        self.editor, self.world, self.brush, self.first = editor, world, brush, first
        self.text = f"Paint {brush.title}"

    def result(self, cell: Cell) -> World:
        return self.brush.paint(self.world, self.cells(cell))

    def cells(self, cell: Cell) -> Any:
        raise NotImplementedError

    def finish(self, cell: Cell) -> None:
        pass

    @classmethod
    def hover(cls, editor: "Editor", world: World, cell: Cell) -> World | None:
        """What a click would do, where one cell's outline does not tell."""
        return None


class Pencil(Stroke):
    live, drags = True, False

    def result(self, cell: Cell) -> World:
        start, self.first = self.first, cell
        self.world = self.brush.paint(self.world, regions.line(start, cell))  # a fast drag is filled in
        return self.world


class Line(Stroke):
    def cells(self, cell: Cell) -> Any:
        return regions.line(self.first, cell)


class Rectangle(Stroke):
    def cells(self, cell: Cell) -> Any:
        return Block.between(self.first, cell).slices


class Fill(Stroke):
    drags = False

    def cells(self, cell: Cell) -> Any:
        table = self.world.cells
        if self.brush.layer:  # arrows spread over equal arrows, up to the walls
            painted = getattr(self.world, self.brush.layer)
            table = self.world.walls * 1024 + (0 if painted is None else painted)
        return regions.flood(table, cell)

    @classmethod
    def hover(cls, editor: "Editor", world: World, cell: Cell) -> World | None:
        small = world.cells.size <= _PREVIEW_CELLS and editor.brush.kind != "jump"
        return cls(editor, world, editor.brush, cell).result(cell) if small else None


class Jump(Stroke):
    def result(self, cell: Cell) -> World:
        return self.world if cell == self.first else replace(self.brush, target=cell).paint(self.world, self.first)

    def finish(self, cell: Cell) -> None:
        if cell == self.first:
            self.editor.refused.emit("Drag from the jump's cell to its target.")


class Pick(Stroke):
    drags = False

    def result(self, cell: Cell) -> World:
        return self.world

    def finish(self, cell: Cell) -> None:
        self.editor.pick(cell)


class Select(Stroke):
    """Drags out a block or, from within a selected one, moves it."""

    def __init__(self, editor: "Editor", world: World, brush: Brush, first: Cell) -> None:
        super().__init__(editor, world, brush, first)
        self.text = "Move"
        self._block = editor.selection if editor.selection and editor.selection.holds(first) else None

    def result(self, cell: Cell) -> World:
        if self._block is None:
            self.editor.select(Block.between(self.first, cell), cell)
            return self.world
        top, left, rows, columns = self._block
        top = min(max(top + cell[0] - self.first[0], 0), self.world.shape[0] - rows)
        left = min(max(left + cell[1] - self.first[1], 0), self.world.shape[1] - columns)
        moved = regions.move(self.world, *self._block, top, left) if (top, left) != self._block[:2] else self.world
        self.editor.select(Block(top, left, rows, columns), cell)
        return moved

    def finish(self, cell: Cell) -> None:
        if self._block and cell == self.first:
            self.editor.select(Block(*cell), cell)


class Stamp(Stroke):
    """Places what was pasted."""

    drags = False

    def result(self, cell: Cell) -> World:
        self.text = "Paste"
        return self.hover(self.editor, self.world, cell)

    def finish(self, cell: Cell) -> None:
        block = Block(*cell, *self._clip(self.editor).shape)
        self.editor.take_tool("select")
        self.editor.select(block, cell)

    @classmethod
    def hover(cls, editor: "Editor", world: World, cell: Cell) -> World:
        return regions.paste(world, cls._clip(editor), *cell)

    @staticmethod
    def _clip(editor: "Editor") -> Clip:
        assert editor.clip is not None
        return editor.clip


class Tool(NamedTuple):
    stroke: type[Stroke]
    title: str = ""
    key: str = ""


TOOLS = {
    "pencil": Tool(Pencil, "Pencil", "B"),
    "line": Tool(Line, "Line", "L"),
    "rectangle": Tool(Rectangle, "Rectangle", "R"),
    "fill": Tool(Fill, "Fill", "F"),
    "pick": Tool(Pick, "Pick", "I"),
    "select": Tool(Select, "Select", "M"),
    "stamp": Tool(Stamp),
}
