"""The tool and brush in hand, the selection, and the stroke in progress."""

import dataclasses
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from gridlab.errors import Error
from gridlab.gui.editor import edges
from gridlab.gui.editor.brushes import BRUSHES, Brush
from gridlab.gui.editor.document import Document
from gridlab.gui.editor.tools import TOOLS, Block, Jump, OnEdges, Pencil, Pick, Select, Stamp, Stroke, stroke_with
from gridlab.problems.grid import regions
from gridlab.problems.grid.arrows import EVEN
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.regions import Cell, Clip
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.tile import FLOOR, START, WALL, Tile
from gridlab.problems.grid.world import World


class Editor(QObject):
    changed = Signal()
    """The tool, the brush or the preview."""
    selected = Signal()
    aimed = Signal()
    """The pointer has come to another edge."""
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.tool, self.brush = "pencil", BRUSHES["wall"]
        self.careful = False
        """Whether nothing is in hand, so that a click only selects."""
        self._put_down: tuple[str, Brush] | None = None
        self.brushes = dict(BRUSHES)
        """With the amounts and directions that were last given to them."""
        self.selection: Block | None = None
        self.cursor: Cell | None = None
        self.hovered: Cell | None = None
        """The cell under the pointer."""
        self.preview: World | None = None
        self.clip: Clip | None = None
        self.stroke: Stroke | None = None
        self._last: Cell = (0, 0)
        self._place: edges.Place | None = None
        self._drafting = False
        document.changed.connect(self._follow)

    # What is in hand

    def put_down(self) -> None:
        self.cancel()
        self._put_down = self._put_down or (self.tool, self.brush)
        self.tool, self.careful = "select", True
        self.changed.emit()

    def take_back(self) -> None:
        """What was in hand before it was first put down."""
        if self._put_down:
            (tool, self.brush), self._put_down = self._put_down, None
            self._drop_lost_tile()
            self.take_tool(tool)

    def take_tool(self, name: str) -> None:
        self.cancel()
        self.tool, self.careful = name, False
        self.changed.emit()

    def take_brush(self, brush: Brush | str) -> None:
        self.cancel()
        self.brush = self.brushes[brush] if isinstance(brush, str) else brush
        self.brushes[self.brush.kind], self.careful = self.brush, False
        for kind in ("key", "door") if self.brush.kind in ("key", "door") else ():  # they are painted in pairs
            self.brushes[kind] = dataclasses.replace(self.brushes[kind], word=self.brush.word)
        if not TOOLS[self.tool].stroke.paints:
            self.tool = "pencil"
        self.changed.emit()

    def adjust_brush(self, field: str, read: Callable[[], Any]) -> None:
        """If what `read` finds is refused, the brush stays as it is and `refused` says why."""
        brush = self.brush
        try:
            brush = dataclasses.replace(brush, **{field: read()})
        except Error as problem:
            self.refused.emit(str(problem))
        self.take_brush(brush)

    def take_tile(self, name: str) -> None:
        basic = {FLOOR: "eraser", WALL: "wall", START: "start"}
        self.take_brush(basic.get(name) or Brush("tile", f"Tile {name}", name=name))

    def _pick(self, cell: Cell) -> None:
        world = self._world()
        if self.brush.layer:
            painted = getattr(world, self.brush.layer)
            code = 0 if painted is None else painted[cell]
            weights = zip(STEPS, world.palette.weights()[code].tolist(), strict=True)
            chances = {name: str(weight) for name, weight in weights if weight}
            uneven = tuple(chances.items()) if code >= EVEN else ()
            self.take_brush(dataclasses.replace(self.brush, directions=tuple(chances), chances=uneven))
        elif self._wall_pointed_at():
            self.take_brush("thin wall")
        elif self.brush.kind == "label" and (word := world.tile_at(*cell).label):
            self.take_brush(dataclasses.replace(self.brush, word=word))
        else:
            self.take_tile(world.name_at(*cell))

    # Strokes

    def aim(self, place: edges.Place | None) -> None:
        """Where the pointer is, in rows and columns. None when the keyboard leads."""
        before, world = self.edge, self.document.world
        self._place = None
        if place and world:
            row, column = (min(max(part, 0), side - 1e-6) for part, side in zip(place, world.shape, strict=True))
            self._place = row, column
            if isinstance(self.stroke, OnEdges):
                self._extend(self._last)
        if self.edge != before:
            self.aimed.emit()

    @property
    def edge(self) -> edges.Edge | None:
        """The edge that a click would paint, erase or pick, in place of a cell."""
        world = self.document.world
        if not (world and self._place and self.hovered) or self.stroke or self.careful:
            return None
        if self.brush.kind == "thin wall" and self.tool in ("pencil", "line"):
            return edge if edges.inner(edge := edges.nearest(self._place), world) else None
        takes = self.tool == "pick" or (self.tool, self.brush.kind) == ("pencil", "eraser")
        return self._wall_pointed_at() if takes else None

    def _wall_pointed_at(self) -> edges.Edge | None:
        return self._place and edges.wall_at(self._world(), self._place)

    def _place_in(self, cell: Cell) -> edges.Place:
        """The keyboard points to a cell's right side."""
        return self._place or (cell[0] + 0.5, cell[1] + 0.7)

    def press(self, cell: Cell, erase: bool = False, select: bool = False) -> None:
        self.cancel()
        brush, kind = self.brush.erasing() if erase else self.brush, Select if select else TOOLS[self.tool].stroke
        if erase and not kind.paints:
            kind = Pencil
        if brush.kind == "eraser" and kind is Pencil and self._wall_pointed_at():
            brush = BRUSHES["thin wall"].erasing()
        kind, movable = (Select, None) if self.careful else (stroke_with(brush, kind), self.selection)
        self.stroke = kind(self._world(), brush, cell, movable, self.clip, self._place_in(cell))
        self._extend(cell)

    def drag(self, cell: Cell) -> None:
        if self.stroke and cell != self._last:
            self._extend(cell)

    def release(self) -> None:
        stroke, result, self.stroke, self.preview = self.stroke, self.preview, None, None
        if stroke:
            self.document.commit(stroke.text or f"Paint {stroke.brush.title}", result)
            self._finish(stroke, self._last)
            self.changed.emit()

    def _finish(self, stroke: Stroke, cell: Cell) -> None:
        """What a stroke does to the things in hand. It knows only the world."""
        match stroke:
            case Jump() if cell == stroke.first:
                self.refused.emit("Drag from the jump's cell to its target.")
            case Pick():
                self._pick(cell)
            case Select() if stroke.held and cell == stroke.first:
                self.select(Block(*cell), cell)
            case Stamp() if stroke.clip:
                self.take_tool("select")
                self.select(Block(*cell, *stroke.clip.shape), cell)

    def hover(self, cell: Cell | None) -> None:
        if self.stroke is None:
            kind = TOOLS[self.tool].stroke
            try:
                self._show(cell and kind(self._world(), self.brush, cell, self.selection, self.clip).hover())
            except Error:
                self._show(None)

    def cancel(self) -> None:
        if self.stroke:
            self.stroke = None
            self.document.abandon()
        self._show(None)

    def _extend(self, cell: Cell) -> None:
        assert self.stroke is not None
        self._last, self.stroke.place = cell, self._place_in(cell)
        try:
            result = self.stroke.result(cell)
        except Error as problem:
            self._show(None)
            return self.refused.emit(str(problem))
        if isinstance(self.stroke, Select):
            self.select(self.stroke.block(cell), cell)
        # Other keys or coins wait for the release: the bar of layers would shift the grid under the pointer.
        if self.stroke.live and result.space.items == self._world().space.items:
            self._show(None)
            self._drafting = True
            self.document.draft(result)
            self._drafting = False
        else:
            self._show(result)

    def _show(self, preview: World | None) -> None:
        if preview is not self.preview:
            self.preview = preview
            self.changed.emit()

    def _follow(self, opened: bool) -> None:
        """Another hand has changed the world, so a stroke's starting point no longer holds."""
        if not self._drafting:
            self.stroke = None
            self._show(None)
        self._drop_lost_tile()
        self.select(None if opened else self.selection, self.cursor)

    def _drop_lost_tile(self) -> None:
        world = self.document.world
        if self.brush.kind == "tile" and not (world and self.brush.name in world.tiles):
            self.brush = self.brushes["wall"]
            self.changed.emit()

    # The selection

    def select(self, block: Block | None, cursor: Cell | None = None) -> None:
        """The block is cut to the grid."""
        rows, columns = self.document.world.shape if self.document.world else (0, 0)
        if block and block.top < rows and block.left < columns:
            block = block._replace(
                rows=min(block.rows, rows - block.top), columns=min(block.columns, columns - block.left)
            )
            cursor = cursor if cursor and block.holds(cursor) else (block.top, block.left)
        else:
            block = cursor = None
        if (block, cursor) != (self.selection, self.cursor):
            self.selection, self.cursor = block, cursor
            self.selected.emit()

    def change(self, text: str, edit: Callable[[World], World]) -> bool:
        """One undoable edit. If it is refused, nothing changes and `refused` says why."""
        self.cancel()
        try:
            self.document.commit(text, edit(self._world()))
        except Error as problem:
            self.refused.emit(str(problem))
            return False
        return True

    def copy(self) -> Clip:
        self.clip = regions.copy(self._world(), *self._block())
        return self.clip

    def clear(self) -> None:
        block = self._block()
        self.change("Delete", lambda world: regions.clear(world, *block))

    def turn(self, text: str, how: Callable[[Clip], Clip], mirrors: bool = False) -> None:
        """Flip or rotate what is about to be pasted, or else the selection. A whole world's slip mirrors too."""
        if self.tool == "stamp" and self.clip:
            self.clip = how(self.clip)
            return self._show(None)
        block, world = self._block(), self._world()
        clip = how(regions.copy(world, *block))
        top, left = (
            min(corner, room - side) for corner, room, side in zip(block, world.shape, clip.shape, strict=False)
        )
        if top < 0 or left < 0:
            raise Error("The turned block would not fit in the grid.")
        if mirrors and clip.shape == world.shape and isinstance(world.slip, Slip):
            world = world.replace(slip=world.slip.mirrored())
        if self.change(text, lambda _: regions.paste(regions.clear(world, *block), clip, top, left)):
            self.select(Block(top, left, *clip.shape))

    def set_reward(self, reward: float | None) -> None:
        """Each selected cell keeps its kind. Walls stay walls, unless nothing else is selected."""
        index = self._block().slices

        def rewarded(world: World) -> World:
            codes = world.cells[index]
            for code in set(codes.ravel().tolist()):
                if world.names[code] != WALL or (codes == code).all():
                    mask = world.cells < 0
                    mask[index] = codes == code
                    tile: Tile = dataclasses.replace(world.tiles[world.names[code]], reward=reward)
                    world = world.paint(mask, tile)
            return world

        self.change("Set Reward", rewarded)

    def _block(self) -> Block:
        if self.selection is None:
            raise Error("Select some cells first: press M and drag.")
        return self.selection

    def _world(self) -> World:
        if self.document.world is None:
            raise Error("This world has no grid to paint.")
        return self.document.world
