"""Reading what is said of each state, from text or a dict, into arrays. NaN stands where nothing is said."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats.columns import Header, find_header
from gridlab.formats.separators import separators, split
from gridlab.formats.typed_tables import read_typed
from gridlab.mdp.model import MDP
from gridlab.numbers import decimal_mark, number_in, read_number

_MOST_TYPED = 20_000
"""Characters. A longer grid of numbers was written by a program."""


class Entries(NamedTuple):
    by_state: np.ndarray | None = None
    by_action: np.ndarray | None = None


def read_dict(given: Mapping[Any, Any], mdp: MDP, policy: bool) -> Entries:
    """A state has a number for each action, as a list or a dict. Or it has one action, or one value."""
    values, table = np.full(mdp.states, np.nan), np.full((mdp.states, len(mdp.actions)), np.nan)
    for key, entry in given.items():
        state = mdp.space.find_text(key) if isinstance(key, str) else mdp.space.find(key)
        try:
            if isinstance(entry, Mapping):
                table[state, [mdp.action_number(action) for action in entry]] = list(entry.values())
            elif policy and (str(entry) in mdp.actions or np.ndim(entry) == 0):
                numbered = str(entry) not in mdp.actions and entry in range(len(mdp.actions))
                table[state, int(entry) if numbered else mdp.action_number(entry)] = 1
            elif np.ndim(entry) == 0:
                values[state] = entry
            else:
                table[state] = np.reshape(entry, len(mdp.actions))
        except Error as problem:
            raise Error(f"in {mdp.label(state)}: {problem}") from None
        except (TypeError, ValueError):
            raise Error(f"{mdp.label(state)} has {quote(entry)}, which is not a number for each action.") from None
    return _said(mdp, values, table)


def read_text(text: str, mdp: MDP, policy: bool) -> Entries:
    """A line for each state under a header or, for values, a table that is laid out like the grid."""
    lines = text.removeprefix("\ufeff").splitlines()
    if header := find_header(lines, lambda names: len(names) > 1 and ("state" in names or {"row", "col"} <= names)):
        return _read_lines(lines, header, mdp, policy)
    if mdp.space.named or mdp.space.called:
        first = [line for line in lines[:100] if line.strip()] or [""]
        mark = next((one for one in separators(first) if all(len(split(line, one)) == 2 for line in first)), "")
        if mark and (mdp.space.named or all(_is_label(split(line, mark)[0], mdp) for line in first)):
            return _read_lines(lines, Header(-1, mark, ["state", "action" if policy else "value"]), mdp, policy)
    if policy or mdp.space.named:
        columns = ["state" if mdp.space.named else "row,col", *(mdp.actions[:9] if policy else ["value"])]
        raise Error(f"the header is missing. It reads {','.join(columns)}.")
    return Entries(np.tile(_read_grid(text, lines, mdp).ravel(), mdp.space.layers))


def _is_label(word: str, mdp: MDP) -> bool:
    """One that is a number may be the first value of a grid."""
    return word.strip().lower() in map(str.lower, mdp.space.called.values()) and number_in(word) is None


def _read_grid(text: str, lines: list[str], mdp: MDP) -> np.ndarray:
    rows, columns = mdp.space.sides
    for mark in "\t;," if len(text) > _MOST_TYPED and len(lines) == rows else "":
        if all(line.count(mark) == columns - 1 for line in lines):
            number = number_reader(mark, [cell for line in lines[:100] for cell in split(line, mark)])
            return np.array([[number(cell) for cell in split(line, mark)] for line in lines])
    try:
        return read_typed(text, ~mdp.present.reshape(-1, rows, columns)[0]).values
    except Error:
        return read_typed(text, ~mdp.deciding.reshape(-1, rows, columns)[0]).values  # terminals may be left out too


def _read_lines(lines: list[str], header: Header, mdp: MDP, policy: bool) -> Entries:
    names, keys = header.names, header.state_places
    titles = names if header.top < 0 else header.titles(lines)
    others = [place for place, title in enumerate(titles) if title and place not in keys]
    single, spellings = None, ("action",) if policy else ("value", "v")
    if others and others[0] < len(names) and names[others[0]] in spellings:
        first = titles[others[0]]
        if first not in mdp.actions or titles.count(first) > 1 or len(others) == 1 < len(mdp.actions):
            single = others.pop(0)
    actions = [mdp.action_number(titles[place]) for place in others]
    for action in actions:
        if actions.count(action) > 1:
            raise Error(f"the column {quote(mdp.actions[action])} stands twice.")
    rows = list(header._replace(names=titles).rows(lines))
    numeric = others if policy or single is None else [single, *others]
    number = number_reader(header.separator, [cells[place] for _, cells in rows[:1000] for place in numeric])
    values, table = np.full(mdp.states, np.nan), np.full((mdp.states, len(mdp.actions)), np.nan)
    seen, deciding = np.zeros(mdp.states, bool), mdp.deciding[-mdp.space.layer_size :]  # with every door open
    for line, cells in rows:
        where = f"line {line}"
        try:
            state = mdp.space.find_text(",".join(cells[place] for place in keys).removeprefix("'"))
            where = about = f"line {line}, {mdp.label(state)}"
            if seen[state]:
                raise Error(f"this {mdp.space.noun} has a line already.")
            seen[state] = True
            if single is not None and not policy:
                values[state] = number(cells[single])
            elif single is not None and deciding[state % len(deciding)]:
                table[state, mdp.action_number(cells[single])] = 1
            for place, action in zip(others, actions, strict=True):
                where = f"{about}, action {mdp.actions[action]}"
                table[state, action] = number(cells[place])
        except Error as problem:
            raise Error(f"{where}: {problem}") from None
    return _said(mdp, values, table)


def number_reader(separator: str, sample: Sequence[str]) -> Callable[[str], float]:
    decimal = decimal_mark(separator, (cell.removesuffix("%") for cell in sample))

    def number(cell: str) -> float:
        if cell.strip().lower() in ("", "#", "nan"):
            return math.nan
        value = read_number(cell.removeprefix("'").removesuffix("%"), decimal, infinite=True).value
        if math.isnan(value):
            raise Error(f"{quote(cell)} is no number.")
        return value / 100 if cell.endswith("%") else value

    return number


def _said(mdp: MDP, *tables: np.ndarray) -> Entries:
    """What is said of a cell holds in each layer that has no entry of its own for it."""
    for table in tables if mdp.space.items else ():
        layers = table.reshape(mdp.space.layers, mdp.space.layer_size, -1)
        np.copyto(layers, layers[0].copy(), where=np.isnan(layers).all(2, keepdims=True))
    return Entries(*(None if np.isnan(table).all() else table for table in tables))
