"""The exact solver: the truth that every run is measured against. docs/exact.md describes the method."""

from gridlab.exact.endless import Fates, fates, limits
from gridlab.exact.expectations import evenly
from gridlab.exact.graph import can_finish, reachable
from gridlab.exact.solution import Solution, earned, evaluate, solve
from gridlab.exact.ties import TIE, best_actions, gaps, greedy, is_fixed_point, tie_limit

__all__ = [
    "TIE",
    "Fates",
    "Solution",
    "best_actions",
    "can_finish",
    "earned",
    "evaluate",
    "evenly",
    "fates",
    "gaps",
    "greedy",
    "is_fixed_point",
    "limits",
    "reachable",
    "solve",
    "tie_limit",
]
