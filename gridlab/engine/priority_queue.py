"""Pairs of a state and an action that wait for an update, the most urgent first."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.tables import Table
from gridlab.jit import inline


class Queue(NamedTuple):
    """A binary heap of pairs (state × actions + action), counted from 1. `heap[0]` is its size."""

    heap: np.ndarray
    place: np.ndarray  # [state, action]: in the heap, or 0
    priority: np.ndarray


def _empty(process: Any) -> Queue:
    pairs = np.zeros((process.mdp.states + 1, len(process.mdp.actions)), np.int32)
    return Queue(np.zeros(pairs.size, np.int32), pairs, np.zeros(pairs.size))


QUEUE = Table(_empty)


@inline
def is_empty(queue: Queue) -> bool:
    return queue.heap[0] == 0


@inline
def offer(queue: Queue, s: int, a: int, priority: float) -> None:
    """Queue a pair, or raise its priority."""
    pair, place = s * queue.place.shape[1] + a, queue.place[s, a]
    if priority > queue.priority[pair]:
        queue.priority[pair] = priority
        if not place:
            place = queue.heap[0] = queue.heap[0] + 1
        while place > 1 and queue.priority[queue.heap[place // 2]] < priority:
            _put(queue, place, queue.heap[place // 2])
            place //= 2
        _put(queue, place, pair)


@inline
def pop(queue: Queue) -> tuple[int, int]:
    heap, priority = queue.heap, queue.priority
    top, last, place = heap[1], heap[heap[0]], 1
    heap[0] -= 1
    while 2 * place <= heap[0]:
        child = 2 * place + (2 * place < heap[0] and priority[heap[2 * place + 1]] > priority[heap[2 * place]])
        if priority[heap[child]] <= priority[last]:
            break
        _put(queue, place, heap[child])
        place = child
    _put(queue, place, last)
    queue.place.flat[top], priority[top] = 0, 0.0
    return divmod(top, queue.place.shape[1])


@inline
def _put(queue: Queue, place: int, pair: int) -> None:
    queue.heap[place], queue.place.flat[pair] = pair, place
