"""The short corridor with switched actions: Sutton and Barto, Example 13.1.

Each move costs 1, and in the second state left and right are swapped. The three states have the same one feature, so a
policy over it must act alike in all. The best such policy goes right with chance 2 − √2. The problem's own policy,
which an actor begins with, is ε-greedy for left with ε = 0.1.
"""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed


def short_corridor() -> MDP:
    outcomes: dict[str, Actions] = {
        "first": {"left": [(1, "first", -1)], "right": [(1, "switched", -1)]},
        "switched": {"left": [(1, "last", -1)], "right": [(1, "first", -1)]},
        "last": {"left": [(1, "switched", -1)], "right": [(1, "goal", -1)]},
        "goal": {},
    }
    layout = tuple((x, 0) for x in range(4))
    mdp = listed(outcomes, {"first": 1}, 1, layout, policies={"policy": [(0.95, 0.05)] * 4})
    return mdp.with_features([[1], [1], [1], [0]])


PROBLEM = BuiltIn("Short corridor", short_corridor)
