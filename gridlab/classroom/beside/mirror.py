"""What comes of holding a student's run against the built-in algorithm."""

from typing import NamedTuple

from gridlab.classroom.verdict import Verdict
from gridlab.engine.process import Moment, Process
from gridlab.mdp.model import MDP
from gridlab.runs.choice import Choice
from gridlab.wording import figure

ROUNDING = 2e-5
"""Room for tables of 32-bit numbers, as a share of the numbers' size."""


class Difference(NamedTuple):
    moments: tuple[Moment, Moment]
    """Where the student's run shows it, and where the built-in's does."""
    state: int
    action: int
    """Or -1."""
    theirs: float
    textbook: float
    """NaN if that takes a step size which is not known."""


class Mirror(NamedTuple):
    choice: Choice
    process: Process
    """It holds the recording that was judged, which the student's run has to follow."""
    headline: str
    remarks: tuple[str, ...] = ()
    difference: Difference | None = None


def entry_name(mdp: MDP, state: int, action: int) -> str:
    name = mdp.space.name(state)
    return f"Q({name}, {mdp.actions[action]})" if action >= 0 else f"V({name.removeprefix('(').removesuffix(')')})"


def apart(one: float, other: float) -> tuple[str, str]:
    """With as many digits as tell them apart."""
    more = next((more for more in range(6) if figure(one, more) != figure(other, more)), 0)
    return figure(one, more), figure(other, more)


def faults_updates(verdict: Verdict) -> bool:
    return not verdict.passed and verdict.topic in ("", "target", "step", "entry")


def likely_cause(verdict: Verdict) -> tuple[str, ...]:
    return (f"Likely cause: {verdict.cause}",) * bool(verdict.cause)


def unplaced(verdict: Verdict) -> tuple[str, ...]:
    """For a run in which no update can be called wrong."""
    return ("It does not pass on GridLab's own worlds, though. Press Check to see why.",) * (not verdict.passed)
