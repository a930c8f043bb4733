"""A row of controls that makes do with the width that it is given."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from gridlab.gui.theme import TAB_PADDING
from gridlab.gui.widgets import Button, row

_TIGHT = 1


class Bar(QWidget):
    """Two groups. Short of room, the tabs close up, and then the second group goes below the first."""

    def __init__(self, first: QBoxLayout, second: QBoxLayout) -> None:
        super().__init__()
        self._groups, self._box, self._tight = (first, second), row(first, second, spacing=2), False
        self._box.setStretchFactor(second, 1)
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize or (event.type() == QEvent.Type.LayoutRequest and self.isVisible()):
            self._box.activate()  # which brings the groups' sizes up to date
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        tabs = sum(one.property("role") == "tab" and not one.isHidden() for one in self.findChildren(Button))
        saving = 2 * (TAB_PADDING - _TIGHT) * tabs
        lacking = sum(group.minimumSize().width() for group in self._groups) + self._box.spacing() - self.width()
        lacking += saving * self._tight
        if self._tight != (lacking > 0):
            self._tight = lacking > 0
            self.setStyleSheet(f'QToolButton[role="tab"] {{ padding: 4px {_TIGHT}px; }}' * self._tight)
        ways = QBoxLayout.Direction
        self._box.setDirection(ways.TopToBottom if lacking > saving else ways.LeftToRight)
