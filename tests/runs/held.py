"""Makes every world slow to solve: a solve on the other thread ends only when the test lets it."""

import threading

import pytest

from gridlab.engine.solver import solver
from gridlab.engine.task import Task
from gridlab.runs import eager


class Held:
    def __init__(self):
        self._free, self.begun, self.finished = threading.Event(), threading.Event(), []
        self.let_go, self.hold = self._free.set, self._free.clear

    def settle(self):
        solver.wait(60)

    def around(self, solve):
        def held_back(task, policy, check):
            if threading.current_thread().name != "GridLab's solver":
                return solve(task, policy, check)
            self.begun.set()
            while not self._free.wait(0.001):
                check()
            check()
            solution = solve(task, policy, check)
            self.finished.append(task.mdp)
            return solution

        return held_back


@pytest.fixture
def held(monkeypatch):
    held = Held()
    monkeypatch.setattr(eager, "MOST_AWAITED", 0)
    monkeypatch.setattr(eager, "PATIENCE", 0)
    monkeypatch.setattr(Task, "solve", held.around(Task.solve))
    yield held
    solver.break_off()
    held.settle()
