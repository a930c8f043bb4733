"""What an algorithm is set to work on: an MDP, its policies and its true values, each worked out once."""

import dataclasses
from collections.abc import Callable

import numpy as np

from gridlab import exact
from gridlab.algorithms.settings import GAMMA, POLICY
from gridlab.mdp.grid import compile_world
from gridlab.mdp.model import MDP
from gridlab.worlds.world import World


class Task:
    """Runs may share a task, since nothing in it changes. `check` is called during long solves, and may raise."""

    def __init__(self, source: World | MDP, gamma: float | None = None, check: Callable[[], None] = lambda: None):
        self.source = source
        self.world = source if isinstance(source, World) else None
        self.mdp = compile_world(source) if isinstance(source, World) else source
        if gamma is not None:
            self.mdp = dataclasses.replace(self.mdp, gamma=GAMMA.check(gamma))
        self.check = check
        self._policies: dict[str, np.ndarray] = {}
        self._truths: dict[str | None, exact.Solution] = {}

    def discounted(self, gamma: float | None) -> "Task":
        """The same task with another γ, if one is given."""
        return self if gamma in (None, self.mdp.gamma) else Task(self.source, gamma, self.check)

    def policy(self, name: str) -> np.ndarray:
        """Chances [state, action] of the 'painted', 'uniform', 'optimal' or 'behaviour' policy."""
        if name not in self._policies:
            size = self.mdp.states, len(self.mdp.actions)
            if name == "optimal":
                self._policies[name] = self.truth().policy
            elif name == "uniform" or self.world is None:
                self._policies[name] = np.full(size, 1 / size[1])
            else:
                self._policies[name] = self.world.chances("policy" if name == "painted" else name).reshape(size)
        return self._policies[name]

    def truth(self, policy: str | None = None) -> exact.Solution:
        """The optimum, or the values of the policy of that name."""
        if policy is not None and POLICY.check(policy) == "optimal":
            policy = None
        if policy not in self._truths:
            self._truths[policy] = (
                exact.solve(self.mdp, check=self.check)
                if policy is None
                else exact.evaluate(self.mdp, self.policy(POLICY.check(policy)), check=self.check)
            )
        return self._truths[policy]
