"""Tables of transitions: moves as they were exported, or as a person typed them from an exercise."""

import csv
import functools
import math
import os
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.algorithms.experience import SCRIPT
from gridlab.algorithms.tape import CUT, FINISHED, GOING
from gridlab.errors import Error, quote, unknown
from gridlab.formats.tables import PLAIN, Dialect, text_row
from gridlab.mdp.model import ABSENT, ENDED, EXIT, MDP

COLUMNS = ("episode", "step", "row", "col", "action", "reward", "next_row", "next_col", "end")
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
    width = mdp.shape[1] if len(mdp.shape) == 2 else 1
    actions = np.array([text_row([name], dialect).rstrip("\n") for name in (*mdp.actions, EXIT)], object)
    columns = (
        moves["episode"] + 1,
        moves["step"] + 1,
        *np.divmod(moves["state"], width),
        actions[np.where(mdp.exits[moves["state"]], -1, moves["action"])],
        moves["reward"],
        *np.divmod(arrivals(mdp, moves), width),
        np.array(list(_ENDS), object)[moves["end"]],
    )
    line = dialect.separator.join(["%s"] * len(columns)) + "\n"
    text = "".join(line % row for row in zip(*(column.tolist() for column in columns), strict=True))
    return text.replace(".", dialect.decimal)


def read_script(source: Any, mdp: MDP) -> np.ndarray:
    """The moves of a table: a path, the table's own text, or moves that were read before."""
    if isinstance(source, np.ndarray) and source.dtype == SCRIPT:
        if max(source["state"].max() + 1, source["next"].max()) > mdp.end or source["action"].max() >= len(mdp.actions):
            raise Error("The table of transitions was read for another world.")
        return source
    if not isinstance(source, str | os.PathLike):
        raise Error(f"replay must be the path of a table of transitions, not {quote(source)}.")
    typed = isinstance(source, str) and "\n" in source
    text = str(source) if typed else disk.read_text(source)
    try:
        return _script(text, mdp)
    except (Error, csv.Error) as problem:
        raise Error(f"{'Transitions' if typed else os.path.basename(source)}: {problem}") from None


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
    """The rows below the header, by column. Titles, empty rows and the kind of separator do not matter."""
    lines = text.splitlines()
    header = re.compile(r"\baction\b[\"' ]*([,;\t|])|([,;\t|])[\"' ]*action\b|\baction( )+\w", re.IGNORECASE)
    for top, line in enumerate(lines[:100]):
        if (found := header.search(line)) and re.search(r"\brow\b", line, re.IGNORECASE):
            separator = next(filter(None, found.groups()))
            reader = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True)
            break
    else:
        raise Error(f"the header is missing. It reads {','.join(COLUMNS)}.")
    names = [re.sub(r"[ -]+", "_", name.strip().lower()).replace("column", "col") for name in next(reader)]
    for name in COLUMNS:
        if names.count(name) > 1:
            raise Error(f"the column {quote(name)} stands twice.")
        if name not in names and name not in ("episode", "step", "end"):
            raise Error(f"the column {quote(name)} is missing. The header reads {','.join(COLUMNS)}.")
    for cells in reader:
        cells = list(map(str.strip, cells))
        if any(cells[len(names) :]):
            raise Error(f"line {top + reader.line_num} has more cells than the header. Is there a comma in a number?")
        if "".join(cells).strip("-:"):
            row = dict(zip(names, cells, strict=False))
            if separator == ";" and re.fullmatch(r"[-+−]?\d+,\d+", row.get("reward", "")):
                row["reward"] = row["reward"].replace(",", ".")  # semicolons are there to free the decimal comma
            yield top + reader.line_num, row


def _move(row: dict[str, str], mdp: MDP) -> tuple[int, int, int, int, float]:
    state, end = _state(row, "", mdp), row.get("end", "").lower()
    if not mdp.live[state]:
        raise Error(f"no move begins in {mdp.label(state)}, which is a terminal.")
    action = mdp.action(state, row.get("action", ""))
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
    rows, columns = (*mdp.shape, 1)[:2]
    down, across = _number(row, prefix + "row"), _number(row, prefix + "col")
    if down % 1 or across % 1 or not (0 <= down < rows and 0 <= across < columns):
        raise Error(f"({down:g}, {across:g}) is no cell of the {rows}×{columns} grid. Rows and columns count from 0.")
    state = int(down) * columns + int(across)
    if mdp.dynamics.status.item(state) == ABSENT:
        raise Error(f"{mdp.label(state)} is a wall or a cliff. After a cliff, give the start that the agent is put on.")
    return state


def _number(row: dict[str, str], column: str) -> float:
    try:
        return _parsed(row.get(column, ""))
    except Error as problem:
        raise Error(f"{column} {problem}") from None


@functools.lru_cache(8192)  # a long table repeats the same few numbers
def _parsed(text: str) -> float:
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", text):
        raise Error(f"{quote(text)} could be thousands or decimals. Write it with a point, or without the comma.")
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Error(f"must be a number, not {quote(text)}.")
    return value
