"""Policy improvement on the solver's own form. A policy is the choice that each node has picked."""

import numpy as np

from gridlab.exact.choices import Choices, links, only, worth
from gridlab.exact.graph import FAR, distances, reverse
from gridlab.exact.loops import Check
from gridlab.jit import inline, kernel


def onward(c: Choices) -> np.ndarray:
    """The policy with the best chance of moving to an earlier node. It finishes, thanks to the order of the nodes."""
    picked = c.first[:-1].copy()
    _onward(c, picked)
    return picked


def improved(c: Choices, values: np.ndarray, picked: np.ndarray, margin: float, least: float = 0.0) -> np.ndarray:
    """A greedy policy that keeps each choice unless another is better by `margin` times its size, plus `least`."""
    picked = picked.copy()
    _improve(c, values, picked, margin, least)
    return picked


def unfinished(c: Choices, picked: np.ndarray) -> np.ndarray:
    """A mask of the nodes from which a policy never reaches the end."""
    return distances(reverse(links(only(c, picked))), np.arange(len(picked)) == 0) == FAR


def finishing(c: Choices, values: np.ndarray, picked: np.ndarray, margin: float, check: Check) -> np.ndarray:
    """Improve a policy that finishes into another that does, although a loop that breaks even may look as good."""
    better = improved(c, values, picked, margin)
    stuck = unfinished(c, better)
    while stuck.any() and _find_exits(c, values, better, stuck, margin):
        check()
    return np.where(stuck, picked, better)


@kernel
def _onward(c: Choices, picked: np.ndarray) -> None:
    for i in range(len(picked)):
        most = 0.0
        for choice in range(c.first[i], c.first[i + 1]):
            chance = 0.0
            for entry in range(c.start[choice], c.start[choice + 1]):
                chance += c.weight[entry] * (c.to[entry] < i)
            if chance > most:
                picked[i], most = choice, chance


@kernel
def _improve(c: Choices, V: np.ndarray, picked: np.ndarray, margin: float, least: float) -> None:
    for i in range(len(picked)):
        needed = worth(c, picked[i], V) + margin * _size(c, picked[i], V) + least
        for choice in range(c.first[i], c.first[i + 1]):
            value = worth(c, choice, V)
            if value > needed and value - margin * _size(c, choice, V) > needed:
                picked[i], needed = choice, value


@kernel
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
