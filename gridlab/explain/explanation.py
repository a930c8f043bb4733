"""An explanation as data, for the window, the terminal and worksheets to set in their own type."""

from dataclasses import dataclass, field
from typing import Any

from gridlab.explain.arithmetic import Step
from gridlab.mdp.model import MDP
from gridlab.notebook import abridged
from gridlab.wording import figure


@dataclass
class Node:
    """A node of a backup diagram."""

    kind: str
    """'state', 'action', 'end', or 'gap' for moves that are left out."""
    label: str = ""
    edge: str = ""
    """What stands on the line from its parent: a reward or a chance."""
    children: list["Node"] = field(default_factory=list)
    maximum: bool = False
    """Whether the best of its children is taken."""
    chosen: bool = True


@dataclass(frozen=True)
class Option:
    """One action's line under a max or a mean."""

    action: str
    step: Step
    winner: bool = False
    chance: float | None = None

    @property
    def working(self) -> str:
        return str(self.step) + ("" if self.chance is None else f", chance {figure(self.chance)}")


@dataclass(frozen=True)
class Choice:
    """What an action was chosen by: a rule, and a row for each action."""

    lead: str
    rule: str
    head: list[str]
    rows: list[list[str]]
    taken: int
    """The row of the action that was taken."""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.head, *self.rows, strict=True)]
        lines = ["  " + "  ".join(map(str.rjust, row, widths)) for row in (self.head, *self.rows)]
        lines[1 + self.taken] += "  ◀ taken"
        return "\n".join([f"{self.lead} {self.rule}".strip(), *lines])


@dataclass
class Explanation:
    heading: str
    rule: str
    options: list[Option] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    """The rule with this update's numbers. The last one is the update itself."""
    facts: list[tuple[str, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    state: int | None = None
    action: int | None = None
    read: list[int] = field(default_factory=list)
    """The states whose values or rewards it used."""
    diagram: Node | None = None
    earlier: bool = False
    later: bool = False
    """Whether the tape holds updates before it, and after it."""
    learned: bool = False
    """Whether it is of moves, and not of a sweep."""
    spread: Any = field(default=None, compare=False)
    """With features, by how much it moved each state's estimate."""
    update: Any = field(default=None, compare=False)
    """Its record on the tape."""
    beside: list[tuple[str, list[Step | str]]] = field(default_factory=list)
    """By run, what those side by side make of the same move."""
    choice: Choice | None = None

    @property
    def working(self) -> list[str]:
        return list(map(str, self.steps))

    def __repr__(self) -> str:
        return abridged(self)

    def __str__(self) -> str:
        options = [f"  {option.action}  {option.working}{'  ◀ best' * option.winner}" for option in self.options]
        facts = " · ".join(f"{name} {value}" for name, value in self.facts)
        lines = [self.heading, self.rule, *options, *self.working, facts, *self.remarks, str(self.choice or "")]
        return "\n".join(filter(None, lines))


def sign(mdp: MDP, state: int, action: int) -> str:
    """An action's arrow, or else its name."""
    return mdp.space.sign(mdp.action_name(state, action))


def name(mdp: MDP, state: int, action: int = -1, table: str = "Q") -> str:
    """Like V(0,2) or Q(0,2,→)."""
    place = mdp.space.argument(state)
    return f"V({place})" if action < 0 else f"{table}({place},{sign(mdp, state, action)})"
