"""An algorithm with the settings that a person has given it, and what tells it from others beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gridlab.engine.process import Algorithm


class Choice(NamedTuple):
    algorithm: Algorithm
    settings: dict[str, Any]


def captions(choices: Sequence[Choice], short: bool = False) -> list[str]:
    """Each one's title and the settings in which they differ. With `short`, only one of the two: whichever tells."""
    held = [algorithm.in_use(algorithm.resolve(given)) for algorithm, given in choices]
    alike = all(choice.algorithm == choices[0].algorithm for choice in choices)
    names = []
    for (algorithm, given), own in zip(choices, held, strict=True):
        differing = [name for name, value in own.items() if any(other.get(name, value) != value for other in held)]
        # A number that only this algorithm has, such as n, says which of its family it is.
        telling = (
            one.name
            for one in algorithm.settings
            if one.basic and one.number and one.default is not None and not one.when
        )
        lone = [
            name for name in telling if sum(name in other for other in held) == 1 < len(held) and name not in _USUAL
        ]
        named = [] if short and not alike else [*lone, *differing]
        names.append(algorithm.label(given, named, "" if short and alike else algorithm.title) or algorithm.title)
    return [name + f" ({place + 1})" * (names.count(name) > 1 and not short) for place, name in enumerate(names)]


_USUAL = ("alpha", "epsilon")
