"""Tables of transitions: moves as they were exported, or as a person typed them from an exercise."""

import csv
import functools
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, counted, quote, unknown
from gridlab.formats.columns import Header, ends, find_header
from gridlab.formats.contents import table_text
from gridlab.formats.separators import separators, split
from gridlab.formats.tables import PLAIN, Dialect, state_cells, text_row
from gridlab.jit import record_type
from gridlab.mdp.dynamics import CUT, ENDED, FINISHED, GOING
from gridlab.mdp.model import EXIT, MDP, Problem
from gridlab.numbers import decimal_mark, read_number

COLUMNS = ("episode", "step", "row", "col", "action", "reward", "next_row", "next_col", "end")
_NAMED_COLUMNS = ("episode", "step", "state", "action", "reward", "next_state", "end")
SCRIPT = record_type("state action next end", "reward")
"""A move to replay."""
_ENDS = {"": GOING, "terminal": FINISHED, "cut": CUT}


def transition_header(problem: Problem, dialect: Dialect = PLAIN) -> str:
    """The layer follows from an episode's path, but not where episodes may start anywhere. So it is written too."""
    layer = ["layer"] * bool(problem.space.items)
    return text_row([*(_NAMED_COLUMNS if problem.space.named else COLUMNS), *layer], dialect)


def arrivals(mdp: MDP, moves: np.ndarray) -> np.ndarray:
    """Where moves led. One that ends the episode without entering a terminal stays where it landed."""
    landed = moves["state"]
    if mdp.landing is not None:
        known = moves["outcome"] >= 0  # not replayed, nor made before an edit
        landed = np.where(known, mdp.landed(moves["state"], moves["outcome"] * known), landed)
    return np.where(moves["next"] == mdp.end, landed, moves["next"])


def transition_rows(mdp: MDP, moves: np.ndarray, dialect: Dialect = PLAIN) -> str:
    """Episodes and steps count from 1."""
    actions = np.array([text_row([name], dialect).rstrip("\n") for name in (*mdp.actions, EXIT)], object)
    columns = (
        moves["episode"] + 1,
        moves["t"] + 1,
        *state_cells(mdp, moves["state"], dialect),
        actions[np.where(mdp.exits[moves["state"]], -1, moves["action"])],
        moves["reward"] if dialect.decimal == "." else np.char.replace(moves["reward"].astype(str), ".", ","),
        *state_cells(mdp, arrivals(mdp, moves), dialect),
        np.array(list(_ENDS), object)[moves["end"]],
        *[moves["state"] // mdp.space.layer_size] * bool(mdp.space.items),
    )
    line = dialect.separator.join(["%s"] * len(columns)) + "\n"
    return "".join(line % row for row in zip(*(column.tolist() for column in columns), strict=True))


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
            else cls(table_text(source), os.path.basename(source))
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
            moves.append((last, 0, mdp.end, FINISHED, float(mdp.dynamics.reward[mdp.dynamics.first[last]])))

    for number, row in _rows(text, mdp):
        try:
            before, last_step = episode, step
            episode = _number(row, "episode") if row.get("episode") else episode
            move = _move(row, mdp, moves[-1][2] if moves and moves[-1][3] == GOING and episode == before else None)
            step = _number(row, "step") if row.get("step") else None
            if moves and (episode != before or moves[-1][2] != move[0]):
                leave()
            if moves and moves[-1][3] == GOING:
                if episode != before or (moves[-1][2] != move[0] and "state" in row and "episode" not in row):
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


def _rows(text: str, mdp: MDP) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the header, by column, each with its DECIMAL mark. Titles and empty rows do not matter."""
    lines, usual = text.splitlines(keepends=True), _NAMED_COLUMNS if mdp.space.named else COLUMNS
    header = find_header(lines, lambda names: "action" in names and len(names & {*COLUMNS, *_NAMED_COLUMNS}) > 2)
    if (header := header or _unheaded(lines, mdp)) is None:
        raise Error(f"the header is missing. It reads {','.join(usual)}.")
    columns = _NAMED_COLUMNS if mdp.space.named or ("state" in header.names and "row" not in header.names) else COLUMNS
    header.check(columns[2:-1], ("episode", "step", "end"), usual)
    kept = (*columns, *["layer"] * bool(mdp.space.items))
    names, decimal = (
        [*(name if name in kept else "" for name in header.names), "DECIMAL"],
        decimal_mark(header.separator),
    )
    for number, cells in header.rows(lines):
        yield number, dict(zip(names, (*cells, decimal), strict=True))


def _unheaded(lines: list[str], mdp: MDP) -> Header | None:
    """Moves between labelled cells, such as A,right,0,B, need no header."""
    first, labels = next(filter(str.strip, lines), "")[:1000].strip(), [*map(str.lower, mdp.space.called.values())]
    for mark in separators([first]) if labels else ():
        if len(cells := split(first, mark)) in (4, 5) and cells[0].strip().lower() in labels:
            return Header(-1, mark, list(_NAMED_COLUMNS[2:]))
    return None


def _move(row: dict[str, str], mdp: MDP, last: int | None) -> tuple[int, int, int, int, float]:
    """`last` is where the episode has got to, with all that it has collected."""
    state, end, size = _state(row, "", mdp), ends(row.get("end", "")), mdp.space.layer_size
    if row.get("layer"):
        state = state % size + mdp.space.read_layer(row["layer"]) * size
    elif last is not None and last % size == state:
        state = last
    _check_present(state, mdp)
    if not mdp.live[state]:
        raise Error(f"no move begins in {mdp.label(state)}, which is a terminal.")
    action = mdp.action(row.get("action", ""), state)
    if end not in _ENDS:
        raise Error(unknown("end", end, ("terminal", "cut")))
    if mdp.exits[state]:  # it leads nowhere, whatever is written
        return state, action, mdp.end, FINISHED, _number(row, "reward")
    if (following := _said_to_end(row.get("next_state", ""), state, action, mdp)) is None:
        following = _state(row, "next_", mdp)
        following = mdp.space.reached(state, following) if following < size else following
        _check_present(following, mdp)
    if mdp.dynamics.status.item(following) == ENDED:
        end = "terminal"
    elif end == "terminal":
        following, end = (following, "") if mdp.exits[following] else (mdp.end, end)
    return state, action, following, _ENDS[end], _number(row, "reward")


def _state(row: dict[str, str], prefix: str, mdp: MDP) -> int:
    if "row" in row:
        down, across = _number(row, prefix + "row"), _number(row, prefix + "col")
        return mdp.space.find((down if down % 1 else int(down), across if across % 1 else int(across)))
    return mdp.space.find_text(row[prefix + "state"])


def _said_to_end(word: str, state: int, action: int, mdp: MDP) -> int | None:
    """On a grid, 'terminal' stands for the one that the move can reach, since few of them have a label."""
    if word.lower() not in ("terminal", "end") or not mdp.directions or word in mdp.space.called.values():
        return None
    found = {ahead for _, ahead, _ in mdp.outcomes(state, action) if mdp.terminal[ahead]}
    if len(found) != 1:
        raise Error(f"this move can reach {counted(len(found), 'terminal')}, so name the cell where it ends.")
    return found.pop()


def _check_present(state: int, mdp: MDP) -> None:
    if mdp.present[state]:
        return
    if mdp.present[state % mdp.space.layer_size - mdp.space.layer_size]:
        raise Error(f"{mdp.label(state)} is a locked door: the episode has not been on its key.")
    raise Error(f"{mdp.label(state)} is a wall or a cliff. After a cliff, give the start that the agent is put on.")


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
