"""The order in which states are solved: best first, outward from where the rewards are.

It is Dijkstra's algorithm on the guess that every move goes as hoped. Where moves are certain, each state then comes
after its best successor and one pass solves the world. A wrong guess costs time, never accuracy.
"""

import numpy as np

from gridlab.exact.graph import Graph
from gridlab.exact.lotteries import having
from gridlab.jit import inline, kernel
from gridlab.mdp.model import ENDED, Dynamics


def best_first(d: Dynamics, gamma: float, allowed: np.ndarray, back: Graph, stops: np.ndarray) -> np.ndarray:
    """The states that have an allowed action or may stop. At γ = 1 each can end, stop or move to an earlier one."""
    waiting = having(allowed) | stops
    waiting[-1] |= (d.next == len(d.next) + 1).any() and waiting[d.starts].any()
    hope = np.where(stops | (d.status == ENDED), 0.0, -np.inf)
    wandering = -np.inf
    if gamma < 1 and waiting.any():
        sample = d.reward[np.flatnonzero(waiting[:-2])[:: len(d.next) // 64 + 1]].max(axis=1)
        usual = float(np.sort(sample)[len(sample) // 2])
        wandering = usual / (1 - gamma)
        _hope_for_rewards(d, gamma, usual, waiting, hope)
    return _best_first(d, gamma, back, waiting, hope, wandering)


@kernel
def _hope_for_rewards(d: Dynamics, gamma: float, usual: float, waiting: np.ndarray, hope: np.ndarray) -> None:
    """Guess the worth of collecting an unusually good reward again and again: at every move, or every other one."""
    for s in range(len(d.next)):
        for k in range(d.next.shape[1]):
            if d.reward[s, k] > usual and waiting[s] and waiting[d.next[s, k]]:
                between = d.reward[s, k] if d.next[s, k] == s else usual
                hope[s] = max(hope[s], (d.reward[s, k] + gamma * between) / (1 - gamma * gamma))


@kernel
def _best_first(
    d: Dynamics, gamma: float, back: Graph, waiting: np.ndarray, hope: np.ndarray, wandering: float
) -> np.ndarray:
    # Most hopes arrive in falling order. A plain queue holds those, and only the others pay for the heap.
    room = len(hope) + len(back.to)
    queue, queue_hope = np.empty(room, np.uint32), np.empty(room)
    heap, heap_hope = np.empty(room, np.uint32), np.empty(room)
    order, done = np.empty(len(hope), np.uint32), np.zeros(len(hope), np.bool_)
    head = tail = size = count = unreached = 0
    for s in range(len(hope)):
        if hope[s] > -np.inf:
            size = _push(heap, heap_hope, size, s, hope[s])
    while True:
        if head < tail and (size == 0 or queue_hope[head] >= heap_hope[0]):
            s = queue[head]
            head += 1
        elif size:
            s = heap[0]
            size = _pop(heap, heap_hope, size)
        else:
            while unreached < len(hope) and (done[unreached] or not waiting[unreached]):
                unreached += 1
            if unreached == len(hope):
                return order[:count]
            s = unreached
        if done[s]:
            continue
        done[s], order[count] = True, s
        count += waiting[s]
        for edge in range(back.first[s], back.first[s + 1]):
            before = back.to[edge]
            if done[before] or not waiting[before]:
                continue
            worth = max(wandering, -1e308, _hoped(d, gamma, before, s, max(hope[s], wandering)))
            if worth > hope[before]:
                hope[before] = worth
                if head == tail or worth <= queue_hope[tail - 1]:
                    queue[tail], queue_hope[tail] = before, worth
                    tail += 1
                else:
                    size = _push(heap, heap_hope, size, before, worth)


@inline
def _hoped(d: Dynamics, gamma: float, s: int, ahead: int, value: float) -> float:
    if s >= len(d.next):
        return value
    reward = -np.inf
    for k in range(d.next.shape[1]):
        reward = max(reward, d.reward[s, k] if d.next[s, k] == ahead else -np.inf)
    return reward + gamma * value


@inline
def _push(heap: np.ndarray, keys: np.ndarray, size: int, item: int, key: float) -> int:
    at = size
    while at and keys[(at - 1) // 2] < key:
        heap[at], keys[at] = heap[(at - 1) // 2], keys[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at], keys[at] = item, key
    return size + 1


@inline
def _pop(heap: np.ndarray, keys: np.ndarray, size: int) -> int:
    size -= 1
    at, child = 0, 1
    while child < size:
        child += keys[child + 1] > keys[child]
        if keys[child] <= keys[size]:
            break
        heap[at], keys[at] = heap[child], keys[child]
        at, child = child, 2 * child + 1
    heap[at], keys[at] = heap[size], keys[size]
    return size
