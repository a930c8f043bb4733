"""The exact solver: the truth that every run is measured against. docs/exact.md describes the method."""

from gridlab.exact.endless import Fates, fates
from gridlab.exact.graph import can_finish, reachable
from gridlab.exact.solution import Solution, earned, evaluate, mean_at, solve
from gridlab.exact.ties import TIE, best_actions, greedy, tie_limit

__all__ = [
    "TIE",
    "Fates",
    "Solution",
    "best_actions",
    "can_finish",
    "earned",
    "evaluate",
    "fates",
    "greedy",
    "mean_at",
    "reachable",
    "solve",
    "tie_limit",
]
