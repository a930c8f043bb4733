"""Other courses' files: the listing of IIT Bombay's CS747, and JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.formats.mdps.transition_table import check_states
from gridlab.formats.separators import without_markup
from gridlab.mdp.lines import check_size, lines_of
from gridlab.mdp.model import DISCOUNT, MDP
from gridlab.mdp.names import Named, checked_names
from gridlab.mdp.space import Space
from gridlab.numbers import read_number
from gridlab.problems.nested import mdp_from_table, start_chances
from gridlab.problems.table import NO_GAMMA, Table

_WORDS = {"numstates": 1, "numactions": 1, "start": 1, "end": 0, "transition": 5, "mdptype": 0, "discount": 1}
"""How many numbers follow each, or 0 if that varies."""
_KEYS = {"p": "P", "transitions": "P", "r": "R", "rewards": "R", "discount": "gamma", "discount_factor": "gamma"}
_KEYS |= {key: key for key in ("gamma", "start", "name", "states", "actions", "available", "actions_first")}


def read_listing(text: str, name: str) -> Table:
    """Lines such as `transition s a s′ reward probability`."""
    found: dict[str, list[list[float]]] = {word: [] for word in _WORDS}
    for number, line in enumerate(text.splitlines(), 1):
        word, *rest = line.partition("#")[0].split() or ["mdptype"]
        if (word := word.lower()) in ("mdptype", "episodic", "continuing"):
            continue
        if word not in _WORDS:
            raise Error(f"line {number}: {unknown('word', word, _WORDS)}")
        values = [read_number(part).value for part in rest]
        if any(map(math.isnan, values)) or len(values) != (_WORDS[word] or len(values)):
            raise Error(
                f"line {number}: {word} is followed by {_WORDS[word] or 'only'} numbers, not {quote(' '.join(rest))}."
            )
        if found[word] and word not in ("transition", "end"):
            raise Error(f"line {number}: {word} stands twice.")
        found[word].append(values)
    for word in ("numstates", "numactions", "transition", "discount"):
        if not found[word]:
            raise Error(f"There is no line {word}.")
    n, count = (_whole(word, found[word][0], 1, 2**31)[0] for word in ("numstates", "numactions"))
    check_size(int(n), int(count), len(found["transition"]))
    state, action, ahead, reward, chance = np.array(found["transition"]).T
    lines = lines_of(
        _whole("state", state, 0, n), _whole("action", action, 0, count), _whole("state", ahead, 0, n), chance, reward
    )
    ends = _whole("end", [state for line in found["end"] for state in line], -1, n)
    lines = lines[~np.isin(lines["state"], ends)]
    start = np.bincount(_whole("start", found["start"][0], 0, n), minlength=n).astype(float) if found["start"] else None
    return Table(
        name, DISCOUNT.check(found["discount"][0][0]), Space(int(n)), tuple(map(str, range(count))), lines, start
    )


def _whole(what: str, column: Any, low: int, past: int) -> np.ndarray:
    column = np.asarray(column, float)
    for stray in column[(column < low) | (column >= past) | (column % 1 != 0)][:1]:
        raise Error(f"{what} must be a whole number from {low} to {past - 1:,}, not {stray:g}.")
    return column.astype(int)


def read_json(text: str, name: str) -> Table | None:
    """`P` as Gymnasium has it, or arrays `P` and `R`, with `gamma` and the other arguments of `from_arrays`.

    None for JSON of another shape.
    """
    try:
        given = json.loads(without_markup(text), object_pairs_hook=_once_each)
    except (ValueError, RecursionError) as problem:
        raise Error(f"Not valid JSON: {str(problem)[:200]}.") from None
    if not any(_KEYS.get(key.lower()) == "P" for key in given):
        rows = [row for row in given.values() if row]
        if not (rows and all(map(_has_outcomes, rows))):
            return None
        given = {"P": given}
    for key in given:
        if key.lower() not in _KEYS:
            raise Error(unknown("key", key, dict.fromkeys(_KEYS.values())))
    keys: dict[str, Any] = {"name": name} | {
        _KEYS[key.lower()]: value for key, value in given.items() if value is not None
    }
    notes = () if "gamma" in keys else (NO_GAMMA,)
    if "R" in keys and "P" in keys:
        return Table.of(MDP.from_arrays(**keys)).replace(notes=notes)
    table, start = keys.get("P"), keys.get("start")
    if isinstance(table, Mapping) and set(table) == set(map(str, range(len(table)))):
        table = [_numbered(table[str(state)]) for state in range(len(table))]
    for key in keys.keys() & {"available", "actions_first"}:
        raise Error(f"{key} belongs with the arrays P and R. Leave out of P the actions that a state lacks.")
    mdp = mdp_from_table(table, name=keys["name"], gamma=keys.get("gamma", 0.9))
    if mdp.space.named:
        names = np.array(list(map(str, mdp.space.states)), object)
        check_states(list(names[mdp.live]), list(names[~mdp.live]), set(table or ()))
    found, states, actions = Table.of(mdp), keys.get("states"), keys.get("actions")
    if isinstance(states, list) and len(states) == mdp.states and not mdp.space.named:
        found = found.replace(space=Named(map(str, states)))
    if isinstance(actions, list) and mdp.actions == tuple(map(str, range(len(actions)))):
        found = found.replace(actions=checked_names("action", actions))
    return found.replace(start=start_chances(start, found.space), notes=notes)


def _has_outcomes(row: Any) -> bool:
    """Whether it holds, for some action, a list of outcomes."""
    actions = row.values() if isinstance(row, Mapping) else row if isinstance(row, list) else ()
    return any(isinstance(ways, list) and ways and isinstance(ways[0], list) and len(ways[0]) > 2 for ways in actions)


def _numbered(row: Any) -> Any:
    """JSON's keys are text."""
    numbered = isinstance(row, Mapping) and all(key.isdecimal() and len(key) < 20 for key in row)
    return {int(key): ways for key, ways in row.items()} if numbered else row


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Error(f"The key {quote(key)} stands twice.")
        found[key] = value
    return found
