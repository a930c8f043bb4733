"""An algorithm with the settings that a person has given it, and what tells it from others beside it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gridlab.engine.exploration import DEFAULT
from gridlab.engine.process import Algorithm
from gridlab.engine.settings import LIMITS
from gridlab.setting import Setting, written
from gridlab.wording import exactly, raised

_USUAL = ("alpha", "epsilon")
_PHRASES = {
    "order": "{}",
    "visits": "{}-visit",
    "trace": "{} traces",
    "weighting": "{}",
    "exploration": "{}",
    "features": "{}",
    "policy": "policy: {}",
    "behaviour": "behaviour: {}",
}
_WORDS = {"epsilon-greedy": "ε-greedy", "ucb": "UCB", "fourier": "Fourier"}


class Choice(NamedTuple):
    algorithm: Algorithm
    settings: dict[str, Any]


def symbol(setting: Setting) -> str:
    """The α of "Step size α". A setting that has no letter goes by its label."""
    last = setting.label.rpartition(" ")[2]
    return last if len(last) == 1 else setting.label[:1].lower() + setting.label[1:]


def caption(algorithm: Algorithm, given: Mapping[str, Any], named: Iterable[str], lead: str) -> str:
    """Like 'TD(0), α = 0.05', for people. `Algorithm.label` is for scripts."""
    parts = [lead]
    for setting in map(algorithm.setting, named):
        if (value := given.get(setting.name, setting.default)) is None:
            continue
        text = _number(value) if isinstance(value, int | float) else written(value)
        if algorithm.recorded and setting.name in _PHRASES:
            parts.append(_PHRASES[setting.name].format(_WORDS.get(text, text)))
        else:
            parts.append(f"{symbol(setting)} = {text}")
    return ", ".join(filter(None, parts))


def _number(value: float) -> str:
    """With all its digits, unless it is shorter as a power of 2."""
    if isinstance(value, float) and 0 < value < 2**-5 and math.frexp(value)[0] == 0.5:
        return f"2{raised(math.frexp(value)[1] - 1)}"
    return exactly(value) if isinstance(value, float) else str(value).replace("-", "−")


def described(algorithm: Algorithm, settings: Mapping[str, Any]) -> str:
    """Of a run alone: its title, and the settings that a reader needs to follow its numbers."""
    held = {one.name: settings.get(one.name, one.default) for one in algorithm.settings}
    shown = (one for one in algorithm.settings if one.applies(held) and (one.basic or held[one.name] != one.default))
    named = (one.name for one in shown if one.name not in (*LIMITS, "gamma") and not one.read)
    return caption(algorithm, settings, named, algorithm.title_with(settings))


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
        if own.get("exploration", DEFAULT) != DEFAULT and any("exploration" not in other for other in held):
            lone.insert(0, "exploration")
        named = [] if short and not alike else list(dict.fromkeys([*lone, *differing]))
        title = algorithm.title_with(own)
        names.append(caption(algorithm, given, named, "" if short and alike else title) or title)
    return [name + f" ({place + 1})" * (names.count(name) > 1 and not short) for place, name in enumerate(names)]
