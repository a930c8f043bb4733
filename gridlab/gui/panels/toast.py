"""A short message over the stage."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from gridlab.gui.widgets import column, label


class Toast(QWidget):
    """It fades by itself and moves nothing."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.words = label(role="toast", wrap=True)
        self.setLayout(column(self.words))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str) -> None:
        self.words.setText(text)
        self.place()
        self.show()
        self.raise_()
        self._timer.start(2000 + 80 * len(text))

    def place(self) -> None:
        """Below the tabs of the views."""
        stage, metrics = self.parentWidget(), self.words.fontMetrics()
        assert stage is not None
        width = min(metrics.horizontalAdvance(self.words.text()) + 40, stage.width() - 40)
        strip = stage.findChild(QWidget, "layers")
        top = metrics.height() + 26 + (strip.height() if strip and strip.isVisible() else 0)
        self.setGeometry((stage.width() - width) // 2, top, width, self.words.heightForWidth(width))
