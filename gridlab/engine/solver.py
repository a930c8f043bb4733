"""A task's truth, worked out on another thread. Each thread that asks has one solve going at a time."""

import atexit
import threading
import time

from gridlab import jit
from gridlab.engine.task import Policy, Task
from gridlab.errors import Error


class _BrokenOff(BaseException):
    """It is no `Exception`, so that nothing on its way catches it."""


class _Solve(threading.Thread):
    """It leaves the truth with the task, or the reason why there is none."""

    def __init__(self, task: Task, policy: Policy, before: "_Solve | None") -> None:
        super().__init__(name="GridLab's solver", daemon=True)
        self.task: Task | None = task
        self.policy, self.began, self.unwanted = policy, time.perf_counter(), False
        self.bug: Exception | None = None
        self._before = before

    def _check(self) -> None:
        if self.unwanted or _leaving.is_set():
            raise _BrokenOff

    def run(self) -> None:
        task, jit.pace.check = self.task, self._check
        assert task is not None
        try:
            if self._before and self._before.is_alive():  # two solves might not fit in memory
                self._before.join()
            self._check()
            task.solve(self.policy, self._check)
        except _BrokenOff:
            pass
        except Error as problem:
            task.lacks_truth(self.policy, str(problem))
        except MemoryError:
            task.lacks_truth(self.policy, "There is not enough memory to work out the true values.")
        except Exception as bug:
            self.bug = bug
        finally:
            self.task = self._before = None


class _Solver(threading.local):
    _solve: _Solve | None = None

    def knows(self, task: Task, policy: Policy, patience: float = 0) -> bool:
        """Whether the truth is there. If not, it is being worked out, and any other solve is broken off.

        It waits until the solve is `patience` seconds old. The task's `check` may raise meanwhile.
        """
        while not task.knows_truth(policy):
            solve = self._solve
            if solve and (bug := solve.bug):
                self._solve = None
                raise bug
            if not (solve and solve.is_alive() and not solve.unwanted and (solve.task, solve.policy) == (task, policy)):
                if task.knows_truth(policy):  # it has just come
                    break
                self.break_off()
                solve = self._solve = _Solve(task, policy, solve)
                solve.start()
            if (left := solve.began + patience - time.perf_counter()) <= 0:
                return False
            solve.join(min(left, 0.02))
            task.check()
        return True

    def wait(self, seconds: float) -> None:
        """For the solve in hand to end."""
        if self._solve:
            self._solve.join(seconds)

    def break_off(self) -> None:
        if self._solve:
            self._solve.unwanted = True


solver, _leaving = _Solver(), threading.Event()


@atexit.register
def _leave() -> None:
    """Python must not be taken apart under a solve."""
    _leaving.set()
    for thread in threading.enumerate():
        if isinstance(thread, _Solve):
            thread.join(2)
