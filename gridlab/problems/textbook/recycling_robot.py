"""The recycling robot: Sutton and Barto, Example 3.3. The book leaves its four numbers open.

Searching finds more cans than waiting, but runs the battery down. If it goes flat, the robot is rescued and recharged.
"""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed
from gridlab.setting import Setting

RESCUE = -3


def recycling_robot(alpha: float, beta: float, search: float, wait: float) -> MDP:
    outcomes: dict[str, Actions] = {
        "high": {
            "search": [(alpha, "high", search), (1 - alpha, "low", search)],
            "wait": [(1, "high", wait)],
        },
        "low": {
            "search": [(beta, "low", search), (1 - beta, "high", RESCUE)],
            "wait": [(1, "low", wait)],
            "recharge": [(1, "high", 0)],
        },
    }
    return listed(outcomes, start={"high": 1}, gamma=0.9, layout=((0, 0), (1.5, 0)))


PROBLEM = BuiltIn(
    "Recycling robot",
    recycling_robot,
    (
        Setting("alpha", "Stays high α", "The chance that a search leaves a high battery high.", 0.8, float, 0, 1),
        Setting("beta", "Stays low β", "The chance that a search does not empty a low battery.", 0.6, float, 0, 1),
        Setting("search", "Search pays", "The cans that a search is expected to find.", 3.0, float, -1e6, 1e6),
        Setting("wait", "Waiting pays", "The cans that people bring to a waiting robot.", 1.0, float, -1e6, 1e6),
    ),
)
