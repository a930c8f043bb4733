"""The two halves of policy iteration, on the solver's own form. A policy is the choice that each node has picked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.exact.choices import Choices, links, only, worth
from gridlab.exact.graph import FAR, distances, reverse
from gridlab.jit import hot_kernel, inline

_DENSE = 400
"""Up to this many nodes, a dense solve is quicker than importing SciPy."""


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


def finishing(c: Choices, values: np.ndarray, picked: np.ndarray, margin: float) -> np.ndarray:
    """Improve a policy that finishes into another that does, although a loop that breaks even may look as good."""
    better = improved(c, values, picked, margin)
    stuck = unfinished(c, better)
    while stuck.any() and _find_exits(c, values, better, stuck, margin):
        pass
    return np.where(stuck, picked, better)


def solve_linear(chain: Choices) -> tuple[np.ndarray, np.ndarray]:
    """The values and the expected, discounted numbers of moves, where each node has one choice. NaN if singular."""
    size = len(chain.reward)
    known = np.stack([chain.reward, np.minimum(np.arange(size), 1.0)], axis=1)
    try:
        system, solve = (_dense if size <= _DENSE else _sparse)(chain)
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
        needed = worth(c, picked[i], V) + margin * _size(c, picked[i], V)
        for choice in range(c.first[i], c.first[i + 1]):
            value = worth(c, choice, V)
            if value > needed:
                picked[i], needed = choice, value


@hot_kernel
def _find_exits(c: Choices, V: np.ndarray, picked: np.ndarray, stuck: np.ndarray, margin: float) -> bool:
    """Free the stuck nodes that have an equally good choice with a chance of a free node. Say whether any had."""
    found = False
    for i in range(len(picked)):
        if stuck[i]:
            needed = worth(c, picked[i], V) - 2 * margin * _size(c, picked[i], V)
            for choice in range(c.first[i], c.first[i + 1]):
                for entry in range(c.start[choice], c.start[choice + 1]):
                    if stuck[i] and not stuck[c.to[entry]] and worth(c, choice, V) >= needed:
                        picked[i], stuck[i], found = choice, False, True
    return found


@inline
def _size(c: Choices, choice: int, V: np.ndarray) -> float:
    """The size of the terms in a choice's worth, which its rounding error follows."""
    size = abs(c.reward[choice])
    for entry in range(c.start[choice], c.start[choice + 1]):
        size += c.weight[entry] * abs(V[c.to[entry]])
    return size
