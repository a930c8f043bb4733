"""Reading the dict that a student's function gives into an array by state."""

import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, unknown
from gridlab.mdp.model import MDP
from gridlab.own.env import END, terminal_values

VALUES, ACTION_VALUES, ACTIONS = "values", "action values", "actions"
_FORMS = "Give one dict: {state: value}, {(state, action): value} or {state: action}."


class Answer(NamedTuple):
    form: str
    table: np.ndarray
    """[state] or [state, action]; an action is its place among the actions. Whatever was not given is 0."""
    given: np.ndarray
    """A mask of the entries that were given."""
    stray: str
    """A message about the first key that lies outside the grid, if one does."""

    def values(self, mdp: MDP, policy: np.ndarray | None) -> np.ndarray:
        """By state. Action values are weighed by the policy, if there is one, and otherwise the best counts."""
        values = self.table
        if self.form == ACTION_VALUES:
            with np.errstate(all="ignore"):
                values = values.max(1) if policy is None else np.where(policy > 0, policy * values, 0).sum(1)
        return np.where(mdp.deciding, values, terminal_values(mdp))

    def policy(self, mdp: MDP) -> np.ndarray:
        """The chances of an answer made of actions. A state without one chooses evenly."""
        count = len(mdp.actions)
        return np.where(self.given[:, None], np.eye(count)[self.table.astype(int)], 1 / count)


def read_answer(result: Any, mdp: MDP, swap: bool = False) -> Answer:
    """With `swap`, each state is read as (col, row)."""
    if not isinstance(result, Mapping):
        raise Error(f"{_not_a_dict(result)} {_FORMS}")
    form = _form(result)
    rows, columns = mdp.space.sides
    actions = {name: place for place, name in enumerate(mdp.actions)}
    table = np.zeros((mdp.states, len(actions)) if form == ACTION_VALUES else mdp.states)
    given, stray = np.zeros(table.shape, bool), ""
    for key, value in result.items():
        cell = key[0] if form == ACTION_VALUES and _is_pair(key) else key
        if not (_is_pair(cell) and all(isinstance(part, int | np.integer) for part in cell)):
            raise Error(f"The key {reprlib.repr(key)} is neither a state (row, col) nor (state, action). {_FORMS}")
        row, column = cell[::-1] if swap else cell
        if not (0 <= row < rows and 0 <= column < columns):
            if cell != END and not stray:
                stray = f"The key ({row}, {column}) is outside the {rows}×{columns} grid. A state is (row, col)."
            continue
        place = state = row * columns + column
        if not mdp.deciding[state] or value is None:
            continue
        if form == ACTION_VALUES:
            place = state, _action(key[1], actions)
        table[place], given[place] = _action(value, actions) if form == ACTIONS else _number(key, value), True
    return Answer(form, table, given, stray)


def _is_pair(key: Any) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _form(result: Mapping[Any, Any]) -> str:
    first: Any = next(iter(result), None)
    if _is_pair(first) and isinstance(first[0], tuple):
        return ACTION_VALUES
    return ACTIONS if any(isinstance(value, str) for value in result.values()) else VALUES


def _not_a_dict(result: Any) -> str:
    if result is None:
        return "The function gave nothing. Is a return or a yield missing, or empty?"
    if isinstance(result, tuple):
        return f"The function gave {len(result)} things at once."
    return f"The function gave a value of type {type(result).__name__}."


def _action(name: Any, actions: dict[str, int]) -> int:
    if not (isinstance(name, str) and name in actions):
        raise Error(unknown("action", name, actions))
    return actions[name]


def _number(key: Any, value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.inf if value > 0 else -np.inf
    except (TypeError, ValueError):
        raise Error(f"The entry for {key} is {reprlib.repr(value)}, which is no number. {_FORMS}") from None
