"""The MDP and its arrays.

A state has a few *outcomes*, each a next state and a reward, and an action is a lottery over them. On a grid the
outcomes are the directions, so that slip costs no memory:

    for j in range(slot.shape[1]):
        k = slot[a, j]
        with probability chance[mix[s], a, j]: go to next[s, k] and get reward[s, k]

Two states follow the `n` real ones. State `n` is the end, worth 0. State `n + 1` is "back to a start", worth the mean
of the starts' values. So a table of values has `n + 2` entries.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.errors import Error, listing, unknown
from gridlab.problems.grid.directions import OTHER_NAMES

EXIT = "exit"
LIVE, ENDED, ABSENT = 0, 1, 2
"""A state's status: moves begin in it; it ends the episode and is worth 0; no move leads to it (a wall or cliff)."""


class Dynamics(NamedTuple):
    """The arrays that kernels read, all C-contiguous. Rows of states that are not live lead to the end and pay 0."""

    next: np.ndarray  # int32 [state, outcome]
    reward: np.ndarray  # float64 [state, outcome]
    noise: np.ndarray  # float64 [state, outcome], the reward's standard deviation; no rows where there is none
    slot: np.ndarray  # int32 [action, j]
    chance: np.ndarray  # float64 [mix, action, j]; may hold zeros
    available: np.ndarray  # bool [mix, action], the actions that a state has
    mix: np.ndarray  # int32 [state]
    status: np.ndarray  # uint8 [state + 2]; the end is ENDED, and "back to a start" is ABSENT
    starts: np.ndarray  # int32, drawn evenly


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """A compiled world, or a problem that has no grid, such as the 8-puzzle."""

    name: str
    dynamics: Dynamics
    gamma: float
    actions: tuple[str, ...]
    shape: tuple[int, ...]
    """(rows, columns) on a grid, where state = row × columns + column; otherwise (states,)."""
    terminal: np.ndarray
    """A mask of the states drawn as terminals. Under pay = "leave" they are live, and their one action is to exit."""
    directions: tuple[str, ...] = ()
    """On a grid, the direction of each outcome. The first ones are the actions."""
    landing: np.ndarray | None = None
    """[state, outcome]: where the move ends, if `next` can differ from that (a cliff, or straight to the end)."""

    @property
    def states(self) -> int:
        return len(self.dynamics.next)

    @property
    def end(self) -> int:
        return self.states

    @property
    def restart(self) -> int:
        return self.states + 1

    @cached_property
    def live(self) -> np.ndarray:
        return self.dynamics.status[:-2] == LIVE

    @cached_property
    def deciding(self) -> np.ndarray:
        """A mask of the states where the action matters: live, and no terminal."""
        return self.live & ~self.terminal

    @cached_property
    def exits(self) -> np.ndarray:
        """A mask of the terminals that pay on leaving. The first column of a table stands for their one action."""
        return self.live & self.terminal

    @cached_property
    def available(self) -> np.ndarray:
        """A mask [state, action] of the actions that each state has."""
        return self.dynamics.available.take(self.dynamics.mix, axis=0)

    def action_name(self, state: int, action: int) -> str:
        return EXIT if state < self.states and self.exits[state] else self.actions[action]

    def action(self, state: int, name: str) -> int:
        """The inverse of `action_name`. A direction may be an arrow or a point of the compass, and any one exits."""
        plain = str(name).strip().lower()
        known = self._lower_case
        plain = plain if plain in known else OTHER_NAMES.get(plain, plain)
        if self.exits[state] and (plain in known or plain in (EXIT, "")):
            return 0
        if plain == EXIT and plain not in known:
            raise Error(f"{self.label(state)} has no exit: only a terminal that pays on leaving has one.")
        if plain not in known:
            raise Error(unknown("action", name, self.actions))
        return known.index(plain)

    @cached_property
    def _lower_case(self) -> list[str]:
        return [action.lower() for action in self.actions]

    def shown(self, table: np.ndarray, chances: bool = False) -> np.ndarray:
        """A table [state, action] as people see it: an exit's one entry stands in all its columns."""
        if self.exits.any():
            table = table.copy()
            table[self.exits] = 1 / len(self.actions) if chances else table[self.exits, :1]
        return table

    @cached_property
    def certain(self) -> bool:
        """Whether each action always has the same result."""
        d = self.dynamics
        return d.slot.shape[1] == 1 and not d.noise.any() and not (d.next == self.restart).any()

    def cell(self, state: int) -> tuple[int, int]:
        """(row, column); where there is no grid, (state, 0)."""
        return divmod(int(state), self.shape[1]) if len(self.shape) == 2 else (int(state), 0)

    def state(self, cell: tuple[int, int]) -> int:
        """The inverse of `cell`."""
        rows, columns = (*self.shape, 1)[:2]
        try:
            return int(np.ravel_multi_index(cell, (rows, columns)))
        except (TypeError, ValueError):
            raise Error(f"{cell} is not within the {rows}×{columns} grid.") from None

    def label(self, state: int) -> str:
        if state >= self.states:
            return "(end)" if state == self.end else "(start)"
        return "({}, {})".format(*self.cell(state)) if len(self.shape) == 2 else f"({state})"

    def labels(self, mask: np.ndarray) -> str:
        """The first few states of a mask, for a message."""
        states = np.flatnonzero(mask[: self.states])
        return listing([self.label(state) for state in states[:6]], len(states))

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float]]:
        """(probability, next state, reward), equal outcomes merged and "back to a start" spelled out."""
        d = self.dynamics
        merged: dict[tuple[int, float], float] = {}
        for k, chance in zip(d.slot[action].tolist(), d.chance[d.mix[state], action].tolist(), strict=True):
            ahead = d.starts.tolist() if d.next[state, k] == self.restart else [int(d.next[state, k])]
            for following in ahead if chance else ():
                key = following, float(d.reward[state, k])
                merged[key] = merged.get(key, 0.0) + chance / len(ahead)
        return [(chance, *key) for key, chance in merged.items()]

    def laid_out(self, table: np.ndarray) -> np.ndarray:
        """A copy of a table by state, in the world's shape, with NaN on walls and cliffs."""
        table = table[: self.states].astype(float)
        table[self.dynamics.status[:-2] == ABSENT] = np.nan
        return table.reshape(self.shape + table.shape[1:])

    def __repr__(self) -> str:
        return f"<MDP {self.name!r}, {self.states:,} states, γ {self.gamma:.15g}>"
