"""The lines of an MDP from a function that lists each state's outcomes."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from gridlab.errors import Error, quote
from gridlab.mdp.lines import lines_of
from gridlab.mdp.names import check_near_misses

Outcomes = Callable[[Any], Mapping[Any, Iterable[Any]] | None]
MOST_FOUND, MOST_OUTCOMES = 10**6, 2 * 10**7
_FORM = "{action: [(probability, next state, reward), ...]}"


def search(origins: Iterable[Hashable], outcomes: Outcomes) -> tuple[np.ndarray, list[Any], list[Any]]:
    """Breadth first. It returns the lines, the states and the actions. An outcome may end on a flag `terminated`."""
    states = list(origins)
    numbers = {key: place for place, key in enumerate(states)}
    actions: dict[Any, int] = {}
    rows, unlisted = array("d"), set()
    for state, key in enumerate(states):  # the list grows meanwhile
        if (listed := outcomes(key)) is None and isinstance(key, str):  # as from a dict's `get`
            unlisted.add(key)
        if not isinstance(listed, Mapping | None) and not (isinstance(listed, list | tuple) and not listed):
            raise Error(f"The outcomes of state {quote(key)} must be {_FORM}, not {quote(listed)}.")
        for name, ways in (listed or {}).items():
            action, before = actions.setdefault(name, len(actions)), len(rows)
            for way in ways if isinstance(ways, Iterable) else [ways]:
                try:
                    chance, ahead, reward, *ends = way
                    if ends not in ([], [False], [True]):
                        raise ValueError
                    if chance:
                        if (number := numbers.setdefault(ahead, len(states))) == len(states):
                            states.append(ahead)
                        rows.fromlist([state, action, number, chance, reward, 0, bool(*ends)])
                except (TypeError, ValueError, OverflowError):
                    raise Error(
                        f"In state {quote(key)}, action {quote(name)}: {quote(way)} is not (probability, next state, "
                        "reward), with two numbers and a state that can be a key of a dict."
                    ) from None
                if len(states) > MOST_FOUND or len(rows) > 7 * MOST_OUTCOMES:
                    most = f"{MOST_FOUND:,} states" if len(states) > MOST_FOUND else f"{MOST_OUTCOMES:,} outcomes"
                    raise Error(f"The search has passed its limit of {most}, at {quote(key)}. Do the states end?")
            if len(rows) == before:  # so that the check of the sums names it
                rows.extend([state, action, state, 0, 0, 0, 0])
    if unlisted:
        names = [key for key in states if isinstance(key, str)]
        check_near_misses(
            [name for name in names if name not in unlisted], [name for name in names if name in unlisted]
        )
    return lines_of(*np.frombuffer(rows).reshape(-1, 7).T), states, list(actions)


def by_size(keys: list[Any], *columns: np.ndarray) -> list[Any]:
    """Whole numbers go by size, so that an array by state or action means what it seems to. The columns follow."""
    if not all(isinstance(key, int | np.integer) for key in keys):
        return keys
    order = sorted(range(len(keys)), key=keys.__getitem__)
    places = np.argsort(order)
    for column in columns:
        column[:] = places[column]
    return [keys[place] for place in order]
