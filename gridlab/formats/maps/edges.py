"""What the lines between cells come to, whether they were typed or drawn: thin walls, an entrance and an exit."""

import dataclasses

import numpy as np

from gridlab.formats.maps.table import Table, compact
from gridlab.problems.grid.regions import flood
from gridlab.problems.grid.thin_walls import DOWN, RIGHT

Cell = tuple[int, int]


def is_ruled(flat: np.ndarray, upright: np.ndarray) -> bool:
    """`flat` has the lines above each row and below the last; `upright` those left of each column, and right."""
    return bool(flat.all() and upright.all())


def with_edges(table: Table, flat: np.ndarray, upright: np.ndarray, sure: bool = True) -> Table:
    if is_ruled(flat, upright):
        return table.noting("Every cell has lines all round, so they are not read as walls.")
    walls = (flat[1:] * DOWN + upright[:, 1:] * RIGHT).astype(np.uint8)
    gaps = np.zeros(walls.shape, bool)
    gaps[0] |= ~flat[0]
    gaps[-1] |= ~flat[-1]
    gaps[:, 0] |= ~upright[:, 0]
    gaps[:, -1] |= ~upright[:, -1]
    return with_gaps(dataclasses.replace(table, thin_walls=walls).noting("The lines are thin walls."), gaps, sure)


def with_gaps(table: Table, gaps: np.ndarray, sure: bool = True) -> Table:
    """Gaps in the border stand in for a start and a goal that are not marked."""
    if not 1 <= gaps.sum() <= 2:
        return table
    cells: list[Cell] = [(row, column) for row, column in np.argwhere(gaps).tolist()]
    at, legend = [table.symbols[table.codes[cell]] for cell in cells], dict(table.legend)
    if len(cells) == 2 and at[0] == at[1] and at[0] not in legend and flood(table.codes, cells[0])[cells[1]]:
        legend[at[0]] = "floor"
        table = table.noting("The marks that join the gaps in the border are a solution.")
    roles = {name: role for name, role in (("entrance", "start"), ("exit", "goal")) if role not in legend.values()}
    free = [cell for cell, symbol in zip(cells, at, strict=True) if legend.get(symbol) == "floor"]
    marks = [symbol for symbol, count in table.counts.items() if count <= 2 and symbol not in legend]
    if len(free) != len(roles) or sum(map(table.counts.__getitem__, marks)) >= len(roles):
        return table.meaning(legend)
    codes = table.codes.copy()
    for code, cell in enumerate(free, len(table.symbols)):
        codes[cell] = code
    codes, symbols = compact(codes, (*table.symbols, *roles))
    named = " and ".join(f"the {name} at {cell}" for name, cell in zip(roles, free, strict=True))
    table = dataclasses.replace(table, codes=codes, symbols=symbols).noting(f"The border has gaps: {named}.")
    return table.meaning(legend | (roles if sure and not marks else {}))
