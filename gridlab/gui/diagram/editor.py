"""What is selected in a diagram, and the edits that its picture, its table and its panel share."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from gridlab.errors import Error, quote
from gridlab.formats.mdps.transition_table import number_text
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor.document import Document
from gridlab.mdp.model import MOST_DRAWN
from gridlab.numbers import read_number
from gridlab.problems import table_edits as edits
from gridlab.problems.nested import chance_in
from gridlab.problems.table import Table

COLUMNS = ("state", "action", "chance", "next", "reward")
_FULL = (
    f"A diagram holds up to {MOST_DRAWN} states and {5 * MOST_DRAWN} outcomes. Write a larger MDP as a table in a file."
)


class DiagramEditor(QObject):
    selected = Signal()
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.part: Part | None = None
        self._sizes = (0, 0)
        document.changed.connect(self._follow)

    @property
    def table(self) -> Table:
        assert self.document.diagram is not None
        return self.document.diagram

    @property
    def state(self) -> int | None:
        """The selected state, or the one whose action or outcome is selected."""
        if self.part is None:
            return None
        return self.part.place if self.part.kind == "state" else int(self.table.lines["state"][self.part.place])

    def select(self, part: Part | None) -> None:
        if part != self.part:
            self.part = part
            self.selected.emit()

    def _follow(self, opened: bool) -> None:
        """Once states or lines have come or gone, a number may stand for another."""
        table = self.document.diagram
        before, self._sizes = self._sizes, (table.shape[0], len(table.lines)) if table else (0, 0)
        if opened or before != self._sizes:
            self.select(None)

    def change(self, text: str, edit: Callable[[Table], Table]) -> bool:
        """One undoable edit. If it is refused, nothing changes and `refused` says why."""
        try:
            if (table := edit(self.table)).view != "diagram":
                raise Error(_FULL)
        except Error as problem:
            self.refused.emit(str(problem))
            return False
        self.document.commit(text, table.replace(notes=()))  # they were about the file as it was read
        return True

    def add_state(self, place: tuple[float, float] | None = None) -> bool:
        if added := self.change("Add State", lambda table: edits.add_state(table, place)):
            self.select(Part("state", self.table.shape[0] - 1))
        return added

    def connect_to(self, part: Part, ahead: int) -> bool:
        """From a state a new action, and from an action a further outcome."""
        kind, add = ("action", edits.add_action) if part.kind == "state" else ("outcome", edits.add_outcome)
        table, line = add(self.table, part.place, ahead)
        if added := self.change(f"Add {kind.capitalize()}", lambda _: table):
            self.select(Part(kind, line))
        return added

    def delete(self) -> None:
        if self.part is None:
            return self.refused.emit("Click a state, an action's dot or an arrow first.")
        kind, place = self.part
        if kind == "state":
            self.change("Delete", lambda table: edits.remove_state(table, place))
        else:
            lines = edits.outcomes_of(self.table, place) if kind == "action" else [place]
            self.change("Delete", lambda table: edits.remove_lines(table, lines))

    def text(self, part: Part, column: str) -> str:
        """A state's 'name', or one of a line's `COLUMNS`, as it would be typed."""
        table = self.table
        if part.kind == "state":
            return table.space.name(part.place)
        line = table.lines[part.place]
        if column in ("state", "next", "action"):
            return table.actions[line[column]] if column == "action" else table.space.name(line[column])
        noise = f" ±{number_text(float(line['noise']))}" * bool(column == "reward" and line["noise"])
        return number_text(float(line[column])) + noise

    def enter(self, part: Part, column: str, text: str) -> bool:
        """The inverse of `text`."""
        return text == self.text(part, column) or self.change(
            f"Set {column.capitalize()}", lambda table: _entered(table, part, column, text)
        )


def _entered(table: Table, part: Part, column: str, text: str) -> Table:
    kind, place = part
    if kind == "state":
        return edits.rename_state(table, place, text)
    if column == "action":
        return edits.rename_action(table, place, text) if kind == "action" else edits.name_action(table, [place], text)
    if column == "chance":
        return edits.set_line(table, place, chance=chance_in(text))
    if column == "reward":
        reward, noise, *more = (read_number(one or "0").value for one in [*re.split(r"±|\+/?-", text), ""])
        if not (math.isfinite(reward) and noise >= 0 and len(more) < 2):
            raise Error(f"A reward is a number like -1 or 1/3, or 2 ±1 with noise, not {quote(text)}.")
        return edits.set_line(table, place, reward=reward, noise=noise)
    if not text:
        raise Error("Type the name of a state. A new name adds one.")
    if text not in table.space.all_names():
        if column == "state" and edits.is_placeholder(table, place):
            return edits.rename_state(table, int(table.lines["state"][place]), text)
        table = edits.add_state(table, name=text)
    state = table.space.all_names().index(text)
    if column == "state":
        return edits.set_line(table, place, state=state)
    return edits.set_line(table, place, next=state, ends=False)
