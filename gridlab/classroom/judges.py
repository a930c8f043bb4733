"""Whether an attempt on one world is right, and which known mistakes would give its numbers."""

import ast
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.classroom import mistakes
from gridlab.classroom.mistakes import RIGHT, Mistake, Tables
from gridlab.classroom.trials import Trial
from gridlab.formats.transitions import SCRIPT
from gridlab.mdp.dynamics import CUT, FINISHED
from gridlab.own.answers import ACTION_VALUES, ACTIONS, Answer
from gridlab.own.messages import Attempt
from gridlab.own.playback import StudentAlgorithm

PLANNING_TOLERANCE = 0.5
"""Room for a threshold as loose as 0.1."""
SEEDS = 8
_USUAL_STEPS = (0.1, 0.05, 0.01, 0.02, 0.2, 0.25, 0.3, 0.5, 0.005, 0.001)


class Judge(ABC):
    """`attempt` runs the function on the trial's world with a seed."""

    def __init__(self, algorithm: StudentAlgorithm, trial: Trial, attempt: Callable[[Trial, int], Attempt]) -> None:
        self.algorithm, self.trial, self.mdp, self._attempt = algorithm, trial, trial.task.mdp, attempt
        self.attempt = attempt(trial, 0)
        self.answer = self.attempt.answer
        self.policy = trial.task.policy("painted") if algorithm.predicts else None
        solution = trial.task.truth("painted" if algorithm.predicts else None)
        self.truth = Tables(solution.values, solution.q)

    @abstractmethod
    def wrong(self) -> np.ndarray:
        """A mask of the states that are wrong."""

    @abstractmethod
    def mistakes(self) -> Iterator[Mistake]: ...

    @abstractmethod
    def matches(self, mistake: Mistake, answer: Answer) -> bool:
        """Whether one who makes this mistake gets this answer here."""

    def values(self, answer: Answer) -> np.ndarray:
        """Its values or, if it is made of actions, what they earn."""
        if answer.form == ACTIONS:
            return exact.evaluate(self.mdp, answer.policy(self.mdp)).values
        return answer.values(self.mdp, self.policy)

    @np.errstate(all="ignore")
    def _differs(self, answer: Answer, tables: Tables, tolerance: float) -> np.ndarray:
        if answer.form == ACTIONS:
            chosen = tables.Q[np.arange(self.mdp.states), answer.table.astype(int)]
            return self.mdp.deciding & ~(answer.given & (chosen >= tables.Q.max(1) - 1e-9))
        if answer.form == ACTION_VALUES:
            counts = True if self.policy is None else self.policy > 0
            return self.mdp.deciding & (~(np.abs(answer.table - tables.Q) <= tolerance) & counts).any(1)
        return self.mdp.deciding & ~(np.abs(answer.table - tables.V) <= tolerance)


class PlanningJudge(Judge):
    """A plan is right if it is near the exact answer."""

    def wrong(self) -> np.ndarray:
        wrong = self._differs(self.answer, self.truth, PLANNING_TOLERANCE)
        if self.answer.form == ACTIONS:  # a near tie may go either way, but a tie must not stall
            short = self.mdp.deciding & (self.values(self.answer) < self.truth.V - PLANNING_TOLERANCE)
            return short & wrong if (short & wrong).any() else short
        return wrong

    def mistakes(self) -> Iterator[Mistake]:
        yield from mistakes.planning_mistakes(self.algorithm.predicts)
        yield from mistakes.stopping_mistakes(self.algorithm.predicts)

    def matches(self, mistake: Mistake, answer: Answer) -> bool:
        task, settings = self.trial.task, {"policy": "painted"} if self.algorithm.predicts else {}
        tables = mistake.tables(task, mistake.believed(task), None, settings)
        return tables is not None and not self._differs(answer, tables, PLANNING_TOLERANCE).any()


