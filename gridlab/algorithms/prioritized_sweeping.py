"""Prioritized sweeping: plan first where the learned model disagrees most with Q, and work backward from there."""

from typing import NamedTuple

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learned_model import Model, ModelLearner, expected_target, has_room, observe, record_expected
from gridlab.engine.process import Memory
from gridlab.engine.settings import ALPHA, CONTROL, PLANNING_STEPS
from gridlab.engine.updates import step_size, store, watched
from gridlab.jit import inline, kernel


class Queue(NamedTuple):
    """A binary heap of pairs (state × actions + action), counted from 1. `heap[0]` is its size."""

    heap: np.ndarray
    place: np.ndarray  # of each pair in the heap, or 0
    priority: np.ndarray


@kernel
def prioritized_sweeping(agent: Agent, model: Model, queue: Queue, planning_steps: int, theta: float) -> None:
    Q = agent.Q
    while running(agent) and has_room(model):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        observe(agent, model, s, a, r, s2)
        _offer(agent, model, queue, s, a, theta)

        for _ in range(planning_steps):
            if not queue.heap[0]:
                break
            s, a = divmod(_pop(queue), Q.shape[1])
            target, alpha = expected_target(agent, model, s, a), step_size(agent, s, a)
            new = Q[s, a] + alpha * (target - Q[s, a])
            if watched(agent, s):
                record_expected(agent, model, s, a, Q[s, a], new, target).alpha = alpha
            store(agent, s, a, new)
            way = model.ways_in[s]
            while way:
                _offer(agent, model, queue, model.links[way].state, model.links[way].action, theta)
                way = model.links[way].other_way
        go_on(agent, s2, end)


@inline
def _offer(agent: Agent, model: Model, queue: Queue, s: int, a: int, theta: float) -> None:
    """Queue a pair by the size of its error, or raise its priority."""
    pair, error = s * agent.Q.shape[1] + a, abs(expected_target(agent, model, s, a) - agent.Q[s, a])
    if error > max(theta, queue.priority[pair]):
        queue.priority[pair], place = error, queue.place[pair]
        if not place:
            place = queue.heap[0] = queue.heap[0] + 1
        while place > 1 and queue.priority[queue.heap[place // 2]] < error:
            _put(queue, place, queue.heap[place // 2])
            place //= 2
        _put(queue, place, pair)


@inline
def _pop(queue: Queue) -> int:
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
    queue.place[top], priority[top] = 0, 0.0
    return top


@inline
def _put(queue: Queue, place: int, pair: int) -> None:
    queue.heap[place], queue.place[pair] = pair, place


class PrioritizedSweeping(ModelLearner):
    def remember(self) -> Memory:
        memory = super().remember()
        pairs = memory["Q"].size
        return memory | {
            "heap": np.zeros(pairs, np.int32),
            "place": np.zeros(pairs, np.int32),
            "priority": np.zeros(pairs),
        }

    def learn(self, agent: Agent) -> None:
        queue = Queue(self.memory["heap"], self.memory["place"], self.memory["priority"])
        prioritized_sweeping(agent, self.model(), queue, self.settings["planning_steps"], self.settings["theta"])


THETA = Setting("theta", "Threshold θ", "An error below this is not queued.", 1e-4, float, 0, above=True)
ALGORITHMS = [
    Algorithm(
        "prioritized-sweeping",
        "Prioritized sweeping",
        "control",
        10,
        "Plans on its learned model, largest error first, so that news spreads backward quickly.",
        "Q(s, a) ← Q(s, a) + α·[Σ (N(s, a, s′) / N(s, a))·(mean R + γ·maxₐ Q(s′, a)) − Q(s, a)]",
        (PLANNING_STEPS.but(low=1), THETA, ALPHA.but(default=1.0), *CONTROL[1:]),
        PrioritizedSweeping,
    )
]
