"""Where the agent can stay for ever, and where it can be sure to arrive.

A *loop* is what the literature calls an end component: states, with some of their actions, that those actions never
leave and within which every state can reach every other.
"""

from collections.abc import Callable

import numpy as np

from gridlab.exact.expectations import by_state, having, standing_still
from gridlab.exact.graph import FAR, Graph, distances, distances_to, moves, reverse
from gridlab.jit import kernel
from gridlab.mdp.dynamics import Dynamics, entries, outcome

Check = Callable[[], None]
"""Called between bounded pieces of work. It raises to cancel."""

OUTSIDE = -1
"""The label of a state that belongs to no group."""


def carry_on() -> None:
    """The check that never cancels."""


def components(graph: Graph) -> np.ndarray:
    """A label for each node, shared by those that can reach each other. It is the number of one of them."""
    label = np.full(len(graph.first) - 1, OUTSIDE, np.int32)
    _tarjan(graph, label, graph.first.copy(), np.zeros((4, len(label)), np.int32))
    return label


def dead_ends(graph: Graph) -> np.ndarray:
    """A mask of the nodes in components that no edge leaves."""
    label = components(graph)
    source = np.repeat(label, np.diff(graph.first))
    return ~sharing(label, source[source != label[graph.to[: len(source)]]])


def sharing(label: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A mask of the states whose label is among the chosen ones."""
    marked = np.zeros(len(label) + 1, bool)
    marked[chosen] = True
    return marked[label]


def staying(d: Dynamics, allowed: np.ndarray) -> np.ndarray:
    """The allowed actions after which the agent can be sure to go on taking allowed actions for ever."""
    return _confined(d, allowed, np.zeros(len(d.status), np.int32), np.zeros(len(d.status), bool))


def loops(d: Dynamics, allowed: np.ndarray, check: Check) -> tuple[np.ndarray, np.ndarray]:
    """The largest loops of the allowed actions: a label for each state, and the actions that stay in their loop."""
    if not allowed.any():
        return np.full(len(d.status), OUTSIDE, np.int32), allowed
    # Standing still is set aside: it would keep each state alive, and cost a round for each layer of states.
    still = allowed & standing_still(d)
    kept = allowed & ~still
    while True:
        check()
        label = components(moves(d, kept))
        before, kept = kept, _confined(d, kept, label, np.zeros(len(label), bool))
        if np.array_equal(before, kept):
            alone = np.flatnonzero(having(still) & (label == OUTSIDE))
            label[alone] = alone
            return label, kept | still


def surely_reaching(
    d: Dynamics, allowed: np.ndarray, targets: np.ndarray, check: Check
) -> tuple[np.ndarray, np.ndarray]:
    """The states that can reach a mask of targets with probability 1, and the actions that keep to those states."""
    back = reverse(moves(d, allowed))
    inside = distances(back, targets) < FAR
    if not (inside & (distances(back, ~inside) < FAR)).any():  # the usual case: the others are walled off
        return inside, allowed & by_state(inside)
    still = allowed & standing_still(d)
    kept = allowed & ~still
    while True:
        check()
        label = np.where(inside, np.int32(0), np.int32(OUTSIDE))
        kept = _confined(d, kept, label, targets)
        inside = distances_to(d, kept, targets) < FAR
        if inside[label != OUTSIDE].all():
            return label != OUTSIDE, kept | (still & by_state(inside))


def _confined(d: Dynamics, allowed: np.ndarray, label: np.ndarray, anchored: np.ndarray) -> np.ndarray:
    """The actions that never leave their state's group. A state left with none leaves it, unless it is anchored."""
    kept = allowed.copy()
    pending = np.arange(len(label), dtype=np.uint32)
    _confine(d, reverse(moves(d, allowed)), kept, label, anchored, pending, np.ones(len(label), bool))
    return kept


@kernel
def _confine(
    d: Dynamics,
    back: Graph,
    kept: np.ndarray,
    label: np.ndarray,
    anchored: np.ndarray,
    pending: np.ndarray,
    is_pending: np.ndarray,
) -> None:
    n, count = len(d.mix), len(pending)
    while count:
        count -= 1
        s = pending[count]
        is_pending[s], stays = False, False
        if s < n:
            for a in range(d.actions):
                kept[s, a] &= label[s] != OUTSIDE
                for j in entries(d, s, a):
                    if not kept[s, a]:
                        break
                    kept[s, a] = d.chance[j] == 0 or label[d.next[outcome(d, s, j)]] == label[s]
                stays |= kept[s, a]
        elif s > n and label[s] != OUTSIDE:
            stays = len(d.starts.states) > 0
            for start in d.starts.states:
                stays &= label[start] == label[s]
        if not stays and not anchored[s] and label[s] != OUTSIDE:
            label[s] = OUTSIDE
            for edge in range(back.first[s], back.first[s + 1]):
                if not is_pending[back.to[edge]]:
                    pending[count], is_pending[back.to[edge]] = back.to[edge], True
                    count += 1


@kernel
def _tarjan(graph: Graph, label: np.ndarray, next_edge: np.ndarray, scratch: np.ndarray) -> None:
    """Tarjan's algorithm, with the path of its depth-first search in an array."""
    seen, low, path, open_nodes = scratch[0], scratch[1], scratch[2], scratch[3]
    time = opened = 0
    for root in range(len(label)):
        path[0], depth = root, 0 if seen[root] else 1
        while depth:
            node = path[depth - 1]
            if not seen[node]:
                time += 1
                seen[node], low[node], open_nodes[opened] = time, time, node
                opened += 1
            if next_edge[node] < graph.first[node + 1]:
                ahead = graph.to[next_edge[node]]
                if not seen[ahead]:
                    path[depth] = ahead
                    depth += 1
                    continue
                if label[ahead] == OUTSIDE:
                    low[node] = min(low[node], low[ahead])
                next_edge[node] += 1
            else:
                depth -= 1
                while low[node] == seen[node] and label[node] == OUTSIDE:
                    opened -= 1
                    label[open_nodes[opened]] = node
