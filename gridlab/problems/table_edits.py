"""The edits of a diagram. Each takes a table and gives another. An action is pointed out by any one of its lines."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridlab.errors import Error, quote
from gridlab.mdp.lines import LINE, SLACK, lines_of
from gridlab.mdp.names import Named
from gridlab.problems.table import Table
from gridlab.problems.table_layout import layout_of

UNTITLED = "Untitled"


def blank() -> Table:
    return Table(UNTITLED, 0.9, Named(["s1"], layout=((0.0, 0.0),)), (), np.empty(0, LINE), np.ones(1))


def offered(table: Table) -> np.ndarray:
    """A mask [state, action] of the actions that have a line."""
    mask = np.zeros((table.shape[0], len(table.actions)), bool)
    mask[table.lines["state"], table.lines["action"]] = True
    return mask


def outcomes_of(table: Table, line: int) -> np.ndarray:
    """The lines that have this one's state and action."""
    lines = table.lines
    return np.flatnonzero((lines["state"] == lines["state"][line]) & (lines["action"] == lines["action"][line]))


def lacks_chance(table: Table, line: int) -> bool:
    """Whether the chances of this line's action add up to less than 1."""
    return bool(table.lines["chance"][outcomes_of(table, line)].sum() < 1 - SLACK)


def is_placeholder(table: Table, line: int) -> bool:
    """Whether this line's state still has the name that it was given, and stands in no other line."""
    state, others = table.lines["state"][line], np.delete(table.lines, line)
    unnamed = re.fullmatch(r"s\d+", table.space.name(state))
    return bool(unnamed) and state not in others["state"] and state not in others["next"]


def start_chances(table: Table) -> np.ndarray:
    return _shares(_acting(table)) if table.start is None else table.start


def policy_chances(table: Table, state: int) -> np.ndarray:
    given = table.policies.get("policy")
    return given[state] if given is not None and given[state].any() else _shares(offered(table)[state])


# States


def add_state(table: Table, place: tuple[float, float] | None = None, name: str = "") -> Table:
    """It is the last state. Without a place it stands to the right of the others."""
    names, layout = table.space.all_names(), layout_of(table)
    place = place or (max(layout)[0] + 1, max(layout)[1])
    return table.replace(
        space=Named([*names, name or _fresh("s", names)], layout=(*layout, place)),
        start=None if table.start is None else np.append(table.start, 0),
        policies={which: np.pad(chances, ((0, 1), (0, 0))) for which, chances in table.policies.items()},
        features=table.features and table.features._replace(matrix=np.pad(table.features.matrix, ((0, 1), (0, 0)))),
    )


def move_state(table: Table, state: int, place: tuple[float, float]) -> Table:
    layout = layout_of(table)
    if place == layout[state]:
        return table
    return table.replace(space=table.space.placed((*layout[:state], place, *layout[state + 1 :])))


def rename_state(table: Table, state: int, name: str) -> Table:
    names = table.space.all_names()
    if name == names[state]:
        return table
    names[state] = _checked("A state", name)
    return table.replace(space=Named(names, layout=table.space.layout))


def remove_state(table: Table, state: int) -> Table:
    """With the outcomes that leave it or lead to it."""
    if table.shape[0] == 1:
        raise Error("A diagram needs at least one state.")
    names, layout = table.space.all_names(), list(layout_of(table))
    del names[state], layout[state]
    lines = table.lines[(table.lines["state"] != state) & (table.lines["next"] != state)]
    for column in ("state", "next"):
        lines[column] -= lines[column] > state
    start = None if table.start is None else np.delete(table.start, state)
    return _tidied(
        table,
        space=Named(names, layout=tuple(layout)),
        lines=lines,
        start=_shares(start) if start is not None and start.any() else None,
        policies={which: np.delete(chances, state, 0) for which, chances in table.policies.items()},
        features=table.features and table.features._replace(matrix=np.delete(table.features.matrix, state, 0)),
    )


def set_start(table: Table, state: int, chance: float) -> Table:
    others = _acting(table)
    return table.replace(start=_reshared(start_chances(table), state, chance, others, "state with an action"))


def set_policy(table: Table, state: int, action: int, chance: float) -> Table:
    has = offered(table)
    policy = table.policies.get("policy", np.zeros(has.shape)).copy()
    policy[state] = _reshared(policy_chances(table, state), action, chance, has[state], "action")
    return table.replace(policies={**table.policies, "policy": policy})


# Actions and outcomes


