"""The left panel of a diagram: how to draw, its name and γ, its table, and the selected state's chances."""

import functools

from PySide6.QtWidgets import QFormLayout, QWidget

from gridlab.gui.diagram.sheet import Sheet
from gridlab.gui.drawing.graph_plan import Part, chance_text, shortened
from gridlab.gui.widgets import Button, Entry, column, holding, label, remove_rows, row
from gridlab.gui.workspace import Workspace
from gridlab.mdp.model import DISCOUNT
from gridlab.problems import table_edits as edits
from gridlab.problems.nested import chance_in

_HINTS = {
    "Add a state": "double-click the paper",
    "Add an action": "drag from a state to a state",
    "…that stays": "drag out of the state and back",
    "Add an outcome": "drag from a dot to a state",
    "Move a state": "drag it to a free place",
    "Edit anything": "double-click it",
}


class DiagramPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._editor = workspace, workspace.diagram
        editor, hints = self._editor, QFormLayout(verticalSpacing=2, horizontalSpacing=12)
        for what, how in _HINTS.items():
            hints.addRow(label(what), label(how, "help"))
        self._hints = holding(hints)
        self.draw = Button("Draw on the diagram", lambda: workspace.editor.take_tool("pencil"), "link")
        self.draw.hide()
        workspace.editor.changed.connect(self._follow_hand)
        self.name, self.gamma, self.start = Entry("Name"), Entry(DISCOUNT.label), Entry("Chance to start here")
        self.gamma.setMaximumWidth(self.gamma.sizeHint().width())
        self.name.entered.connect(self._rename)
        self.gamma.entered.connect(self._set_gamma)
        self.start.entered.connect(self._set_start)
        self.sheet, self.policy = Sheet(editor), dict[str, Entry]()
        self._title, self._chances = label(role="heading"), QFormLayout(verticalSpacing=3)
        self._chances.addRow(
            "Chance to start", row(self.start, Button("Only here", lambda: self._set_start("1"), "link"))
        )
        self._state = holding(column(6, self._title, self._chances, spacing=3))
        self._delete = Button("Delete", editor.delete, "link")
        adding = Button("Add state", editor.add_state, "link"), Button("Add line", self._add_line, "link")
        head = row(label("TRANSITIONS", "heading"), None, *adding, self._delete, spacing=10)
        naming = row(label("Name"), self.name, label("γ"), self.gamma)
        how_to = column(self._hints, self.draw)
        self.setLayout(
            column(label("DIAGRAM", "heading"), naming, 2, how_to, 2, head, self.sheet, self._state, spacing=4)
        )
        workspace.document.changed.connect(self._refresh)
        editor.selected.connect(self._refresh)

    def _follow_hand(self) -> None:
        self._hints.setVisible(not self._workspace.editor.careful)
        self.draw.setVisible(self._workspace.editor.careful)

    def _refresh(self) -> None:
        if (table := self._editor.document.diagram) is None:
            return
        self.name.show_value(table.name)
        self.gamma.show_value(table.gamma)
        state = self._editor.state
        self._delete.setEnabled(state is not None)
        self._state.setVisible(state is not None and self._editor.part == Part("state", state))
        if state is None:
            return
        self._title.setText(f"STATE {shortened(table.space.name(state), 200)}")
        self.start.show_value(chance_text(float(edits.start_chances(table)[state])))
        chances, has = edits.policy_chances(table, state), edits.offered(table)[state]
        own = {name: float(chances[action]) for action, name in enumerate(table.actions) if has[action]}
        if list(own) != list(self.policy):
            remove_rows(self._chances, keep=1)
            self.policy = {name: Entry(f"Chance that the policy takes {name}") for name in own}
            for name, entry in self.policy.items():
                entry.entered.connect(functools.partial(self._set_policy, name))
                self._chances.addRow(label(f"Policy takes {shortened(name)}"), entry)
        for name, entry in self.policy.items():
            entry.show_value(chance_text(own[name]))

    def _rename(self, text: str) -> None:
        self._editor.change("Rename", lambda table: table.replace(name=text or edits.UNTITLED))
        self._refresh()

    def _set_gamma(self, text: str) -> None:
        self._editor.change("Set γ", lambda table: table.replace(gamma=DISCOUNT.check(text)))
        self._refresh()

    def _set_start(self, text: str) -> None:
        if (state := self._editor.state) is not None:
            self._editor.change("Set Start", lambda table: edits.set_start(table, state, chance_in(text)))
        self._refresh()

    def _set_policy(self, name: str, text: str) -> None:
        editor, state = self._editor, self._editor.state
        if state is not None and name in editor.table.actions:
            action = editor.table.actions.index(name)
            if editor.change("Set Policy", lambda table: edits.set_policy(table, state, action, chance_in(text))):
                self._workspace.use_own_policy()
        self._refresh()

    def _add_line(self) -> None:
        """The outcome that the selected action still lacks, or else a new action. No other line changes.

        It loops until its next state is typed.
        """
        editor, state = self._editor, self._editor.state or 0
        part = editor.part
        if part is None or part.kind == "state" or not edits.lacks_chance(editor.table, part.place):
            part = Part("state", state)
        if editor.connect_to(part, state):
            self.sheet.type_in("state" if part.kind == "state" else "next")
