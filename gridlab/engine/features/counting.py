"""What the step size 1/n means with features: n is the number of updates so far for each weight.

Features that overlap, directly or through others, are a family and count together, so that a step stays along the
gradient. A block is a family by itself, and its weight is the running mean of its targets.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlab.jit import inline
from gridlab.mdp.dynamics import extended
from gridlab.mdp.features import Features


class Counting(NamedTuple):
    """By state. Empty if α is a number."""

    family: np.ndarray  # the first feature of its family
    length: np.ndarray  # x·x
    share: np.ndarray  # x·x over the size of the family


NO_COUNTING = Counting(np.empty(0, np.uint32), np.empty(0), np.empty(0))


def families(x: Features) -> np.ndarray:
    """For each feature, the first of its family."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    leaders = x.which[x.first[:-1].repeat(np.diff(x.first))]
    links = sparse.coo_array((np.ones(len(leaders), bool), (leaders, x.which)), (x.total, x.total))
    labels = connected_components(links, directed=False)[1]
    return np.unique(labels, return_index=True)[1][labels]


def counting(x: Features) -> Counting:
    X, of_features = x.matrix(), families(x)
    family = of_features[np.append(x.which, 0)[x.first[:-1]]]
    length = extended(X.multiply(X).sum(1))
    return Counting(family.astype(np.uint32), length, length / np.bincount(of_features)[family])


@inline
def counted_step(counting: Counting, seen: np.ndarray, s: int, column: int, power: float) -> float:
    """Updates count by x·x, so that the features' scale does not matter, and no step overshoots its target."""
    n = seen[counting.family[s], column] + counting.length[s]
    seen[counting.family[s], column] += counting.share[s]
    return 1 / max(n if power == 1 else math.pow(n, power), counting.length[s]) if n else 0.0
