"""Eligibility traces. Only live ones are kept, so the cost of a move does not grow with the number of states."""

from typing import NamedTuple

import numpy as np

from gridlab.engine.agent import Agent, pause
from gridlab.engine.tables import Table, doubled
from gridlab.engine.tape import TRACED
from gridlab.engine.updates import estimate, record, step_size, store, watched
from gridlab.jit import inline, record_type

FADED = 1e-9
"""A trace below this is dropped."""


class Traces(NamedTuple):
    """The first `live[0]` are in use, and the last of those is the latest visit's."""

    traces: np.ndarray
    live: np.ndarray


def _by_state(held: Traces, states: int) -> np.ndarray:
    live = held.traces[: held.live[0]]
    return np.bincount(live["state"], live["size"], states)


TRACES = Table(
    lambda process: Traces(np.zeros(64, record_type("state action", "size alpha")), np.zeros(1, np.int64)),
    lambda held, learner: held._replace(traces=doubled(held.traces, held.live[0])),
    shown=_by_state,
)


@inline
def fade_and_visit(agent: Agent, held: Traces, decay: float, s: int, a: int, replacing: bool) -> None:
    """e ← decay·e for all, and then e(s, a) ← e(s, a) + 1, or ← 1 if `replacing`. An episode begins with none."""
    traces, kept, own = held.traces, 0, 0.0
    for place in range(held.live[0] * (agent.clock.t > 1)):
        trace = traces[place]
        trace.size *= decay
        if trace.state == s and trace.action == a:
            own = trace.size
        elif trace.size >= FADED:
            traces[kept] = trace
            kept += 1
    trace, held.live[0] = traces[kept], kept + 1
    trace.state, trace.action, trace.size, trace.alpha = s, a, (1.0 if replacing else own + 1), step_size(agent, s, a)
    if held.live[0] == len(traces):
        pause(agent)


@inline
def learn_by_traces(agent: Agent, held: Traces, target: float, delta: float) -> None:
    """estimate ← estimate + α·δ·e, for every trace."""
    for place in range(held.live[0]):
        trace = held.traces[place]
        old = estimate(agent, trace.state, trace.action)
        new = old + trace.alpha * delta * trace.size
        if watched(agent, trace.state):
            u = record(agent, TRACED, trace.state, trace.action, old, new, target, trace.alpha)
            u.error, u.weight, u.table = delta, trace.size, place < held.live[0] - 1
        store(agent, trace.state, trace.action, new)
