"""Tables of transitions: moves as they were exported, or as a person typed them from an exercise."""

import csv
import functools
import math
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridlab import disk
from gridlab.errors import Error, quote, unknown
from gridlab.formats.separators import is_markup, separators, split_lines
from gridlab.formats.tables import PLAIN, Dialect, text_row
from gridlab.jit import record_type
from gridlab.mdp.dynamics import CUT, ENDED, FINISHED, GOING
from gridlab.mdp.model import EXIT, MDP
from gridlab.numbers import decimal_mark, read_number

COLUMNS = ("episode", "step", "row", "col", "action", "reward", "next_row", "next_col", "end")
SCRIPT = record_type("state action next end", "reward")
"""A move to replay."""
_ENDS = {"": GOING, "terminal": FINISHED, "cut": CUT}


def transition_header(dialect: Dialect = PLAIN) -> str:
    return text_row(COLUMNS, dialect)


def arrivals(mdp: MDP, moves: np.ndarray) -> np.ndarray:
    """Where moves led. One that ends the episode without entering a terminal stays where it landed."""
    landed = moves["state"]
    if mdp.landing is not None:
        known = moves["outcome"] >= 0  # not replayed, nor made before an edit
        landed = np.where(known, mdp.landing[moves["state"], moves["outcome"] * known], landed)
    return np.where(moves["next"] == mdp.end, landed, moves["next"])


def transition_rows(mdp: MDP, moves: np.ndarray, dialect: Dialect = PLAIN) -> str:
    """Episodes and steps count from 1."""
    actions = np.array([text_row([name], dialect).rstrip("\n") for name in (*mdp.actions, EXIT)], object)
    columns = (
        moves["episode"] + 1,
        moves["t"] + 1,
        *mdp.space.coordinates(moves["state"]),
        actions[np.where(mdp.exits[moves["state"]], -1, moves["action"])],
        moves["reward"],
        *mdp.space.coordinates(arrivals(mdp, moves)),
        np.array(list(_ENDS), object)[moves["end"]],
    )
    line = dialect.separator.join(["%s"] * len(columns)) + "\n"
    text = "".join(line % row for row in zip(*(column.tolist() for column in columns), strict=True))
    return text.replace(".", dialect.decimal)


class Replay(NamedTuple):
    """A table to learn from: its text, or moves that are read already."""

    text: str
    name: str = "Transitions"
    script: bytes = b""

    @classmethod
    def of(cls, source: Any) -> "Replay":
        """From a path, the table's own text, or an array of `SCRIPT`."""
        if isinstance(source, Replay):
            return source
        if isinstance(source, np.ndarray) and source.dtype == SCRIPT:
            return cls("", script=source.tobytes())
        if not isinstance(source, str | os.PathLike):
            raise Error(f"replay must be a table of transitions or its path, not {quote(source)}.")
        return (
            cls(source)
            if isinstance(source, str) and "\n" in source
            else cls(disk.read_text(source), os.path.basename(source))
        )

    def moves(self, mdp: MDP) -> np.ndarray:
        try:
            return np.frombuffer(self.script, SCRIPT).copy() if self.script else _script(self.text, mdp)
        except (Error, csv.Error) as problem:
            raise Error(f"{self.name}: {problem}") from None

    def __str__(self) -> str:
        return "table"


