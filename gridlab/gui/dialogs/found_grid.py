"""The grid that was found in a picture, drawn over it, with the means to correct it."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSpinBox, QWidget

from gridlab.formats.maps import Reading
from gridlab.formats.maps.lattice import Lattice
from gridlab.formats.maps.picture import Grid
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import Picker, column, label, named, row

_SIZE = QSize(360, 300)
_WALLS = {"thin": "Thin walls", "thick": "Walls are cells", "pixels": "A pixel a cell"}


class FoundGrid(QWidget):
    corrected = Signal(object)

    def __init__(self, reading: Reading, theme: Theme) -> None:
        super().__init__()
        assert reading.picture
        self.view, self.walls = _Overlay(reading.picture.pixels, theme), Picker("Walls", _WALLS)
        self.rows, self.columns = (named(QSpinBox(), name) for name in ("Rows", "Columns"))
        self._area: tuple[int, ...] = ()
        for box, most in zip((self.rows, self.columns), reading.picture.pixels.shape, strict=False):
            box.setRange(0, most)
            box.setSpecialValueText("?")
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._resize)
        self.walls.activated.connect(lambda: self.corrected.emit(Grid((), self.walls.currentData(), self._area)))
        self.view.dragged.connect(self._crop)
        self.setLayout(column(self.view, row(label("Cells"), self.rows, label("×"), self.columns, self.walls, None)))

    def show_reading(self, reading: Reading) -> None:
        lattice = self.view.lattice = reading.lattice
        for box, count in zip((self.rows, self.columns), lattice.shape if lattice else (0, 0), strict=True):
            box.blockSignals(True)
            box.setValue(count)
            box.blockSignals(False)
        if lattice:
            kind = "thin" if lattice.wall else "pixels" if lattice.pitch == (1, 1) else "thick"
            self.walls.setCurrentIndex(self.walls.findData(kind))
        self.view.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a number shows its grid, and does not import it unseen."""
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter))

    def _resize(self) -> None:
        if all(shape := (self.rows.value(), self.columns.value())):
            self.corrected.emit(Grid(shape, self.walls.currentData().replace("pixels", "thick"), self._area))

    def _crop(self, area: tuple[int, ...]) -> None:
        self._area = area
        self.corrected.emit(Grid(area=area))


class _Overlay(QWidget):
    dragged = Signal(object)

    def __init__(self, pixels: np.ndarray, theme: Theme) -> None:
        super().__init__()
        self.setFixedSize(_SIZE)
        self.setAccessibleName("Picture")
        self.setToolTip("Drag around the maze to look only there. Click to look at all of it again.")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.lattice: Lattice | None = None
        self._theme, (height, width, _) = theme, pixels.shape
        self._scale = min(_SIZE.width() / width, _SIZE.height() / height)
        self._box = QRectF(0, 0, width * self._scale, height * self._scale)
        self._box.moveCenter(QRectF(self.rect()).center())
        data = pixels.tobytes()
        mode = (
            Qt.TransformationMode.SmoothTransformation if self._scale < 2 else Qt.TransformationMode.FastTransformation
        )
        self._image = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self._image = self._image.scaled(_SIZE * self.devicePixelRatioF(), Qt.AspectRatioMode.KeepAspectRatio, mode)
        self._pressed, self._drag = QPointF(), QRectF()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(self._box, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colour = QColor(self._theme.discount)
            if self.lattice:
                downs, acrosses = self.lattice.rows * self._scale, self.lattice.columns * self._scale
                downs, acrosses = downs + self._box.top(), acrosses + self._box.left()
                if min(self.lattice.pitch) * self._scale < 3:  # lines would hide the picture
                    downs, acrosses = downs[[0, -1]], acrosses[[0, -1]]
                colour.setAlphaF(0.6)
                painter.setPen(QPen(colour, 1))
                painter.drawLines([QLineF(acrosses[0], y, acrosses[-1], y) for y in downs])
                painter.drawLines([QLineF(x, downs[0], x, downs[-1]) for x in acrosses])
            if not self._drag.isEmpty():
                painter.setPen(QPen(QColor(self._theme.accent), 1.5, Qt.PenStyle.DashLine))
                painter.drawRect(self._drag)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._drag = event.position(), QRectF()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._drag = QRectF(self._pressed, event.position()).normalized().intersected(self._box)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if min(self._drag.width(), self._drag.height()) < max(8, self._scale):
            self._drag = QRectF()
        box = self._drag.translated(-self._box.topLeft())
        corners = (box.left(), box.top(), box.right(), box.bottom())
        self.dragged.emit(() if box.isEmpty() else tuple(round(it / self._scale) for it in corners))
