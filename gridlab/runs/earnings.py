"""What an actor's policy truly earns as it learns. Each point is an exact solve, so they thin out as a run goes on."""

import math
from typing import NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.kinds import key_of
from gridlab.engine.process import Process

MOST_WATCHED = 50_000
"""The states up to which a run that someone watches solves for them as it goes."""
_STATES_AN_EPISODE = 250
_MOST_SEARCHED = 1000


class Earnings:
    """Among few states each of the first `dense` episodes has a point. Later gaps grow with the episodes so far."""

    def __init__(self, process: Process, dense: int) -> None:
        self._dense, self._least = dense, max(process.mdp.states // _STATES_AN_EPISODE, 1)
        self._points = {0: process.policy_value()}
        best_alike(process)  # now, so that no frame waits for it
        self.due = self._least
        """The next episode that gets a point."""

    def note(self, process: Process, episode: int) -> None:
        if episode >= self.due:
            self._plan(episode)  # first, since the solve may be broken off
            self._points[episode] = process.policy_value()

    def truncate(self, episode: int) -> None:
        self._points = {at: value for at, value in self._points.items() if at <= episode}
        self._plan(max(self._points))

    def _plan(self, latest: int) -> None:
        self.due = latest + max(self._least, 1 if latest < self._dense else latest // 50)

    def until(self, episode: int) -> dict[int, float]:
        return {at: value for at, value in self._points.items() if at <= episode}


class BestAlike(NamedTuple):
    """The best policy that acts alike in all states."""

    value: float
    chance: float
    """Of the second action."""


def best_alike(process: Process) -> BestAlike | None:
    """If an actor has two actions, and features that tell no states apart. Then one chance is all it can choose."""
    mdp = process.mdp
    if not isinstance(process, ActorLearner) or process.tabular or len(mdp.actions) != 2 or mdp.states > _MOST_SEARCHED:
        return None
    key = "best alike", key_of(process.settings), process.settings["starts"]
    return process.task.once(key, lambda: _searched(process))


def _searched(process: ActorLearner) -> BestAlike | None:
    from scipy.optimize import minimize_scalar

    mdp = process.mdp
    X = process.x.matrix()[mdp.deciding]
    if X.shape[0] < 2 or not X.nnz or (X[1:] != X[:-1]).nnz or not mdp.available[mdp.deciding].all():
        return None

    def loss(chance: float) -> float:
        value = exact.earned(mdp, np.tile([1 - chance, chance], (mdp.states, 1)), process.starts, process.task.check)
        return math.inf if math.isnan(value) else -value

    coarse = min(np.linspace(0, 1, 21), key=loss)
    if not math.isfinite(loss(coarse)):
        return None
    with np.errstate(all="ignore"):
        fine = minimize_scalar(loss, bounds=(max(coarse - 0.05, 0), min(coarse + 0.05, 1)), options={"xatol": 1e-7}).x
    best = float(min(coarse, fine, key=loss))
    return BestAlike(-loss(best), best)
