"""The agent's actions as buttons, for driving where there is no grid to steer on."""

import functools
import itertools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from gridlab.gui.drawing.graph_plan import shortened
from gridlab.gui.engine.frame import Frame
from gridlab.gui.widgets import Button, Picker, emptied, label, literal, row

_MOST_BUTTONS, _ACROSS = 12, 6


class ActionRow(QWidget):
    driven = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._offered: list[str] = []
        self._where, self._buttons = label(role="help"), QGridLayout()
        self.setLayout(row(None, self._where, self._buttons, None, margin=2))
        self.hide()

    def show_frame(self, frame: Frame) -> None:
        shot, names = frame.active_shot, []
        self._where.clear()
        if shot.mdp and shot.agent is not None and shot.agent < shot.mdp.states:
            names = list(itertools.compress(shot.mdp.actions, shot.mdp.available[shot.agent]))
            self._where.setText(f"In {shortened(shot.mdp.space.title(shot.agent), 170)}, take")
        if names == self._offered:
            return
        self._offered = names
        emptied(self._buttons)
        widgets: list[QWidget]
        if len(names) > _MOST_BUTTONS:
            picker = Picker("Action", {name: shortened(name) for name in names})
            widgets = [picker, Button("Go", lambda: self.driven.emit(picker.currentData()), "primary")]
        else:
            widgets = [
                Button(literal(shortened(name, 80)), functools.partial(self.driven.emit, name), "primary")
                for name in names
            ]
        for place, widget in enumerate(widgets):
            self._buttons.addWidget(widget, *divmod(place, _ACROSS))
