"""What symbols can mean, and legends as people type them."""

import math
import re
from collections.abc import Sequence

from gridlab.errors import Error, quote, unknown
from gridlab.formats.maps.table import EMPTY, symbol_of
from gridlab.numbers import read_number
from gridlab.problems.grid.numbers import number

MEANINGS = ("wall", "floor", "start", "goal", "trap", "hole", "coin")
Meaning = str | float
"""One of `MEANINGS`, or the reward of a terminal."""
UNCHOSEN = "?"
"""Stands where a person has yet to put a meaning."""

_ENTRY = re.compile(r"\s*([-+−‐‑‒–—]?\d+,\d+|[^\s=,;]+|.)\s*=\s*([^\s=,;]+)\s*[,;]?")


def parse_legend(text: str) -> dict[str, Meaning]:
    """From text such as '1=wall,F=goal,*=-5'."""
    legend: dict[str, Meaning] = {}
    text, place = text.rstrip(), 0
    while place < len(text):
        entry = _ENTRY.match(text, place)
        if not entry:
            raise Error(f'A legend reads like "1=wall,F=goal", not {quote(text[place:].strip())}.')
        if entry[2] == UNCHOSEN:
            raise Error(f"Replace the {UNCHOSEN} after {quote(entry[1])} by {', '.join(MEANINGS)}, or a number.")
        symbol, meaning, place = entry[1], checked_meaning(entry[2]), entry.end()
        if legend.setdefault(symbol, meaning) != meaning:
            raise Error(f"The legend gives {quote(symbol)} two meanings.")
    return legend


def checked_meaning(meaning: object) -> Meaning:
    if not isinstance(meaning, str):
        return number("A legend's reward", meaning)
    word = meaning.strip().lower()
    if word in MEANINGS:
        return word
    if math.isnan(reward := read_number(word).value + 0.0):
        raise Error(unknown("meaning", meaning, MEANINGS) + " A number is a terminal with that reward.")
    return reward


def symbols_named(key: str, symbols: Sequence[str]) -> list[str]:
    """The symbols that a legend's key stands for. Letter case counts only where the map has that very spelling."""
    if key in symbols:
        return [key]
    wanted = EMPTY if key.lower() in ("space", "blank") else symbol_of(key)
    loosely = [symbol for symbol in symbols if symbol.lower().lstrip("+") == wanted.lower().lstrip("+")]
    return [wanted] if wanted in symbols else loosely
