"""An MDP from nested lists or dicts, as Gymnasium's `P` is."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridlab.errors import Error, prefixed, quote
from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.mdp.search import by_size, search
from gridlab.mdp.space import Axis, Space
from gridlab.numbers import read_number


def mdp_from_table(
    table: Any,
    start: Any = None,
    *,
    name: str = "Untitled",
    actions: Sequence[str] | None = None,
    gamma: float = 0.9,
    axes: tuple[Axis, ...] = (),
) -> MDP:
    """From `table[state][action]`, a list of (probability, next state, reward) with or without `terminated`.

    States and actions are names, or numbers from 0. A state may lack some actions, and one that has none is a terminal.
    """
    rows = _by_key(table)
    if not isinstance(rows, Mapping) or not rows:
        raise Error("P[state][action] must list (probability, next state, reward, terminated).")

    def outcomes(state: Any) -> Any:
        return {} if state in rows and rows[state] is None else _by_key(rows.get(state))

    numbered = set(rows) == set(range(len(rows)))
    lines, states, keys = search(range(len(rows)) if numbered else rows, outcomes)
    if numbered and len(states) > len(rows):
        line = lines[(lines["next"] >= len(rows)).argmax()]
        where = f"P[{line['state']}][{keys[line['action']]}]"
        raise Error(f"{where} has a next state that is not in P: {quote(states[line['next']])}.")
    if not numbered:
        states = by_size(states, lines["state"], lines["next"])
    keys = by_size(keys, lines["action"])
    if keys and all(isinstance(key, int | np.integer) and 0 <= key < 2**16 for key in keys):
        lines["action"], keys = np.array(keys)[lines["action"]], list(map(str, range(max(keys) + 1)))
    if actions is not None and len(actions) != len(keys):
        raise Error(f"P has {len(keys)} actions, but {len(actions)} are named.")
    # Gymnasium's terminals have actions that end the episode at once.
    busy = ~lines["ends"] | (lines["reward"] != 0) | (lines["next"] != lines["state"])
    idle = np.bincount(np.append(lines["state"][busy], lines["next"][~lines["ends"]]), minlength=len(states)) == 0
    space = Space(len(states), axes=axes) if numbered else Named(states)
    return MDP.from_lines(lines, space, actions or keys, gamma, start, name, idle=idle)


def _by_key(table: Any) -> Any:
    return dict(enumerate(table)) if isinstance(table, list | tuple | np.ndarray) else table


def start_chances(given: Any, space: Space) -> np.ndarray | None:
    """From a file's word for it: a state, a list of states, or states with their chances."""
    if given is None:
        return None
    chances = np.zeros(space.shape[0])
    with prefixed("start:"):
        for state, chance in by_name(given).items():
            chances[space.find_text(state)] += chance_in(chance)
    return chances


def by_name(given: Any) -> dict[str, Any]:
    """Chances from one name, a list of names that are equally likely, or names with their chances."""
    if isinstance(given, dict):
        return given
    names = list(map(str, given if isinstance(given, list) else [given]))
    return dict.fromkeys(names, 1 / max(len(names), 1))


def chance_in(given: Any) -> float:
    chance = read_number(str(given)).value
    if math.isnan(chance) or not 0 <= chance <= 1:
        raise Error(f'A chance is a number from 0 to 1, or a fraction like "1/3", not {quote(given)}.')
    return chance
