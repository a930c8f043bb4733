"""Where moves can lead, whatever their chances and rewards. Everything here takes linear time."""

from typing import NamedTuple

import numpy as np

from gridlab.exact.expectations import every_action
from gridlab.jit import kernel
from gridlab.mdp.dynamics import ENDED, Dynamics, entries, real
from gridlab.mdp.model import MDP

FAR = 2**30
"""The distance of a node that cannot be reached."""


class Graph(NamedTuple):
    """The edges of node i lead to `to[first[i]:first[i + 1]]`."""

    first: np.ndarray  # uint32: Numba indexes faster with numbers that cannot be negative
    to: np.ndarray  # uint32

    @property
    def bulk(self) -> int:
        return len(self.to) // 10


def reachable(mdp: MDP, allowed: np.ndarray | None, origins: np.ndarray) -> np.ndarray:
    """A mask of the states that the allowed actions can lead to from `origins`, which are among them."""
    begun = np.zeros(mdp.states + 2, bool)
    begun[np.asarray(origins, int)] = True
    return real(distances(moves(mdp.dynamics, _or_all(mdp, allowed)), begun)) < FAR


def can_finish(mdp: MDP, allowed: np.ndarray | None = None) -> np.ndarray:
    """A mask of the states where the allowed actions have some chance of ending the episode, or it has ended."""
    return real(distances_to(mdp.dynamics, _or_all(mdp, allowed), mdp.dynamics.status == ENDED)) < FAR


def _or_all(mdp: MDP, allowed: np.ndarray | None) -> np.ndarray:
    return every_action(mdp.dynamics) & (True if allowed is None else np.asarray(allowed, bool))


def moves(d: Dynamics, allowed: np.ndarray) -> Graph:
    """The `n + 2` states, with an edge for each outcome that an allowed action can have.

    "Back to a start" has its edges only if one leads to it, since every state may be a start.
    """
    graph = Graph(np.zeros(len(d.mix) + 3, np.uint32), np.empty(d.next.size + len(d.starts.states) + 1, np.uint32))
    _moves(d, allowed, graph, np.zeros(np.diff(d.first).max(), bool))
    return graph


def reverse(graph: Graph) -> Graph:
    """The same edges, turned round."""
    back = Graph(np.zeros(len(graph.first) + 1, np.uint32), np.empty(graph.first[-1], np.uint32))
    _reverse(graph, back)
    return Graph(back.first[:-1], back.to)


def distances(graph: Graph, origins: np.ndarray) -> np.ndarray:
    """The fewest edges from any node of a mask to each node."""
    distance = np.full(len(origins), FAR, np.int32)
    _search(graph, origins, distance, np.empty(len(origins), np.uint32))
    return distance


def distances_to(d: Dynamics, allowed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The fewest moves, with luck, from each state to any of a mask."""
    return distances(reverse(moves(d, allowed)), targets)


@kernel
def _moves(d: Dynamics, allowed: np.ndarray, graph: Graph, possible: np.ndarray) -> None:
    n, edges, known, restarts = len(d.mix), 0, -1, False
    for s in range(n):
        # Most states allow the same actions as the last one that had any, whose outcomes are known.
        some, same = False, known >= 0 and d.mix[s] == d.mix[known]
        first, count = d.first[s], d.first[s + 1] - d.first[s]
        for a in range(d.actions):
            some |= allowed[s, a]
            same &= allowed[s, a] == allowed[known, a]
        if some and not same:
            known = s
            for k in range(count):
                possible[k] = False
            for a in range(d.actions):
                for j in entries(d, s, a):
                    possible[d.slot[j]] |= allowed[s, a] & (d.chance[j] > 0)
        for k in range(count):
            graph.to[edges] = d.next[first + k]
            edges += some & possible[k]
            restarts |= some & possible[k] & (d.next[first + k] > n)
        graph.first[s + 1] = edges
    graph.first[n + 1] = edges
    for start in range(len(d.starts.states) if restarts else 0):
        graph.to[edges] = d.starts.states[start]
        edges += 1
    graph.first[n + 2] = edges


@kernel
def _reverse(graph: Graph, back: Graph) -> None:
    """A counting sort. Counts are kept two places up, so that filling the lists leaves their starts in place."""
    for edge in range(len(back.to)):
        back.first[graph.to[edge] + 2] += 1
    for node in range(2, len(back.first)):
        back.first[node] += back.first[node - 1]
    for node in range(len(graph.first) - 1):
        for edge in range(graph.first[node], graph.first[node + 1]):
            back.to[back.first[graph.to[edge] + 1]] = node
            back.first[graph.to[edge] + 1] += 1


@kernel
def _search(graph: Graph, origins: np.ndarray, distance: np.ndarray, queue: np.ndarray) -> None:
    head = tail = 0
    for origin in range(len(origins)):
        if origins[origin]:
            distance[origin], queue[tail] = 0, origin
            tail += 1
    while head < tail:
        node = queue[head]
        head += 1
        for edge in range(graph.first[node], graph.first[node + 1]):
            if distance[graph.to[edge]] == FAR:
                distance[graph.to[edge]], queue[tail] = distance[node] + 1, graph.to[edge]
                tail += 1
