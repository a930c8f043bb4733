"""Features as an input: an array, a sparse matrix, or a table's text or path."""

import hashlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats import tables
from gridlab.formats.columns import find_header
from gridlab.formats.state_lines import number_reader
from gridlab.formats.state_tables import StateTable
from gridlab.mdp.features import Features, check_features
from gridlab.mdp.model import MDP


class FeatureTable(StateTable):
    def __init__(self, source: Any, setting: str, name: str = "") -> None:
        self._sparse = source.tocsr(copy=True) if hasattr(source, "tocsr") else None
        super().__init__(source if self._sparse is None else source.shape, setting, name)
        if (rows := self._sparse) is not None:
            parts = (part.tobytes() for part in (rows.indptr, rows.indices, rows.data))
            self._digest = hashlib.sha256(b"".join([self._digest, *parts])).digest()

    def features(self, mdp: MDP) -> Features:
        try:
            return Features.of(self._matrix(mdp), mdp.live)
        except Error as problem:
            raise self._misfit(str(problem)) from None

    def written(self, mdp: MDP) -> str:
        return super().written(mdp) if self._held is None else feature_text(mdp, self.features(mdp))

    def _matrix(self, mdp: MDP) -> Any:
        table = _read(self.text, mdp) if self._held is None else self._held if self._sparse is None else self._sparse
        if isinstance(table, dict | tuple):
            raise Error("it must be an array, or a table with a column for each feature.")
        if table.shape[:-1] == (mdp.states,):
            return table
        if table.shape[:-1] == mdp.shape:  # each layer has the same features
            return np.tile(table.reshape(mdp.space.layer_size, table.shape[-1]), (mdp.space.layers, 1))
        if mdp.space.items and table.shape[:-1] == (mdp.space.layers, *mdp.shape):
            return table.reshape(mdp.states, table.shape[-1])
        sides = ", ".join(map(str, mdp.shape))
        raise Error(
            f"its shape is {table.shape}. It should be ({sides}, n), with n features for each {mdp.space.noun}."
        )


def feature_text(mdp: MDP, x: Features) -> str:
    """A line for each state, and a column for each feature."""
    check_features(x.total, x.total * mdp.states)
    live = mdp.live.reshape(mdp.space.layers, -1)
    layers = x.matrix().toarray().reshape(*live.shape, -1)
    table = layers[live.argmax(0), np.arange(live.shape[1])]
    if ((layers != table).any(2) & live).any():
        raise Error("Features that differ between the layers of a grid cannot be written as a table.")
    states = np.flatnonzero(live.any(0))
    header = tables.text_row([*tables.state_columns(mdp.space.named), *(f"x{k + 1}" for k in range(x.total))])
    rows = "".join(tables.number_rows(table[states])).splitlines()
    cells = zip(*(column.tolist() for column in tables.state_cells(mdp, states, tables.PLAIN)), rows, strict=True)
    return header + "".join(",".join(map(str, line)) + "\n" for line in cells)


def _feature(number: Callable[[str], float], cell: str, title: str) -> float:
    try:
        if not math.isfinite(value := number(cell or "0")):
            raise Error(f"{quote(cell)} is no finite number.")
    except Error as problem:
        raise Error(f"{problem} It stands under {quote(title)}, and every such column is a feature.") from None
    return value


def _read(text: str, mdp: MDP) -> np.ndarray:
    """In the shape of the values. An empty cell is 0."""
    lines = text.removeprefix("\ufeff").splitlines()
    header = find_header(lines, lambda names: "state" in names or {"row", "col"} <= names)
    if not header:
        raise Error(
            f"the header is missing. It reads {','.join(tables.state_columns(mdp.space.named))},x1,x2 and so on."
        )
    titles, keys = header.titles(lines), header.state_places
    columns = [place for place, title in enumerate(titles) if title and place not in keys]
    check_features(len(columns), len(columns) * mdp.space.layer_size)
    rows = list(header._replace(names=titles).rows(lines))
    number = number_reader(header.separator, [cells[place] for _, cells in rows[:1000] for place in columns[:100]])
    table, seen = np.zeros((mdp.space.layer_size, len(columns))), np.zeros(mdp.space.layer_size, bool)
    for line, cells in rows:
        try:
            state = mdp.space.find_text(",".join(cells[place] for place in keys).removeprefix("'")) % len(seen)
            if seen[state]:
                raise Error(f"{mdp.label(state)} has a line already.")
            table[state], seen[state] = [_feature(number, cells[place], titles[place]) for place in columns], True
        except Error as problem:
            raise Error(f"line {line}: {problem}") from None
    for state in np.flatnonzero(mdp.live.reshape(-1, len(seen)).any(0) & ~seen)[:1]:
        raise Error(f"it says nothing of {mdp.label(state)}.")
    return table.reshape(*mdp.shape, -1)
