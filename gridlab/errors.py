"""The one exception that bad input raises, and the wording that its messages share."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Error(Exception):
    """Bad input, or a question without an answer. The message names the cause."""


class OwnFault(Error):
    """GridLab itself went wrong while it ran another person's code. It says nothing about that code."""


@contextmanager
def prefixed(words: str) -> Iterator[None]:
    """Put words, such as a file's name, before the message of an `Error` that is raised within."""
    try:
        yield
    except Error as problem:
        raise Error(f"{words} {problem}") from None


def printable(text: str) -> str:
    """Spell out, as Python would, what could steer a terminal, reorder a line or break XML. Tabs and line ends stay."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def brief(text: object) -> str:
    """A user's text, cut short so that a message stays one line."""
    shown = str(text)
    return shown if len(shown) <= 40 else shown[:39] + "…"


def quote(text: object) -> str:
    return repr(brief(text))


def listing(names: Sequence[str], total: int | None = None, most: int = 8) -> str:
    """'a, b and c', or the first few of `total` names and how many more there are."""
    shown = list(names[:most])
    more = (len(names) if total is None else total) - len(shown)
    if more:
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    """'1 sweep', '2,000 sweeps'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown(kind: str, word: object, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones, with the nearest if one is close."""
    by_case = {name.lower(): name for name in known}
    typed = str(word)[:80].lower()
    begun = [name for name in by_case if typed.startswith(f"{name}-")]  # 'double-q-learning' is not 'q-learning'
    begun = begun or [name for name in by_case if len(typed) > 2 and name.startswith(typed)]  # 'eps' is not 'steps'
    near = get_close_matches(typed, begun, n=1) or get_close_matches(typed, by_case, n=1)
    some = listing([*map(brief, itertools.islice(by_case.values(), 24))], len(by_case), most=24)
    hint = f"Did you mean {quote(by_case[near[0]])}?" if near else f"Known: {some}."
    return f"Unknown {kind} {quote(word)}. {hint}"
