"""Reading values that a person has worked out as a grid, or as a list such as V(cool) = 3.5."""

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

_VALUE_OF = re.compile(r"(?:[VvUuπ]|pi)[^\s(]{0,6}\((.*)\)")
_CELL_AND_VALUE = re.compile(r"\(\d+, ?\d+\)+[ \t|=:≈]+[-−+.\d]")
_LONGEST_LINE = 300


def lines_of(text: str) -> list[str]:
    return [line.strip(" |\r\ufeff") for line in text.splitlines() if line.strip() and not is_markup(line)]


def read_values(text: str, mdp: MDP) -> Typed:
    """By state."""
    if mdp.space.view != "grid" or len(_CELL_AND_VALUE.findall(text)) > 1 or re.search(r"\brow\W+col\w*\W+v", text):
        return _read_list(text, mdp)
    if labelled := names_labels(text, mdp):
        with contextlib.suppress(Error):
            if not np.isnan((typed := _read_list(text, mdp)).values[mdp.deciding]).any():
                return typed
    try:
        typed = read_typed(text, ~mdp.present.reshape(mdp.shape))
    except Error as problem:
        try:
            typed = read_typed(text, ~mdp.deciding.reshape(mdp.shape))
        except Error:
            if labelled:
                return _read_list(text, mdp)
            raise problem from None
    return Typed(typed.values.ravel(), typed.decimals.ravel())


def names_labels(text: str, mdp: MDP) -> bool:
    """Whether it calls cells by their labels. One that could be a number or an arrow counts only in brackets."""

    def named(label: str) -> bool:
        plain = not is_number(label) and label.lower() not in [*"udlrneswv"]
        return f"({label})" in text or (plain and bool(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text)))

    return any(named(label) for cell, label in mdp.space.called.items() if mdp.deciding[cell])


def state_and_rest(line: str, mdp: MDP) -> Iterator[tuple[int, str]]:
    """Each way to read a line as a state and then something else, the longest name first."""
    marks = re.finditer(r"\s*(?:->|=>|→)\s+(?=\w)|[\s|,;=:]+", line[:_LONGEST_LINE])
    for mark in reversed(list(itertools.islice(marks, 12))):
        if (state := state_in(line[: mark.start()], mdp)) is not None:
            yield state, line[mark.end() :].strip()


def _read_list(text: str, mdp: MDP) -> Typed:
    """Each state stands beside or above its value; or else there are only numbers, in the states' order."""
    lines = lines_of(text)
    pairs, unread = list(_below_their_names(lines, mdp)), []
    for line in () if pairs else lines:
        for part in re.split(r"[,;]\s+(?![^()]*\))", line) if line.count("=") > 1 else [line]:
            readings = set(_readings(part, mdp)) if len(part) <= _LONGEST_LINE else set()
            if mdp.space.view == "grid":  # in 0,1,5 the cell is (0, 1), and not the state 0
                readings = set(sorted(readings, key=lambda reading: len(reading[1]))[:1])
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
        fault = f"The table lacks {mdp.labels(missing)}, and {quote(unread[-1])} is not a state with one value."
        raise Error(fault + " Rows and columns count from 0." * (mdp.space.view == "grid"))
    return typed


def state_in(word: str, mdp: MDP) -> int | None:
    word = word.strip(" \t|,;=:≈")
    for name in (word, word.strip("\"*'"), *_VALUE_OF.findall(word)):
        with contextlib.suppress(Error):
            return mdp.space.find_text(name)
    return None


def is_number(word: str) -> bool:
    return not math.isnan(read_number(word.replace(",", "."), infinite=True).value)


def _readings(line: str, mdp: MDP) -> Iterator[tuple[int, str]]:
    for mark in list(re.finditer(r"[\s|,;=:≈]+", line))[-2:]:
        if (
            is_number(word := line[mark.end() :].strip('"'))
            and (state := state_in(line[: mark.start()], mdp)) is not None
        ):
            yield state, word


def _below_their_names(lines: list[str], mdp: MDP) -> Iterator[tuple[int, str]]:
    for above, below in itertools.pairwise(lines if (mdp.space.named or mdp.space.called) and len(lines) <= 4 else ()):
        for separator in separators([above, below]):
            names, words = ([cell.strip() for cell in split(line, separator)] for line in (above, below))
            skip = len(names) > 1 and state_in(names[0], mdp) is None  # a heading for each of the two rows
            states = [state for name in names[skip:] if (state := state_in(name, mdp)) is not None]
            if len(states) == len(names) - skip > 1 and len(words) == len(names) and all(map(is_number, words[skip:])):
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
