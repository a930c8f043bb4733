"""A student's run beside the built-in algorithm: the settings that mirror it, and its first wrong update.

Right code can differ from the built-in in many ways. So a difference is a mistake only if no right reading of the
algorithm gives its numbers on this world, and the check finds fault with its updates too.
"""

import functools
import threading

from gridlab.classroom.beside.footage import Footage
from gridlab.classroom.beside.learning import of_learner
from gridlab.classroom.beside.mirror import Difference, Mirror
from gridlab.classroom.beside.planning import of_planner
from gridlab.classroom.checking import check_program
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.own.algorithm import StudentAlgorithm
from gridlab.runs.choice import Choice

__all__ = ["Difference", "Mirror", "mirror_of"]


def mirror_of(task: Task, choice: Choice, cancel: threading.Event | None = None) -> Mirror:
    """Runs the student's code for a while, and checks it."""
    algorithm, cancel = choice.algorithm, cancel or threading.Event()
    assert isinstance(algorithm, StudentAlgorithm)
    if not algorithm.built_in:
        raise Error(f"Name {algorithm.program.title} after its algorithm, such as q_learning, to have it compared.")
    verdict = functools.cache(lambda: check_program(algorithm.program, cancel))
    return (of_learner if algorithm.learns else of_planner)(Footage(task, choice, cancel), verdict)