def add_action(table: Table, state: int, ahead: int) -> tuple[Table, int]:
    """With the new line's place. It takes the first name that other states use and this one does not."""
    lacking = np.flatnonzero(~offered(table)[state])
    table, action = _with_action(table, table.actions[lacking[0]] if len(lacking) else _fresh("a", table.actions))
    place = int(np.flatnonzero(table.lines["state"] <= state).max(initial=-1)) + 1
    line = lines_of([state], action, ahead, 1, 0)
    return _tidied(table, lines=np.insert(table.lines, place, line)), place


def add_outcome(table: Table, line: int, ahead: int) -> tuple[Table, int]:
    """With the new line's place. It pays as `line` does. Even chances stay even; otherwise it gets what is left."""
    own = outcomes_of(table, line)
    place, chances = int(own[-1]) + 1, table.lines["chance"][own]
    lines = np.insert(table.lines, place, table.lines[line])
    lines["next"][place], lines["ends"][place] = ahead, False
    lines["chance"][place] = max(round(1 - chances.sum(), 15), 0)
    if abs(chances - 1 / len(own)).max() <= SLACK:
        lines["chance"][[*own, place]] = 1 / (len(own) + 1)
    return _tidied(table, lines=lines), place


def name_action(table: Table, chosen: Sequence[int] | np.ndarray, name: str) -> Table:
    """Give some lines of one action to the action of this name, which their state may have already."""
    state, old = table.lines[["state", "action"]][chosen[0]].tolist()
    if name not in table.actions and np.count_nonzero(table.lines["action"] == old) == len(chosen):
        return table.replace(actions=(*table.actions[:old], _checked("An action", name), *table.actions[old + 1 :]))
    table, new = _with_action(table, _checked("An action", name))
    lines, policies = table.lines.copy(), {which: chances.copy() for which, chances in table.policies.items()}
    lines["action"][chosen] = new
    for chances in policies.values() if not offered(table)[state, new] else ():
        chances[state, new] = chances[state, old]
    return _tidied(table, lines=lines, policies=policies)


def rename_action(table: Table, line: int, name: str) -> Table:
    """In this state only."""
    state, action = table.lines[["state", "action"]][line].tolist()
    if name != table.actions[action] and name in itertools.compress(table.actions, offered(table)[state]):
        raise Error(f"There is an action {quote(name)} in {table.space.title(state)} already.")
    return name_action(table, outcomes_of(table, line), name)


def set_line(table: Table, line: int, **columns: Any) -> Table:
    lines = table.lines.copy()
    for column, value in columns.items():
        lines[column][line] = value
    return _tidied(table, lines=lines)


def remove_lines(table: Table, chosen: Sequence[int] | np.ndarray) -> Table:
    return _tidied(table, lines=np.delete(table.lines, chosen))


def _with_action(table: Table, name: str) -> tuple[Table, int]:
    if name not in table.actions:
        policies = {which: np.pad(chances, ((0, 0), (0, 1))) for which, chances in table.policies.items()}
        table = table.replace(actions=(*table.actions, name), policies=policies)
    return table, table.actions.index(name)


def _tidied(table: Table, **changes: Any) -> Table:
    """Actions that no state has are dropped, and policies keep to those that are left. The states stay in place."""
    changes.setdefault("space", table.space.placed(layout_of(table)))
    table = table.replace(**changes)
    has, lines = offered(table), table.lines.copy()
    used = has.sum(0) > 0
    lines["action"] = (used.cumsum() - 1)[lines["action"]]
    policies = {which: _shares(chances * has)[:, used] for which, chances in table.policies.items()}
    return table.replace(actions=tuple(itertools.compress(table.actions, used)), lines=lines, policies=policies)


def _acting(table: Table) -> np.ndarray:
    return offered(table).sum(1) > 0


def _shares(weights: np.ndarray) -> np.ndarray:
    sums = weights.sum(-1, keepdims=True)
    return weights / np.where((sums > 0) & (abs(sums - 1) > 1e-13), sums, 1)


def _reshared(chances: np.ndarray, place: int, chance: float, possible: np.ndarray, what: str) -> np.ndarray:
    """One chance is set, and the others share the rest: in proportion, or evenly if they had none."""
    others = np.arange(len(chances)) != place
    weights = chances * others if chances[others].any() else possible & others
    if chance < 1 and not weights.any():
        raise Error(f"There is no other {what} to take the rest of the chance.")
    return np.where(others, _shares(weights) * round(1 - chance, 15), chance)


def _fresh(letter: str, taken: Sequence[str]) -> str:
    return next(name for number in itertools.count(len(taken) + 1) if (name := f"{letter}{number}") not in taken)


def _checked(what: str, name: str) -> str:
    if not name.strip():
        raise Error(f"{what} needs a name.")
    return name
