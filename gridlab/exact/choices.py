"""The solver's own form of a problem: v(i) = max over i's choices of [reward + Σ weight × v(to)].

Its *nodes* are the states in solving order, so that neighbours in time are neighbours in memory. Node 0 is the end,
worth 0. The discount is part of the weights. A choice that may come straight back is taken until it does not, which has
a closed form. "Back to a start" is a node with one undiscounted choice.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.graph import Graph
from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import Dynamics, entries, outcome, widths

Index = int | np.uint32
"""Kernels index faster with unsigned numbers, which need no test for a negative index."""


class Choices(NamedTuple):
    """Node i has the choices first[i] to first[i + 1], and choice c has the entries start[c] to start[c + 1]."""

    first: np.ndarray  # uint32 [node + 1]
    start: np.ndarray  # uint32 [choice + 1]
    reward: np.ndarray  # float64 [choice]
    to: np.ndarray  # uint32 [entry]
    weight: np.ndarray  # float64 [entry]

    @property
    def bulk(self) -> int:
        return len(self.to) // 12


class Problem(NamedTuple):
    choices: Choices
    back: Graph
    """The nodes whose choices lead to each node."""
    gamma: float
    restart: int
    """The node of "back to a start", or 0 if no move leads there."""
    unit: float
    """What a reward of 1 has been scaled to."""

    @property
    def visits(self) -> int:
        """The most nodes that one move passes: "back to a start" can follow each, and neither costs nor discounts."""
        return 2 if self.restart else 1

    @property
    def horizon(self) -> float:
        """The most nodes that an episode passes, discounted."""
        return self.visits / (1 - self.gamma) if self.gamma < 1 else np.inf


def lay_out(
    d: Dynamics, gamma: float, allowed: np.ndarray, stops: np.ndarray, order: np.ndarray, node: np.ndarray
) -> Choices:
    """The choices of the states in `order`: their allowed actions, and then to stop for 0 where they may.

    At γ = 1 an action that cannot leave its node is left out.

    `node` gives each state's node. States that share one are together in `order`, and pool their choices.
    """
    actions, others = np.count_nonzero(allowed), np.count_nonzero(stops) + 2
    room = int(widths(d).sum(1).take(d.mix).sum()) + others + len(d.starts.states)
    c = Choices(
        first=np.zeros(node.max() + 2, np.uint32),
        start=np.zeros(actions + others + 1, np.uint32),
        reward=np.zeros(actions + others),
        to=np.empty(room, np.uint32),
        weight=np.empty(room),
    )
    _lay_out(d, gamma, allowed, stops, order, node, c)
    count = c.first[-1]
    return Choices(c.first, c.start[: count + 1], c.reward[:count], c.to[: c.start[count]], c.weight[: c.start[count]])


def readers(back: Graph, order: np.ndarray, node: np.ndarray) -> Graph:
    """For each node, the nodes whose choices lead to it, from the same graph of the states."""
    graph = Graph(np.zeros(node.max() + 2, np.uint32), np.empty(len(back.to), np.uint32))
    _renumber(back, order, node, graph)
    return graph


def only(c: Choices, picked: np.ndarray) -> Choices:
    """The problem in which each node has just its picked choice."""
    if len(c.reward) == len(picked):
        return c
    start = np.zeros(len(picked) + 1, np.uint32)
    np.cumsum(c.start[picked + 1] - c.start[picked], out=start[1:])
    kept = np.repeat(c.start[picked] - start[:-1], np.diff(start)) + np.arange(start[-1], dtype=np.uint32)
    return Choices(np.arange(len(start), dtype=np.uint32), start, c.reward[picked], c.to[kept], c.weight[kept])


def counting(chain: Choices) -> Choices:
    """Where each node has one choice: the problem whose values are the expected numbers of moves."""
    return chain._replace(reward=np.minimum(np.arange(len(chain.reward)), 1.0))


def links(c: Choices) -> Graph:
    """An edge for each entry."""
    return Graph(c.start[c.first], c.to)


@inline
def signed(i: Index) -> int:
    """Numba's `int` keeps a number unsigned, and then makes a float of its minimum with a signed one."""
    return np.int64(i)  # type: ignore[return-value]


@inline
def worth(c: Choices, choice: Index, V: np.ndarray) -> float:
    entry, end, total = np.uint64(c.start[choice]), np.uint64(c.start[choice + 1]), c.reward[choice]
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    if end - entry == three:  # a move and its two slips, the usual case, run twice as fast without a loop
        slips = c.weight[entry + one] * V[c.to[entry + one]] + c.weight[entry + two] * V[c.to[entry + two]]
        return total + c.weight[entry] * V[c.to[entry]] + slips
    while entry < end:
        total += c.weight[entry] * V[c.to[entry]]
        entry += one
    return total


@inline
def backup(c: Choices, i: Index, V: np.ndarray) -> float:
    best = -np.inf
    for choice in range(c.first[i], c.first[i + 1]):
        value = worth(c, np.uint32(choice), V)
        best = best if best > value else value
    return best


@kernel
def _renumber(back: Graph, order: np.ndarray, node: np.ndarray, graph: Graph) -> None:
    edges = 0
    for s in order:
        for edge in range(back.first[s], back.first[s + 1]):
            graph.to[edges] = node[back.to[edge]]
            edges += graph.to[edges] > 0
        graph.first[node[s] + 1] = edges


@kernel
def _lay_out(
    d: Dynamics, gamma: float, allowed: np.ndarray, stops: np.ndarray, order: np.ndarray, node: np.ndarray, c: Choices
) -> None:
    count = c.first[1] = 1  # the end has one choice, with no reward and no entries
    entry = np.uint64(0)
    for s in order:
        i = node[s]
        if s < len(d.mix):
            for a in range(d.actions):
                if not allowed[s, a]:
                    continue
                reward, away, begin = 0.0, 0.0, entry
                for j in entries(d, s, a):
                    p, k = d.chance[j], outcome(d, s, j)
                    to = node[np.uint32(d.next[k])]
                    leaving = p * (to != i)
                    reward, away = reward + p * d.reward[k], away + leaving
                    # A way back to the node keeps its entry, since rows of one length run faster.
                    c.to[entry], c.weight[entry] = to, gamma * leaving
                    entry += np.uint64(p > 0)
                if 1 - gamma + gamma * away > 0:
                    tries = 1 / (1 - gamma + gamma * away)
                    for place in range(begin, entry):
                        c.weight[place] *= tries
                    count = _close(c, count, entry, reward * tries)
                else:
                    entry = begin
        else:
            starts, chances, others = d.starts.states, d.starts.chances, 0.0
            for place in range(len(starts)):
                others += chances[place] * (node[starts[place]] != i)
            for place in range(len(starts)):
                c.to[entry], c.weight[entry] = node[starts[place]], chances[place] / others
                entry += np.uint64(node[starts[place]] != i)
            if others:
                count = _close(c, count, entry, 0.0)
        if stops[s]:
            c.to[entry], c.weight[entry] = 0, 1.0
            entry += np.uint64(1)
            count = _close(c, count, entry, 0.0)
        c.first[i + 1] = count


@inline
def _close(c: Choices, choice: int, end: np.uint64, reward: float) -> int:
    c.reward[choice], c.start[choice + 1] = reward, end
    return choice + 1
