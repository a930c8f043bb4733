"""The world's rules as a form."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QSlider, QWidget

from gridlab.gui.panels.slip_pad import SlipPad
from gridlab.gui.widgets import ArrowPad, Entry, Fold, Picker, column, holding, label, named, row, tip
from gridlab.gui.workspace import Workspace
from gridlab.mdp.model import DISCOUNT
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.world import World
from gridlab.setting import Setting

_SLIP = "The chance that a move does not go as chosen: half to each side, or as More rules shares it out."
NUMBERS = (
    DISCOUNT,
    Setting("slip", "Slip", _SLIP, 0.0, float, 0, 1),
    Setting("step_reward", "Step reward", "What every cell pays that has no reward of its own.", 0.0, float),
    Setting("bump_reward", "Bump reward", "Paid instead when a move ends where it began.", None, float),
)
_SPANS = {"gamma": (0, 100), "slip": (0, 100), "step_reward": (-200, 20)}
"""The sliders' ends, in hundredths."""


class _Slider(QSlider):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling the panel must not change the world


class Rules(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._editor, self._document = workspace, workspace.editor, workspace.document
        self.entries: dict[str, Entry] = {}
        self.sliders: dict[str, QSlider] = {}
        self.slip, self._ways = SlipPad(), label(role="help", wrap=True)
        self.slip.entered.connect(self._share_slip)
        self._shares: float | Slip = 0.0
        """The slip before the slider was taken, whose proportions outlast a pass through 0."""
        top, more = column(label("RULES", "heading"), spacing=3), QFormLayout()
        for rule in NUMBERS:
            entry = self.entries[rule.name] = Entry(rule.label, "none" * (rule.default is None))
            entry.entered.connect(lambda text, rule=rule: self._type(rule, text))
            name = label(rule.label)
            for widget in (entry, name):
                widget.setToolTip(tip(rule.help))
            if rule.name not in _SPANS:
                more.addRow(name, entry)
                continue
            slider = self.sliders[rule.name] = named(_Slider(Qt.Orientation.Horizontal), rule.label)
            slider.setRange(*_SPANS[rule.name])
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            slider.valueChanged.connect(lambda _, rule=rule: self._slide(rule))
            slider.sliderReleased.connect(lambda rule=rule: self._document.commit(f"Set {rule.label}"))
            slider.sliderReleased.connect(self._refresh)
            entry.setMaximumWidth(entry.sizeHint().width())
            top.addLayout(row(name, None, entry))
            top.addWidget(slider)
            if rule.name == "slip":
                top.addWidget(self._ways)

        self.pay, self.name = Picker("When a cell pays", {"enter": "on entering", "leave": "on leaving"}), Entry("Name")
        self.pay.setToolTip(tip("On leaving, a terminal is worth its own reward, as in Russell and Norvig."))
        self.pay.activated.connect(lambda: self._set("Set Pay", pay=self.pay.currentData()))
        self.name.entered.connect(lambda text: self._set("Rename", name=text))
        pad = ArrowPad(self._toggle, spacing=1)
        self.moves = pad.buttons
        for action, button in self.moves.items():
            button.setAccessibleName(f"Action {action}")
            button.setToolTip(action)
        for text, field in (("Cells pay", self.pay), ("Actions", holding(row(pad, None))), ("Name", self.name)):
            more.addRow(text, field)
        more.insertRow(0, label("Where a move may slip"))
        more.insertRow(1, self.slip)
        more.setContentsMargins(0, 0, 0, 0)
        self.fold = Fold("rules", holding(more))
        top.addWidget(self.fold)
        self.setLayout(top)
        self._document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if (world := self._document.world) is None:
            return
        uneven = isinstance(world.slip, Slip)
        values = vars(world) | ({"slip": round(sum(world.slip), 12)} if uneven else {})
        for name, entry in {**self.entries, "name": self.name}.items():
            entry.show_value(values[name])
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(min(max(values[name] * 100, slider.minimum()), slider.maximum())))
        if not self.sliders["slip"].isSliderDown():
            self._shares = world.slip
        self.slip.show_slip(world.slip)
        self._ways.setVisible(uneven)
        self._ways.setText(
            "A move slips " + Slip(*(round(it, 3) or it for it in world.slip)).describe() + "." if uneven else ""
        )
        self.pay.setCurrentIndex(self.pay.findData(world.pay))
        for action, button in self.moves.items():
            button.setChecked(action in world.actions)

    def _set(self, text: str, **rules: Any) -> None:
        self._editor.change(text, lambda world: world.replace(**rules))
        self._refresh()

    def _type(self, rule: Setting, text: str) -> None:
        self._editor.change(f"Set {rule.label}", lambda world: self._with(world, rule, rule.check(text or None)))
        self._refresh()

    def _with(self, world: World, rule: Setting, value: Any) -> World:
        uneven = self._shares if rule.name == "slip" else None
        return world.replace(**{rule.name: uneven.scaled(value) if isinstance(uneven, Slip) else value})

    def _share_slip(self) -> None:
        self._editor.change("Set Slip", lambda world: world.replace(slip=self.slip.value()))
        self._refresh()

    def _slide(self, rule: Setting) -> None:
        slider, world = self.sliders[rule.name], self._document.world
        if world is not None:
            self._document.draft(self._with(world, rule, slider.value() / 100))
            if not slider.isSliderDown():
                self._document.commit(f"Set {rule.label}")
            frame = self._workspace.controller.frame
            if not (frame and frame.begun):  # no run is there to adapt, so the exact solution shows the effect
                self._workspace.set_look(exact=True)

    def _toggle(self, action: str) -> None:
        now = self._document.world.actions if self._document.world else ()
        actions = tuple(one for one in now if one != action) if action in now else (*now, action)
        if not actions:
            self._editor.refused.emit("A world needs at least one action.")
        self._set("Set Actions", actions=actions or now)
