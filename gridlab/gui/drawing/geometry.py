"""Where cells lie on the screen or the page."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from gridlab.problems.grid.regions import Cell

LARGEST_CELL = 190.0


@dataclass(frozen=True)
class Geometry:
    shape: tuple[int, int]
    area: QRectF
    """The part that may be drawn on."""
    origin: QPointF
    size: float
    layer: int = 0
    """Which layer of states its cells stand for."""
    beside: tuple[int, ...] = ()
    """The layers that are in sight with it, if there are others."""

    @classmethod
    def fitted(cls, shape: tuple[int, int], area: QRectF) -> "Geometry":
        size = max(min(area.height() / shape[0], area.width() / shape[1], LARGEST_CELL), 1e-6)
        size = math.floor(size) if size > 8 else size
        corner = area.center() - QPointF(shape[1], shape[0]) * size / 2
        return cls(shape, area, QPointF(round(corner.x()), round(corner.y())), size)

    def rect(self, row: float, column: float, rows: int = 1, columns: int = 1) -> QRectF:
        x, y, size = self.origin.x(), self.origin.y(), self.size
        return QRectF(x + column * size, y + row * size, columns * size, rows * size)

    def centre(self, row: float, column: float) -> QPointF:
        return self.origin + QPointF(column + 0.5, row + 0.5) * self.size

    def place_at(self, point: QPointF) -> tuple[float, float]:
        """Rows and columns from the grid's top left corner."""
        offset = (point - self.origin) / self.size
        return offset.y(), offset.x()

    def cell_at(self, point: QPointF) -> Cell:
        """It may lie outside the grid."""
        row, column = self.place_at(point)
        return math.floor(row), math.floor(column)

    @property
    def states(self) -> slice:
        cells = self.shape[0] * self.shape[1]
        return slice(self.layer * cells, (self.layer + 1) * cells)

    def state_at(self, cell: Cell) -> int:
        return self.states.start + cell[0] * self.shape[1] + cell[1]

    def cell_of(self, state: int) -> Cell:
        """Of a state in any layer."""
        return divmod(state % (self.shape[0] * self.shape[1]), self.shape[1])

    def box_of(self, state: int) -> QRectF:
        return self.rect(*self.cell_of(state))

    def shows(self, state: int) -> bool:
        return state // (self.shape[0] * self.shape[1]) == self.layer

    def stands_in_for(self, state: int) -> bool:
        """Whether the state is of a layer that is out of sight."""
        return state // (self.shape[0] * self.shape[1]) not in (self.layer, *self.beside)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def nearest(self, cell: Cell) -> Cell:
        return min(max(cell[0], 0), self.shape[0] - 1), min(max(cell[1], 0), self.shape[1] - 1)

    @property
    def shown(self) -> QRectF:
        return self.rect(0, 0, *self.shape).intersected(self.area)

    @property
    def visible(self) -> tuple[slice, slice]:
        top, left = self.nearest(self.cell_at(self.area.topLeft()))
        bottom, right = self.nearest(self.cell_at(self.area.bottomRight()))
        return slice(top, bottom + 1), slice(left, right + 1)
