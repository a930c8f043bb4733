"""The 1000-state random walk: Sutton and Barto, Example 9.1.

A move jumps to one of the 100 states on the left or the 100 on the right. One that would pass an edge ends the episode,
and pays −1 on the left and 1 on the right. The two ends stand aside from the row, so that ten blocks hold 100 each.
"""

import numpy as np

from gridlab.mdp.lines import lines_of
from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.problems.built_in import BuiltIn
from gridlab.setting import Setting


def long_walk(states: int, reach: int) -> MDP:
    jumps = np.delete(np.arange(-reach, reach + 1), reach)
    state = np.arange(1, states + 1).repeat(len(jumps))
    ahead = (state + np.tile(jumps, states)).clip(0, states + 1)
    pairs, ways = np.unique(state * (states + 2) + ahead, return_counts=True)
    state, ahead = np.divmod(pairs, states + 2)
    lines = lines_of(state, 0, ahead, ways / len(jumps), (ahead > states) * 1.0 - (ahead == 0))
    space = Named(["left end", *range(1, states + 1), "right end"], axes=["state"])
    return MDP.from_lines(lines, space, ["walk"], 1, np.arange(states + 2) == (states + 1) // 2)


PROBLEM = BuiltIn(
    "1000-state random walk",
    long_walk,
    (
        Setting("states", "States", "How many states lie between the two ends.", 1000, int, 1, 10_000),
        Setting("reach", "Reach", "The longest jump.", 100, int, 1, 250),
    ),
    preview={"states": 40, "reach": 4},
)
