"""An algorithm at work: what a run needs from every family."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.agent import TIE
from gridlab.engine.declaration import Settings
from gridlab.engine.tape import NEVER, Record, blank_tape
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.jit import kernel
from gridlab.mdp.bellman import look_ahead

Memory = dict[str, np.ndarray]


class Moment(NamedTuple):
    """A time in a run: backups or moves, then sweeps or episodes, then rounds of policy iteration."""

    step: int = NEVER
    iteration: int = NEVER
    round: int = NEVER

    def reaches(self, goal: "Moment") -> bool:
        return self.step >= goal.step or self.iteration >= goal.iteration or self.round >= goal.round


class Process(ABC):
    """All that changes lives in `memory`, so that a copy of it is a checkpoint."""

    units: tuple[str, ...]
    """What its steps, iterations and (if it has them) rounds are called."""
    curves: tuple[str, ...]
    """The columns of its curve points. The first is the step, the second the RMS error."""
    predicts = False
    """Whether it estimates a policy's values, not the optimum."""
    may_end_any_iteration = False
    """Whether it decides by itself when to stop, so that every iteration may be the last."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.settings = settings
        self.tape = blank_tape(1)
        self.attach(task)
        self.memory = self.remember()
        self.adapt()

    # Setting up

    def attach(self, task: Task) -> None:
        """Work out all that follows from the task alone. It changes no memory, and if it raises, nothing at all."""
        self.solution: exact.Solution | None
        try:
            self.solution, self.fault = task.truth(self.settings["policy"] if self.predicts else None), ""
        except Error as problem:
            self.solution, self.fault = None, str(problem)
        self.task, self.mdp = task, task.mdp
        self.truth = self.solution.values if self.solution else np.full(self.mdp.states + 2, np.nan)
        self.counted = self.mdp.deciding & np.isfinite(self.truth[:-2])
        """The states whose error counts."""

    @abstractmethod
    def remember(self) -> Memory:
        """The memory at the start. It holds at least `clock`, one record, and `V`."""

    @abstractmethod
    def adapt(self) -> None:
        """Bring the memory in line with the task, at the start and after each edit."""

    def restore(self, memory: Memory) -> None:
        self.memory = {name: table.copy() for name, table in memory.items()}

    def first_values(self, *more_axes: int) -> np.ndarray:
        shape, init = (self.mdp.states + 2, *more_axes), self.settings["init"]
        values = (
            np.random.default_rng(self.settings["seed"]).random(shape) if init == "random" else np.full(shape, init)
        )
        values[-2:] = values[:-2][self.mdp.terminal] = 0
        return values

    # Running

    @abstractmethod
    def advance(self, goal: Moment) -> np.ndarray:
        """Go on until the goal, or stop sooner. Returns a row of `curves` for each iteration that was completed."""

    @property
    @abstractmethod
    def stopped(self) -> str:
        """Why it has come to its end, or '' if it has not."""

    @property
    def last(self) -> Moment:
        """The moment at which its settings stop it at the latest."""
        return Moment()

    @property
    def iteration_end(self) -> int:
        """The step at which the iteration in progress ends, or 0 if that is not known."""
        return 0

    def progress(self) -> tuple[bool, ...]:
        """For each of its units, whether one is begun and not complete."""
        return (False,) * len(self.units)

    def steer(self, action: int | None) -> None:
        raise Error("Only an algorithm that learns from moves can be steered.")

    @property
    def agent(self) -> int:
        """The state that the agent is in."""
        return 0

    @property
    def grows(self) -> bool:
        """Whether some values grow for ever, so that a limit on the sweeps decides what becomes of them."""
        return False

    @property
    def committed(self) -> bool:
        """Whether the next move's action is chosen already, and a target counts on it."""
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of whatever it holds besides memory."""

    # Looking

    @property
    def clock(self) -> Record:
        return self.memory["clock"][0]

    @property
    def now(self) -> Moment:
        clock = self.clock
        return Moment(int(clock["step"]), int(clock["iteration"]), int(clock["round"]))

    @property
    def values(self) -> np.ndarray:
        return self.memory["V"]

    @property
    def learns(self) -> bool:
        """Whether it has only its moves to go by. Then nothing that it shows may come from the true model."""
        return "return" in self.curves

    @property
    def has_q(self) -> bool:
        return "Q" in self.memory or not self.learns

    def action_values(self) -> np.ndarray:
        """The table that it learns or, for a planner, one step ahead of its values. NaN where it has no estimate."""
        if "Q" in self.memory:
            return self.mdp.shown(self.memory["Q"][:-2].copy())
        if self.learns:
            return np.full((self.mdp.states, len(self.mdp.actions)), np.nan)
        return look_ahead(self.mdp, self.values.copy())

    def choices(self, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The actions to show, and the policy's chances: the policy that it evaluates, or the greedy one.

        A learner's ties are even. A planner has the model, and once at rest leaves out the ties that would stall.
        """
        if self.predicts:
            policy = self.task.policy(self.settings["policy"])
            return policy > 0, policy
        if self.stopped and not self.learns:
            return exact.greedy(self.mdp, q)
        if self.learns:
            best = exact.best_actions(q, share=TIE)
        else:
            best = exact.best_actions(q, exact.tie_limit(self.mdp, self.values))
        return best, best / best.sum(1, keepdims=True)

    @property
    def starts(self) -> np.ndarray:
        return self.mdp.dynamics.starts

    def policy_value(self) -> float:
        """What its policy truly earns, averaged over the starts."""
        if self.predicts and self.solution:
            return exact.mean_at(self.truth, self.starts)
        return exact.earned(self.mdp, self.choices(self.action_values())[1], self.starts, self.task.check)

    def traces(self) -> np.ndarray | None:
        """Each state's eligibility, if it keeps traces."""
        return None

    def error(self) -> tuple[float, float, int]:
        """The RMS error, the largest error and its state; NaN where no state counts."""
        return error_of(self.values, self.truth, self.counted)


@kernel
def error_of(V: np.ndarray, truth: np.ndarray, counted: np.ndarray) -> tuple[float, float, int]:
    largest, worst, count, squares = -1.0, -1, 0, 0.0
    for s in range(len(counted)):
        gap = abs(V[s] - truth[s])
        gap = gap if counted[s] else 0.0
        count, squares = count + counted[s], squares + gap * gap
        if not gap <= largest and counted[s] and not np.isnan(largest):
            largest, worst = gap, s
    if worst < 0:
        return np.nan, np.nan, worst
    if not 0 < largest < np.inf:
        return largest, largest, worst
    if 1e-140 < largest < 1e140:
        return np.sqrt(squares / count), largest, worst
    squares = 0.0  # they have overflowed or underflowed, so sum them again in units of the largest
    for s in range(len(counted)):
        squares += ((V[s] - truth[s]) / largest) ** 2 if counted[s] else 0.0
    return largest * np.sqrt(squares / count), largest, worst
