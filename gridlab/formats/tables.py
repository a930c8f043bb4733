"""Tables of numbers as CSV, at full precision."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from gridlab import disk, kinds
from gridlab.errors import printable
from gridlab.kinds import Kind
from gridlab.mdp.model import MDP

KINDS = {
    "values": Kind.VALUES,
    "q": Kind.ACTIONS,
    "policy": Kind.ACTIONS,
    "curves": Kind.CURVES,
    "curves_by_move": Kind.CURVES,
    "transitions": Kind.TRANSITIONS,
    "weights": Kind.WEIGHTS,
    "actor_weights": Kind.WEIGHTS,
}
_CHUNK = 20_000
"""Numbers formatted at a time, so that other threads get their turn."""


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    infinity: tuple[str, str] = ("inf", "-inf")
    opening: str = ""


PLAIN = Dialect()
# A spreadsheet takes "-inf" for a formula, and Excel needs the byte order mark to read UTF-8.
EXCEL = Dialect(";", ",", ("∞", "−∞"), "\ufeff")


def dialect_for(excel: bool) -> Dialect:
    return EXCEL if excel else PLAIN


def clipboard_dialect(decimal: str) -> Dialect:
    return Dialect("\t", decimal, EXCEL.infinity)


def number_rows(table: np.ndarray, dialect: Dialect = PLAIN, before: Sequence[np.ndarray] = ()) -> Iterator[str]:
    """Lines of a table, NaN as an empty cell, after any columns of whole numbers in `before`."""
    rows = max(_CHUNK // max(table.shape[1], 1), 1)
    for top in range(0, len(table), rows):
        part = table[top : top + rows] + 0.0  # adding 0 turns -0 into 0
        cells = part.astype(object)
        cells[part == np.inf], cells[part == -np.inf] = dialect.infinity
        cells = np.column_stack([*(column[top : top + rows].astype(object) for column in before), cells])
        # The JSON encoder writes the shortest exact form of a float, many times faster than `repr`.
        text = msgspec.json.encode(cells.tolist()).decode()[2:-2].replace("],[", "\n").replace('"', "")
        text = text.replace("null", '""' if cells.shape[1] == 1 else "")  # an empty line would not count as a row
        yield text.replace(",", dialect.separator).replace(".", dialect.decimal) + "\n"


def text_row(cells: Iterable[Any], dialect: Dialect = PLAIN) -> str:
    """One line of text and numbers. Text is quoted where needed, and never left to be taken for a formula."""

    def written(cell: Any) -> str:
        if isinstance(cell, float):
            return next(number_rows(np.array([[cell]]), dialect)).strip('"\n')
        text = "" if cell is None else printable(str(cell))
        if (
            isinstance(cell, str)
            and text.lstrip().startswith(("=", "+", "-", "@"))
            and not re.fullmatch(r"-[0-9]+", text)
        ):
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if set(text) & {dialect.separator, '"', "\n", "\r"} else text

    return dialect.separator.join(map(written, cells)) + "\n"


def state_columns(named: bool) -> tuple[str, ...]:
    return ("state",) if named else ("row", "col")


def state_cells(mdp: MDP, states: np.ndarray, dialect: Dialect) -> tuple[np.ndarray, ...]:
    """A column of names, or two of coordinates."""
    return (_names(mdp, states, dialect),) if mdp.space.named else mdp.space.coordinates(states)


def _names(mdp: MDP, states: np.ndarray, dialect: Dialect) -> np.ndarray:
    distinct, places = np.unique(states, return_inverse=True)
    names = [text_row([mdp.space.name(state)], dialect)[:-1] for state in distinct.tolist()]
    return np.array(names, object)[places]


def value_rows(mdp: MDP, values: np.ndarray, dialect: Dialect = PLAIN) -> Iterator[str]:
    """Laid out like the grid. Without a grid there is one value a line, after the state's name if it has one."""
    if mdp.space.named:
        return state_rows(mdp, ["value"], values, dialect)
    return number_rows(values.reshape(len(values), -1), dialect)


def action_rows(mdp: MDP, table: np.ndarray, dialect: Dialect = PLAIN, layer: int = 0) -> Iterator[str]:
    """The state, then a column for each action. Walls, cliffs and locked doors have no line."""
    return state_rows(mdp, mdp.actions, table, dialect, layer)


def state_rows(
    mdp: MDP, columns: Sequence[str], table: np.ndarray, dialect: Dialect, layer: int | None = 0
) -> Iterator[str]:
    """`table` holds one layer or, with None, all of them. Then the states are named, as in '0,1 with red key'."""
    present, named = mdp.present if layer is None else mdp.present[mdp.layer(layer)], mdp.space.named or layer is None
    states = np.flatnonzero(present)
    yield text_row([*state_columns(named), *columns], dialect)
    table = table.reshape(len(present), len(columns))[states]
    if not named:
        yield from number_rows(table, dialect, mdp.space.coordinates(states))
        return
    names = iter(_names(mdp, states, dialect))
    for text in number_rows(table, dialect):
        yield "".join(f"{next(names)}{dialect.separator}{line}\n" for line in text.replace('""', "").splitlines())


def weight_rows(mdp: MDP, weights: np.ndarray, name: Callable[[int], str], dialect: Dialect = PLAIN) -> Iterator[str]:
    """A line for each feature, from 1. A control method has a column for each action."""
    yield text_row(["feature", "name", *(mdp.actions if weights.ndim > 1 else ["weight"])], dialect)
    lines = (line for text in number_rows(weights.reshape(len(weights), -1), dialect) for line in text.splitlines())
    for feature, line in enumerate(lines):
        yield f"{text_row([feature + 1, name(feature)], dialect)[:-1]}{dialect.separator}{line}\n"


def curve_rows(unit: str, index: np.ndarray, curves: dict[str, np.ndarray], dialect: Dialect = PLAIN) -> Iterator[str]:
    yield text_row([unit, *curves], dialect)
    yield from number_rows(np.column_stack(list(curves.values())), dialect, [index])


def write_rows(path: disk.FilePath, rows: Iterable[str], dialect: Dialect = PLAIN) -> None:
    """The first lines tell what kind of table it is. One of no known kind counts as values."""
    rows = iter(rows)
    first = dialect.opening + next(rows, "")
    with disk.replacing(path, kinds.kind_of(first.encode(errors="replace")) or Kind.VALUES) as file:
        for text in itertools.chain([first], rows):
            file.write(text.encode(errors="replace"))
