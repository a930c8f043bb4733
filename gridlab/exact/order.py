"""The order in which states are solved: best first, outward from where the rewards are.

It is Dijkstra's algorithm on the guess that every move goes as hoped. Where moves are certain, each state then comes
after its best successor and the hopes are usually the values. A wrong guess costs time, never accuracy.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.choices import Index, signed
from gridlab.exact.expectations import having
from gridlab.exact.graph import Graph
from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import ENDED, Dynamics


class _Line(NamedTuple):
    """States that wait their turn."""

    state: np.ndarray
    hope: np.ndarray


def usual_reward(d: Dynamics, allowed: np.ndarray) -> float:
    """What a typical move pays."""
    states = np.flatnonzero(having(allowed))
    sample = d.reward[d.first[states[:: len(states) // 256 + 1]]]
    return float(np.sort(sample)[len(sample) // 2]) if len(sample) else 0.0


def best_first(
    d: Dynamics, gamma: float, usual: float, allowed: np.ndarray, back: Graph, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The states that have an allowed action or may stop, in order, and the values that were hoped for.

    At γ = 1 each of them can end the episode, stop or move to an earlier one.
    """
    waiting = having(allowed) | stops
    waiting[-1] |= back.first[-1] > back.first[-2]
    wandering = usual / (1 - gamma) if gamma < 1 else -np.inf
    hope, order = _first_hopes(d, gamma, usual, waiting, stops), np.empty(np.count_nonzero(waiting), np.uint32)
    room = len(hope) + len(back.to)  # mostly untouched, and so never given memory
    queue, heap = (_Line(np.empty(room, np.uint32), np.empty(room)) for _ in range(2))
    reached = _best_first(d, gamma, back, waiting, hope, wandering, queue, heap, order)
    # The states that the search did not reach depend on none that it did, so they go first.
    return np.roll(order, -reached), hope


def _first_hopes(d: Dynamics, gamma: float, usual: float, waiting: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """0 where the episode is over, and the worth of collecting an unusual reward at every move, or every other one."""
    hope = np.where(stops | (d.status == ENDED), 0.0, -np.inf)
    if gamma < 1:
        outcomes = np.flatnonzero((d.reward > usual) & (d.next < len(d.mix)))
        s, ahead, reward = d.first.searchsorted(outcomes, "right") - 1, d.next.take(outcomes), d.reward.take(outcomes)
        worth = (reward + gamma * np.where(ahead == s, reward, usual)) / (1 - gamma * gamma)
        np.maximum.at(hope, s, np.where(waiting[s] & waiting[ahead], worth, -np.inf))
    return hope


@kernel
def _best_first(
    d: Dynamics,
    gamma: float,
    back: Graph,
    waiting: np.ndarray,
    hope: np.ndarray,
    wandering: float,
    queue: _Line,
    heap: _Line,
    order: np.ndarray,
) -> int:
    """Fill in the order, and count the states that were reached from a first hope.

    Most hopes arrive in falling order. A plain queue holds those, and only the others pay for the heap.
    """
    head = tail = count = unreached = 0
    size = signed(0)  # a literal has a type of its own, for which the helpers would be compiled again
    reached = len(order)
    for seed in range(len(hope)):
        if d.status[seed] == ENDED:  # these go first, since the move into any of them may pay most
            queue.state[tail], queue.hope[tail] = seed, np.inf
            tail += 1
        elif hope[seed] > -np.inf:
            size = _push(heap, size, np.uint32(seed), hope[seed])
    while True:
        if head < tail and (size == 0 or queue.hope[head] >= heap.hope[0]):
            s = queue.state[head]
            head += 1
        elif size:
            s = heap.state[0]
            size = _pop(heap, size)
        elif waiting[-1] and hope[-1] > -np.inf:
            s = np.uint32(len(hope) - 1)
        else:
            reached = min(reached, count)
            while unreached < len(hope) and not waiting[unreached]:
                unreached += 1
            if unreached == len(hope):
                return reached
            s = np.uint32(unreached)
        if not waiting[s] and d.status[s] != ENDED:
            continue
        if waiting[s]:
            order[count], hope[s], waiting[s] = s, max(hope[s], wandering), False
            count += 1
        for edge in range(back.first[s], back.first[s + 1]):
            before = back.to[edge]
            if before >= len(d.mix):  # "back to a start" is worth the starts' mean, so it waits for all that it can
                hope[before] = hope[s]
            elif waiting[before]:
                worth = max(wandering, -1e308, _hoped(d, gamma, before, s, hope[s]))
                if worth > hope[before]:
                    hope[before] = worth
                    if head == tail or worth <= queue.hope[tail - 1] < np.inf:
                        queue.state[tail], queue.hope[tail] = before, worth
                        tail += 1
                    else:
                        size = _push(heap, size, before, worth)


@inline
def _hoped(d: Dynamics, gamma: float, s: int, ahead: int, value: float) -> float:
    reward = -np.inf
    if d.first[s + 1] - d.first[s] > 32:  # too many to look through for each edge
        return d.reward[d.first[s]] + gamma * value
    for k in range(d.first[s], d.first[s + 1]):
        reward = max(reward, d.reward[k] if d.next[k] == ahead else -np.inf)
    return reward + gamma * value


@inline
def _push(heap: _Line, size: int, state: Index, hope: float) -> int:
    at = size
    while at and heap.hope[(at - 1) // 2] < hope:
        heap.state[at], heap.hope[at] = heap.state[(at - 1) // 2], heap.hope[(at - 1) // 2]
        at = (at - 1) // 2
    heap.state[at], heap.hope[at] = state, hope
    return size + 1


@inline
def _pop(heap: _Line, size: int) -> int:
    size -= 1
    at, child = 0, 1
    while child < size:
        child += heap.hope[child + 1] > heap.hope[child]
        if heap.hope[child] <= heap.hope[size]:
            break
        heap.state[at], heap.hope[at] = heap.state[child], heap.hope[child]
        at, child = child, 2 * child + 1
    heap.state[at], heap.hope[at] = heap.state[size], heap.hope[size]
    return size
