"""An assignment: what is asked of each student, and what it is worth."""

import math
from dataclasses import dataclass
from typing import Any

from gridlab.classroom.checking import SECONDS, check_file, checked_request
from gridlab.classroom.fairness import require_fair
from gridlab.classroom.verdict import Verdict
from gridlab.errors import Error, listing
from gridlab.experiments.setup import Setup
from gridlab.experiments.setup_file import read_setup
from gridlab.experiments.terms import Terms


@dataclass(frozen=True)
class Assignment:
    """If the terms name no algorithm, each one that a student has written is worth a point."""

    terms: Terms
    function: str | None = None
    seconds: float = SECONDS

    @classmethod
    def of(
        cls, source: Any = None, algorithm: Any = None, function: str | None = None, seconds: float = SECONDS
    ) -> "Assignment":
        """From a set-up or its file, or else from the names of algorithms. What is wrong with it is no student's fault,
        so it is refused here.
        """
        if source is not None and algorithm:
            raise Error("An assignment names its own algorithms. Give an assignment or an algorithm, not both.")
        if source is None:
            terms = Terms(dict.fromkeys(checked_request(algorithm, seconds), 1.0))
        else:
            terms = (source if isinstance(source, Setup) else read_setup(source, assignment=True)).terms()
            checked_request([*terms.points], seconds)
        for world in terms.worlds:
            require_fair(world, [*terms.points])
        if function and len(terms.points) > 1:
            raise Error("One function cannot be several algorithms. Leave out its name, or ask for one algorithm.")
        return cls(terms, function, seconds)

    def check(self, path: str) -> Verdict:
        asked, terms = [*self.terms.points], self.terms
        return check_file(
            path, self.seconds, algorithm=asked, function=self.function, worlds=terms.worlds, cuts=terms.cuts
        )

    def worth(self, algorithm: str) -> float:
        return added([self.terms.points.get(algorithm, 1), *self.terms.world_points])

    def earned(self, algorithm: str, part: Verdict) -> float:
        if part.passed:
            return self.worth(algorithm)
        worlds = list(zip(self.terms.world_points, self._right(part), strict=True))
        whole = part.core and all(right for points, right in worlds if not points)
        return added([self.terms.points.get(algorithm, 1) * whole, *(points * right for points, right in worlds)])

    def account(self, part: Verdict) -> str:
        """A sentence that says where a failing function's points come from."""
        pairs = zip(self.terms.worlds, self._right(part), strict=True)
        right = ["GridLab's own worlds"] * part.core + [f"“{world.name}”" for world, ok in pairs if ok]
        return f"It is right on {listing(right, most=60)}." if right and not part.passed else ""

    def _right(self, part: Verdict) -> tuple[bool, ...]:
        """A function that could not be tried has no result on any world."""
        return part.worlds or (False,) * len(self.terms.worlds)


def added(points: list[float]) -> float:
    """0.1 and 0.2 points make 0.3."""
    return round(math.fsum(points), 9)
