"""Prioritized sweeping: plan first where the learned model disagrees most with Q, and work backward from there."""

from gridlab.engine.acting import choose, go_on, here, running, take
from gridlab.engine.agent import Agent
from gridlab.engine.learned_model import MODEL, Model, expected_target, learn_expected, observe
from gridlab.engine.learner import CONTROL, Learning
from gridlab.engine.priority_queue import QUEUE, Queue, is_empty, offer, pop
from gridlab.engine.settings import ALPHA, PLANNING_STEPS, THETA
from gridlab.jit import inline, kernel


@kernel
def prioritized_sweeping(agent: Agent, model: Model, queue: Queue, planning_steps: int, theta: float) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        observe(agent, model, s, a, r, s2)
        _queue_if_wrong(agent, model, queue, s, a, theta)
        for _ in range(planning_steps):
            if is_empty(queue):
                break
            s, a = pop(queue)
            learn_expected(agent, model, s, a, expected_target(agent, model, s, a))
            way = model.ways_in[s]
            while way:  # each state and action that is known to lead to s
                _queue_if_wrong(agent, model, queue, model.links[way].state, model.links[way].action, theta)
                way = model.links[way].other_way
        go_on(agent, s2, end)


@inline
def _queue_if_wrong(agent: Agent, model: Model, queue: Queue, s: int, a: int, theta: float) -> None:
    error = abs(expected_target(agent, model, s, a) - agent.Q[s, a])
    if error > theta:
        offer(queue, s, a, error)


ALGORITHMS = [
    Learning(
        name="prioritized-sweeping",
        title="Prioritized sweeping",
        place=10,
        help="Plans on its learned model, largest error first, so that news spreads backward quickly.",
        rule="Q(s, a) ← Q(s, a) + α·[Σ (N(s, a, s′) / N(s, a))·(mean R + γ·maxₐ Q(s′, a)) − Q(s, a)]",
        settings=(
            PLANNING_STEPS.but(low=1),
            THETA.but(help="An error below this is not queued."),
            ALPHA.but(default=1.0),
            *CONTROL[1:],
        ),
        kernel=prioritized_sweeping,
        tables={"model": MODEL, "queue": QUEUE},
        waits="The model agrees with Q here, so there is nothing to update.",
        updates=lambda settings, states: 1 + settings[PLANNING_STEPS],
    ),
]
