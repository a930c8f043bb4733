"""The algorithm picker and its settings, generated from the declarations."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QGridLayout, QLabel, QTabBar, QWidget

from gridlab.algorithms import catalogue
from gridlab.engine.process import KINDS, Algorithm
from gridlab.engine.setting import Setting
from gridlab.errors import Error
from gridlab.gui.drawing import glyphs
from gridlab.gui.engine.frame import Choice
from gridlab.gui.widgets import Button, Entry, Fold, Picker, column, emptied, label, named, row, tip

MOST_SIDE_BY_SIDE = 4
_CARRIED = ("gamma", "seed", "episodes", "steps", "max_episode_steps", "starts", "init", "policy", "replay", "order")
"""Settings about the task, not the method. They stay when another algorithm is picked."""


class AlgorithmPanel(QWidget):
    changed = Signal()
    activated = Signal(int)
    replay_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = [Choice(catalogue()["value-iteration"], {})]
        self.own: dict[str, Algorithm] = {}
        """Students' algorithms, by their files."""
        self.fields: dict[str, QWidget] = {}
        self._rows: list[tuple[Setting, QLabel, QWidget, QLabel]] = []
        self._built: Algorithm | None = None
        self.tabs = named(QTabBar(expanding=False), "Algorithms side by side")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setDrawBase(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(self._activate)
        self.fewer = Button("Remove", lambda: self._remove(self.active), "link")
        self.picker, self._help, self.fault = (
            Picker("Algorithm"),
            label(role="help", wrap=True),
            label(role="fault", wrap=True),
        )
        self.picker.currentIndexChanged.connect(self._pick)
        self.another = Button("+ Side by side", self.add, "link")
        self.another.setToolTip(tip("Run another algorithm or setting beside this one."))
        self._form = QGridLayout()
        self._form.setVerticalSpacing(3)
        self._form.setColumnStretch(1, 1)
        self.fold = Fold("settings")
        self.fold.toggled.connect(self._unfold)
        heading = row(label("ALGORITHM", "heading"), None, self.fewer, self.another)
        self.setLayout(
            column(heading, self.tabs, self.picker, self._help, self._form, self.fault, self.fold, spacing=4)
        )
        self._list_algorithms()
        self._refresh()

    @property
    def active(self) -> int:
        return min(max(self.tabs.currentIndex(), 0), len(self.choices) - 1)

    @property
    def choice(self) -> Choice:
        return self.choices[self.active]

    def choose(self, choices: Sequence[Choice], active: int = 0) -> None:
        self.choices = list(choices)
        self._refresh(active)
        self.changed.emit()
        self.activated.emit(self.active)

    def add(self, choice: Choice | None = None) -> None:
        if len(self.choices) < MOST_SIDE_BY_SIDE:
            self.choose([*self.choices, choice or self.choice], len(self.choices))

    def set(self, settings: dict[str, Any], everywhere: bool = False) -> None:
        """Those that an algorithm lacks are passed over. None stands for the default."""

        def changed(choice: Choice) -> Choice:
            known = {
                one.name: one.check(settings[one.name]) for one in choice.algorithm.settings if one.name in settings
            }
            return Choice(
                choice.algorithm, {name: it for name, it in (choice.settings | known).items() if it is not None}
            )

        touched = [everywhere or place == self.active for place in range(len(self.choices))]
        self.choose(
            [changed(one) if touch else one for one, touch in zip(self.choices, touched, strict=True)], self.active
        )

    def offer(self, key: str, algorithm: Algorithm) -> None:
        """List a student's algorithm, in place of its earlier version."""
        earlier, self.own[key] = self.own.get(key), algorithm
        self._list_algorithms()
        if any(choice.algorithm is earlier for choice in self.choices):
            self.choose(
                [self.carried(algorithm, one) if one.algorithm is earlier else one for one in self.choices], self.active
            )

    def pick(self, algorithm: Algorithm) -> None:
        self.choose(
            [self.carried(algorithm, one) if place == self.active else one for place, one in enumerate(self.choices)],
            self.active,
        )

    @staticmethod
    def carried(algorithm: Algorithm, earlier: Choice) -> Choice:
        names = {setting.name for setting in algorithm.settings} & set(_CARRIED)
        return Choice(algorithm, {name: value for name, value in earlier.settings.items() if name in names})

    def _list_algorithms(self) -> None:
        model = self.picker.model()
        assert isinstance(model, QStandardItemModel)
        self.picker.blockSignals(True)
        self.picker.clear()
        self._listed: list[Algorithm | None] = []
        groups = {kind: [one for one in catalogue().values() if one.kind == kind] for kind in KINDS}
        for kind, members in (groups | ({"your own": list(self.own.values())} if self.own else {})).items():
            heading = QStandardItem(kind.upper())
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(glyphs.font(11, bold=True))
            model.appendRow(heading)
            for algorithm in members:
                self.picker.addItem(algorithm.title, algorithm.name)
                self.picker.setItemData(self.picker.count() - 1, tip(algorithm.help), Qt.ItemDataRole.ToolTipRole)
            self._listed += [None, *members]
        self.picker.setCurrentIndex(next((k for k, one in enumerate(self._listed) if one is self.choice.algorithm), -1))
        self.picker.blockSignals(False)

    def _pick(self, place: int) -> None:
        if (algorithm := self._listed[place]) and algorithm is not self.choice.algorithm:
            self.pick(algorithm)

    def _activate(self) -> None:
        self._refresh()
        self.activated.emit(self.active)

    def _remove(self, place: int) -> None:
        self.choose([choice for other, choice in enumerate(self.choices) if other != place])

    def _refresh(self, active: int | None = None) -> None:
        self.tabs.blockSignals(True)
        while self.tabs.count() != len(self.choices):
            self.tabs.addTab("") if self.tabs.count() < len(self.choices) else self.tabs.removeTab(0)
        for place, choice in enumerate(self.choices):
            self.tabs.setTabText(place, self._tab_title(choice).replace("&", "&&"))
        self.tabs.setCurrentIndex(self.active if active is None else active)
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(self.choices) > 1)
        self.fewer.setVisible(len(self.choices) > 1)
        self.another.setEnabled(len(self.choices) < MOST_SIDE_BY_SIDE)
        algorithm, given = self.choice
        self.picker.setCurrentIndex(next((k for k, one in enumerate(self._listed) if one is algorithm), 1))
        self._help.setText(algorithm.help)
        self.fault.hide()
        if algorithm is not self._built:
            self._build(algorithm)
        for setting, _, field, _ in self._rows:
            value = given.get(setting.name, setting.default)
            if isinstance(field, Entry):
                field.show_value(value)
            elif isinstance(field, Picker):
                field.setCurrentText(value)
            elif isinstance(field, Button):
                field.setText("Type or open a table…" if value is None else "From your table…")
        self._unfold()

    def _tab_title(self, choice: Choice) -> str:
        """What tells it from the others: its settings, if they all run the same algorithm."""
        algorithm, given = choice
        if any(other.algorithm is not algorithm for other in self.choices):
            return algorithm.title
        own = (
            one
            for one in algorithm.settings
            if len({other.settings.get(one.name, one.default) for other in self.choices}) > 1
        )
        return " ".join(f"{one.name}={given.get(one.name, one.default)}"[:24] for one in own) or algorithm.title

    def _build(self, algorithm: Algorithm) -> None:
        emptied(self._form)
        self._built, self._rows, self.fields = algorithm, [], {}
        for place, setting in enumerate(sorted(algorithm.settings, key=lambda setting: not setting.basic)):
            name, field, about = label(setting.label), self._field(setting), label(setting.help, "help", wrap=True)
            about.setContentsMargins(0, 0, 0, 5)
            for widget in (name, field):
                widget.setToolTip(tip(setting.help))
            self._form.addWidget(name, 2 * place, 0)
            self._form.addWidget(field, 2 * place, 1)
            self._form.addWidget(about, 2 * place + 1, 0, 1, 2)
            self._rows.append((setting, name, field, about))
            self.fields[setting.name] = field

    def _field(self, setting: Setting) -> QWidget:
        if setting.number:
            entry = Entry(setting.label, setting.unset)
            entry.entered.connect(lambda text: self._enter(setting, text))
            return entry
        if not setting.words:
            return Button(clicked=self.replay_wanted.emit, role="link")
        picker = Picker(setting.label)
        picker.addItems(setting.words)
        picker.textActivated.connect(lambda text: self._enter(setting, text))
        return picker

    def _enter(self, setting: Setting, text: str) -> None:
        """Runs side by side share what makes the comparison fair."""
        try:
            self.set(
                {setting.name: text or None},
                everywhere=setting.name in ("episodes", "steps", "max_episode_steps", "starts"),
            )
        except Error as problem:
            self._refresh()
            self.fault.setText(str(problem))
            self.fault.show()

    def _unfold(self) -> None:
        """A setting that is not at its default stays in sight."""
        opened, given = self.fold.link.isChecked(), self.choice.settings
        for setting, name, field, about in self._rows:
            shown = opened or setting.basic or given.get(setting.name, setting.default) != setting.default
            name.setVisible(shown)
            field.setVisible(shown)
            about.setVisible(opened)
