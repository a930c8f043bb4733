"""A learner with an actor. Its critic is a table, or has features, or is missing."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.actor.policy import ACTING, STRIDE, Actor, tabulate_chances
from gridlab.engine.actor.settings import BASELINE, BETA, CRITIC, FIRST_POLICY
from gridlab.engine.agent import Agent
from gridlab.engine.estimates import Estimates
from gridlab.engine.features.agent import LinearAgent
from gridlab.engine.features.kinds import FEATURES, Basis, basis_of
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner, Learning
from gridlab.engine.process import Memory
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.exact.fits import nearest_weights
from gridlab.mdp.features import Features
from gridlab.setting import Settings

LEAST_CHANCE = 0.01
"""What stands for a chance of 0 in a first policy, since no preference gives that."""

TableAgent = NamedTuple("TableAgent", [*Agent.__annotations__.items(), ("actor", Actor)])  # type: ignore[misc]
FeatureAgent = NamedTuple("FeatureAgent", [*LinearAgent.__annotations__.items(), ("actor", Actor)])  # type: ignore[misc]


@dataclass(frozen=True, kw_only=True)
class PolicyGradient(Learning):
    estimates: tuple[str, ...] = ("values", "policy")
    reach: float
    """With β on auto, the most that one update moves a preference."""

    def begin(self, task: Task, settings: Settings) -> Learner:
        if settings.maybe(BASELINE) == "none":
            return LoneActor(self, task, settings)
        linear = shares_features(settings) and basis_of(task, settings)
        return (LinearActor if linear else ActorLearner)(self, task, settings)


def shares_features(given: Mapping[str, Any]) -> bool:
    """Whether there is a critic that has the actor's features, if that has any."""
    critic = given.get(CRITIC.name) or ("table" if given.get(FEATURES.name) is None else "features")
    return critic == "features" and given.get(BASELINE.name) != "none"


class ActorLearner(Learner):
    algorithm: PolicyGradient
    has_critic = True
    _handed: Any = TableAgent

    def __init__(self, algorithm: PolicyGradient, task: Task, settings: Settings) -> None:
        super().__init__(algorithm, task, settings)
        self._hooks += ACTING
        self._kernel = algorithm.kernel.using(self._hooks)

    def attach(self, task: Task) -> None:
        basis = basis_of(task, self.settings)
        x = basis.x if basis else _one_each(task.mdp.states)
        if hasattr(self, "x") and (x.total, basis is None) != (self.x.total, self.tabular):
            raise Error("A run cannot go on with other features. Start a new one.")
        super().attach(task)
        self.x: Features = x
        self.tabular: bool = basis is None
        self.feature_name = (basis or Basis(x)).name

    def remember(self) -> Memory:
        memory, beta = super().remember(), self.settings[BETA]
        del memory["policy"], memory["uniform"]  # its chances are worked out when they are needed
        stride = np.array([(-1, 0 if beta == "auto" else beta, self.reach, 0, 1)], STRIDE)
        return memory | {"theta": self._first_theta(), "chances": np.zeros(len(self.mdp.actions)), "stride": stride}

    def _first_theta(self) -> np.ndarray:
        """The weights whose preferences come nearest to the logarithms of the first policy."""
        mdp, first = self.mdp, self.settings[FIRST_POLICY]
        theta, has = np.zeros((self.x.total, len(mdp.actions))), mdp.available & mdp.deciding[:, None]
        if first is None and mdp.features is not None and self.task.policy("painted")[has].all():
            first = "painted"
        if first == "painted":
            chances, X = self.task.policy("painted"), self.x.matrix()
            h = np.log(np.where(chances > 0, chances, LEAST_CHANCE)) * has
            h -= h.sum(1, keepdims=True) / np.maximum(has.sum(1, keepdims=True), 1)
            for a in np.flatnonzero(has.any(0)):
                theta[:, a] = nearest_weights(X[has[:, a]], h[has[:, a], a])
        return theta

    def adapt(self) -> None:
        self.memory["stride"]["held"] = -1
        super().adapt()

    def _actor(self) -> Actor:
        return Actor(self.x, self.memory["theta"], self.memory["chances"], self.memory["stride"][0])

    def _agent(self) -> Any:
        return self._handed(*super()._agent(), self._actor())

    # Looking

    @property
    def reach(self) -> float:
        """Returns without a baseline are noisier, and call for shorter steps."""
        return self.algorithm.reach / (1 if self.has_critic else 3)

    def own_policy(self) -> np.ndarray:
        policy = self.task.chosen("uniform").copy()
        tabulate_chances(policy, self.mdp.live, self._actor(), self.mdp.dynamics)
        return self.mdp.shown(policy, chances=True)

    @property
    def theta(self) -> np.ndarray:
        """A copy: [feature, action]. In a table each state is a feature."""
        return self.memory["theta"].copy()

    def preferences(self) -> np.ndarray:
        """[state, action]"""
        return self.mdp.shown(self.theta if self.tabular else self.x.matrix() @ self.memory["theta"])

    def moved_by_cuts(self) -> None:
        """A cut's error acts on the policy too, so it cannot be followed."""


class LinearActor(ActorLearner, LinearLearner):
    _handed = FeatureAgent


class LoneActor(ActorLearner):
    """Without a critic it has no values, and so no error."""

    has_critic = False

    def attach(self, task: Task) -> None:
        super().attach(task)
        truth, weight, scale = self._judged
        self.counted, self._judged = np.zeros_like(self.counted), [truth, np.zeros_like(weight), scale]

    @property
    def values(self) -> np.ndarray:
        return np.full(self.mdp.states, np.nan)

    def estimates(self, actions: bool = True) -> Estimates:
        return replace(super().estimates(actions), values=None)


@functools.lru_cache(1)
def _one_each(states: int) -> Features:
    """Walls and terminals have one too, so that what a state has learned outlasts an edit."""
    first = np.arange(states + 3, dtype=np.uint32).clip(0, states)
    return Features(first, np.arange(states, dtype=np.uint32), np.ones(states), states)
