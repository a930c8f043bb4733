"""The two halves of policy iteration, on the solver's own form. A policy is the choice that each node has picked."""

import numpy as np

from gridlab.exact.choices import Choices, links, only, worth
from gridlab.exact.graph import FAR, distances, reverse
from gridlab.jit import hot_kernel


def onward(c: Choices) -> np.ndarray:
    """The policy with the best chance of moving to an earlier node. It finishes, thanks to the order of the nodes."""
    picked = c.first[:-1].copy()
    _onward(c, picked)
    return picked


def improved(c: Choices, values: np.ndarray, picked: np.ndarray, margin: float) -> np.ndarray:
    """A greedy policy that keeps each choice unless another is better by more than `margin` times its size."""
    picked = picked.copy()
    _improve(c, values, picked, margin)
    return picked


def unfinished(c: Choices, picked: np.ndarray) -> np.ndarray:
    """A mask of the nodes from which a policy never reaches the end."""
    return distances(reverse(links(only(c, picked))), np.arange(len(picked)) == 0) == FAR


def solve_linear(chain: Choices) -> tuple[np.ndarray, np.ndarray]:
    """The values and the expected, discounted numbers of moves, where each node has one choice. NaN if singular."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    size = len(chain.reward)
    weights = sparse.csr_array((chain.weight, chain.to.astype(np.int32), chain.start.astype(np.int32)), (size, size))
    system = (sparse.eye_array(size, format="csr") - weights)[1:, 1:].tocsc()
    known = np.stack([chain.reward[1:], np.ones(size - 1)], axis=1)
    found = np.zeros((2, size))
    try:
        # The diagonal dominates, so it needs no pivoting, and tiny values keep their digits.
        factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:
        found[:, 1:] = np.nan
    else:
        first = factors.solve(known)
        found[:, 1:] = (first + factors.solve(known - system @ first)).T
    return found[0], found[1]


@hot_kernel
def _onward(c: Choices, picked: np.ndarray) -> None:
    for i in range(len(picked)):
        most = 0.0
        for choice in range(c.first[i], c.first[i + 1]):
            chance = 0.0
            for entry in range(c.start[choice], c.start[choice + 1]):
                chance += c.weight[entry] * (c.to[entry] < i)
            if chance > most:
                picked[i], most = choice, chance


@hot_kernel
def _improve(c: Choices, V: np.ndarray, picked: np.ndarray, margin: float) -> None:
    for i in range(len(picked)):
        needed = worth(c, picked[i], V) + margin * (abs(V[i]) + abs(c.reward[picked[i]]))
        for choice in range(c.first[i], c.first[i + 1]):
            value = worth(c, choice, V)
            if value > needed:
                picked[i], needed = choice, value
