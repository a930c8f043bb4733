"""GridLab's own file of an MDP: TOML that a person can type, with a transition table in it."""

import base64
import csv
import math
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from gridlab.errors import Error, prefixed, quote, unknown
from gridlab.formats.mdps.transition_table import number_text, read_table, table_text
from gridlab.formats.toml_text import check_format, entry, known_keys, typed
from gridlab.mdp.features import OwnFeatures, check_features
from gridlab.mdp.lines import LINE, MOST_LINES, check_size
from gridlab.mdp.model import DISCOUNT
from gridlab.mdp.names import Named, checked_names
from gridlab.mdp.space import Axis, Space
from gridlab.problems.nested import by_name, chance_in, start_chances
from gridlab.problems.table import Table

FORMAT = 1
_POLICIES = ("policy", "behaviour")
_KEYS: tuple[str, ...] = ("format", "name", "gamma", "states", "axes", "actions", "transitions", "packed", "start")
_KEYS += (*_POLICIES, "layout", "features", "weights")
_MOST_IN_WORDS = 100_000
"""More lines, or names that a table cannot hold, are packed: `LINE`'s columns in turn, by zlib and Base64."""


def holds_mdp(keys: dict[str, Any]) -> bool:
    return any(key.lower() in ("transitions", "packed", "states") for key in keys)


def table_from_keys(given: dict[str, Any], name: str = "Untitled") -> Table:
    check_format(given, FORMAT)
    keys = known_keys("key", given, _KEYS)
    name, axes = _typed(keys, "name", str, "text in quotes", name), keys.get("axes", [])
    listed = _typed(keys, "states", int | list, "a list of names, or their number", None)
    action_keys = tuple(map(_key, _typed(keys, "actions", list, "a list of names", ())))
    actions = checked_names("action", action_keys) if "actions" in keys else None
    space = None if listed is None else _space(listed, axes)
    if "packed" in keys and space and actions is not None:
        table = Table(
            name, 0.9, space, actions, _unpacked(_typed(keys, "packed", str, "text", ""), space, len(actions))
        )
    elif isinstance(text := keys.get("transitions"), str):
        with prefixed("transitions:"):
            table = read_table(text, name, space, actions)
    else:
        raise Error("transitions must be a table between ''' marks, above any [section].")
    space, table = table.space, table.replace(action_keys=action_keys)
    if "layout" in keys:
        places = _typed(keys, "layout", dict[str, tuple[float, float]], "lines like cool = [0, 1]", {})
        by_state = {space.find_text(state): place for state, place in places.items()}
        if not all(abs(part) <= 1e6 for place in places.values() for part in place):
            raise Error("layout must hold numbers up to a million.")
        lowest = max((y for _, y in by_state.values()), default=0)
        spare = ((float(x), lowest + 1) for x in range(space.shape[0]))  # for states that were typed in since
        space = space.placed(tuple(by_state.get(state) or next(spare) for state in range(space.shape[0])))
    policies = {which: _policy(which, keys[which], table) for which in _POLICIES if which in keys}
    start = start_chances(keys.get("start"), space)
    table = table.replace(features=_features(keys, space))
    return table.replace(gamma=DISCOUNT.check(keys.get("gamma")), space=space, start=start, policies=policies)


def _typed(keys: dict[str, Any], key: str, form: Any, expected: str, default: Any) -> Any:
    return typed(key, keys[key], form, expected) if key in keys else default


def _space(listed: int | list[Any], axes: Any) -> Space:
    if not isinstance(listed, int):
        return Named(map(_key, listed), typed("axes", axes, list[str], "a list of names"))
    check_size(listed, 1, 0)
    pairs = typed("axes", axes, list[tuple[str, tuple[str, ...]]], "a list of names with their labels")
    if listed < 1 or (pairs and math.prod(len(labels) for _, labels in pairs) != listed):
        raise Error("states must be at least 1, and as many as the axes have places.")
    return Space(listed, axes=tuple(Axis(*pair) for pair in pairs))


def _key(value: Any) -> Any:
    if isinstance(value, dict):
        raise Error(f"A name is text, a number or a list, not {quote(value)}.")
    return tuple(map(_key, value)) if isinstance(value, list) else value


def _policy(which: str, given: Any, table: Table) -> np.ndarray:
    if not isinstance(given, dict):
        raise Error(f'{which} must be a section: [{which}], then lines like cool = "slow".')
    chances = np.zeros((table.shape[0], len(table.actions)))
    for state, choice in given.items():
        for action, chance in by_name(choice).items():
            if action not in table.actions:
                raise Error(f"{which}: {unknown('action', action, table.actions)}")
            chances[table.space.find_text(state), table.actions.index(action)] = chance_in(chance)
    return chances


