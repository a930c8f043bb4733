"""Policies and values as inputs: an array, a dict, a result, or a table's text or path."""

import copy
import hashlib
import os
import re
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats import tables
from gridlab.formats.contents import table_text
from gridlab.formats.state_lines import Entries, read_dict, read_text
from gridlab.mdp.arrays import numbers
from gridlab.mdp.lines import SLACK
from gridlab.mdp.model import MDP


class Misfit(Error):
    """The table of a setting does not suit the problem."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


def is_path(value: Any) -> bool:
    """Whether it names a file, and is no number or misspelt word."""
    if not isinstance(value, str) or "\n" in value:
        return isinstance(value, os.PathLike)
    return bool(re.search(r"\.[a-z]{2,4}$", value, re.IGNORECASE)) or (
        not re.fullmatch(r"[-+\d.,/e ]*", value) and os.path.isfile(value)
    )


class StateTable:
    """It never changes, and is equal to another with the same entries. Only a problem gives those their meaning."""

    policy = False

    def __init__(self, source: Any, setting: str, name: str = "") -> None:
        self.setting, self.path, self.text = setting, "", ""
        self._held: Any = None
        self._labels: tuple[Any, ...] = ()
        """Of a result: its shape, its actions, its states if they have names, and its keys and coins."""
        shot = getattr(source, "snapshot", source)
        if is_path(source):
            self.path = os.fspath(source)
            self.text, name = table_text(source), name or os.path.basename(self.path)
        elif isinstance(source, str):
            self.text = source
        elif isinstance(source, Mapping):
            self._held = copy.deepcopy(dict(source))
        elif mdp := getattr(shot, "mdp", None):
            parts = (None, shot.policy) if self.policy else (shot.values, shot.q)
            self._held = Entries(*(part if part is None else _where_present(mdp, part) for part in parts))
            self._labels = mdp.shape, mdp.actions, getattr(mdp.space, "names", ()), mdp.space.items
            name = name or getattr(source, "algorithm", "result")
        else:
            self._held = numbers(setting, source).copy()
        self.name = re.sub(r"[^\w.-]+", "_", name or "table")
        digest = hashlib.sha256(repr((self.text, self._labels)).encode(errors="replace"))
        for part in self._held if isinstance(self._held, Entries) else [self._held]:
            digest.update(repr(getattr(part, "shape", part)).encode(errors="replace"))
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else b"")
        self._digest = digest.digest()

    @classmethod
    def of(cls, value: Any, setting: str) -> Self | None:
        """None if it is no kind of table."""
        if isinstance(value, cls):
            return value if value.setting == setting else value.but(setting=setting)
        if isinstance(value, StateTable):
            raise Error(f"{setting} cannot be {quote(value)}, which is the table of {value.setting}.")
        if isinstance(value, str):
            return cls(value, setting) if "\n" in value or is_path(value) else None
        listed = isinstance(value, Mapping | list | tuple | os.PathLike) or bool(getattr(value, "shape", None))
        return cls(value, setting) if listed or hasattr(value, "snapshot") else None

    def but(self, **changes: str) -> Self:
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def entries(self, mdp: MDP) -> Entries:
        try:
            if self._held is None:
                return read_text(self.text, mdp, self.policy)
            if isinstance(self._held, dict):
                return read_dict(self._held, mdp, self.policy)
            return self._matched(mdp) if self._labels else self._shaped(mdp)
        except Error as problem:
            raise self._misfit(str(problem)) from None

    def _shaped(self, mdp: MDP) -> Entries:
        """An array of one layer holds for all."""
        table, count, flat = self._held, len(mdp.actions), [(mdp.states,), (mdp.space.layer_size,)]
        stacked = [(mdp.space.layers, *mdp.shape)] * bool(mdp.space.items)
        if table.shape in (mdp.shape, *flat, *stacked, mdp.space.sides) and table.shape != (*mdp.shape, count):
            return Entries(np.resize(table, mdp.states))
        if table.shape in [(*shape, count) for shape in (mdp.shape, *flat, *stacked)]:
            return Entries(None, np.resize(table, (mdp.states, count)))
        one = "an action's number" if self.policy else "a value"
        raise Error(
            f"its shape is {table.shape}. It should be {mdp.shape}, {one} for each {mdp.space.noun}, "
            f"or {(*mdp.shape, count)}, with an axis for the actions."
        )

    def _matched(self, mdp: MDP) -> Entries:
        """A result may come from a problem that lists the same states and actions in another order.

        Each layer takes the result's layer that has the same of the keys and coins that both problems know.
        """
        (shape, actions, names, items), (values, table) = self._labels, self._held
        by_name = bool(names) and mdp.space.named and names != getattr(mdp.space, "names", ())
        if not by_name and shape != mdp.shape:
            raise Error(f"it comes from a problem of shape {shape}, and this one has {mdp.shape}.")
        rows = np.array([*map(mdp.space.find_text, names)]) if by_name else np.arange(mdp.states)
        if items != mdp.space.items and not by_name:
            held, size = map(mdp.space.held, range(mdp.space.layers)), mdp.space.layer_size
            layers = np.array([sum(1 << items.index(item) for item in some if item in items) for some in held])
            values, table = (it if it is None else it[layers[rows // size] * size + rows % size] for it in self._held)
        found = Entries(np.full(mdp.states, np.nan), np.full((mdp.states, len(mdp.actions)), np.nan))
        if values is not None:
            found.by_state[rows] = values  # type: ignore[index]
        if table is not None:
            found.by_action[rows[:, None], [mdp.action_number(one) for one in actions]] = table  # type: ignore[index]
        return Entries(*(None if old is None else new for old, new in zip(self._held, found, strict=True)))

    def _misfit(self, reason: str) -> Misfit:
        return Misfit(f"{self.setting}={self.name}: {reason}", self.setting)

    def written(self, mdp: MDP) -> str:
        """Text that means the same on this problem."""
        if self._held is None:
            return self.text.removesuffix("\n") + "\n"
        values, table = self.entries(mdp)
        values = np.zeros(mdp.states) if values is None and table is None else values
        if values is not None and table is None and not mdp.space.items:
            return "".join(tables.value_rows(mdp, mdp.laid_out(values)))
        columns = ["value"] * (values is not None) + [*mdp.actions] * (table is not None)
        whole = np.column_stack([part for part in (values, table) if part is not None])
        return "".join(tables.state_rows(mdp, columns, whole, tables.PLAIN, None if mdp.space.items else 0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other._digest == self._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class PolicyTable(StateTable):
    policy = True

    def entries(self, mdp: MDP) -> Entries:
        """An action's number becomes chances."""
        picked, table = super().entries(mdp)
        if picked is None:
            return Entries(None, np.full((mdp.states, len(mdp.actions)), np.nan) if table is None else table)
        table = (picked[:, None] == np.arange(len(mdp.actions))).astype(float)
        for state in np.flatnonzero(mdp.deciding & ~table.any(1))[:1]:
            last = len(mdp.actions) - 1
            raise self._misfit(f"{mdp.label(state)} has {picked[state]:g}, and the actions count from 0 to {last}.")
        return Entries(None, table)

    def chances(self, mdp: MDP) -> np.ndarray:
        """[state, action]. A state may go unsaid only if it has no choice."""
        table = self.entries(mdp).by_action
        assert table is not None
        unsaid = np.isnan(table).all(1)
        for state in np.flatnonzero(mdp.deciding & unsaid & (mdp.available.sum(1) > 1))[:1]:
            raise self._misfit(f"it says nothing of {mdp.label(state)}.")
        table = np.where(np.isnan(table) | ~mdp.deciding[:, None], 0, table)
        for state, action in np.argwhere((table < 0) | (table > 1 + SLACK) | ((table > 0) & ~mdp.available))[:1]:
            why = "A chance lies between 0 and 1." if mdp.available[state, action] else "It lacks that action."
            raise self._misfit(f"{mdp.label(state)} has {table[state, action]:g} for {mdp.actions[action]}. {why}")
        for state in np.flatnonzero(mdp.deciding & ~unsaid & (abs(table.sum(1) - 1) > SLACK))[:1]:
            raise self._misfit(f"the chances in {mdp.label(state)} add up to {table[state].sum():.9g}, not 1.")
        return mdp.checked_policy(self.setting, table)


