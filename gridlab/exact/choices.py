"""The solver's own form of a problem: v(i) = max over i's choices of [reward + Σ weight × v(to)].

Its *nodes* are the states in solving order, so that neighbours in time are neighbours in memory. Node 0 is the end,
worth 0. The discount is part of the weights. A choice that may come straight back is taken until it does not, which has
a closed form. "Back to a start" is a node with one undiscounted choice.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.graph import Graph
from gridlab.jit import hot_kernel, inline
from gridlab.mdp.model import Dynamics


class Choices(NamedTuple):
    """Node i has the choices first[i] to first[i + 1], and choice c has the entries start[c] to start[c + 1]."""

    first: np.ndarray  # uint32 [node + 1]
    start: np.ndarray  # uint32 [choice + 1]
    reward: np.ndarray  # float64 [choice]
    to: np.ndarray  # uint32 [entry]
    weight: np.ndarray  # float64 [entry]


def lay_out(
    d: Dynamics, gamma: float, allowed: np.ndarray, stops: np.ndarray, order: np.ndarray, node: np.ndarray
) -> Choices:
    """The choices of the states in `order`: their allowed actions, and then to stop for 0 where they may.

    `node` gives each state's node. States that share one are together in `order`, and pool their choices.
    """
    actions, others = np.count_nonzero(allowed), np.count_nonzero(stops) + 2
    entries = actions * d.slot.shape[1] + others + len(d.starts)
    c = Choices(
        first=np.zeros(node.max() + 2, np.uint32),
        start=np.zeros(actions + others + 1, np.uint32),
        reward=np.zeros(actions + others),
        to=np.empty(entries, np.uint32),
        weight=np.empty(entries),
    )
    _lay_out(d, gamma, allowed, stops, order, node, c)
    count = c.first[-1]
    return Choices(c.first, c.start[: count + 1], c.reward[:count], c.to[: c.start[count]], c.weight[: c.start[count]])


def only(c: Choices, picked: np.ndarray) -> Choices:
    """The problem in which each node has just its picked choice."""
    lengths = (c.start[picked + 1] - c.start[picked]).astype(int)
    start = np.append(0, np.cumsum(lengths))
    entries = np.repeat(c.start[picked] - start[:-1], lengths) + np.arange(start[-1])
    first = np.arange(len(picked) + 1, dtype=np.uint32)
    return Choices(first, start.astype(np.uint32), c.reward[picked], c.to[entries], c.weight[entries])


def links(c: Choices) -> Graph:
    """An edge for each entry."""
    return Graph(c.start[c.first], c.to)


@inline
def worth(c: Choices, choice: int, V: np.ndarray) -> float:
    total = c.reward[choice]
    for entry in range(c.start[choice], c.start[choice + 1]):
        total += c.weight[entry] * V[c.to[entry]]
    return total


@hot_kernel
def _lay_out(
    d: Dynamics, gamma: float, allowed: np.ndarray, stops: np.ndarray, order: np.ndarray, node: np.ndarray, c: Choices
) -> None:
    count = c.first[1] = 1  # the end has one choice, with no reward and no entries
    for s in order:
        i = node[s]
        if s < len(d.next):
            for a in range(len(d.slot)):
                if allowed[s, a]:
                    entry, reward = c.start[count], 0.0
                    for j in range(d.slot.shape[1]):
                        p, k = d.chance[d.mix[s], a, j], d.slot[a, j]
                        if p > 0:
                            c.to[entry], c.weight[entry] = node[d.next[s, k]], p
                            reward += p * d.reward[s, k]
                            entry += 1
                    count = _close(c, count, entry, i, reward, gamma)
        else:
            entry = c.start[count]
            for start in d.starts:
                c.to[entry], c.weight[entry] = node[start], 1 / len(d.starts)
                entry += 1
            count = _close(c, count, entry, i, 0.0, 1.0)
        if stops[s]:
            c.to[c.start[count]], c.weight[c.start[count]] = 0, 1.0
            count = _close(c, count, c.start[count] + 1, i, 0.0, 1.0)
        c.first[i + 1] = count


@inline
def _close(c: Choices, choice: int, end: int, i: int, reward: float, gamma: float) -> int:
    """Turn a choice's chances into weights, and return the new count of choices. One that cannot leave is dropped."""
    away = 0.0
    for entry in range(c.start[choice], end):
        c.weight[entry] *= c.to[entry] != i  # the entry stays, since rows of one length run faster
        away += c.weight[entry]
    leaving = 1 - gamma + gamma * away
    if leaving == 0:
        return choice
    scale = gamma / leaving
    for entry in range(c.start[choice], end):
        c.weight[entry] *= scale
    c.reward[choice], c.start[choice + 1] = reward / leaving, end
    return choice + 1
