"""What an algorithm is set to work on: an MDP, its policies and its true values, each worked out once."""

import dataclasses
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from gridlab import exact
from gridlab.engine.settings import GAMMA, POLICY
from gridlab.mdp.model import MDP
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.world import World

T = TypeVar("T")


class Task:
    """Runs may share a task, since nothing in it changes. `check` is called during long solves, and may raise."""

    def __init__(self, source: World | MDP, gamma: float | None = None, check: Callable[[], None] = lambda: None):
        self.source = source
        self.world = source if isinstance(source, World) else None
        self.mdp = compile_world(source) if isinstance(source, World) else source
        if gamma is not None:
            self.mdp = dataclasses.replace(self.mdp, gamma=GAMMA.check(gamma))
        self.check = check
        self._known: dict[Hashable, Any] = {}
        self._discounted: Task | None = None

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which must follow from the task and the key alone. Nobody may change it."""
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    def discounted(self, gamma: float | None) -> "Task":
        """The same task with another γ, if one is given. The latest is kept, for the next run that asks."""
        if gamma in (None, self.mdp.gamma):
            return self
        other = self._discounted
        if other is None or other.mdp.gamma != gamma:
            other = self._discounted = Task(self.source, gamma)
        other.check = self.check
        return other

    def policy(self, name: str) -> np.ndarray:
        """Chances [state, action] of the 'painted', 'uniform', 'optimal' or 'behaviour' policy."""
        if name == "optimal":
            return self.truth().policy
        return self.once(("policy", name), lambda: self._chances(name))

    def _chances(self, name: str) -> np.ndarray:
        size = self.mdp.states, len(self.mdp.actions)
        if name == "uniform" or self.world is None:
            return np.full(size, 1 / size[1])
        chances = self.world.chances("policy" if name == "painted" else name).reshape(size)
        return self.mdp.shown(chances, chances=True)  # arrows on an exit choose nothing

    def own_policy(self, name: str) -> np.ndarray:
        """The same for kernels, to which an exit is the first action."""

        def one_exit() -> np.ndarray:
            return np.where(self.mdp.exits[:, None], self.mdp.available, self.policy(name))

        return self.once(("own policy", name), one_exit) if self.mdp.exits.any() else self.policy(name)

    def truth(self, policy: str | None = None) -> exact.Solution:
        """The optimum, or the values of the policy of that name."""
        name = "optimal" if policy is None else POLICY.check(policy)
        if name == "optimal":
            return self.once(("truth", name), lambda: exact.solve(self.mdp, check=self.check))
        return self.once(("truth", name), lambda: exact.evaluate(self.mdp, self.policy(name), check=self.check))
