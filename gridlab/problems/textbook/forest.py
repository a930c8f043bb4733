"""The forest of pymdptoolbox. Each year it is cut for its wood, or left to grow old for its wildlife, and may burn."""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed
from gridlab.setting import Setting


def forest(ages: int, fire: float, wait: float, cut: float) -> MDP:
    names, oldest = [f"age {age}" for age in range(ages)], ages - 1

    def actions(age: int) -> Actions:
        wildlife, wood = (wait, cut) if age == oldest else (0, min(age, 1))
        return {
            "wait": [(1 - fire, names[min(age + 1, oldest)], wildlife), (fire, names[0], wildlife)],
            "cut": [(1, names[0], wood)],
        }

    outcomes = {name: actions(age) for age, name in enumerate(names)}
    # Every age leads back to the first, so a straight row would put those arrows through the ages between.
    layout = ((0.75 * (ages - 2), 1.3), *((1.5 * age, 0.0) for age in range(oldest)))
    return listed(outcomes, start={names[0]: 1}, gamma=0.9, layout=layout)


PROBLEM = BuiltIn(
    "Forest",
    forest,
    (
        Setting("ages", "Ages", "How many ages the forest can have.", 3, int, 2, 100_000),
        Setting("fire", "Fire", "The chance that it burns down in a year of waiting.", 0.1, float, 0, 1),
        Setting("wait", "Waiting pays", "The reward for leaving the oldest forest alone.", 4.0, float, -1e6, 1e6),
        Setting("cut", "Cutting pays", "The reward for cutting the oldest forest.", 2.0, float, -1e6, 1e6),
    ),
)
