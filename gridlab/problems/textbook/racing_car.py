"""The racing car of Berkeley's CS188. Going fast pays double, but a warm engine that is driven fast overheats."""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed


def racing_car() -> MDP:
    outcomes: dict[str, Actions] = {
        "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
        "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
        "overheated": {},
    }
    return listed(outcomes, start={"cool": 1}, gamma=0.5, layout=((0, 0), (1, 0), (2, 0)))


PROBLEM = BuiltIn("Racing car", racing_car)
