"""An MDP as people write it down. Unlike a compiled one it may be unfinished, so that it can be edited and saved."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from gridlab.errors import Error
from gridlab.mdp.features import OwnFeatures
from gridlab.mdp.lines import Fault, Rows, faults
from gridlab.mdp.model import MDP, Problem
from gridlab.mdp.space import Space

NO_GAMMA = "The file gives no γ, so it is 0.9."


@dataclass(frozen=True, eq=False, repr=False)
class Table(Problem):
    name: str
    gamma: float
    space: Space
    actions: tuple[str, ...]
    lines: np.ndarray
    """Of `LINE`. Nobody writes to it."""
    start: np.ndarray | None = None
    """Each state's chance, or None for even ones over the states that have an action."""
    policies: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Chances [state, action] of its 'policy' and its 'behaviour', if it has them."""
    notes: tuple[str, ...] = ()
    """What was taken for granted in reading it."""
    origin: str = ""
    action_keys: tuple[Any, ...] = ()
    features: OwnFeatures | None = None

    editable = True

    @classmethod
    def of(cls, problem: Problem) -> "Table":
        """Of a problem whose states are no cells."""
        if isinstance(problem, Table):
            return problem
        mdp = problem.compile()
        if len(mdp.shape) > 1:
            raise Error("This is a compiled grid. Use the world that it came from.")
        even = len(mdp.starts.states) == mdp.live.sum() and not len(mdp.starts.sums) and mdp.given_start is None
        start = None if even else mdp.start
        return cls(
            mdp.name,
            mdp.gamma,
            mdp.space,
            mdp.actions,
            mdp.lines(),
            start,
            mdp.policies,
            (),
            mdp.origin,
            mdp.action_keys,
            mdp.features,
        )

    def replace(self, **changes: Any) -> Self:
        changes.setdefault("origin", "")  # it is no longer what that name stands for
        return dataclasses.replace(self, **changes)

    def size(self) -> int:
        return len(self.lines)

    @cached_property
    def faults(self) -> list[Fault]:
        """Where the chances do not add up, or a number is none."""
        return faults(Rows.of(self.lines, self.space.shape[0], len(self.actions)), self.space, self.actions, most=100)

    @property
    def given_actions(self) -> tuple[Any, ...]:
        """Numbers stay numbers, until an action is renamed."""
        return self.action_keys if tuple(map(str, self.action_keys)) == self.actions else self.actions

    def compile(self) -> MDP:
        return self._compiled

    @cached_property
    def _compiled(self) -> MDP:
        mdp = MDP.from_lines(
            self.lines, self.space, self.given_actions, self.gamma, self.start, self.name, self.policies
        )
        return dataclasses.replace(mdp, features=self.features)

    def own_policy(self, name: str) -> np.ndarray | None:
        return self.compile().own_policy(name)

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Table)
            and all(getattr(self, key) == getattr(other, key) for key in ("name", "gamma", "space", "actions"))
            and self.lines.tobytes() == other.lines.tobytes()
            and np.array_equal(self.start, other.start)  # type: ignore[arg-type]
            and self.policies.keys() == other.policies.keys()
            and all(np.array_equal(table, other.policies[name]) for name, table in self.policies.items())
            and (self.features is None) == (other.features is None)
            and all(map(np.array_equal, self.features or (), other.features or ()))
        )

    def __repr__(self) -> str:
        return f"<Table {self.name!r}, {self.shape[0]:,} states, γ {self.gamma:.15g}>"
