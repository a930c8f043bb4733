"""The exact solver: the truth that every run is measured against. docs/exact.md describes the method."""

from gridlab.exact.endless import Fates, fates
from gridlab.exact.graph import can_finish, reachable
from gridlab.exact.solution import Solution, evaluate, solve
from gridlab.exact.ties import TIE, best_actions, greedy

__all__ = [
    "TIE",
    "Fates",
    "Solution",
    "best_actions",
    "can_finish",
    "evaluate",
    "fates",
    "greedy",
    "reachable",
    "solve",
]
