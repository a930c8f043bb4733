"""What there is to show and say of a run with an actor."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.charts import Chart, Series
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.process import Moment
from gridlab.runs.earnings import Earnings, best_alike
from gridlab.runs.run import Run
from gridlab.wording import figure

BEST_ALIKE = "best for its features"


class Earned(NamedTuple):
    """The policy's true value after some of the episodes, and what to compare it with."""

    episodes: np.ndarray
    values: np.ndarray
    levels: dict[str, float]

    @classmethod
    def of(cls, run: Run) -> "Earned | None":
        """None unless the run has measured it."""
        if run.earnings is None:
            return None
        process, points = run.process, run.earnings.until(run.now.iteration)
        if run.stopped and not process.moves:
            points.setdefault(run.now.iteration, run.policy_value())
        levels = {"optimum": process.starts.mean(process.truth)}
        if (alike := best_alike(process)) and not math.isclose(alike.value, levels["optimum"], rel_tol=1e-6):
            levels[BEST_ALIKE] = alike.value
        return cls(np.array([*points]), np.array([*points.values()]), levels)

    @classmethod
    def retraced(cls, run: Run) -> "Earned":
        """By a twin that goes over the run's past."""
        twin = run.twin()
        twin.earnings = Earnings(twin.process, dense=1000)
        twin.advance(Moment(step=run.now.step))
        earned = cls.of(twin)
        assert earned is not None
        return earned

    def at(self, episodes: np.ndarray) -> np.ndarray:
        """NaN after those that have no point."""
        places = self.episodes.searchsorted(episodes).clip(max=len(self.episodes) - 1)
        return np.where(self.episodes[places] == episodes, self.values[places], np.nan)


def earnings_chart(runs: Sequence[tuple[str, Earned | None]]) -> Chart:
    """Of the runs that have such a curve, by their labels."""
    lines = (Series(label, it.episodes, it.values, look=look) for look, (label, it) in enumerate(runs) if it)
    levels = {name: level for _, it in runs if it for name, level in it.levels.items() if math.isfinite(level)}
    return Chart("", "episode", "policy's true value", tuple(lines), tuple(levels.items()))


def about_actor(run: Run) -> str:
    process = run.process
    if not isinstance(process, ActorLearner):
        return ""
    sentences = ["Without a baseline it learns no values, only a policy."] * (not process.has_critic)
    if alike := best_alike(process):
        now = process.own_policy()[process.mdp.deciding][0, 1]
        sentences.append(
            f"Its features make it act alike in every {process.mdp.space.noun}, and the best such policy earns "
            f"{figure(alike.value)}: it takes {process.mdp.actions[1]} with chance {figure(alike.chance)}, "
            f"and the actor with {figure(now)}."
        )
    return " ".join(sentences)
