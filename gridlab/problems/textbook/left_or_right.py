"""Maximisation bias: Sutton and Barto, Example 6.7.

From A, right ends the episode with nothing. Left leads to B, whose many arms each lose 0.1 on average, with noise.
"""

import numpy as np

from gridlab.mdp.lines import lines_of
from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.problems.built_in import BuiltIn
from gridlab.setting import Setting


def left_or_right(arms: int) -> MDP:
    action = np.arange(2 + arms)
    at_b, ahead = action >= 2, [1, 2, *[3] * arms]
    lines = lines_of(
        state=at_b * 1, action=action, next=ahead, chance=1, reward=np.where(at_b, -0.1, 0), noise=at_b * 1.0
    )
    space = Named(["A", "B", "safe", "paid"], layout=((4, 0), (2.5, 0), (5.5, 0), (0, 0)))
    return MDP.from_lines(lines, space, ["left", "right", *(f"arm {arm + 1}" for arm in range(arms))], 1, [1, 0, 0, 0])


PROBLEM = BuiltIn("Left or right", left_or_right, (Setting("arms", "Arms", "How many arms B has.", 10, int, 1, 998),))
