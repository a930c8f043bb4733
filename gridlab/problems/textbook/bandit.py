"""The ten-armed testbed: Sutton and Barto, Section 2.3.

Each arm's mean is drawn from a standard normal distribution, and a pull pays it plus noise. A pull is an episode.
"""

import numpy as np

from gridlab.mdp.lines import lines_of
from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.problems.built_in import BuiltIn
from gridlab.setting import Setting


def bandit(arms: int, noise: float, draw: int) -> MDP:
    means = np.random.RandomState(draw).standard_normal(arms)  # NumPy promises never to change this stream
    lines = lines_of(state=np.zeros(arms), action=np.arange(arms), next=1, chance=1, reward=means, noise=noise)
    space = Named(["choosing", "paid"], layout=((0, 0), (2.5, 0)))
    return MDP.from_lines(lines, space, [f"arm {arm + 1}" for arm in range(arms)], gamma=1)


PROBLEM = BuiltIn(
    "Bandit",
    bandit,
    (
        Setting("arms", "Arms", "How many arms there are to pull.", 10, int, 2, 1000),
        Setting("noise", "Noise", "The standard deviation of a reward around its arm's mean.", 1.0, float, 0, 1e6),
        Setting("draw", "Draw", "Each number gives the arms other means.", 0, int, 0, 2**32 - 1),
    ),
)
