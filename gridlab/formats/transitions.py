"""Tables of transitions: moves as they were exported, or as a person typed them from an exercise."""

import os
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, prefixed, quote
from gridlab.formats.columns import Header, find_header
from gridlab.formats.contents import table_text
from gridlab.formats.moves import ENDS, SCRIPT, read_moves
from gridlab.formats.separators import separators, split
from gridlab.formats.tables import PLAIN, Dialect, state_cells, text_row
from gridlab.mdp.model import EXIT, MDP, Problem
from gridlab.numbers import decimal_mark

COLUMNS = ("episode", "step", "row", "col", "action", "reward", "next_row", "next_col", "end")
_NAMED_COLUMNS = ("episode", "step", "state", "action", "reward", "next_state", "end")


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
        np.array(list(ENDS), object)[moves["end"]],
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
        with prefixed(f"{self.name}:"):
            return np.frombuffer(self.script, SCRIPT).copy() if self.script else _script(self.text, mdp)

    def __str__(self) -> str:
        return "table"


def _script(text: str, mdp: MDP) -> np.ndarray:
    lines, usual = text.splitlines(keepends=True), _NAMED_COLUMNS if mdp.space.named else COLUMNS
    header = find_header(lines, lambda names: "action" in names and len(names & {*COLUMNS, *_NAMED_COLUMNS}) > 2)
    if (header := header or _unheaded(lines, mdp)) is None:
        raise Error(f"the header is missing. It reads {','.join(usual)}.")
    columns = _NAMED_COLUMNS if mdp.space.named or ("state" in header.names and "row" not in header.names) else COLUMNS
    header.check(columns[2:-1], ("episode", "step", "end"), usual)
    kept = (*columns, *["layer"] * bool(mdp.space.items))
    rows = header._replace(names=[name * (name in kept) for name in header.names]).columns(lines)
    if not rows:
        rows.check()
        raise Error("there are no moves below the header.")
    return read_moves(rows, mdp, decimal_mark(header.separator))


def _unheaded(lines: list[str], mdp: MDP) -> Header | None:
    """Moves between labelled cells, such as A,right,0,B, need no header."""
    first, labels = next(filter(str.strip, lines), "")[:1000].strip(), [*map(str.lower, mdp.space.called.values())]
    for mark in separators([first]) if labels else ():
        if len(cells := split(first, mark)) in (4, 5) and cells[0].strip().lower() in labels:
            return Header(-1, mark, list(_NAMED_COLUMNS[2:]))
    return None
