"""What a run's features allow at best, and where TD heads with them. They judge the run, and never help it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gridlab.engine.features.counting import families
from gridlab.errors import Error
from gridlab.exact.fits import MOST_STATES, Chain, ExpectedUpdate, Span, distribution
from gridlab.exact.loops import Check
from gridlab.mdp.dynamics import Starts
from gridlab.mdp.features import Features
from gridlab.mdp.model import MDP


class Split(NamedTuple):
    """Root mean squares under μ. The squares of the two parts add up to that of the error."""

    error: float
    features: float
    """From the best fit to the truth: what the features cannot say."""
    unlearned: float
    """From the estimate to the best fit."""


@dataclass(frozen=True, eq=False)
class Fits:
    """Tables are by state or, for a control method, by state and action. They are NaN where μ is 0."""

    distribution: np.ndarray = field(repr=False)
    truth: np.ndarray = field(repr=False)
    best: np.ndarray = field(repr=False)
    fixed_point: np.ndarray | None = field(default=None, repr=False)
    diverges: bool = False
    update: ExpectedUpdate | None = field(default=None, repr=False)

    @np.errstate(all="ignore")
    def distance(self, one: np.ndarray, other: np.ndarray) -> float:
        seen = self.distribution > 0
        gap = (one - other)[seen]
        largest = float(np.abs(gap).max(initial=0))
        return largest * float(np.sqrt(self.distribution[seen] @ (gap / largest) ** 2)) if largest else 0.0

    def split(self, estimates: np.ndarray) -> Split:
        pairs = (estimates, self.truth), (self.best, self.truth), (estimates, self.best)
        return Split(*(self.distance(*pair) for pair in pairs))

    def views(self) -> dict[str, np.ndarray]:
        """By state."""
        best = self.best if self.best.ndim == 1 else np.fmax.reduce(self.best, 1)
        return {"best-fit": best} | ({} if self.fixed_point is None else {"fixed-point": self.fixed_point})


class Course(NamedTuple):
    """What decides where a prediction method heads."""

    target: np.ndarray
    behaviour: np.ndarray
    starts: Starts
    cut: int | None
    n: int
    by_count: bool


def of_prediction(mdp: MDP, x: Features, truth: np.ndarray, course: Course, check: Check) -> Fits:
    _check_size(mdp)
    on_policy = np.array_equal(course.target, course.behaviour)
    chain = Chain.of(mdp, course.target)
    mu = distribution(mdp, chain if on_policy else Chain.of(mdp, course.behaviour), course.starts, course.cut)
    check()
    span = Span(x.matrix(), mu)
    tables = mu, truth, span.values(span.best_fit(truth))
    if course.cut and course.n > 1:  # near a cut its targets are shorter
        return Fits(*tables)
    try:
        update = ExpectedUpdate.of(span, chain, mdp.gamma, course.n, check)
    except Error:
        return Fits(*tables)
    w = update.fixed_point(span)
    # A cut can leave states that targets read and no update reaches. Then the fixed point depends on the start.
    open_ended = bool(((mu > 0) & (chain.ahead((mdp.live & (mu == 0))[:, None] * 1.0)[:, 0] > 1e-9)).any())
    fixed = None if w is None or (open_ended and course.cut) else span.values(w)
    if on_policy and not course.cut:  # then TD is known to be stable
        return Fits(*tables, fixed, False, update)
    pace = np.ones(x.total)
    if course.by_count:
        family = families(x)
        pace = np.bincount(family)[family] / np.maximum(np.bincount(family, span.squares)[family], 1e-300)
    return Fits(*tables, fixed, update.diverges(span, pace), update)


def of_control(mdp: MDP, x: Features, q: np.ndarray, counted: np.ndarray, check: Check) -> Fits:
    """Its visits change as it learns, so all action values that count weigh the same."""
    _check_size(mdp)
    X = x.matrix()
    has = counted[:, None] & mdp.available & np.isfinite(q)
    mu, spans, best = has / max(has.sum(), 1), dict[bytes, Span](), np.empty(q.shape)
    for a in range(q.shape[1]):
        check()
        if (key := has[:, a].tobytes()) not in spans:
            spans = {key: Span(X, mu[:, a])}
        best[:, a] = spans[key].values(spans[key].best_fit(q[:, a]))
    return Fits(mu, q, best)


def _check_size(mdp: MDP) -> None:
    if mdp.states > MOST_STATES:
        raise Error(f"The exact fits are worked out for up to {MOST_STATES:,} states, not {mdp.states:,}.")
