"""All that a reader may see of an algorithm at work, and how far that is from the truth."""

from dataclasses import dataclass, field

import numpy as np

from gridlab.jit import kernel

TIE = 1e-12
"""To a learner, an action ties with the best one if it falls short by at most this share of the best value's size."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimates:
    """Tables are by state. Any may be missing."""

    values: np.ndarray | None = None
    q: np.ndarray | None = None
    best: np.ndarray | None = None
    """The actions to show. Those with a chance in `policy` are taken; the others only tie with them."""
    policy: np.ndarray | None = None
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    """Such as 'visits' and 'traces'."""


@kernel
def error_of(V: np.ndarray, truth: np.ndarray, counted: np.ndarray) -> tuple[float, float, int]:
    largest, worst, count, squares = -1.0, -1, 0, 0.0
    for s in range(len(counted)):
        gap = abs(V[s] - truth[s])
        gap = gap if counted[s] else 0.0
        count, squares = count + counted[s], squares + gap * gap
        if not gap <= largest and counted[s] and not np.isnan(largest):
            largest, worst = gap, s
    if worst < 0:
        return np.nan, np.nan, worst
    if not 0 < largest < np.inf:
        return largest, largest, worst
    if 1e-140 < largest < 1e140:
        return np.sqrt(squares / count), largest, worst
    squares = 0.0  # they have overflowed or underflowed, so sum them again in units of the largest
    for s in range(len(counted)):
        squares += ((V[s] - truth[s]) / largest) ** 2 if counted[s] else 0.0
    return largest * np.sqrt(squares / count), largest, worst
