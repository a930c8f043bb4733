"""Slip in any direction, as a picture of where a move may go."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF, QTransform
from PySide6.QtWidgets import QGridLayout, QWidget

from gridlab.errors import Error
from gridlab.gui.drawing import glyphs
from gridlab.gui.widgets import Entry, label, row, tip
from gridlab.problems.grid.slip import Slip, checked_slip
from gridlab.setting import Setting

_WAYS = {
    "left": "The chance of slipping to the left",
    "right": "The chance of slipping to the right",
    "back": "The chance of slipping backward",
    "stay": "The chance of not moving",
}


class SlipPad(QWidget):
    """The chosen move points up, and gets what the other ways leave."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._arrows, self.rest = _Arrows(), label()
        self.entries = {way: Entry(words, "0") for way, words in _WAYS.items()}
        for way, entry in self.entries.items():
            entry.setFixedWidth(entry.sizeHint().width() * 2 // 3)
            entry.setToolTip(tip(f"{_WAYS[way]}, whichever move is chosen. A fraction such as 1/3 will do."))
            entry.entered.connect(self._enter)
        grid, align = QGridLayout(self), Qt.AlignmentFlag
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(self.rest, 0, 0, 1, 3, align.AlignHCenter)
        grid.addWidget(self.entries["left"], 1, 0, align.AlignRight)
        grid.addWidget(self._arrows, 1, 1, align.AlignHCenter)
        grid.addWidget(self.entries["right"], 1, 2, align.AlignLeft)
        grid.addWidget(self.entries["back"], 2, 1, align.AlignHCenter)
        grid.addLayout(row(None, label("stay", "help"), self.entries["stay"], spacing=3), 2, 2)
        for side in (0, 2):
            grid.setColumnStretch(side, 1)

    def show_slip(self, slip: float | Slip) -> None:
        for entry, chance in zip(self.entries.values(), Slip.of(slip), strict=True):
            entry.follow(chance or None)
        self._draw(Slip.of(slip))

    def value(self) -> float | Slip:
        settings = {way: Setting(words, words, "", 0.0, float, 0, 1) for way, words in _WAYS.items()}
        return checked_slip({way: settings[way].check(one.value().strip() or 0) for way, one in self.entries.items()})

    def _enter(self) -> None:
        try:
            self._draw(Slip.of(self.value()))
        except Error:  # the owner says why, when it asks for the value
            self.rest.setText("? as chosen")
        self.entered.emit()

    def _draw(self, slip: Slip) -> None:
        self.rest.setText(f"{slip.straight:.4g} as chosen")
        self._arrows.slip = slip
        self._arrows.update()


class _Arrows(QWidget):
    """The likelier a way, the heavier its arrow. The dot is for staying."""

    def __init__(self) -> None:
        super().__init__()
        self.slip = Slip()
        self.setFixedSize(58, 54)

    def paintEvent(self, event: QPaintEvent) -> None:
        slip, colours = self.slip, self.palette()
        ink = colours.windowText().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            for angle, chance in ((180, slip.left), (0, slip.right), (90, slip.back), (-90, slip.straight)):
                colour = colours.highlight().color() if angle == -90 else ink
                shaft, head = 0.7 + 2.8 * chance, 4 + 4 * chance
                half = [(26, 0), (17, head), (17, shaft), (8, shaft)]
                outline = QPolygonF([QPointF(x, y) for x, y in (*half, *((x, -y) for x, y in reversed(half)))])
                painter.setPen(glyphs.NO_PEN)
                painter.setBrush(glyphs.faded(colour, 1 if chance else 0.2))
                painter.drawPolygon(QTransform().rotate(angle).map(outline))
            painter.setBrush(glyphs.faded(ink, 1 if slip.stay else 0.2))
            painter.drawEllipse(QPointF(), 2.5 + 4 * slip.stay, 2.5 + 4 * slip.stay)
