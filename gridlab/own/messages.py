"""What GridLab and the child process say to each other."""

from typing import NamedTuple

import numpy as np

from gridlab.own.answers import Answer
from gridlab.own.env import Scene


class Program(NamedTuple):
    """A student's file, as it was when it was loaded."""

    path: str
    source: str
    function: str


class Play(NamedTuple):
    """Run the function, and send a `Yielded` for each yield. A number that follows says how many yields are wanted."""

    program: Program
    scene: Scene


class Try(NamedTuple):
    """Run the function to its end, or to `most_yields`, and send only an `Attempt`."""

    program: Program
    scene: Scene
    most_yields: int | None


class Yielded(NamedTuple):
    answer: Answer
    earned: float
    length: float
    """The return and the moves of the latest episode; NaN if there was none."""


class Attempt(NamedTuple):
    answer: Answer
    swapped: Answer
    """The same, with each state read as (col, row)."""
    moves: np.ndarray
    """A row for each move, as in `Diary.moves`."""


class Ended(NamedTuple):
    """The last message of a run. Both texts are empty if the function simply finished."""

    failure: str = ""
    traceback: str = ""
