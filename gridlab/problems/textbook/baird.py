"""Baird's counterexample: Sutton and Barto, Figures 11.1 and 11.2.

The dashed action leads to any of six upper states, and the solid one to the seventh. Nothing pays, so every true value
is 0, which the features can say. The target policy is always solid, the behaviour is dashed six times in seven, and
off-policy TD diverges.
"""

import numpy as np

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import listed


def baird() -> MDP:
    states = range(1, 8)
    actions: dict[str, list[tuple[float, int, float]]] = {
        "dashed": [(1 / 6, upper, 0) for upper in states[:6]],
        "solid": [(1, 7, 0)],
    }
    policies = {"policy": [(0, 1)] * 7, "behaviour": [(6 / 7, 1 / 7)] * 7}
    layout = (*((x, 0) for x in range(6)), (2.5, 1.6))
    mdp = listed(dict.fromkeys(states, actions), dict.fromkeys(states, 1 / 7), 0.99, layout, policies=policies)
    features = np.column_stack([np.diag([2] * 6 + [1]), [1] * 6 + [2]])  # 2·wₛ + w₈, and w₇ + 2·w₈
    return mdp.with_features(features, weights=[1, 1, 1, 1, 1, 1, 10, 1])


PROBLEM = BuiltIn("Baird's counterexample", baird)
