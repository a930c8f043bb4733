"""The gambler's problem: Sutton and Barto, Example 4.3.

A gambler stakes some of the capital on a coin, until it is gone or has reached the goal. Reaching the goal pays 1, and
nothing else pays, so a state's value is the chance of winning.
"""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed
from gridlab.setting import Setting


def gambler(heads: float, goal: int) -> MDP:
    def stakes(capital: int) -> Actions:
        return {
            stake: [(heads, capital + stake, capital + stake == goal), (1 - heads, capital - stake, 0)]
            for stake in range(1, min(capital, goal - capital) + 1)
        }

    outcomes = {capital: stakes(capital) for capital in range(goal + 1)}
    return listed(outcomes, start=dict.fromkeys(range(1, goal), 1 / (goal - 1)), gamma=1, axes=["capital"])


PROBLEM = BuiltIn(
    "Gambler's problem",
    gambler,
    (
        Setting("heads", "Heads", "The chance that the coin comes up heads, which wins the stake.", 0.4, float, 0, 1),
        Setting("goal", "Goal", "The capital at which the gambler has won.", 100, int, 2, 1024),
    ),
)
