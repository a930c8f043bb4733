"""A policy's values from a linear solve."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.exact.choices import Choices, counting

_DENSE = 400
"""Up to this many nodes, a dense solve is quicker than importing SciPy."""
_FAR_SHARE, _MOST_ITERATIONS = 0.02, 1000


def solve_linear(chain: Choices) -> tuple[np.ndarray, np.ndarray]:
    """The values and the expected, discounted numbers of moves, where each node has one choice. NaN if singular."""
    known = np.stack([chain.reward, counting(chain).reward], axis=1)
    try:
        system, solve = (_dense if len(known) <= _DENSE else _sparse)(chain)
        found = solve(known)
        found += solve(known - system @ found)
    except (RuntimeError, np.linalg.LinAlgError):
        found = np.full_like(known, np.nan)
    found[0] = 0
    return found[:, 0].copy(), found[:, 1].copy()


def _dense(chain: Choices) -> tuple[Any, Callable[[np.ndarray], np.ndarray]]:
    system = np.eye(len(chain.reward))
    np.subtract.at(system, (np.repeat(np.arange(len(system)), np.diff(chain.start)), chain.to), chain.weight)
    system[1:, 0] = 0
    # The transpose is dominant by columns, so that inverting it swaps no rows, and tiny values keep their digits.
    return system, np.linalg.inv(system.T).T.dot


def _sparse(chain: Choices) -> tuple[Any, Callable[[np.ndarray], np.ndarray]]:
    from scipy import sparse
    from scipy.sparse.linalg import bicgstab, splu

    size = len(chain.reward)
    weights = chain.weight * (chain.to > 0), chain.to.astype(np.int32), chain.start.astype(np.int32)
    system = (sparse.eye_array(size, format="csr") - sparse.csr_array(weights, (size, size))).tocsc()
    factored = functools.cache(lambda: splu(system, "COLAMD", diag_pivot_thresh=0, relax=1, panel_size=4))

    def solve(known: np.ndarray) -> np.ndarray:
        """Where moves lead far and wide, LU would fill in and take cubic time, but an iteration is done soon."""
        sample = np.arange(0, len(chain.to), len(chain.to) // 4096 + 1)
        reach = np.abs(chain.to[sample] - (chain.start.searchsorted(sample, "right") - 1))[chain.to[sample] > 0]
        if np.count_nonzero(reach > max(8 * size**0.5, _DENSE)) > _FAR_SHARE * len(reach):
            scales = np.abs(known).max(0) + 1e-300  # its test for a breakdown is not relative
            tries = [bicgstab(system, column, rtol=1e-9, maxiter=_MOST_ITERATIONS) for column in (known / scales).T]
            found = np.column_stack([column for column, _ in tries])
            if np.abs(system @ found - known / scales).max() < 1e-5:
                return found * scales
        return factored().solve(known)

    return system, solve
