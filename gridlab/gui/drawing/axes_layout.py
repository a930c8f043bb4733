"""Where states with coordinates lie: in which layer, row and column, and where that is on the screen or the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from gridlab.mdp.space import Axis, Space
from gridlab.numbers import number_in

HOLE = -1


class Layers:
    """A space as a stack of grids. With only one axis, it is one grid of one row."""

    def __init__(self, space: Space) -> None:
        self.space, axes, places = space, space.axes, space.places
        if len(axes) == 1:
            axes, places = (Axis("", ("",)), *axes), np.column_stack([np.minimum(places[:, 0], 0), places])
        self.down, self.across, *self.others = axes
        self.in_a_row = len(space.axes) == 1
        # A quantity grows upward, as in a plot. Rows, words and parts without a name run downward, as in a table.
        self.upward = number_in(self.down.labels[0]) is not None and self.down.name not in ("row", "part 1")
        self.sizes = [len(axis.labels) for axis in self.others]
        rows, columns, placed = len(self.down.labels), len(self.across.labels), places[:, 0] >= 0
        if self.upward:
            self.down = self.down._replace(labels=self.down.labels[::-1])
        row, column, *rest = places[placed].T
        self.states = np.full((math.prod(self.sizes), rows, columns), HOLE)
        """[layer, row, column], from the top left."""
        self.aside = np.flatnonzero(~placed)
        self.spots = np.empty(len(places), int)
        """Each state's flat index in `states`. Those that stand aside follow after its end."""
        self.spots[placed] = np.ravel_multi_index(
            (*rest, rows - 1 - row if self.upward else row, column), (*self.sizes, rows, columns)
        )
        self.spots[self.aside] = self.states.size + np.arange(len(self.aside))
        self.states.flat[self.spots[placed]] = np.flatnonzero(placed)

    def __len__(self) -> int:
        return len(self.states)

    def holding(self, state: int) -> int | None:
        layer = int(self.spots[state]) // self.states[0].size
        return layer if layer < len(self) else None

    def parts(self, layer: int) -> list[int]:
        """Its place on each of the other axes."""
        return list(map(int, np.unravel_index(layer, self.sizes))) if self.sizes else []

    def title(self, layer: int) -> str:
        pairs = zip(self.others, self.parts(layer), strict=True)
        return ", ".join(_named(axis, place) for axis, place in pairs)


def _named(axis: Axis, place: int) -> str:
    label = axis.labels[place]
    return {"True": axis.name, "False": f"no {axis.name}"}.get(label, f"{axis.name}: {label}")


_latest: list[Layers] = []


def layers_of(space: Space) -> Layers:
    """A million states take a while to lay out, so the latest are kept."""
    for known in _latest:
        if known.space is space:
            return known
    made = Layers(space)
    _latest[:] = made, *_latest[:1]
    return made


@dataclass(frozen=True, eq=False)
class Panel:
    """A grid of states that fills a box."""

    box: QRectF
    states: np.ndarray
    first: int
    """The spot of its top left cell."""
    layers: Layers
    reach: QRectF | None = None
    """The plots under a row, in which a state has a column."""

    @property
    def cell(self) -> tuple[float, float]:
        """Its width and height."""
        return self.box.width() / self.states.shape[1], self.box.height() / self.states.shape[0]

    def rect(self, row: int, column: int) -> QRectF:
        width, height = self.cell
        return QRectF(self.box.x() + column * width, self.box.y() + row * height, width, height)

    def rects(self, states: Iterable[int]) -> list[QRectF]:
        """Of those that it holds."""
        spots = (int(self.layers.spots[state]) - self.first for state in states if state < len(self.layers.spots))
        return [self.rect(*divmod(spot, self.states.shape[1])) for spot in spots if 0 <= spot < self.states.size]

    def state_at(self, point: QPointF) -> int | None:
        if not (self.box.contains(point) or (self.reach and self.reach.contains(point))):
            return None
        offset, (width, height), (rows, columns) = point - self.box.topLeft(), self.cell, self.states.shape
        state = self.states[min(int(offset.y() / height), rows - 1), min(int(offset.x() / width), columns - 1)]
        return None if state == HOLE else int(state)

    def sampled(self, density: float) -> np.ndarray:
        """Its states, but no more than one for each pixel."""
        rows, columns = (
            np.linspace(0, count - 1, max(min(count, int(pixels * density)), 1)).round().astype(int)
            for count, pixels in zip(self.states.shape, (self.box.height(), self.box.width()), strict=True)
        )
        return self.states[np.ix_(rows, columns)]