def _script(text: str, mdp: MDP) -> np.ndarray:
    moves: list[Any] = []
    episode = step = None

    def leave() -> None:
        """People leave out the exit from a terminal that pays on leaving. It pays what the world says."""
        if moves and moves[-1][3] == GOING and mdp.exits[last := moves[-1][2]]:
            moves.append((last, 0, mdp.end, FINISHED, float(mdp.dynamics.reward[last, 0])))

    for number, row in _rows(text):
        try:
            move = _move(row, mdp)
            before, last_step = episode, step
            episode = _number(row, "episode") if row.get("episode") else episode
            step = _number(row, "step") if row.get("step") else None
            if moves and (episode != before or moves[-1][2] != move[0]):
                leave()
            if moves and moves[-1][3] == GOING:
                if episode != before:
                    moves[-1] = (*moves[-1][:3], CUT, moves[-1][4])
                elif moves[-1][2] != move[0]:
                    ends = f"begins in {mdp.label(move[0])}, but the one before ended in {mdp.label(moves[-1][2])}"
                    raise Error(f"this move {ends}.")
                elif step is not None and last_step is not None and step <= last_step:
                    raise Error(f"step {step:g} comes after step {last_step:g} of the same episode.")
        except Error as problem:
            raise Error(f"line {number}: {problem}") from None
        moves.append(move)
    if not moves:
        raise Error("there are no moves below the header.")
    leave()
    return np.array(moves, SCRIPT)


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the header, by column, each with its DECIMAL mark. Titles and empty rows do not matter."""
    lines = text.splitlines()
    headers = ((top, mark) for top, line in enumerate(lines[:100]) for mark in separators([line[:1000]]))
    for top, separator in headers:
        header = next(split_lines([lines[top]], separator))
        names = [re.sub(r"[ -]+", "_", name.strip().lower()).replace("column", "col") for name in header]
        if {"row", "action"} < set(names).intersection(COLUMNS):
            break
    else:
        raise Error(f"the header is missing. It reads {','.join(COLUMNS)}.")
    for name in COLUMNS:
        if names.count(name) > 1:
            raise Error(f"the column {quote(name)} stands twice.")
        if name not in names and name not in ("episode", "step", "end"):
            raise Error(f"the column {quote(name)} is missing. The header reads {','.join(COLUMNS)}.")
    reader, decimal = split_lines(lines[top + 1 :], separator), decimal_mark(separator)
    for cells in reader:
        # This runs for every move, so an ordinary row takes the shortest way. A row may be short.
        number, row = top + 1 + reader.line_num, dict(zip(names, map(str.strip, cells)))  # noqa: B905
        if len(cells) > len(names) and "".join(cells[len(names) :]).strip():
            raise Error(f"line {number} has more cells than the header. Is there a comma in a number?")
        if row.get("row", "").isdigit() or ((held := "".join(cells)).strip("-: \t\xa0") and not is_markup(held)):
            row["DECIMAL"] = decimal
            yield number, row


def _move(row: dict[str, str], mdp: MDP) -> tuple[int, int, int, int, float]:
    state, end = _state(row, "", mdp), row.get("end", "").lower()
    if not mdp.live[state]:
        raise Error(f"no move begins in {mdp.label(state)}, which is a terminal.")
    action = mdp.action(row.get("action", ""), state)
    if end not in _ENDS:
        raise Error(unknown("end", end, ("terminal", "cut")))
    if mdp.exits[state]:  # it leads nowhere, whatever is written
        return state, action, mdp.end, FINISHED, _number(row, "reward")
    following = _state(row, "next_", mdp)
    if mdp.dynamics.status.item(following) == ENDED:
        end = "terminal"
    elif end == "terminal":
        following, end = (following, "") if mdp.exits[following] else (mdp.end, end)
    return state, action, following, _ENDS[end], _number(row, "reward")


def _state(row: dict[str, str], prefix: str, mdp: MDP) -> int:
    down, across = _number(row, prefix + "row"), _number(row, prefix + "col")
    state = mdp.space.find((down if down % 1 else int(down), across if across % 1 else int(across)))
    if not mdp.present[state]:
        raise Error(f"{mdp.label(state)} is a wall or a cliff. After a cliff, give the start that the agent is put on.")
    return state


def _number(row: dict[str, str], column: str) -> float:
    try:
        return _parsed(row.get(column, ""), row["DECIMAL"])
    except Error as problem:
        raise Error(f"{column} {problem}") from None


@functools.lru_cache(8192)  # a long table repeats the same few numbers
def _parsed(text: str, decimal: str) -> float:
    if math.isnan(value := read_number(text, decimal).value):
        raise Error(f"must be a number, not {quote(text)}.")
    return value