class ValueTable(StateTable):
    def start(self, mdp: MDP, by_action: bool, policy: np.ndarray | None = None) -> np.ndarray:
        """Start values by state, or by state and action.

        A state's value stands for each of its actions. Its actions' values stand for it by their mean under `policy`
        or, without one, by the best.
        """
        values, q = self.entries(mdp)
        if q is None or not (by_action or values is None):
            values = np.full(mdp.states, np.nan) if values is None else values
            return self._checked(mdp, values[:, None], np.ones((mdp.states, 1), bool), ("",))[:, 0]
        q = self._checked(mdp, q, mdp.available, [f" for {action}" for action in mdp.actions])
        if by_action:
            return q
        best = np.where(mdp.available | ~mdp.live[:, None], q, -np.inf).max(1)
        return best if policy is None else (mdp.chosen(policy) * q).sum(1)

    def _checked(self, mdp: MDP, table: np.ndarray, has: np.ndarray, columns: Any) -> np.ndarray:
        given, live = ~np.isnan(table), mdp.live[:, None] & has
        # A door may go unsaid, as it does in a table of the first layer.
        asked = mdp.deciding & np.tile(mdp.present[mdp.layer(0)], mdp.space.layers)
        faults = {
            "{0} has no number{2}.": asked[:, None] & has & ~given,
            "{0} has {1:g}{2}, and a start value must be finite.": live & np.isinf(table),
            "{0} has {1:g}{2}, but it is a terminal, whose value is always 0.": (
                (mdp.present & ~mdp.live)[:, None] & given & (table != 0)
            ),
        }
        for sentence, mask in faults.items():
            for state, column in np.argwhere(mask)[:1]:
                raise self._misfit(sentence.format(mdp.label(state), table[state, column], columns[column]))
        return np.where(live & given, table, 0)


def _where_present(mdp: MDP, table: np.ndarray) -> np.ndarray:
    return np.where(mdp.present, table.T, np.nan).T
