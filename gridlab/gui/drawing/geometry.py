"""Where cells lie on the screen or the page."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

Cell = tuple[int, int]
LARGEST_CELL = 190.0


@dataclass(frozen=True)
class Geometry:
    shape: tuple[int, int]
    area: QRectF
    """The part that may be drawn on."""
    origin: QPointF
    size: float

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
