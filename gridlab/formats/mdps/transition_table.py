"""Transition tables: a line for each outcome, with the columns state, action, probability, next_state and reward."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gridlab.errors import Error, counted, listing, quote, unknown
from gridlab.formats.columns import Header, ends, find_header
from gridlab.formats.separators import NAMES
from gridlab.mdp.lines import check_size, lines_of
from gridlab.mdp.names import Named, check_near_misses
from gridlab.mdp.space import Space
from gridlab.numbers import decimal_mark, number_in, read_number
from gridlab.problems.table import Table

COLUMNS = ("state", "action", "probability", "next_state", "reward")
_UNSEEN = re.compile(r"(?<!\d)[\s_]|[\s_](?!\d)|(?<=\w)\.$|[\x00-\x08\xad\u200b-\u200f\ufeff]")
_NUMBERING = re.compile(r"|#|id|no\.?|nr|index|line|row|unnamed.*|notes?|comments?")
_OPTIONAL = ("noise", "end")


def header_of(lines: Sequence[str]) -> Header | None:
    return find_header(lines, lambda names: len(names.intersection(COLUMNS)) >= 4)


def read_table(text: str, name: str, space: Space | None = None, actions: Sequence[str] | None = None) -> Table:
    """Without `space` and `actions`, they are those that the lines name, in their order."""
    header = header_of(typed := text.splitlines(keepends=True))
    if header is None:
        raise Error(f"the header is missing. It reads {','.join(COLUMNS)}.")
    if "probability" not in header.names:
        raise Error("the column 'probability' is missing. A log of moves is no MDP: replay it with --replay.")
    header.check(COLUMNS, _OPTIONAL, COLUMNS)
    rows, lone = [], set()
    for number, cells in header.rows(typed):
        if cells.count("") < len(cells) - 1:
            rows.append((*cells, number))
        elif (
            len(words := re.split(r"[,;|\s]+", "".join(cells))) > 3
            and sum(map(_is_number, words)) > 1
            and words[0][:1] != "#"
        ):
            raise Error(f"line {number} is not parted by {NAMES[header.separator]}, as the header is.")
        else:  # a note, or a terminal's name
            lone.add("".join(cells))
    if not rows and space is None:
        raise Error("there are no outcomes below the header.")
    *by_column, numbers = zip(*rows, strict=True) if rows else [()] * (len(header.names) + 1)
    columns = dict(zip(header.names, by_column, strict=True))
    for column in columns.keys() - {*COLUMNS, *_OPTIONAL}:
        if not _NUMBERING.fullmatch(column) and any(
            _is_number(cell) or ends(cell) != cell.lower() for cell in columns[column]
        ):
            raise Error(f"{unknown('column', column, (*COLUMNS, *_OPTIONAL))} Delete it, if it is no part of the MDP.")
    for column in COLUMNS:
        if "" in columns[column]:
            raise Error(f"line {numbers[columns[column].index('')]}: {column} is empty.")
    notes = []
    if space is None:
        acting = dict.fromkeys(columns["state"])
        terminals = [state for state in dict.fromkeys(columns["next_state"]) if state not in acting]
        check_states(list(acting), terminals, lone)
        space = Named([*acting, *terminals])
        notes = [f"Read {counted(space.shape[0], 'state')}, with γ = 0.9 unless another is given."]
        notes += [
            f"Without a line, and so terminal: {listing(list(map(quote, terminals[:8])), len(terminals))}."
        ] * bool(terminals)
    if actions is None:
        _check_twins("action", actions := list(dict.fromkeys(columns["action"])))
    check_size(space.shape[0], len(actions), len(rows))
    states, decimal = list(map(str, space.states)), decimal_mark(header.separator)
    chance, reward, noise = (
        _numbers(it, columns.get(it, ["0"]), decimal, numbers) for it in ("probability", "reward", "noise")
    )
    lines = lines_of(
        _places("state", columns["state"], states, numbers),
        _places("action", columns["action"], actions, numbers),
        _places("state", columns["next_state"], states, numbers),
        chance,
        reward,
        noise,
        _places("end", list(map(ends, columns["end"])), ("", "terminal"), numbers) if "end" in columns else False,
    )
    return Table(name, 0.9, space, tuple(actions), lines, notes=tuple(notes))


def _is_number(word: str) -> bool:
    return number_in(word) is not None


def _places(noun: str, column: Sequence[str], known: Sequence[str], numbers: Sequence[int]) -> list[int]:
    try:
        return list(map(dict(zip(known, itertools.count())).__getitem__, column))
    except KeyError as missing:
        (word,) = missing.args
        raise Error(
            f"line {numbers[column.index(word)]}: {unknown(noun, word, [*filter(None, known[:5000])])}"
        ) from None


def _numbers(name: str, column: Sequence[str], decimal: str, numbers: Sequence[int]) -> list[float]:
    values = {"": 0.0}
    for text in dict.fromkeys(filter(None, column)):
        try:
            percent = name == "probability" and text.endswith("%")
            # No probability is in the thousands, so either mark is the decimal one.
            typed = text.removesuffix("%" * percent).replace(",", ".") if name == "probability" else text
            values[text] = read_number(typed, "." if name == "probability" else decimal).value / (100 if percent else 1)
            if values[text] != values[text]:
                raise Error(f"must be a number, not {quote(text)}.")
        except Error as problem:
            raise Error(f"line {numbers[column.index(text)]}: {name} {problem}") from None
    return list(map(values.__getitem__, column))


def check_states(acting: Sequence[str], terminals: Sequence[str], declared: set[str]) -> None:
    undeclared = [name for name in terminals if name not in declared]
    _check_twins("state", [*acting, *undeclared])
    check_near_misses(acting, undeclared)


def _check_twins(noun: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", name).casefold())
        plain = re.sub(r"^\+?0*(\d+?)(?:\.0+)?$", r"\1", plain) if len(plain) < 3 or "." in plain else plain
        if (len(name) > 1 or name.isdigit()) and (other := seen.setdefault(plain, name)) != name:
            raise Error(
                f"The {noun}s {quote(other)} and {quote(name)} differ only in case, spaces or zeros. "
                "Spell them alike, or rename one."
            )


def table_text(table: Table) -> str:
    """What `read_table` reads. It is no export for a spreadsheet: names stand as they are."""
    lines, states, actions = (
        table.lines,
        np.array(table.space.all_names(), object),
        np.array(table.actions, object),
    )
    columns = {
        "state": states[lines["state"]],
        "action": actions[lines["action"]],
        "probability": _written(lines["chance"]),
        "next_state": states[lines["next"]],
        "reward": _written(lines["reward"]),
    }
    columns |= {"noise": _written(lines["noise"])} if lines["noise"].any() else {}
    columns |= {"end": np.where(lines["ends"], "terminal", "")} if lines["ends"].any() else {}
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue()


def number_text(number: float) -> str:
    """The shortest form that reads back exactly, such as 2, 0.25 or 1/3."""
    text = repr(number).removesuffix(".0")
    if len(text) > 12 and abs(number) < 1000 and float(fraction := Fraction(number).limit_denominator(1000)) == number:
        return str(fraction)
    return text


def _written(column: np.ndarray) -> np.ndarray:
    numbers, places = np.unique(column, return_inverse=True)
    return np.array(list(map(number_text if len(numbers) < 1000 else repr, numbers.tolist())), object)[places]
