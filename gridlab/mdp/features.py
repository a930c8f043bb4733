"""Features: for each state the few numbers x(s) that stand for it, so that a value can be w·x(s)."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error
from gridlab.jit import inline
from gridlab.mdp.arrays import numbers
from gridlab.mdp.dynamics import index

MOST_ENTRIES, MOST_FEATURES = 2**25, 2**20
_LARGEST = 1e12


class Features(NamedTuple):
    """Compressed rows, which hold no zeros. States in which no move begins have none, nor have the two extra ones."""

    first: np.ndarray  # uint32: state s has the entries from first[s] to first[s + 1]
    which: np.ndarray  # uint32 [entry]: the feature
    size: np.ndarray  # float64 [entry]
    total: int  # of features

    @classmethod
    def of(cls, matrix: Any, live: np.ndarray) -> "Features":
        """From a dense or sparse matrix [state, feature], of which only the live states' rows count."""
        from scipy import sparse

        rows = sparse.csr_array(matrix, dtype=float, copy=True)
        rows.sum_duplicates()
        rows.data[~live.repeat(np.diff(rows.indptr))] = 0
        rows.eliminate_zeros()
        check_features(rows.shape[1], rows.nnz)
        if not (abs(rows.data) <= _LARGEST).all():
            raise Error(f"A feature must be a number between −{_LARGEST:g} and {_LARGEST:g}.")
        first = np.pad(rows.indptr, (0, 2), "edge").astype(np.uint32)
        return cls(first, rows.indices.astype(np.uint32), rows.data, rows.shape[1])

    def matrix(self) -> Any:
        """Sparse, [state, feature]."""
        from scipy import sparse

        parts = self.size, self.which.view(np.int32), self.first[:-2].view(np.int32)
        return sparse.csr_array(parts, (len(self.first) - 3, self.total))

    def row(self, state: int) -> tuple[np.ndarray, np.ndarray]:
        """A state's active features, and their sizes."""
        own = slice(self.first[state], self.first[state + 1])
        return self.which[own], self.size[own]


class OwnFeatures(NamedTuple):
    """Those that a problem comes with."""

    matrix: np.ndarray  # [state, feature]
    weights: np.ndarray  # [feature], to start from

    @classmethod
    def checked(cls, matrix: Any, weights: Any, states: int) -> "OwnFeatures":
        matrix = numbers("features", matrix).copy()
        if matrix.ndim != 2 or len(matrix) != states:
            raise Error(f"features must have a row of numbers for each of the {states:,} states.")
        check_features(matrix.shape[1], matrix.size)
        weights = np.zeros(matrix.shape[1]) if weights is None else numbers("weights", weights).copy()
        if weights.shape != matrix.shape[1:]:
            raise Error(f"weights must have a number for each of the {matrix.shape[1]:,} features.")
        if not ((abs(matrix) <= _LARGEST).all() and (abs(weights) <= _LARGEST).all()):
            raise Error(f"Features and weights must be numbers between −{_LARGEST:g} and {_LARGEST:g}.")
        return cls(matrix, weights)


def check_features(features: int, entries: int) -> None:
    if not features:
        raise Error("There must be at least one feature.")
    if features > MOST_FEATURES:
        raise Error(f"That would be {features:,} features, and the limit is {MOST_FEATURES:,}.")
    if entries > MOST_ENTRIES:
        raise Error(f"The features of all states would be {entries:,} numbers, and the limit is {MOST_ENTRIES:,}.")


@inline
def active(x: Features, s: int) -> range:
    """The entries of a state."""
    return range(index(x.first[s]), index(x.first[s + 1]))


@inline
def _place(w: np.ndarray, feature: int, column: int) -> int:
    return feature if column < 0 else feature * w.shape[1] + column


@inline
def dot(x: Features, w: np.ndarray, s: int, column: int) -> float:
    """w·x(s), for one column of weights [feature, column]. With -1, for the only one, which spares a product."""
    total, flat = 0.0, w.flat
    for j in active(x, s):
        total += flat[_place(w, x.which[j], column)] * x.size[j]
    return total


@inline
def add(x: Features, w: np.ndarray, s: int, column: int, step: float) -> None:
    """w ← w + step·x(s)"""
    flat = w.flat
    for j in active(x, s):
        flat[_place(w, x.which[j], column)] += step * x.size[j]