def _features(keys: dict[str, Any], space: Space) -> OwnFeatures | None:
    """A state that is not listed has none."""
    rows = _typed(keys, "features", dict[str, list[float]], "a section with lines like cool = [1, 0]", {})
    if not rows:
        if "weights" in keys:
            raise Error("weights need a section [features], with lines like cool = [1, 0].")
        return None
    if len(widths := set(map(len, rows.values()))) > 1:
        raise Error(f"features must be equally many for each state, not {min(widths)} and {max(widths)}.")
    check_features(max(widths), max(widths) * space.shape[0])
    matrix = np.zeros((space.shape[0], max(widths)))
    matrix[list(map(space.find_text, rows))] = list(rows.values())
    return OwnFeatures.checked(matrix, _typed(keys, "weights", list[float], "a list of numbers", None), len(matrix))


def _unpacked(text: str, space: Space, actions: int) -> np.ndarray:
    try:
        stream = zlib.decompressobj()
        data = stream.decompress(base64.b64decode(text), MOST_LINES * LINE.itemsize)
        lines, at = np.empty(len(data) // LINE.itemsize, LINE), 0
        for name in LINE.names or ():
            lines[name], at = np.frombuffer(data, LINE[name], len(lines), at), at + len(lines) * LINE[name].itemsize
        limits = {"state": space.shape[0], "next": space.shape[0], "action": actions}
        if not stream.eof or any(((lines[name] < 0) | (lines[name] >= most)).any() for name, most in limits.items()):
            raise ValueError
    except (ValueError, zlib.error):
        raise Error("packed is damaged, or does not fit the states and actions.") from None
    check_size(space.shape[0], actions, len(lines))
    return lines


def file_text(table: Table, section: str = "") -> str:
    """With `section`, the same as a section of a larger file."""
    space, names = table.space, table.space.all_names()
    keys: dict[str, Any] = {"format": FORMAT, "name": table.name, "gamma": table.gamma}
    keys["states"] = list(map(_saved, space.states)) if space.named else len(names) if type(space) is Space else names
    if axes := space.axis_names if isinstance(space, Named) else space.axes:
        keys["axes"] = axes
    keys["actions"] = list(map(_saved, table.given_actions))
    sections: dict[str, Iterable[tuple[str, Any]]] = {}
    if table.start is not None and np.count_nonzero(table.start) == 1 == table.start.max():
        keys["start"] = names[table.start.argmax()]
    elif table.start is not None:
        sections["start"] = _chances(names, table.start).items()
    for which, policy in table.policies.items():
        rows = ((name, _chances(table.actions, row)) for name, row in zip(names, policy, strict=True))
        sections[which] = ((name, next(iter(row)) if [*row.values()] == [1] else row) for name, row in rows if row)
    if table.features:
        sections["features"] = zip(names, table.features.matrix.tolist(), strict=True)
        keys |= {"weights": table.features.weights.tolist()} if table.features.weights.any() else {}
    if space.layout:
        sections["layout"] = zip(names, space.layout, strict=True)
    lines = [f"[{section}]"] * bool(section) + [entry(*item) for item in keys.items()]
    if all(map(_fits_a_cell, (*names, *table.actions))) and len(table.lines) <= _MOST_IN_WORDS:
        lines.append(entry("transitions", table_text(table)))
    else:
        data = zlib.compress(b"".join(table.lines[name].tobytes() for name in LINE.names or ()), 1)
        lines.append(f"packed = '''\n{base64.encodebytes(data).decode()}'''")
    for title, items in sections.items():
        lines += ["", f"[{section}.{title}]" if section else f"[{title}]", *(entry(*item) for item in items)]
    return "\n".join(lines) + "\n"


def _fits_a_cell(name: str) -> bool:
    return (
        name.isprintable() and name == name.strip() and bool(name.strip("-: ")) and len(name) < csv.field_size_limit()
    )


def _saved(key: Any) -> Any:
    """A key that TOML has no form for is saved as its name."""

    def plain(key: Any) -> bool:
        return (
            all(map(plain, key))
            if type(key) is tuple
            else type(key) in (str, bool, float) or (type(key) is int and abs(key) < 2**63)
        )

    return key if plain(key) else str(key)


def _chances(names: Any, row: np.ndarray) -> dict[str, Any]:
    texts = {names[place]: (row[place].item(), number_text(row[place].item())) for place in np.flatnonzero(row)}
    return {name: text if "/" in text else chance for name, (chance, text) in texts.items()}
