"""Tools receive cells and places on the grid, not pixels, so the mouse and the keyboard drive the same ones."""

import itertools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gridlab.gui.editor import edges
from gridlab.gui.editor.brushes import Brush
from gridlab.gui.editor.edges import Edge, Place
from gridlab.problems.grid import regions
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.regions import Cell, Clip
from gridlab.problems.grid.world import World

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


@dataclass
class Stroke:
    """One use of a tool, from press to release. `result` is shown on the way and kept at the end."""

    world: World
    brush: Brush
    first: Cell
    selection: Block | None
    clip: Clip | None
    place: Place = (0, 0)
    """Where the pointer is, for a stroke that goes by more than its cell."""

    live = False
    """Whether runs see it before it is released."""
    drags = True
    """Whether it needs a second cell, and so a second Enter from the keyboard."""
    paints = True
    """Whether it uses the brush."""
    text = ""
    """The name of its step in the undo history, unless it paints."""

    def __post_init__(self) -> None:
        pass

    def result(self, cell: Cell) -> World:
        return self.brush.paint(self.world, self.cells(cell))

    def cells(self, cell: Cell) -> Any:
        raise NotImplementedError

    def hover(self) -> World | None:
        """What a click would do, where one cell's outline does not tell."""
        return None


class Pencil(Stroke):
    live, drags = True, False

    def result(self, cell: Cell) -> World:
        start, self.first = self.first, cell
        if self.brush.layer and len(self.brush.directions or ()) == 1 and start != cell:
            return self._lead(start, cell)
        self.world = self.brush.paint(self.world, regions.line(start, cell))  # a fast drag is filled in
        return self.world

    def _lead(self, start: Cell, end: Cell) -> World:
        """Each cell points to the next, and the last one onward. Where no action leads that way, the brush decides."""
        ways = {STEPS[action]: action for action in self.world.actions}
        cells = [start]
        while (here := cells[-1]) != end:
            down, right = end[0] - here[0], end[1] - here[1]
            step = (down > 0) - (down < 0), (right > 0) - (right < 0)
            if step not in ways:
                step = (step[0], 0) if abs(down) > abs(right) else (0, step[1])
            cells.append((here[0] + step[0], here[1] + step[1]))
        actions = [ways.get((other[0] - one[0], other[1] - one[1])) for one, other in itertools.pairwise(cells)]
        for action in set(actions):
            own = [cell for cell, taken in zip(cells, [*actions, actions[-1]], strict=True) if taken == action]
            brush = replace(self.brush, directions=(action,), chances=()) if action else self.brush
            self.world = brush.paint(self.world, tuple(np.transpose(own)))
        return self.world


class Labelling(Stroke):
    """The pencil with labels. A cell that it comes by again keeps its place in the count."""

    live, drags = True, False

    def __post_init__(self) -> None:
        self._path = np.transpose([self.first])

    def cells(self, cell: Cell) -> Any:
        self._path = np.hstack([self._path, regions.line(tuple(self._path[:, -1]), cell)])
        return tuple(self._path)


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
            table = self.world.walls * 2**16 + (0 if painted is None else painted)
        return regions.flood(table, cell, self.world.thin_walls)

    def hover(self) -> World | None:
        small = self.world.cells.size <= _PREVIEW_CELLS and self.brush.kind != "jump"
        return self.result(self.first) if small else None


class OnEdges(Stroke):
    """A stroke of thin walls. It hears of every move of the pointer, and paints again only if its edges change."""

    def __post_init__(self) -> None:
        self.start = self.place
        self._chosen: Any = None
        self._result = self.world

    def result(self, cell: Cell) -> World:
        if (chosen := self.chosen()) != self._chosen:
            self._chosen, self._result = chosen, self._painted(chosen)
        return self._result

    def chosen(self) -> set[Edge] | tuple[slice, slice]:
        """Edges, or a block of cells."""
        raise NotImplementedError

    def _painted(self, chosen: set[Edge] | tuple[slice, slice]) -> World:
        if isinstance(chosen, set):
            return edges.walled(self.world, edges.table_of(self.world, chosen), not self.brush.removes)
        return self.brush.paint(self.world, chosen)


class EdgePencil(OnEdges):
    live, drags = True, False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._trace, self._before = edges.Trace(self.place), self.place

    def chosen(self) -> set[Edge]:
        if not self.brush.removes:
            return self._trace.to(self.place)
        before, self._before = self._before, self.place
        return (self._chosen or {edges.nearest(self.start)}) | edges.rubbed(before, self.place)


class EdgeLine(OnEdges):
    def chosen(self) -> set[Edge]:
        return edges.line(self.start, self.place)


class EdgeRectangle(OnEdges):
    def chosen(self) -> set[Edge] | tuple[slice, slice]:
        block = edges.block(self.start, self.place)
        return block if all(span.stop > span.start for span in block) else edges.line(self.start, self.place)


class Jump(Stroke):
    def result(self, cell: Cell) -> World:
        return self.world if cell == self.first else replace(self.brush, target=cell).paint(self.world, self.first)


class Pick(Stroke):
    drags, paints = False, False

    def result(self, cell: Cell) -> World:
        return self.world


class Select(Stroke):
    """Drags out a block or, from within a selected one, moves it."""

    paints, text = False, "Move"

    @property
    def held(self) -> Block | None:
        return self.selection if self.selection and self.selection.holds(self.first) else None

    def block(self, cell: Cell) -> Block:
        """What is selected once the drag has reached `cell`."""
        if self.held is None:
            return Block.between(self.first, cell)
        top, left, rows, columns = self.held
        top = min(max(top + cell[0] - self.first[0], 0), self.world.shape[0] - rows)
        left = min(max(left + cell[1] - self.first[1], 0), self.world.shape[1] - columns)
        return Block(top, left, rows, columns)

    def result(self, cell: Cell) -> World:
        held, block = self.held, self.block(cell)
        return regions.move(self.world, *held, block.top, block.left) if held and held != block else self.world


class Stamp(Stroke):
    """Places what was pasted."""

    drags, paints, text = False, False, "Paste"

    def result(self, cell: Cell) -> World:
        assert self.clip is not None
        return regions.paste(self.world, self.clip, *cell)

    def hover(self) -> World:
        return self.result(self.first)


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
_SPECIAL: dict[str, dict[type[Stroke], type[Stroke]]] = {
    "thin wall": {Pencil: EdgePencil, Line: EdgeLine, Rectangle: EdgeRectangle},
    "label": {Pencil: Labelling},
}


def stroke_with(brush: Brush, kind: type[Stroke]) -> type[Stroke]:
    """What a tool's stroke becomes with this brush."""
    return Jump if brush.kind == "jump" and kind.paints else _SPECIAL.get(brush.kind, {}).get(kind, kind)
