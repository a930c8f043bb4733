"""A policy's values from a linear solve."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.exact.choices import Choices, counting

_DENSE = 400
"""Up to this many nodes, a dense solve is quicker than importing SciPy."""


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
    from scipy.sparse.linalg import splu

    size = len(chain.reward)
    weights = chain.weight * (chain.to > 0), chain.to.astype(np.int32), chain.start.astype(np.int32)
    system = (sparse.eye_array(size, format="csr") - sparse.csr_array(weights, (size, size))).tocsc()
    return system, splu(system, "COLAMD", diag_pivot_thresh=0, relax=1, panel_size=4).solve
