"""The wheel and the touchpad, on anything that pans and zooms."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

_NOTCH, _ZOOM, _PIXELS = 120, 1.25, 60
"""A wheel's notch in Qt's eighths of a degree, and how far that much zooms or pans."""
_SWIPE = 300
"""Milliseconds after a touchpad's step in which the next one belongs to the same swipe."""


class Gestures(QObject):
    """A wheel zooms. Two fingers pan, and a pinch zooms: Windows sends that as small steps with Ctrl."""

    def __init__(self, widget: QWidget, pan: Callable[[QPointF], None], zoom: Callable[[float, QPointF], None]) -> None:
        super().__init__(widget)
        self._pan, self._zoom, self._swiping_until = pan, zoom, 0
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._zoom(1 + event.value(), event.position())
            return True
        if not isinstance(event, QWheelEvent):
            return False
        turn = event.angleDelta()
        if self._by_fingers(event) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pan(QPointF(turn) * _PIXELS / _NOTCH if event.pixelDelta().isNull() else QPointF(event.pixelDelta()))
        elif turn.y() and event.phase() != Qt.ScrollPhase.ScrollMomentum:
            self._zoom(_ZOOM ** min(max(turn.y() / _NOTCH, -2), 2), event.position())
        return True

    def _by_fingers(self, event: QWheelEvent) -> bool:
        """Only macOS gives a phase. Elsewhere fingers show in steps that are no whole notches, or that go sideways."""
        turn, pad = event.angleDelta(), event.deviceType() == QInputDevice.DeviceType.TouchPad
        if turn.x() or turn.y() % _NOTCH or pad or event.phase() != Qt.ScrollPhase.NoScrollPhase:
            self._swiping_until = event.timestamp() + _SWIPE
        return event.timestamp() < self._swiping_until
