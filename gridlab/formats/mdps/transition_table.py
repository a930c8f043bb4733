"""Transition tables: a line for each outcome, with the columns state, action, probability, next_state and reward."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from gridlab.errors import Error, counted, listing, quote, unknown
from gridlab.formats.columns import Header, ends, find_header, number_under
from gridlab.formats.rows import EMPTY, Rows
from gridlab.formats.separators import NAMES
from gridlab.mdp.lines import check_size, lines_of
from gridlab.mdp.names import Named, check_near_misses
from gridlab.mdp.space import Space
from gridlab.numbers import decimal_mark, number_in
from gridlab.problems.table import NO_GAMMA, Table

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
    rows, lone = _without_lone_cells(header.columns(typed), header.separator)
    if not rows and space is None:
        raise Error("there are no outcomes below the header.")
    for column in dict.fromkeys(name for name in header.names if name not in (*COLUMNS, *_OPTIONAL)):
        if not _NUMBERING.fullmatch(column) and any(
            _is_number(cell) or ends(cell) != cell.lower() for cell in rows.distinct(column)
        ):
            raise Error(f"{unknown('column', column, (*COLUMNS, *_OPTIONAL))} Delete it, if it is no part of the MDP.")
    for column in COLUMNS:
        for line in rows.lines[rows.column(column) == EMPTY][:1]:
            raise Error(f"line {line}: {column} is empty.")
    notes = []
    if space is None:
        acting = dict.fromkeys(rows.distinct("state"))
        terminals = [state for state in rows.distinct("next_state") if state not in acting]
        check_states(list(acting), terminals, lone)
        space = Named(_in_order([*acting, *terminals]))
        notes = [f"Read {counted(space.shape[0], 'state')}.", NO_GAMMA]
        notes += [
            f"Without a line, and so terminal: {listing(list(map(quote, terminals[:8])), len(terminals))}."
        ] * bool(terminals)
    if actions is None:
        _check_twins("action", actions := _in_order(rows.distinct("action")))
    check_size(space.shape[0], len(actions), len(rows))
    states, decimal = list(map(str, space.states)), decimal_mark(header.separator)
    chance, reward, noise = (_numbers(rows, column, decimal) for column in ("probability", "reward", "noise"))
    lines = lines_of(
        _places(rows, "state", states),
        _places(rows, "action", actions),
        _places(rows, "next_state", states),
        chance,
        reward,
        noise,
        _places(rows, "end", ("", "terminal"), ends),
    )
    return Table(name, 0.9, space, tuple(actions), lines, notes=tuple(notes))


def _in_order(names: list[str]) -> list[str]:
    """Whole numbers go by size, so that an array by state or action means what it seems to."""
    return sorted(names, key=int) if all(re.fullmatch(r"-?[0-9]{1,18}", name) for name in names) else names


def _without_lone_cells(rows: Rows, separator: str) -> tuple[Rows, set[str]]:
    """A cell that stands alone in its row is a note, or a terminal's name."""
    alone, lone = np.count_nonzero(rows.codes, axis=0) <= 1, set()
    for line, cells in rows.only(alone):
        lone.add(text := "".join(cells))
        if len(words := re.split(r"[,;|\s]+", text)) > 3 and sum(map(_is_number, words)) > 1 and words[0][:1] != "#":
            rows.faults.append((line, Error(f"line {line} is not parted by {NAMES[separator]}, as the header is.")))
            break
    rows.check()
    return rows.only(~alone), lone


def _is_number(word: str) -> bool:
    return number_in(word) is not None


def _places(rows: Rows, column: str, known: Sequence[str], plain: Callable[[str], str] = str) -> np.ndarray:
    places = dict(zip(known, itertools.count()))

    def place(word: str) -> int:
        if (word := plain(word)) not in places:
            raise Error(unknown(column.removeprefix("next_"), word, [*filter(None, known[:5000])]))
        return places[word]

    found = rows.read(column, place)
    rows.check()
    return found


def _numbers(rows: Rows, column: str, decimal: str) -> np.ndarray:
    def number(text: str) -> float:
        if column != "probability":
            return number_under(column, text, decimal) if text else 0.0
        # No probability is in the thousands, so either mark is the decimal one.
        return number_under(column, text, ".", text.removesuffix("%").replace(",", ".")) / (
            100 if text[-1] == "%" else 1
        )

    found = rows.read(column, number, kind=float)
    rows.check()
    return found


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
