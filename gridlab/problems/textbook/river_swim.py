"""Strehl and Littman's RiverSwim, a test of exploration.

Swimming left, with the current, always works and leads to a small reward. Swimming right mostly fails, and leads to a
large one.
"""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed
from gridlab.setting import Setting

SMALL, LARGE = 5, 10_000


def river_swim(length: int) -> MDP:
    last = length - 1
    outcomes: dict[int, Actions] = {0: {"left": [(1, 0, SMALL)], "right": [(0.7, 0, 0), (0.3, 1, 0)]}}
    for s in range(1, last):
        outcomes[s] = {"left": [(1, s - 1, 0)], "right": [(0.1, s - 1, 0), (0.6, s, 0), (0.3, s + 1, 0)]}
    outcomes[last] = {"left": [(1, last - 1, 0)], "right": [(0.7, last - 1, 0), (0.3, last, LARGE)]}
    return listed(outcomes, start={1: 0.5, 2: 0.5}, gamma=0.95, layout=tuple((s, 0) for s in outcomes))


PROBLEM = BuiltIn(
    "River swim", river_swim, (Setting("length", "Length", "How many states the river has.", 6, int, 3, 100_000),)
)
