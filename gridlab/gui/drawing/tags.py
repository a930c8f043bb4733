"""Small labels on top of the cells. Each goes to the nearest place where it hides no number."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.theme import Theme

_SMALLEST_TYPE = 9
_SHIFTS = np.linspace(-1, 1, 41)
_DISTANCES = np.hypot(_SHIFTS[:, None], _SHIFTS)


class Room:
    """What is left free on one grid, whose numbers stand in the boxes `written`."""

    def __init__(self, at: Geometry, written: Iterable[QRectF]) -> None:
        self._at, self._taken = at, list(written)
        self._marks: list[QRectF] = []

    def spare(self, lines: Iterable[QLineF], width: float) -> None:
        """Tags cover these only for want of a better place."""
        self._marks += [glyphs.inset(QRectF(line.p1(), line.p2()).normalized(), -width / 2) for line in lines]

    def claim(self, size: QSizeF, wanted: QPointF, reach: float, within: QRectF | None = None) -> QRectF | None:
        """A free box whose centre is at most `reach` across and down from the wanted one, and lies `within`."""
        half = np.array([size.width(), size.height()]) / 2
        centres = np.add(_SHIFTS[:, None] * reach, (wanted.x(), wanted.y()))  # each x is tried with each y
        around = glyphs.inset(QRectF(wanted, wanted), -reach - half.max())

        def covered(boxes: list[QRectF]) -> np.ndarray:
            edges = np.array([box.getCoords() for box in boxes if box.intersects(around)]).reshape(-1, 1, 4)
            common = (np.minimum(centres + half, edges[..., 2:]) - np.maximum(centres - half, edges[..., :2])).clip(0)
            return np.einsum("bx,by->xy", common[..., 0], common[..., 1])

        def inside(box: QRectF, margin: np.ndarray | float) -> np.ndarray:
            edges = np.array(box.getCoords())
            return np.outer(*((centres - margin >= edges[:2]) & (centres + margin <= edges[2:])).T)

        free = (covered(self._taken) == 0) & inside(glyphs.inset(self._at.area, -2), half) & inside(within or around, 0)
        if not free.any():
            return None
        cost = _DISTANCES * reach + np.sqrt(covered(self._marks)) * 5
        y, x = divmod(int(np.where(free, cost, np.inf).T.argmin()), len(_SHIFTS))
        box = QRectF(QPointF(centres[x, 0] - half[0], centres[y, 1] - half[1]), size)
        self._taken.append(glyphs.inset(box, -1))
        return box

    def tag(
        self,
        painter: QPainter,
        wordings: Sequence[str],
        wanted: QPointF,
        text: float,
        colour: str,
        theme: Theme,
        within: QRectF | None = None,
        filled: bool = False,
    ) -> bool:
        """The first wording that finds room, in smaller type if need be. Whether any did. It may have lines."""
        reach = max(self._at.size * 0.52, text)
        for lines in map(str.splitlines, wordings):
            for pixels in (int(text), max(int(text * 0.8), _SMALLEST_TYPE)):
                width = max(map(QFontMetricsF(glyphs.font(pixels, True)).horizontalAdvance, lines)) + pixels * 0.6
                if box := self.claim(QSizeF(width, pixels * (0.25 + 1.1 * len(lines))), wanted, reach, within):
                    painter.setPen(glyphs.pen(theme.paper if filled else colour, 1.2))
                    painter.setBrush(QColor(colour if filled else theme.paper))
                    painter.drawRoundedRect(box, pixels * 0.4, pixels * 0.4)
                    for place, words in enumerate(lines):
                        line = box.translated(0, pixels * 1.1 * (place - (len(lines) - 1) / 2))
                        glyphs.write(painter, line, words, pixels, theme.paper if filled else colour, True)
                    return True
        return False
