"""Play and step buttons, the unit of a step, the speed and the timeline."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.menus.commands import Commands
from gridlab.gui.widgets import Button, Picker, label, named, row

RATES = (1, 2, 4, 8, 15, 30, 60, 120, 250, 1000, 10_000, 100_000, math.inf)
"""Steps a second."""
_NOTCHES = 1_000_000
"""A slider counts in 32 bits, so on a longer run a notch is several steps."""


class Transport(QWidget):
    level_chosen = Signal(int)
    rate_chosen = Signal(float)
    sought = Signal(object)

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._horizon = 0
        self._units: tuple[str, ...] = ()
        self.play = Button.of(commands["Play"], words=True, role="primary")
        self.play.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 52)
        reset, back, step, end = (Button.of(commands[name]) for name in ("Reset", "Step Back", "Step", "Run to End"))
        self.unit = Picker("Unit of a step")
        self.unit.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.unit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unit.addItem("by sweep")
        self.unit.activated.connect(self.level_chosen)
        self.speed = named(QSlider(Qt.Orientation.Horizontal), "Speed")
        self.speed.setMaximum(len(RATES) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(84)
        self._rate = label(role="help")
        self._rate.setMinimumWidth(self.fontMetrics().horizontalAdvance("flat out "))
        self.speed.valueChanged.connect(self._show_rate)
        self.speed.setValue(1)
        self.timeline = named(QSlider(Qt.Orientation.Horizontal), "Timeline")
        self.timeline.setMaximum(0)
        self.timeline.setToolTip("Drag to rewind.")
        self.timeline.valueChanged.connect(
            lambda notch: self.sought.emit(notch * self._horizon // self.timeline.maximum())
        )
        self._position = label(role="help")
        self._position.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 / 000"))
        for slider in (self.speed, self.timeline):
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        buttons = row(reset, back, self.play, step, end, spacing=1)
        self.setLayout(
            row(buttons, self.unit, 4, label("speed", "help"), self.speed, self._rate, self.timeline, self._position)
        )

    def _show_rate(self, notch: int) -> None:
        rate = RATES[notch]
        self._rate.setText("flat out" if rate == math.inf else f"{rate / 1000:g}k/s" if rate >= 1000 else f"{rate}/s")
        self.rate_chosen.emit(rate)

    def show_frame(self, frame: Frame, current: bool) -> None:
        self.play.setText("Pause" if frame.playing else "Play")
        if frame.units and frame.units != self._units:
            self._units = frame.units
            self.unit.clear()
            self.unit.addItems([f"by {unit}" for unit in frame.units])
        self.unit.setCurrentIndex(min(frame.look.level, self.unit.count() - 1))
        self._position.setText(f"{frame.position:,} / {frame.horizon:,}")
        if current and not self.timeline.isSliderDown():
            self._horizon = frame.horizon
            self.timeline.blockSignals(True)
            self.timeline.setMaximum(min(frame.horizon, _NOTCHES))
            self.timeline.setValue(frame.position * self.timeline.maximum() // max(frame.horizon, 1))
            self.timeline.blockSignals(False)
            self.timeline.setEnabled(frame.horizon > 0)
