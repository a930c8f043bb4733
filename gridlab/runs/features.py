"""What there is to say of a run with features: how its error splits, and why its weights grow."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab.engine.actor.learner import PolicyGradient, shares_features
from gridlab.engine.features.kinds import FEATURES
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import Algorithm
from gridlab.engine.settings import ALPHA
from gridlab.runs.causes import Cure, Diagnosis, size_of
from gridlab.runs.run import Run
from gridlab.wording import figure

ACTOR_ONLY = "Only the actor has features here, so there is no V with weights or fits."
_TABLE = Cure("Use a table", {"features": "table"})


def has_features(algorithm: Algorithm, given: Mapping[str, Any], problem: Any) -> bool:
    """Whether such a run would, before it is made."""
    kind = given.get(FEATURES.name) or getattr(problem, "features", None) or "table"
    return any(one.name == FEATURES.name for one in algorithm.settings) and not (
        isinstance(kind, str) and kind == "table"
    )


def values_have_features(algorithm: Algorithm, given: Mapping[str, Any], problem: Any) -> bool:
    """An actor may have features while its critic is a table, or missing."""
    return has_features(algorithm, given, problem) and (
        not isinstance(algorithm, PolicyGradient) or shares_features(given)
    )


def split_error(run: Run) -> str:
    process = run.process
    if not isinstance(process, LinearLearner) or not (fits := process.fits) or not (split := process.split()):
        return ""
    dust = 1e-9 * size_of(fits.truth[fits.distribution > 0])
    error, beyond, unlearned = (figure(part * (part > dust)) for part in split)
    text = f"Weighted by visits it is {error}" if process.of_v else f"Over all action values it is {error}"
    text += f": the best fit of these features is off by {beyond}, and the estimate is {unlearned} from that fit."
    if fits.fixed_point is not None and not process.algorithm.returns and not fits.diverges:
        gap = fits.distance(fits.fixed_point, fits.truth)
        text += f" TD's fixed point is off by {figure(gap)}." * (gap > split.features + dust)
    return text


def expected_divergence(process: LinearLearner) -> Diagnosis | None:
    """It is the lesson of such a problem, and no fault. The cause is measured on the expected update."""
    may = process.off_policy or process.settings["max_episode_steps"]
    if not may or process.algorithm.returns or not (fits := process.fits) or not fits.diverges:
        return None
    text = "The weights diverge here, however small α is. That is the deadly triad, and no fault: shared features, "
    visits = "off-policy updates" if process.off_policy else "cuts that put the visits off the policy's own"
    return Diagnosis(
        f"{text}bootstrapping and {visits}. Without any one of the three it is stable.", None, _TABLE, lesson=True
    )


def growing(process: LinearLearner) -> Diagnosis | None:
    """Why the estimates have grown far beyond the truth, unless that was expected."""
    if expected_divergence(process):
        return None
    text = f"The weights {'overflowed' if process.overflowed else 'have grown far beyond the true values'}"
    X, alpha = process.basis.x.matrix(), process.settings[ALPHA]
    longest = float(np.max(X.multiply(X).sum(1)))
    if isinstance(alpha, float) and alpha * longest > 2:
        cure = Cure("Use a smaller α", {"alpha": float(f"{0.1 / longest:.0e}")})
        return Diagnosis(
            f"{text}: a step goes up to α·x·x = {figure(alpha * longest)} times as far as its target.", None, cure
        )
    return Diagnosis(
        f"{text}. With shared features, a method that bootstraps has no guarantee against that.", None, _TABLE
    )
