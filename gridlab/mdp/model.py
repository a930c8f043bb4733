"""A problem, and the MDP that it compiles to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.errors import Error, unknown
from gridlab.mdp.dynamics import ABSENT, LIVE, Dynamics, Starts, available, real
from gridlab.mdp.space import Space
from gridlab.notebook import Pictured

EXIT = "exit"


class Problem(ABC, Pictured):
    """It never changes, so threads, undo and history share it freely. It knows no algorithm."""

    name: str
    gamma: float
    actions: tuple[str, ...]
    space: Space
    origin = ""
    """The name by which `gridlab.load` finds it, if no file holds it."""
    editable = False

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a table of values."""
        return self.space.shape

    @abstractmethod
    def compile(self) -> "MDP": ...

    def own_policy(self, name: str) -> np.ndarray | None:
        """The chances [state, action] of its 'policy' or its 'behaviour', if it has one."""
        return None


@dataclass(frozen=True, eq=False, repr=False)
class MDP(Problem):
    """A problem that is given by its outcomes, as every other is once it is compiled."""

    name: str
    dynamics: Dynamics
    gamma: float
    actions: tuple[str, ...]
    space: Space
    terminal: np.ndarray
    """A mask of the states drawn as terminals. Under pay = "leave" they are live, and their one action is to exit."""
    directions: tuple[str, ...] = ()
    """The name of each outcome, if they are directions. The first ones are the actions."""
    landing: np.ndarray | None = None
    """[state, outcome]: where the move ends, if `next` can differ from that (a cliff, or straight to the end)."""
    origin: str = ""

    def compile(self) -> "MDP":
        return self

    @property
    def states(self) -> int:
        return len(self.dynamics.next)

    @property
    def end(self) -> int:
        return self.states

    @property
    def restart(self) -> int:
        return self.states + 1

    @property
    def starts(self) -> Starts:
        return self.dynamics.starts

    @cached_property
    def live(self) -> np.ndarray:
        return real(self.dynamics.status) == LIVE

    @cached_property
    def present(self) -> np.ndarray:
        """A mask of the states that the agent can be in: no wall or cliff."""
        return real(self.dynamics.status) != ABSENT

    @cached_property
    def deciding(self) -> np.ndarray:
        """A mask of the states where the action matters: live, and no terminal."""
        return self.live & ~self.terminal

    @cached_property
    def exits(self) -> np.ndarray:
        return self.live & self.terminal

    @cached_property
    def available(self) -> np.ndarray:
        """A mask [state, action] of the actions that each state has."""
        return available(self.dynamics)

    @cached_property
    def certain(self) -> bool:
        """Whether each action always has the same result."""
        d = self.dynamics
        return d.slot.shape[1] == 1 and not d.noise.any() and not (d.next == self.restart).any()

    def label(self, state: int) -> str:
        return self.space.label(state) if state < self.states else "(end)" if state == self.end else "(start)"

    def labels(self, mask: np.ndarray) -> str:
        return self.space.labels(mask[: self.states])

    def action_name(self, state: int, action: int) -> str:
        return EXIT if state < self.states and self.exits[state] else self.actions[action]

    def action(self, name: str, state: int | None = None) -> int:
        """The inverse of `action_name`. Any action will do for an exit."""
        plain = str(name).strip().lower()
        known = [action.lower() for action in self.actions]
        plain = plain if plain in known else self.space.plain(plain)
        if (self.exits.any() if state is None else self.exits[state]) and (plain in known or plain in (EXIT, "")):
            return 0
        if state is not None and (not self.available[state, known.index(plain)] if plain in known else plain == EXIT):
            raise Error(f"There is no action {plain} in {self.label(state)}.")
        if plain not in known:
            raise Error(unknown("action", name, self.actions))
        return known.index(plain)

    def shown(self, table: np.ndarray, chances: bool = False) -> np.ndarray:
        """A table [state, action] as people see it: an exit's one entry stands in all its columns."""
        if self.exits.any():
            table = table.copy()
            table[self.exits] = 1 / len(self.actions) if chances else table[self.exits, :1]
        return table

    def chosen(self, policy: np.ndarray) -> np.ndarray:
        """A policy as kernels take it: an exit is the first action."""
        return np.where(self.exits[:, None], np.arange(len(self.actions)) == 0, policy) if self.exits.any() else policy

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float]]:
        """(probability, next state, reward), equal outcomes merged and "back to a start" spelled out."""
        merged: dict[tuple[int, float], float] = {}
        for chance, ahead, reward, _ in self.branches(state, action):
            merged[ahead, reward] = merged.get((ahead, reward), 0.0) + chance
        return [(chance, *key) for key, chance in merged.items()]

    def branches(self, state: int, action: int) -> list[tuple[float, int, float, int]]:
        """The same unmerged, each with the number of its outcome."""
        d, found = self.dynamics, []
        for k, chance in zip(d.slot[action].tolist(), d.chance[d.mix[state], action].tolist(), strict=True):
            ahead, reward = int(d.next[state, k]), float(d.reward[state, k])
            ways = (
                zip(*(part.tolist() for part in d.starts[:2]), strict=True) if ahead == self.restart else [(ahead, 1)]
            )
            found += [(chance * share, to, reward, k) for to, share in ways if chance]
        return found

    def laid_out(self, table: np.ndarray) -> np.ndarray:
        """A copy of a table by state, in the space's shape, with NaN on walls and cliffs."""
        table = table.astype(float)
        table[~self.present] = np.nan
        return table.reshape(self.shape + table.shape[1:])

    def __repr__(self) -> str:
        return f"<MDP {self.name!r}, {self.states:,} states, γ {self.gamma:.15g}>"
