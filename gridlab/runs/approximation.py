"""What there is to see of a run with features: each feature, the weights, the exact fits and the error's split."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.engine.features.fits import Split
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import AWAITED
from gridlab.errors import Error, counted
from gridlab.jit import pace
from gridlab.mdp.features import Features
from gridlab.runs.causes import size_of
from gridlab.wording import figure, lowered

FEATURE_VIEWS = {"features": "Features", "best-fit": "Best fit", "fixed-point": "Fixed point"}
FITS = {"best-fit": "best fit", "fixed-point": "TD's fixed point"}
_ONE_FEATURE = re.compile(r"feature-([1-9][0-9]{0,8})")


def tab_of(view: str) -> str:
    """A view like 'feature-3' is 'features', with one of them picked."""
    return "features" if isinstance(view, str) and _ONE_FEATURE.fullmatch(view) else view


def view_of(feature: int) -> str:
    return f"feature-{feature + 1}"


@dataclass(frozen=True, eq=False)
class _Judged:
    tables: dict[str, np.ndarray] = field(default_factory=dict)
    """The fits that there are, by their views."""
    errors: dict[str, float] = field(default_factory=dict)
    """How far each is from the truth."""
    split: Split | None = None
    no_fit: str = ""
    """Why one is missing."""
    diverges: bool = False

    @classmethod
    def of(cls, process: LinearLearner) -> "_Judged":
        if process.task.blind:
            return cls(no_fit=AWAITED)
        fits, split = process.fits_or_why, process.split()
        if isinstance(fits, str) or split is None:
            return cls(no_fit=str(fits))
        dust = 1e-9 * size_of(fits.truth[fits.distribution > 0])
        split = Split(*(0.0 if part <= dust else part for part in split))
        errors = {"best-fit": split.features}
        if fits.fixed_point is not None:
            gap = fits.distance(fits.fixed_point, fits.truth)
            errors["fixed-point"] = gap * (gap > dust)
        tables = {view: np.where(process.mdp.live, table, 0) for view, table in fits.views().items()}
        why = "No single fixed point is known for this run." if process.of_v else "A control method has no fixed point."
        return cls(tables, errors, split, why, fits.diverges and not process.algorithm.returns)


def _judged(name: str) -> Any:
    return property(lambda approximation: getattr(approximation.judged, name))


@dataclass(frozen=True, eq=False)
class Approximation:
    x: Features
    weights: np.ndarray
    name: Callable[[int], str] | None
    source: LinearLearner | _Judged
    """The fits are slow, so a copy of the learner stands in until they are read."""

    tables, errors, split, no_fit, diverges = map(_judged, ("tables", "errors", "split", "no_fit", "diverges"))

    @classmethod
    def of(cls, process: LinearLearner) -> "Approximation":
        own = process.basis.x, process.weights, process.basis.name
        if pace.watched:  # the window's thread will read them, and must not work them out
            return cls(*own, _Judged.of(process))
        (frozen := copy.copy(process)).restore(process.memory)
        return cls(*own, frozen)

    @cached_property
    def judged(self) -> _Judged:
        return self.source if isinstance(self.source, _Judged) else _Judged.of(self.source)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"name": None, "source": self.judged}

    def feature_in(self, view: str) -> int:
        """Unless the view names one, the first that any state has."""
        named = _ONE_FEATURE.fullmatch(view)
        return int(named[1]) - 1 if named else int(self.x.which.min(initial=self.x.total - 1))

    def largest(self, state: int) -> int | None:
        """The first of a state's largest features."""
        which, size = self.x.row(state)
        return int(which[abs(size).argmax()]) if len(which) else None

    def lack(self, view: str) -> str:
        """Why there is nothing to show in one of the views of features."""
        if view in FITS:
            return self.no_fit * (view not in self.tables)
        return f"This run has only {counted(self.x.total, 'feature')}." * (self.feature_in(view) >= self.x.total)

    def numbers(self, view: str) -> np.ndarray | None:
        """By state."""
        if self.lack(view) or view in FITS:
            return self.tables.get(view)
        x = self.x
        entries, table = np.flatnonzero(x.which == self.feature_in(view)), np.zeros(len(x.first) - 3)
        table[x.first.searchsorted(entries.astype(x.first.dtype), "right") - 1] = x.size[entries]
        return table

    def words(self, view: str) -> str:
        """What a view shows. For those of the estimates, how their error splits."""
        if tab_of(view) in FEATURE_VIEWS and (lack := self.lack(view)):
            return lack
        if tab_of(view) == "features":
            k = self.feature_in(view)
            name = self.name(k) if self.name else ""
            weight = f" Its weight w{lowered(k + 1)} is {figure(self.weights[k])}." if self.weights.ndim == 1 else ""
            return f"Feature {k + 1:,} of {self.x.total:,}{f': {name}' * bool(name)}.{weight}"
        if view == "best-fit":
            return f"The nearest to the truth that these features allow. It is off by {figure(self.errors[view])}."
        if view == "fixed-point":
            away = ", but TD is driven away from it" * self.diverges
            return f"Here TD's expected update is 0{away}. It is off by {figure(self.errors[view])}."
        if self.split is None:
            return self.no_fit
        error, beyond, unlearned = map(figure, self.split)
        return f"Error {self.weighing} {error}: beyond the features {beyond}, not learned {unlearned}."

    @property
    def weighing(self) -> str:
        return "by visits" if self.weights.ndim == 1 else "of Q"


def check_view(approximation: Approximation | None, view: str) -> None:
    """Refuse a picture that would be empty."""
    if tab_of(view) not in FEATURE_VIEWS:
        return
    if (
        lack := approximation.lack(view)
        if approximation
        else f"The view {view} is for a run whose values have features."
    ):
        raise Error(lack)
