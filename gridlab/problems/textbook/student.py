"""The student of David Silver's second lecture, who has three classes to get through, a phone and a pub."""

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed


def student() -> MDP:
    outcomes: dict[str, Actions] = {
        "class 1": {"study": [(1, "class 2", -2)], "phone": [(1, "phone", -1)]},
        "class 2": {"study": [(1, "class 3", -2)], "sleep": [(1, "asleep", 0)]},
        "class 3": {
            "study": [(1, "asleep", 10)],
            "pub": [(0.2, "class 1", 1), (0.4, "class 2", 1), (0.4, "class 3", 1)],
        },
        "phone": {"phone": [(1, "phone", -1)], "quit": [(1, "class 1", 0)]},
        "asleep": {},
    }
    return listed(outcomes, start={"class 1": 1}, gamma=1, layout=((0, 1), (1, 1), (2, 1), (0, 0), (2, 0)))


PROBLEM = BuiltIn("Student", student)
