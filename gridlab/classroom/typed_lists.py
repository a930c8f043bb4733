"""Reading values that a person has worked out for states that are no cells, such as V(cool) = 3.5."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats.separators import is_markup, separators, split
from gridlab.formats.typed_tables import Typed, read_typed
from gridlab.mdp.model import MDP
from gridlab.numbers import decimal_mark, read_number

_VALUE_OF = re.compile(r"[VvUu][^\s(]{0,6}\((.*)\)")
_LONGEST_LINE = 300


def read_list(text: str, mdp: MDP) -> Typed:
    """By state. Each stands beside or above its value; or else there are only numbers, in the states' order."""
    lines = [line.strip(" |\r\ufeff") for line in text.splitlines() if line.strip() and not is_markup(line)]
    pairs, unread = list(_below_their_names(lines, mdp)), []
    for line in () if pairs else lines:
        for part in re.split(r"[,;]\s+", line) if line.count("=") > 1 else [line]:
            readings = set(_readings(part, mdp)) if len(part) <= _LONGEST_LINE else set()
            if len({(state, word.strip()) for state, word in readings}) > 1:
                raise Error(f"{quote(part)} can be read in two ways. Put = between the state and its value.")
            pairs += list(readings)[:1]
            unread += [part] * (not readings and any(map(str.isdigit, part)))
    if not pairs:
        return _in_order(text, mdp)
    decimal = decimal_mark(";" if ";" in text else ",", (word for _, word in pairs))
    typed = Typed(np.full(mdp.states, np.nan), np.full(mdp.states, np.inf))
    for state, word in pairs:
        if not np.isnan(typed.values[state]):
            raise Error(f"The table gives {mdp.label(state)} twice.")
        typed.values[state], typed.decimals[state] = read_number(word, decimal, infinite=True)[:2]
    if unread and (missing := mdp.deciding & np.isnan(typed.values)).any():
        raise Error(f"The table lacks {mdp.labels(missing)}, and {quote(unread[-1])} is not a state with one value.")
    return typed


def _state(word: str, mdp: MDP) -> int | None:
    word = word.strip(" \t|,;=:≈")
    for name in (word, word.strip('"*'), *_VALUE_OF.findall(word)):
        with contextlib.suppress(Error):
            return mdp.space.find_text(name)
    return None


def _is_number(word: str) -> bool:
    return not math.isnan(read_number(word.replace(",", "."), infinite=True).value)


def _readings(line: str, mdp: MDP) -> Iterator[tuple[int, str]]:
    for mark in list(re.finditer(r"[\s|,;=:≈]+", line))[-2:]:
        if (
            _is_number(word := line[mark.end() :].strip('"'))
            and (state := _state(line[: mark.start()], mdp)) is not None
        ):
            yield state, word


def _below_their_names(lines: list[str], mdp: MDP) -> Iterator[tuple[int, str]]:
    for above, below in itertools.pairwise(lines if mdp.space.named and len(lines) <= 4 else ()):
        for separator in separators([above, below]):
            names, words = ([cell.strip() for cell in split(line, separator)] for line in (above, below))
            skip = len(names) > 1 and _state(names[0], mdp) is None  # a heading for each of the two rows
            states = [state for name in names[skip:] if (state := _state(name, mdp)) is not None]
            if len(states) == len(names) - skip > 1 and len(words) == len(names) and all(map(_is_number, words[skip:])):
                yield from zip(states, words[skip:], strict=True)
                return


def _in_order(text: str, mdp: MDP) -> Typed:
    for optional in (mdp.terminal[None], mdp.terminal[:, None]):
        with contextlib.suppress(Error):
            typed = read_typed(text, optional)
            if not np.isnan(typed.values[~optional]).any():
                return Typed(typed.values.ravel(), typed.decimals.ravel())
    example = f"{mdp.space.name(int(mdp.deciding.argmax()))[:40]} = 0.5"
    raise Error(f"The table needs a line for each state, with its name and its value, like {example}.")
