"""Reading the dicts, arrays and tuples that another person's code gives into tables by state."""

import contextlib
import functools
import numbers
import operator
import reprlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, unknown
from gridlab.own.defaults import default_of
from gridlab.own.env import END, Env, Face
from gridlab.own.names import ACTION_VALUES, OTHER, POLICY, VALUES, names_a_table, table_named
from gridlab.own.stand_ins import StandIn

_FORMS = "Give values by state, action values by state and action, or a policy, as a dict or an array."


class Unreadable(Error):
    """What was given is no table of this world."""


class Table(NamedTuple):
    name: str
    form: str
    numbers: np.ndarray
    """[state] for VALUES, else [state, action]; a POLICY holds chances. What was not given is its default, or 0."""
    given: np.ndarray
    """A mask of the entries that were given."""


def first(tables: Sequence[Table], form: str) -> Table | None:
    return next((table for table in tables if table.form == form), None)


def _is_number(thing: Any) -> bool:
    return type(thing) is float or isinstance(thing, numbers.Real | np.bool_)


def _is_row(thing: Any) -> bool:
    return all(map(_is_number, thing[:1])) if isinstance(thing, list) else getattr(thing, "ndim", 0) == 1


class Reader:
    """It knows what one `env` calls states and actions. With `swap`, each cell is read as (col, row)."""

    def __init__(self, env: Face, swap: bool = False) -> None:
        self._env, self._mdp, self._cells, self._swap = env, env._stage.mdp, isinstance(env, Env), swap
        self.shape = self._mdp.states, len(self._mdp.actions)
        self._index = {_swapped(key): state for key, state in env._index.items()} if swap else env._index
        (rows, columns), layers = self._mdp.space.sides, self._mdp.space.layers
        self._sides = (rows, columns, layers) if self._cells and layers > 1 else (layers * rows, columns)
        """Of an array that is laid out like the grid."""
        self.stray = ""
        """A message about the first key that lies outside the world."""

    def answer(self, result: Any, names: Sequence[str]) -> list[Table]:
        """All tables in what a function gave. `names` are those of its results."""
        if result is None:
            raise Unreadable(f"The function gave nothing. Is a return or a yield missing, or empty? {_FORMS}")
        parts = [inner for pair in self._parts(result, names) for inner in _tables_of(pair[1]) or [pair]]
        tables: list[Table] = []
        problems, refused = [], dict[str, Unreadable]()
        wanted = [(name, part) for name, part in parts if table_named(name) != OTHER or len(parts) == 1]
        for name, part in wanted:
            kind = table_named(name)
            if any(self._is_history(name, part, *other) for other in wanted if other[1] is not part):
                continue
            try:
                found = self.tables(part, name, among=len(parts) > 1)
            except Unreadable as problem:
                if kind and not _is_number(part) and not isinstance(part, StandIn):
                    refused.setdefault(kind, problem)
                problems.append(problem)
            else:  # beside values, rows of values are their history, even where there are as many states as actions
                past = kind == VALUES and found[0].form == ACTION_VALUES and first(tables, VALUES)
                tables += [] if past and self.shape[0] == self.shape[1] else found
        for kind in refused.keys() - {table_named(table.name) for table in tables}:  # or else it is a history
            raise refused[kind]
        if not tables:
            raise problems[0] if problems else Unreadable(f"None of the {len(parts)} results is a table. {_FORMS}")
        named = {table.form for table in tables if table_named(table.name)}
        return [table for table in tables if table_named(table.name) or table.form not in named]

    def _is_history(self, name: str, part: Any, other_name: str, other: Any) -> bool:
        """Whether, beside that other result, a row of numbers must have one for each episode or sweep, not state."""
        if not _is_row(part) or name.lower() in ("v", "u", "pi", "policy"):
            return False
        kind, other_kind = table_named(name), table_named(other_name)
        if not isinstance(other, Mapping | list | np.ndarray) or not len(other):
            return False
        if not self._fits(part):  # unless both tables have room to spare
            sure = not _is_row(other) or (self._fits(other) and (other_kind or not kind))
            too_small = len(part) < self.shape[0] and not isinstance(part, list)
            return bool(sure) and len(part) != len(other) and not too_small
        # There may be just as many episodes or sweeps as states.
        if played := self._env._stage.episodes:
            return len(part) == played and bool(name) and kind not in (VALUES, POLICY) and not _is_row(other)
        return (
            bool(name) and not kind and other_kind == POLICY and isinstance(part, list) and isinstance(part[0], float)
        )

    def _fits(self, row: Any) -> bool:
        return self.shape[0] <= len(row) <= len(self._index) + 1

    def _parts(self, result: Any, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
        if isinstance(result, tuple) and hasattr(result, "_fields"):
            yield from zip(result._fields, result, strict=True)
        elif isinstance(result, tuple | list) and len(result) < 8 and len(result) == len(names) > 1:
            yield from zip(names, result, strict=True)
        elif isinstance(result, tuple) and not all(map(_is_number, result)):
            yield from (("", part) for part in result)
        elif isinstance(result, Mapping) and any(isinstance(key, str) and table_named(key) for key in result):
            yield from ((str(key), part) for key, part in result.items())
        else:
            yield names[0] if len(names) == 1 else "", result

    def tables(self, thing: Any, name: str, among: bool = False) -> list[Table]:
        """One, or the two of Double Q-learning if they are kept together."""
        pair = isinstance(thing, list | tuple | np.ndarray) and np.ndim(thing[:0]) and len(thing) == 2
        if pair and (isinstance(thing[0], Mapping) or getattr(thing[0], "ndim", 0) == 2):
            with contextlib.suppress(Unreadable):
                both = [self.table(part, f"{name}[{place}]") for place, part in enumerate(thing)]
                if all(table.form == ACTION_VALUES or not table.given.any() for table in both):
                    return both
        return [self.table(thing, name, among)]

    def table(self, thing: Any, name: str = "", among: bool = False) -> Table:
        kind, thing = table_named(name), self._by_label(thing)
        if callable(thing) and not isinstance(thing, StandIn | type):
            thing, kind = self._asked(thing), POLICY
        if isinstance(thing, Mapping):
            found, given, whole = self._of_mapping(thing, kind)
        else:
            found, given, whole = self._of_array(thing)
        deciding, count = self._mdp.deciding, self.shape[1]
        if whole is None:  # it names actions
            return self._policy(name, found, given)
        if found.ndim == 2:
            rows = found[deciding & given.any(1)]
            chances = len(rows) and (rows >= 0).all() and np.allclose(rows.sum(1), 1)
            is_policy = kind == POLICY or (not kind and chances)
            return self._policy(name, found, given) if is_policy else Table(name, ACTION_VALUES, found, given)
        chosen = found[deciding & given]
        if kind == POLICY or (not kind and not self._cells and (whole or among)):
            if np.isin(chosen, range(count)).all() and (kind or whole or chosen.any()):
                taken = found[:, None] == np.arange(count)
                return self._policy(name, taken * 1.0, given[:, None] & taken)
            if kind:
                wrong = chosen[~np.isin(chosen, range(count))][0]
                raise Unreadable(f"{name or 'The policy'} holds {wrong:g}, which is no action's number.")
        return Table(name, VALUES, found, given)

    def _by_label(self, thing: Any) -> Any:
        """The rows of a pandas table may be in the order in which the states were met."""
        if is_pandas(thing) and thing.shape[1:] in ((), self.shape[1:]) and thing.shape != self._sides:
            return dict(zip(thing.index.tolist(), thing.to_numpy().tolist(), strict=True))
        return thing

    def _asked(self, policy: Any) -> dict[Any, Any]:
        try:
            return {key: policy(key) for state, key in self._env._keys.items() if not self._env._stage.over[state]}
        except TypeError:
            raise Unreadable(f"The function gave a function that takes no single state. {_FORMS}") from None

    def _policy(self, name: str, found: np.ndarray, given: np.ndarray) -> Table:
        """Ones may mark tied actions. An action that a state lacks stands for its first."""
        mdp, rows = self._mdp, self._mdp.deciding & given.any(1) & found.any(1)
        found = np.where(rows[:, None], found, 0)
        sums = found.sum(1)
        marks = np.isin(found, (0, 1)).all(1)
        for state in np.flatnonzero(rows & ~marks & ~((found >= 0).all(1) & (abs(sums - 1) < 1e-4)))[:1]:
            raise Unreadable(f"The chances of {name or 'the policy'} in {mdp.label(state)} do not add up to 1.")
        found = found / np.where(rows, sums, 1)[:, None]
        found[np.arange(mdp.states), mdp.available.argmax(1)] += (found * ~mdp.available).sum(1)
        return Table(name, POLICY, found * mdp.available, rows[:, None].repeat(self.shape[1], 1))

    # Arrays

    def _of_array(self, thing: Any) -> tuple[np.ndarray, np.ndarray, bool | None]:
        """Its numbers, which of them are given, and whether their type is whole; None if it names actions."""
        if not isinstance(thing, list | tuple) and not hasattr(thing, "__array__"):
            raise Unreadable(f"The function gave a value of type {type(thing).__name__}. {_FORMS}")
        states, count = self.shape
        if isinstance(thing, list | tuple) and len(thing) >= states and isinstance(thing[0], Mapping):
            return self._of_mapping(dict(zip(self._env._keys.values(), thing, strict=False)), "")
        try:
            table = np.asarray(thing)
            whole, sides = table.dtype.kind in "iu", self._sides
            if table.shape in (sides, (*sides, count)) and not (table.shape == self.shape and count > 1):
                table = (np.moveaxis(table, 2, 0) if sides[2:] else table).reshape(states, *table.shape[len(sides) :])
            if table.dtype.kind == "U" and table.shape == (states,):
                return self._of_mapping({key: str(table[s]) for key, s in self._index.items() if s < states}, "")
            if table.ndim and len(table) >= states and table.shape[1:] in ((), (count,)):
                table = np.array(table[:states], float)
                return table, np.ones(table.shape, bool), whole
        except (TypeError, ValueError):
            raise Unreadable(f"The function gave {reprlib.repr(thing)}, which is no table of numbers.") from None
        sizes = f"{len(self._index):,} states and {count} actions"
        turned = table.shape == (count, len(self._index))
        advice = "Put the state first, as in Q[state, action]." if turned else "Take the sizes from env."
        raise Unreadable(f"A table has the shape {table.shape}, but this world has {sizes}. {advice}")

    # Dicts

    def _of_mapping(self, thing: Mapping[Any, Any], kind: str) -> tuple[np.ndarray, np.ndarray, bool | None]:
        entries = [entry for entry in self._entries(thing) if entry[0] < self.shape[0]]
        names = any(entry[2] is None for entry in entries)
        by_action = any(entry[1] >= 0 for entry in entries) or (not entries and kind in (ACTION_VALUES, POLICY))
        found = np.zeros(self.shape if by_action else self.shape[0])
        given = np.zeros(found.shape, bool)
        if kind != POLICY and not names:
            self._fill_defaults(found, thing)
        for state, action, number in entries:
            if (action >= 0) != by_action:
                if self._mdp.deciding[state]:
                    raise Unreadable(f"The table mixes single numbers with entries by action. {_FORMS}")
                continue
            place = (state, action) if by_action else state
            found[place], given[place] = 1 if number is None else _float(number), True
        whole = bool(entries) and all(isinstance(entry[2], int | np.integer) for entry in entries)
        return found, given, None if names else whole

    def _fill_defaults(self, found: np.ndarray, thing: Mapping[Any, Any]) -> None:
        """With what a defaultdict would give. A terminal that it does not hold stays 0."""
        rows: list[tuple[Any, Any]] = [(self._mdp.deciding, default_of(thing))]
        rows += [(self._index.get(key), row) for key, row in thing.items() if isinstance(row, defaultdict)]
        for states, row in rows:
            if states is None or row is None or (isinstance(states, int) and self._env._stage.over[states]):
                continue
            with contextlib.suppress(Unreadable, OverflowError):
                if _is_number(default := row if _is_number(row) else default_of(row)):
                    found[states] = default
                elif found.ndim == 2:
                    for action, number in self._row("", row):
                        found[states, action] = number or 0

    def _entries(self, thing: Mapping[Any, Any]) -> Iterator[tuple[int, int, Any]]:
        """State, action or -1, and the number, which is None where an action is only named."""
        index = self._index
        for key, value in thing.items():
            if (state := index.get(key)) is None:
                state, action = self._pair(key)
                if action >= 0 and not _is_number(value):
                    raise Unreadable(f"The entry for {key} is {reprlib.repr(value)}, which is no number.")
                if action >= 0:
                    yield state, action, value
                if action >= 0 or state < 0:
                    continue
            if _is_number(value):
                yield state, -1, value
            elif value is not None and not (self._env._stage.over[state] and isinstance(value, str)):
                yield from ((state, action, number) for action, number in self._row(key, value))

    def _row(self, key: Any, row: Any) -> Iterator[tuple[int, Any]]:
        if isinstance(row, np.ndarray):
            row = row.tolist()
        if isinstance(row, Mapping) and all(map(_is_number, row.values())):
            yield from ((self._action(action), number) for action, number in row.items())
        elif _is_number(row):
            yield -1, row
        elif isinstance(row, list | tuple) and len(row) == self.shape[1] and all(map(_is_number, row)):
            yield from enumerate(row)
        elif isinstance(row, str) or (isinstance(row, list | tuple | set) and all(isinstance(it, str) for it in row)):
            yield from ((self._action(action), None) for action in ([row] if isinstance(row, str) else row))
        else:
            raise Unreadable(f"The entry for {key} is {reprlib.repr(row)}, which is no number. {_FORMS}")

    def _pair(self, key: Any) -> tuple[int, int]:
        """The state and action or -1 of a key that is no plain state. The state is -1 if there is none such."""
        parts = len(self._sides)
        if isinstance(key, tuple) and len(key) in (2, parts + 1):
            cell = key[0] if len(key) == 2 else key[:parts]
            if (state := self._index.get(cell)) is not None:
                return state, self._action(key[-1])
            key = cell if not self._cells or isinstance(cell, tuple) else key
        if isinstance(key, str) and (state := {str(it): s for it, s in self._index.items()}.get(key)) is not None:
            return state, -1
        (rows, columns), form = self._mdp.space.sides, self._env._form if self._cells else "(a number)"
        if not self._cells and isinstance(key, int | np.integer):
            return -1, -1  # a table with room to spare
        if not (self._cells and isinstance(key, tuple) and len(key) == parts and all(map(_is_number, key))):
            raise Unreadable(f"The key {reprlib.repr(key)} is neither a state {form} nor (state, action). {_FORMS}")
        row, column, *_ = _swapped(key) if self._swap else key
        if not (0 <= row < rows and 0 <= column < columns) and key != END:
            self.stray = self.stray or f"The key {key} is outside the {rows}×{columns} grid. A state is {form}."
        return -1, -1

    def _action(self, name: Any) -> int:
        for known in (self._env._actions, dict(zip(self._mdp.actions, range(self.shape[1]), strict=True))):
            if name in known:
                return known[name]
        raise Unreadable(unknown("action", name, map(str, self._env._actions)))

    def row(self, thing: Any, state: int) -> list[tuple[int, float]]:
        """One state's entries in a table that has been read before, each as its action or -1, and its number."""
        key, thing = self._env._keys[state], self._by_label(thing)
        if not isinstance(thing, Mapping):
            found = np.asarray(functools.reduce(operator.getitem, key, thing) if self._cells else thing[key]).tolist()
            return list(enumerate(found)) if isinstance(found, list) else [(-1, found)]
        part = {one: thing[one] for one in (key, *((key, action) for action in self._env._names)) if one in thing}
        return [(action, _float(number)) for _, action, number in self._entries(part)]

    def stir(self, thing: Any, form: str) -> None:
        """Change each entry in place, by an amount of its own."""
        for state in np.flatnonzero(self._mdp.deciding).tolist():
            key = self._env._keys[state]
            for place, action in enumerate(self._env._names if form == ACTION_VALUES else [None]):
                flat = isinstance(thing, Mapping) and ((key, action) in thing or _is_number(thing[key]))
                row, entry = (
                    (thing, key) if action is None else (thing, (key, action)) if flat else (thing[key], action)
                )
                row[entry] += 1 + (7 * state + 3 * place) % 10 / 8


def _swapped(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return key[1], key[0], *key[2:]


def is_pandas(thing: Any) -> bool:
    return type(thing).__name__ in ("DataFrame", "Series")


def attributes_of(thing: Any) -> list[tuple[str, Any]]:
    """Those of an object of the student's own class, such as an agent."""
    own = type(thing).__module__.partition(".")[0] not in ("builtins", "numpy", "gridlab", "collections", "pandas")
    return list(getattr(thing, "__dict__", {}).items()) if own else []


def _tables_of(agent: Any) -> list[tuple[str, Any]]:
    named = (pair for pair in attributes_of(agent) if names_a_table(pair[0]))
    return [(name, part) for name, part in named if isinstance(part, Mapping | np.ndarray | list)]


def _float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf
