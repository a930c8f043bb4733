"""The algorithm picker and its settings, generated from the declarations."""

import functools
import itertools

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from gridlab.algorithms import catalogue
from gridlab.engine.features.kinds import FEATURES
from gridlab.engine.process import KINDS, Algorithm
from gridlab.errors import Error
from gridlab.experiments.scenes import MOST_SIDE_BY_SIDE
from gridlab.formats.state_tables import StateTable
from gridlab.gui.dialogs.given_tables import GivenTables
from gridlab.gui.drawing import glyphs
from gridlab.gui.engine.frame import Frame
from gridlab.gui.messages import Fault, attempt
from gridlab.gui.widgets import Button, Entry, Fold, Picker, column, emptied, holding, label, literal, row, tip
from gridlab.gui.workspace import Workspace
from gridlab.runs.choice import captions
from gridlab.setting import Setting

_GIVEN, _ASK = "the given table", "another table"
"""What a list of words holds besides them."""


class AlgorithmPanel(QWidget):
    replay_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.fields: dict[str, QWidget] = {}
        self._rows: list[tuple[Setting, QLabel, QWidget, QLabel]] = []
        self._built: Algorithm | None = None
        # A row for each, since names side by side would have to be cut short.
        self.tabs = [
            Button("", functools.partial(workspace.activate, place), "tab") for place in range(MOST_SIDE_BY_SIDE)
        ]
        for tab in self.tabs:
            tab.setCheckable(True)
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            tab.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.fewer = Button("Remove", self._remove, "link")
        self.picker = Picker("Algorithm")
        self._help, self.fault = label(role="help", wrap=True), Fault(hides=True)
        self.picker.currentIndexChanged.connect(self._pick)
        self.another = Button("+ Side by side", workspace.add, "link")
        self.another.setToolTip(tip("Run another algorithm or setting beside this one."))
        self._form = QGridLayout()
        self._form.setVerticalSpacing(3)
        self._form.setColumnStretch(1, 1)
        self.fold = Fold("settings")
        self.fold.toggled.connect(self._unfold)
        self._tables = tables = GivenTables(workspace, self)
        self.evaluate = Button("Evaluate this policy", lambda: attempt(self.window(), tables.evaluate), "link")
        self.evaluate.setToolTip(tip("Work out what this run's policy truly earns, by policy evaluation."))
        self.evaluate.hide()
        heading = row(label("ALGORITHM", "heading"), None, self.fewer, self.another)
        self.setLayout(
            column(
                heading,
                column(*self.tabs, spacing=0),
                self.picker,
                self._help,
                self._form,
                self.fault,
                row(self.fold, None, self.evaluate),
                spacing=4,
            )
        )
        self._list_algorithms()
        self._refresh()
        workspace.offered.connect(self._list_algorithms)
        workspace.chosen.connect(self._refresh)
        workspace.document.changed.connect(lambda opened: self._refresh() if opened else None)
        workspace.detailed.connect(self._offer_evaluation)

    def _offer_evaluation(self, frame: Frame) -> None:
        self.evaluate.setVisible(frame.begun and not frame.look.exact and not self._workspace.choice.algorithm.predicts)

    def _list_algorithms(self) -> None:
        model, own = self.picker.model(), list(self._workspace.own.values())
        assert isinstance(model, QStandardItemModel)
        self._listed: list[Algorithm | None] = []
        groups = {kind: [one for one in catalogue().values() if one.kind == kind] for kind in KINDS}
        with QSignalBlocker(self.picker):
            self.picker.clear()
            for kind, members in (groups | ({"your own": own} if own else {})).items():
                heading = QStandardItem(kind.upper())
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(glyphs.font(11, bold=True))
                model.appendRow(heading)
                for algorithm in members:
                    self.picker.addItem(algorithm.title, algorithm.name)
                    self.picker.setItemData(self.picker.count() - 1, tip(algorithm.help), Qt.ItemDataRole.ToolTipRole)
                self._listed += [None, *members]
            self._show_picked()

    def _show_picked(self) -> None:
        picked = self._workspace.choice.algorithm
        self.picker.setCurrentIndex(next((place for place, one in enumerate(self._listed) if one is picked), 1))

    def _pick(self, place: int) -> None:
        if (algorithm := self._listed[place]) and algorithm is not self._workspace.choice.algorithm:
            self._workspace.pick(algorithm)

    def _remove(self) -> None:
        workspace = self._workspace
        workspace.choose([choice for place, choice in enumerate(workspace.choices) if place != workspace.active])

    def _refresh(self) -> None:
        choices = self._workspace.choices
        for place, (tab, title) in enumerate(itertools.zip_longest(self.tabs, captions(choices), fillvalue="")):
            assert isinstance(tab, Button)
            tab.setText(literal(title))
            tab.setToolTip(tip(title))
            tab.setChecked(place == self._workspace.active)
            tab.setVisible(place < len(choices) > 1)
        self.fewer.setVisible(len(choices) > 1)
        self.another.setEnabled(len(choices) < MOST_SIDE_BY_SIDE)
        algorithm, given = self._workspace.choice
        self._show_picked()
        self._help.setText(algorithm.help)
        self.fault.say("")
        if algorithm is not self._built:
            self._build(algorithm)
        for setting in algorithm.settings:
            field, value = self.fields[setting.name], given.get(setting.name, setting.default)
            if isinstance(field, Entry):
                field.show_value(value)
            elif isinstance(field, Picker):
                field.removeItem(field.findData(_GIVEN))
                field.setItemText(field.findData("painted"), "painted" if self._workspace.document.world else "its own")
                if setting.name == FEATURES.name:
                    self._offer_own_features(field)
                if isinstance(value, StateTable):
                    field.insertItem(field.count() - 1, value.name[:24], _GIVEN)
                    value = _GIVEN
                field.setCurrentIndex(max(field.findData(value), 0))
            elif isinstance(field, Button):
                field.setText("Type or open a table…" if value is None else "From your table…")
        self._unfold()

    def _offer_own_features(self, picker: Picker) -> None:
        """The first of the list is the default: the problem's own features, if it has any."""
        picker.removeItem(picker.findData(""))
        if self._has_own_features:
            picker.insertItem(0, "its own", "")

    @property
    def _has_own_features(self) -> bool:
        return getattr(self._workspace.document.source, "features", None) is not None

    def _build(self, algorithm: Algorithm) -> None:
        emptied(self._form)
        self._built, self._rows, self.fields = algorithm, [], {}
        leading = {one.when[0] for one in algorithm.settings if one.when and one.basic}  # above what they bring
        ordered = sorted(algorithm.settings, key=lambda one: not (one.basic or one.name in leading))
        for place, setting in enumerate(ordered):
            name, field, about = label(setting.label), self._field(setting), label(setting.help, "help", wrap=True)
            about.setContentsMargins(0, 0, 0, 5)
            self.fields[setting.name] = field
            if setting.table and setting.number:
                field = holding(row(field, Button("Table…", functools.partial(self._ask, setting), "link")))
            for widget in (name, field):
                widget.setToolTip(tip(setting.help))
            self._form.addWidget(name, 2 * place, 0)
            self._form.addWidget(field, 2 * place, 1)
            self._form.addWidget(about, 2 * place + 1, 0, 1, 2)
            self._rows.append((setting, name, field, about))

    def _field(self, setting: Setting) -> QWidget:
        if setting.number or setting.free:
            entry = Entry(setting.label, setting.unset)
            entry.entered.connect(lambda text: self._enter(setting, text))
            return entry
        if not setting.words:
            return Button(clicked=self.replay_wanted.emit, role="link")
        picker = Picker(setting.label, {word: word for word in setting.words})
        if setting.table:
            picker.addItem("from a file…" if setting.name == FEATURES.name else "from a table…", _ASK)
        picker.activated.connect(lambda: self._choose(setting, picker.currentData()))
        return picker

    def _choose(self, setting: Setting, item: str) -> None:
        if item == _ASK:
            self._refresh()
            self._ask(setting)
        elif item != _GIVEN:
            self._enter(setting, item)

    def _ask(self, setting: Setting) -> None:
        attempt(self.window(), lambda: self._tables.ask(setting))

    def _enter(self, setting: Setting, text: str) -> None:
        """Runs side by side share what makes the comparison fair."""
        shared = setting.name in ("episodes", "steps", "max_episode_steps", "starts")
        try:
            self._workspace.set({setting.name: text or None}, everywhere=shared)
        except Error as problem:
            self._refresh()
            self.fault.say(str(problem))

    def _unfold(self) -> None:
        """A setting that is not at its default stays in sight, and one that has no use now stays out of it."""
        opened, (algorithm, given) = self.fold.link.isChecked(), self._workspace.choice
        held = {one.name: one.default for one in algorithm.settings} | given
        for setting, name, field, about in self._rows:
            shown = setting.applies(held) and (opened or setting.basic or held[setting.name] != setting.default)
            shown |= setting.name == FEATURES.name and self._has_own_features
            name.setVisible(shown)
            field.setVisible(shown)
            about.setVisible(opened and shown)
