"""The outcome of a check, and the tables in its text."""

from dataclasses import dataclass

import numpy as np

from gridlab.errors import printable
from gridlab.mdp.model import Problem
from gridlab.notebook import abridged
from gridlab.own.env import Cell
from gridlab.wording import figure


@dataclass(frozen=True)
class Verdict:
    """`text` is for people, in a font of fixed width. The rest is what shows a failure, as far as it is known."""

    passed: bool
    text: str
    world: Problem | None = None
    cell: Cell | None = None
    expected: float | None = None
    actual: float | None = None
    cause: str = ""
    """A known mistake that gives these very numbers, or ''."""
    topic: str = ""
    """Where the cause lies: error, time, result, target, step, entry, acting, stopping, policy or evidence."""
    algorithm: str = ""
    function: str = ""
    convention: str = ""
    """How the code was called, such as 'Gymnasium'."""
    remarks: tuple[str, ...] = ()
    """What is worth knowing, and is no reason to fail."""
    parts: tuple["Verdict", ...] = ()
    """A file's verdict has one for each algorithm in it. Its own details are those of the first that fails."""
    core: bool = False
    """Whether it passes on GridLab's own worlds."""
    worlds: tuple[bool, ...] = ()
    """For each world that the caller added, whether the code is right on it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", printable(self.text))

    def __repr__(self) -> str:
        return abridged(self.text)

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0]


def numbers(table: np.ndarray, marked: np.ndarray | None = None, missing: str = "#") -> list[list[str]]:
    """A table of values as words, the marked ones in brackets."""
    words = [[missing if np.isnan(value) else figure(value) for value in row] for row in table.tolist()]
    for row, column in np.argwhere(marked) if marked is not None else ():
        words[row][column] = f"[{words[row][column]}]"
    return words


def aligned(title: str, words: list[list[str]]) -> str:
    width = max(len(word) for row in words for word in row)
    return "\n".join([f"{title}:", *("    " + "  ".join(word.rjust(width) for word in row) for row in words)])
