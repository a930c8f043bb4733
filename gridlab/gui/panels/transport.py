"""Play and step buttons, the unit of a step, the speed and the timeline."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.panels.bar import Bar
from gridlab.gui.widgets import Button, Command, Picker, label, named, row
from gridlab.gui.workspace import Workspace

RATES = (1, 2, 4, 8, 15, 30, 60, 120, 250, 1000, 10_000, 100_000, math.inf)
"""Steps a second."""
_NOTCHES = 1_000_000
"""A slider counts in 32 bits, so on a longer run a notch is several steps."""


class Transport(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._horizon = 0
        self._units: tuple[str, ...] = ()
        self.play = Command(self, "Play", "Space", "play!")
        self.step, self.back = Command(self, "Step", "Right", "step"), Command(self, "Step Back", "Left", "back")
        self.end = Command(self, "Run to End", "Ctrl+Right", "end")
        self.reset = Command(self, "Reset", "Ctrl+Left", "reset")
        self.button = Button.of(self.play, words=True, role="primary")
        self.button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 52)
        reset, back, step, end = map(Button.of, (self.reset, self.back, self.step, self.end))
        self._step, self._end = step, end
        self.unit = Picker("Unit of a step", {1: "by sweep"})
        self.unit.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.unit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.unit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unit.activated.connect(lambda level: workspace.set_look(level=level))
        self.speed = named(QSlider(Qt.Orientation.Horizontal), "Speed")
        self.speed.setMaximum(len(RATES) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(84)
        self._speed_name, self._rate = label("speed", "help"), label(role="help")
        self._rate.setMinimumWidth(self.fontMetrics().horizontalAdvance("flat out "))
        self.speed.valueChanged.connect(self._show_rate)
        self.speed.setValue(1)
        self.speed.valueChanged.connect(lambda notch: workspace.controller.send(Lab.set_rate, RATES[notch]))
        self.timeline = named(QSlider(Qt.Orientation.Horizontal), "Timeline")
        self.timeline.setMaximum(0)
        self.timeline.setMinimumWidth(40)
        self.timeline.setToolTip("Drag to rewind.")
        self.timeline.valueChanged.connect(
            lambda notch: workspace.move(Lab.seek, notch * self._horizon // self.timeline.maximum())
        )
        self._position = label(role="help")
        self._position.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 / 000"))
        for slider in (self.speed, self.timeline):
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        buttons = row(reset, back, self.button, step, end, spacing=1)
        pace = row(buttons, self.unit, 4, self._speed_name, self.speed, self._rate, None)
        self.setLayout(row(Bar(pace, row(self.timeline, self._position))))

    def spell_out(self, reach: int | str | None) -> None:
        """The button that leads to a moment shows its name, since a lesson calls it by that."""
        styles = Qt.ToolButtonStyle
        for button, named_now in ((self._step, isinstance(reach, int)), (self._end, reach == "end")):
            button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if named_now else styles.ToolButtonIconOnly)
        self._speed_name.setVisible(reach is None)  # the timeline needs its room

    def _show_rate(self, notch: int) -> None:
        rate = RATES[notch]
        self._rate.setText("flat out" if rate == math.inf else f"{rate / 1000:g}k/s" if rate >= 1000 else f"{rate}/s")

    def show_frame(self, frame: Frame, current: bool) -> None:
        self.play.show_icon("pause!" if frame.playing else "play!")
        self.button.setText("Pause" if frame.playing else "Play")
        if frame.units and frame.units != self._units:
            self._units = frame.units
            self.unit.clear()
            self.unit.addItems([f"by {unit}" for unit in frame.units])
        self.unit.setCurrentIndex(min(frame.look.level, self.unit.count() - 1))
        self._position.setText(f"{frame.position:,} / {frame.horizon:,}")
        self._position.setMinimumWidth(self._position.sizeHint().width())
        if current and not self.timeline.isSliderDown():
            self._horizon = frame.horizon
            with QSignalBlocker(self.timeline):
                self.timeline.setMaximum(min(frame.horizon, _NOTCHES))
                self.timeline.setValue(frame.position * self.timeline.maximum() // max(frame.horizon, 1))
            self.timeline.setEnabled(frame.horizon > 0)