class LearningJudge(Judge):
    """A learner is right if the built-in one learns the same from the very same moves, however few they are.

    One with a schedule or large start values cannot be retraced so. It must come near the truth instead: where
    chance has a say, in the mean of several seeds, with room for four standard errors.
    """

    def wrong(self) -> np.ndarray:
        if self._follows_policy() and self.matches(RIGHT, self.answer):
            return np.zeros(self.mdp.states, bool)
        # Noisy rewards make the numbers a fingerprint, which tells a mistake even close to the truth.
        fingerprint = len(self.mdp.dynamics.noise) and self.answer.form != ACTIONS
        if fingerprint and any(self.matches(mistake, self.answer) for mistake in self.mistakes()):
            off = self._differs(self.answer, next(self._retraced(RIGHT)), 1e-6)
            return off if off.any() else self.mdp.deciding
        values, spread = self.values(self.answer), 0.0
        scale = np.abs(self.truth.V).max()
        slack = scale * (0.02 if self.answer.form == ACTIONS else 0.06)
        if not self._astray(values, slack).any() or self._only_starts_elsewhere():
            return np.zeros(self.mdp.states, bool)
        if not (self.mdp.certain and len(self.mdp.actions) == 1):
            others = (self.values(self._again(seed)) for seed in range(1, SEEDS))
            with np.errstate(all="ignore"):
                samples = np.array([values, *others])
                values, spread = samples.mean(0), np.minimum(samples.std(0, ddof=1), scale / 3)
        return self._astray(values, slack + 4 * spread / np.sqrt(SEEDS))

    def _again(self, seed: int) -> Answer:
        """The answer with another seed, in the world's order of actions."""
        answer = self._attempt(self.trial, seed).answer
        if seed % 2 and answer.form == ACTIONS:
            return answer._replace(table=len(self.mdp.actions) - 1 - answer.table)
        return answer._replace(table=answer.table[:, ::-1]) if seed % 2 and answer.form == ACTION_VALUES else answer

    def _only_starts_elsewhere(self) -> bool:
        """Whether it lies between what is learned from start values of −1 and of 1, and fits no mistake."""
        if self.answer.form == ACTIONS or not self._follows_policy():
            return False
        low, high = (self._retraced(Mistake(settings={"init": init})) for init in (-1, 1))
        table, live = self.answer.table, self.mdp.deciding
        part = int(self.answer.form == ACTION_VALUES)
        between = (
            ((one[part] <= table) & (table <= two[part]))[live].all() for one, two in zip(low, high, strict=True)
        )
        return any(between) and not any(self.matches(mistake, self.answer) for mistake in self.mistakes())

    def _astray(self, values: np.ndarray, room: Any) -> np.ndarray:
        # SARSA's values lie anywhere between those of acting at random and the optimum, as it explores more or less.
        low = self.trial.task.truth("uniform").values if self.algorithm.built_in == "sarsa" else self.truth.V
        return self.mdp.deciding & ~((values >= low - room) & (values <= self.truth.V + room))

    def mistakes(self) -> Iterator[Mistake]:
        if not self._follows_policy():
            yield Mistake("The update is right, but the actions are not drawn by their chances in env.policy(s).")
        yield from mistakes.learning_mistakes(self.algorithm.built_in)

    def _follows_policy(self) -> bool:
        """Whether each action was taken about as often as the policy says, to within five standard deviations."""
        if self.policy is None:
            return True
        taken = np.zeros_like(self.policy)
        np.add.at(taken, (self._script["state"], self._script["action"]), 1)
        due = taken.sum(1, keepdims=True) * self.policy
        return bool((np.abs(taken - due) <= 5 * np.sqrt(due * (1 - self.policy))).all())

    def matches(self, mistake: Mistake, answer: Answer) -> bool:
        return any(not self._differs(answer, tables, 1e-6).any() for tables in self._retraced(mistake))

    def _retraced(self, mistake: Mistake) -> Iterator[Tables]:
        """What is learned from the attempt's moves, at each step size that it may have used."""
        task, name = self.trial.task, self.algorithm.built_in
        believed = mistake.believed(task)
        visits = [{"visits": "first"}, {"visits": "every"}] if name == "mc" else [{}]
        for alpha, more in itertools.product(self._step_sizes, visits):
            if tables := mistake.tables(task, believed, name, {"replay": self._script, "alpha": alpha, **more}):
                yield tables

    @cached_property
    def _step_sizes(self) -> list[Any]:
        nodes = ast.walk(ast.parse(self.algorithm.program.source))
        written = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, float)]
        sizes: list[float | str] = [size for size in written if 1e-3 <= size < 1]
        return list(dict.fromkeys([*sizes[:12], "1/n", *_USUAL_STEPS]))

    @cached_property
    def _script(self) -> np.ndarray:
        state, action, ahead, terminated, truncated, reward = self.attempt.moves.T
        columns = state, action, ahead, FINISHED * terminated + CUT * truncated, reward
        return np.asarray(np.rec.fromarrays(columns, SCRIPT)).view(SCRIPT)
