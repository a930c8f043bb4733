"""Places in a diagram for states that were given none."""

import math
from statistics import fmean

from gridlab.mdp.space import Layout
from gridlab.problems.table import Table

_LONGEST_ROW, _TALLEST_COLUMN = 5, 4


def layout_of(table: Table) -> Layout:
    """Its own, or else columns by distance from the start. A long chain winds, and a dense MDP stands in a ring."""
    if table.space.layout:
        return table.space.layout
    links = set(zip(table.lines["state"].tolist(), table.lines["next"].tolist(), strict=True))
    layers, count = _layers(table, links), table.shape[0]
    tallest = max(map(len, layers))
    places: dict[int, tuple[float, float]] = {}
    if tallest > _TALLEST_COLUMN and len(layers) < tallest:
        radius = max(count / (2 * math.pi), 1)
        for place, state in enumerate(state for layer in layers for state in layer):
            turn = 2 * math.pi * place / count
            places[state] = round(-1.3 * radius * math.cos(turn), 2), round(-radius * math.sin(turn), 2)
        return tuple(places[state] for state in range(count))
    winds = tallest == 1 and count > _LONGEST_ROW
    across = math.ceil(math.sqrt(1.5 * count)) if winds else count
    for depth, layer in enumerate(layers):
        row, column = divmod(depth, across)
        heights = {to: fmean([y for at, (_, y) in places.items() if (at, to) in links] or [0]) for to in layer}
        for place, state in enumerate(sorted(layer, key=heights.__getitem__)):
            places[state] = float(across - 1 - column if row % 2 else column), row + place - (len(layer) - 1) / 2
    return tuple(places[state] for state in range(count))


def _layers(table: Table, links: set[tuple[int, int]]) -> list[list[int]]:
    """By breadth-first search. States that it does not reach follow, with a search of their own."""
    left, layers = set(range(table.shape[0])), []
    layer = [0 if table.start is None else int(table.start.argmax())]
    while left:
        layers.append(layer := layer or [min(left)])
        left -= set(layer)
        layer = sorted({to for at, to in links if at in layer} & left)
    return layers
