"""What GridLab and the child process say to each other."""

import sys
from typing import NamedTuple

import numpy as np

from gridlab.own.answers import Table
from gridlab.own.calling import Job
from gridlab.own.env import Scene


class Meet(NamedTuple):
    """Find the function's convention on two tiny worlds, send it, and call the function so from now on."""

    job: Job
    scenes: tuple[Scene, Scene]


class Play(NamedTuple):
    """Run the function, and send `Pictures`. A number that follows says how many are wanted in all."""

    job: Job
    closely: bool
    """Whether to note what each move changes."""


class Try(NamedTuple):
    """Run the function, and send only an `Attempt`."""

    job: Job
    episodes: int = 0
    """After so many it is stopped, unless there is a `parking`."""
    parking: int | None = None
    """A state where all later episodes begin and end, so that it finishes with the rest of its table as it was."""
    filmed: bool = False
    stirred: bool = False
    """Whether to add to its start values, so that an update which keeps 0 at 0 shows."""
    most_moves: int = sys.maxsize
    """After so many, a learner is stopped amid its episode, which then counts as cut."""


class Picture(NamedTuple):
    """The end of an iteration: a learner's episode, or a planner's yield or, if it has none, its sweep."""

    tables: list[Table]
    moves: np.ndarray
    """Of `env.MOVE`, since the last picture."""
    changes: np.ndarray
    """Rows of: the place among `moves`, state, action or -1, and the new number. Empty unless watched closely."""
    start: list[Table]
    """In the first picture, the tables before any update."""
    note: str = ""
    """In a learner's last picture, why the tables that were watched before it do not count."""


class Ended(NamedTuple):
    """The last message of a run. Both texts are empty if the function simply finished."""

    failure: str = ""
    traceback: str = ""
    ours: bool = False
    """Whether the fault is GridLab's."""
    unreadable: bool = False
    """Whether the function ran, and gave no table."""


class Pictures(NamedTuple):
    packed: list[bytes]
    ended: Ended | None = None


class Attempt(NamedTuple):
    answer: list[Table]
    """What it gave; nothing if it was stopped."""
    swapped: list[Table]
    """The same, with each cell read as (col, row)."""
    stray: str
    moves: np.ndarray
    film: list[list[Table]]
    """The tables that it held before each episode, and after the last."""
    chances: list[dict[str, float]]
    """For each move of Expected SARSA, the variables that may be its ε."""
    overruns: int
    """The moves that it made after a cut."""
