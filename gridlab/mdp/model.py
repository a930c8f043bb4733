"""A problem, and the MDP that it compiles to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.arrays import numbers, read_arrays
from gridlab.mdp.dynamics import ABSENT, LIVE, Dynamics, Starts, available, real, span, widths
from gridlab.mdp.features import OwnFeatures
from gridlab.mdp.lines import SLACK, Rows, compiled, listed
from gridlab.mdp.names import Named, checked_names
from gridlab.mdp.search import Outcomes, by_size, search
from gridlab.mdp.space import Space
from gridlab.notebook import Pictured
from gridlab.setting import Setting

EXIT = "exit"
MOST_DRAWN = 30
DISCOUNT = Setting("gamma", "Discount γ", "What a reward is worth one move later.", 0.9, float, 0, 1)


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

    @property
    def view(self) -> str:
        """How it is shown: as a 'grid', the 'puzzle', on 'axes', as a 'diagram' or, if too large for one, a 'table'."""
        if self.space.view or self.space.axes:
            return self.space.view or "axes"
        return "diagram" if self.shape[0] <= MOST_DRAWN and self.size() <= 5 * MOST_DRAWN else "table"

    def size(self) -> int:
        """About the number of its outcomes."""
        return len(self.compile().dynamics.next)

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
    """For each outcome, where the move ends, if `next` can differ from that (a cliff, or straight to the end)."""
    origin: str = ""
    policies: Mapping[str, np.ndarray] = field(default_factory=dict)
    given_start: np.ndarray | None = None
    action_keys: tuple[Any, ...] = ()
    """The actions as they were given, if not all were text."""
    gusts: tuple[int, ...] = ()
    """For each of `directions`, by how many cells a gust makes the wind stronger."""
    features: OwnFeatures | None = None

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        gamma: float = 0.9,
        start: Any = None,
        available: Any = None,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
        actions_first: bool = False,
        name: str = "Untitled",
    ) -> "MDP":
        """P is [state, action, next], or sparse with a row for each state × action. A state with no action is terminal.

        With `actions_first` it is [action, state, next], or a list of sparse matrices. R is [state], [state, action] or
        shaped like P. `start` holds a chance for each state, and `available` is a mask [state, action].
        """
        rows = read_arrays(P, R, available, bool(actions_first))
        n, count = rows.has.shape
        for noun, names, size in (("states", states, n), ("actions", actions, count)):
            if names is not None and (
                not hasattr(names, "__len__") or isinstance(names, str | set | frozenset) or len(names) != size
            ):
                raise Error(f"P has {size:,} {noun}, so {noun} must be a list of as many names, not {quote(names)}.")
        space = Space(n) if states is None else Named(states)
        return cls.from_lines(
            rows, space, list(map(str, range(count)) if actions is None else actions), gamma, start, name
        )

    @classmethod
    def from_function(cls, start: Any, outcomes: Outcomes, gamma: float = 0.9, name: str = "Untitled") -> "MDP":
        """`outcomes(state)` gives {action: [(probability, next state, reward), ...]}, and {} for a terminal.

        States are any hashable values, found by search from `start`: a state, a list of them or a dict of chances.
        """
        if not callable(outcomes):
            raise Error(f"outcomes must be a function of a state, not {quote(outcomes)}.")
        try:
            even = dict.fromkeys(start if isinstance(start, list) else [] if isinstance(start, dict) else [start])
        except TypeError:
            raise Error(f"A state must be hashable, such as a tuple, and {quote(start)} is not.") from None
        chances = start if isinstance(start, dict) else dict.fromkeys(even, 1 / max(len(even), 1))
        lines, states, actions = search(chances, outcomes)
        states, actions = by_size(states, lines["state"], lines["next"]), by_size(actions, lines["action"])
        start = numbers("start", [chances.get(state, 0) for state in states])
        return cls.from_lines(lines, Named(states), actions, gamma, start, name)

    @classmethod
    def from_lines(
        cls,
        lines: np.ndarray | Rows,
        space: Space,
        actions: Sequence[Any],
        gamma: float = 0.9,
        start: Any = None,
        name: str = "Untitled",
        policies: Mapping[str, np.ndarray] = {},
        idle: np.ndarray | None = None,
    ) -> "MDP":
        """See `lines.compiled`. In `policies`, a row of zeros stands for even chances."""
        names, gamma = checked_names("action", actions), DISCOUNT.check(gamma)
        start = None if start is None else numbers("start", start).copy()
        rows = lines if isinstance(lines, Rows) else Rows.of(lines, space.shape[0], len(names))
        d, landing = compiled(rows, space, names, start, idle)
        terminal, keys = real(d.status) != LIVE, () if all(isinstance(key, str) for key in actions) else tuple(actions)
        mdp = cls(str(name), d, gamma, names, space, terminal, landing=landing, given_start=start, action_keys=keys)
        return replace(mdp, policies={which: mdp.checked_policy(which, table) for which, table in policies.items()})

    def with_features(self, features: Any, weights: Any = None) -> "MDP":
        """The same with features [state, feature] of its own, which learners then use, and weights to start from."""
        return replace(self, features=OwnFeatures.checked(features, weights, self.states), origin="")

    def compile(self) -> "MDP":
        return self

    def own_policy(self, name: str) -> np.ndarray | None:
        return self.policies.get(name)

    def checked_policy(self, name: str, table: np.ndarray) -> np.ndarray:
        """Chances [state, action], made even in rows of zeros and where nothing is decided."""
        has = self.available | ~self.live[:, None]
        table = np.where((self.deciding & (table != 0).any(1))[:, None], table, has / has.sum(1, keepdims=True))
        for state, action in np.argwhere((table != 0) & ~has)[:1]:
            raise Error(f"The {name} takes {quote(self.actions[action])} in {self.label(state)}, which lacks it.")
        for state in np.flatnonzero(~(table >= 0).all(1) | ~(abs(table.sum(1) - 1) <= SLACK))[:1]:
            raise Error(f"The {name}'s chances in {self.label(state)} must be at least 0 and add up to 1.")
        return table / np.where(abs(table.sum(1) - 1) > 1e-13, table.sum(1), 1)[:, None]

    def lines(self) -> np.ndarray:
        return listed(self.dynamics, self.landing)

    @property
    def start(self) -> np.ndarray:
        """Each state's chance of being the first."""
        if self.given_start is not None:
            return self.given_start
        return np.bincount(self.starts.states, self.starts.chances, self.states)

    @property
    def states(self) -> int:
        return len(self.dynamics.mix)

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
        return widths(d).max() == 1 and not d.noise.any() and not (d.next == self.restart).any()

    def label(self, state: int) -> str:
        return self.space.label(state) if state < self.states else "(end)" if state == self.end else "(start)"

    def labels(self, mask: np.ndarray) -> str:
        return self.space.labels(mask[: self.states])

    def action_name(self, state: int, action: int) -> str:
        return EXIT if state < self.states and self.exits[state] else self.actions[action]

    def action_number(self, name: Any) -> int:
        """By its name as a person or a spreadsheet writes it."""
        if str(name) in self.actions:  # two may differ only in case
            return self.actions.index(str(name))
        known, typed = [action.lower() for action in self.actions], str(name).strip().lower()
        for plain in (typed, typed.removeprefix("'"), self.space.plain(typed.removeprefix("'"))):
            if plain in known:
                return known.index(plain)
        raise Error(unknown("action", name, self.actions))

    def action(self, name: str, state: int | None = None) -> int:
        """The inverse of `action_name`. Any action will do for an exit."""
        leaving, typed = self.exits.any() if state is None else self.exits[state], str(name).strip().lower()
        if leaving and typed in (EXIT, ""):
            return 0
        if state is not None and typed == EXIT and EXIT not in map(str.lower, self.actions):
            raise Error(f"There is no action {EXIT} in {self.label(state)}.")
        action = self.action_number(name)
        if leaving:
            return 0
        if state is not None and not self.available[state, action]:
            raise Error(f"There is no action {self.actions[action]} in {self.label(state)}.")
        return action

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
        own, first = slice(*span(d, state, action)), int(d.first[state])
        for k, chance in zip(d.slot[own].tolist(), d.chance[own].tolist(), strict=True):
            ahead, reward = int(d.next[first + k]), float(d.reward[first + k])
            ways = (
                zip(*(part.tolist() for part in d.starts[:2]), strict=True) if ahead == self.restart else [(ahead, 1)]
            )
            found += [(chance * share, to, reward, k) for to, share in ways if chance]
        return found

    def landed(self, state: Any, outcome: Any) -> Any:
        """Where a move ends by one of a state's outcomes, before any restart. The end has no place: it stays there."""
        k = self.dynamics.first[state] + outcome
        ahead = self.dynamics.next[k] if self.landing is None else self.landing[k]
        return np.where(ahead < self.states, ahead, state)

    def layer(self, layer: int) -> slice:
        """Its states."""
        return slice(layer * self.space.layer_size, (layer + 1) * self.space.layer_size)

    def laid_out(self, table: np.ndarray, layer: int = 0) -> np.ndarray:
        """A copy of one layer of a table by state, in the space's shape, with NaN on walls and cliffs."""
        table = table[self.layer(layer)].astype(float)
        table[~self.present[self.layer(layer)]] = np.nan
        return table.reshape(self.shape + table.shape[1:])

    def as_setting(self, table: np.ndarray) -> np.ndarray:
        """A table by state, in a shape that `policy` and `init` take with all its layers."""
        return table if self.space.items else self.laid_out(table)

    def __repr__(self) -> str:
        return f"<MDP {self.name!r}, {self.states:,} states, γ {self.gamma:.15g}>"
