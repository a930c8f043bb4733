"""What an algorithm is set to work on: a problem's MDP, its policies and its true values, each worked out once."""

import copy
import dataclasses
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from gridlab import exact
from gridlab.engine.settings import GAMMA, POLICY
from gridlab.errors import Error
from gridlab.formats.state_tables import PolicyTable
from gridlab.mdp.dynamics import Starts
from gridlab.mdp.model import Problem

T = TypeVar("T")
Policy = str | PolicyTable


class Task:
    """Runs may share a task, since nothing in it changes. `check` is called during long solves, and may raise."""

    behaviour: Policy = "behaviour"
    """What `policy("behaviour")` stands for: the problem's own, unless a run's setting gives another."""
    blind = False
    """Whether an algorithm is to work on it without being measured against the truth."""

    def __init__(self, problem: Problem, gamma: float | None = None, check: Callable[[], None] = lambda: None):
        self.problem, self.mdp, self.check = problem, problem.compile(), check
        if gamma is not None:
            self.mdp = dataclasses.replace(self.mdp, gamma=GAMMA.check(gamma))
        self._known: dict[Hashable, Any] = {}
        self._read: dict[Hashable, Any] = {}
        self._discounted: Task | None = None

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which must follow from the task and the key alone. Nobody may change it."""
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    def read(self, table: Hashable, work: Callable[[], T]) -> T:
        """The same for what a user's table means here. A blind run shares it, since the truth plays no part."""
        if table not in self._read:
            self._read[table] = work()
        return self._read[table]

    def discounted(self, gamma: float | None) -> "Task":
        """The same task with another γ, if one is given. The latest is kept, for the next run that asks."""
        if gamma in (None, self.mdp.gamma):
            return self
        other = self._discounted
        if other is None or other.mdp.gamma != gamma:
            other = self._discounted = Task(self.problem, gamma)
        other.check = self.check
        return other

    def behaving(self, given: Policy) -> "Task":
        """The same task, and all that it has worked out, with the behaviour policy that a setting gives."""
        behaviour = "behaviour" if given == "painted" else given
        if behaviour == self.behaviour:
            return self
        other = copy.copy(self)
        other.behaviour = behaviour
        return other

    def blinded(self) -> "Task":
        """The same task for a run that does not wait for the truth. What that works out is kept apart."""

        def made() -> Task:
            other = copy.copy(self)
            other.blind, other._known, other._discounted = True, {}, None
            return other

        return self.once("blinded", made)

    def starts(self, which: str | None) -> Starts:
        """Where episodes begin: 'anywhere', or else where the problem says."""
        anywhere = which == "anywhere"
        return (
            self.once("anywhere", lambda: Starts.of(np.flatnonzero(self.mdp.deciding))) if anywhere else self.mdp.starts
        )

    def policy(self, name: Policy) -> np.ndarray:
        """Chances [state, action] of the 'painted', 'uniform', 'optimal' or 'behaviour' policy, or of a table."""
        name = self.behaviour if name == "behaviour" else name
        if name == "optimal":
            return self.truth().find_policy(self.check)
        return self.once(("policy", name), lambda: self._chances(name))

    def _chances(self, name: Policy) -> np.ndarray:
        if isinstance(name, PolicyTable):
            return self.mdp.shown(name.chances(self.mdp), chances=True)
        own = None if name == "uniform" else self.problem.own_policy("policy" if name == "painted" else name)
        if own is not None:
            return self.mdp.shown(own, chances=True)  # arrows on an exit choose nothing
        mdp = self.mdp
        if not len(mdp.dynamics.choices):
            return np.full((mdp.states, len(mdp.actions)), 1 / len(mdp.actions))
        return exact.evenly(mdp.available | ~mdp.live[:, None])

    def chosen(self, name: Policy) -> np.ndarray:
        """The same policy as kernels take it."""
        name = self.behaviour if name == "behaviour" else name
        return self.once(("chosen", name), lambda: self.mdp.chosen(self.policy(name)))

    def truth(self, policy: Policy | None = None) -> exact.Solution:
        """The optimum, or the values of a policy."""
        return self.solve("optimal" if policy is None else POLICY.check(policy), self.check)

    def solve(self, name: Policy, check: Callable[[], None]) -> exact.Solution:
        """The same with a `check` of its own, for another thread."""
        mdp, best = self.mdp, name == "optimal"
        found: exact.Solution | str = self.once(
            ("truth", name),
            lambda: exact.solve(mdp, check=check) if best else exact.evaluate(mdp, self.policy(name), check=check),
        )
        if isinstance(found, str):
            raise Error(found)
        return found

    def lacks_truth(self, name: Policy, why: str) -> None:
        """Keep the reason why a solve has failed, so that it is not tried again."""
        self._known["truth", name] = why

    def knows_truth(self, name: Policy) -> bool:
        """Whether `truth` would answer, or refuse, at once."""
        return ("truth", name) in self._known
