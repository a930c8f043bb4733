"""Eligibility traces: each TD error is shared among the estimates that were visited lately.

    δ = R + γ·V(S′) − V(S)        e(S) ← e(S) + 1
    for all s:  V(s) ← V(s) + α·δ·e(s),  e(s) ← γ·λ·e(s)

SARSA(λ) does the same for Q. Only live traces are kept, so the cost of a move does not grow with the grid.
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, choose_ahead, go_on, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learner import Learner
from gridlab.engine.process import Memory
from gridlab.engine.settings import CONTROL, PREDICTION
from gridlab.engine.tape import STATE_VALUE, TRACED, record_type
from gridlab.engine.updates import (
    STATE,
    Tail,
    estimate,
    next_pair,
    one_move,
    postpone,
    record,
    step_size,
    store,
    watched,
)
from gridlab.jit import inline, kernel

FADED = 1e-9
"""A trace below this is dropped."""
_TRACE = record_type("state action", "size alpha")


@kernel
def with_traces(agent: Agent, traces: np.ndarray, live: np.ndarray, lam: float, replacing: bool) -> None:
    """The first `live[0]` of `traces` are in use."""
    c = agent.clock
    while running(agent) and live[0] + 2 <= len(traces):
        if c.age == 0:
            live[0] = 0
        s = here(agent)
        a = choose(agent, s)
        if c.owed:
            tail = next_pair(agent, s, a)
            _update(agent, traces, live, c.owed_state, c.owed_action, c.owed_reward, tail, lam, replacing)
        r, s2, end = take(agent, s, a)
        if not (c.control and postpone(agent, s, a, r, end)):
            if c.control:
                tail = next_pair(agent, s2, choose_ahead(agent, s2, end))
            else:
                tail, a = Tail(agent.V[s2], STATE_VALUE, s2, STATE), STATE
            _update(agent, traces, live, s, a, r, tail, lam, replacing)
        go_on(agent, s2, end)


@inline
def _update(
    agent: Agent,
    traces: np.ndarray,
    live: np.ndarray,
    s: int,
    a: int,
    r: float,
    tail: Tail,
    lam: float,
    replacing: bool,
) -> None:
    gamma = agent.clock.gamma
    target = r + gamma * tail.value
    delta = target - estimate(agent, s, a)

    # Let the traces fade, and move that of (s, a) to the end.
    kept, own = 0, 0.0
    for place in range(live[0]):
        trace = traces[place]
        trace.size *= gamma * lam
        if trace.state == s and trace.action == a:
            own = trace.size
        elif trace.size >= FADED:
            traces[kept] = trace
            kept += 1
    trace, live[0] = traces[kept], kept + 1
    trace.state, trace.action, trace.size, trace.alpha = s, a, (1.0 if replacing else own + 1), step_size(agent, s, a)

    for trace in traces[: live[0]]:
        old = estimate(agent, trace.state, trace.action)
        new = old + trace.alpha * delta * trace.size
        if watched(agent, trace.state):
            u = record(
                agent, TRACED, trace.state, trace.action, old, new, target, trace.alpha, one_move(agent, r, tail)
            )
            u.error, u.weight, u.table = delta, trace.size, (trace.state != s or trace.action != a)
        store(agent, trace.state, trace.action, new)


class SarsaLambda(Learner):
    on_policy = True

    def remember(self) -> Memory:
        return super().remember() | {"traces": np.zeros(64, _TRACE), "live": np.zeros(1, np.int64)}

    def learn(self, agent: Agent) -> None:
        live, settings = self.memory["live"], self.settings
        with_traces(agent, self.grown("traces", live[0] + 2), live, settings["lam"], settings["trace"] == "replacing")

    def traces(self) -> np.ndarray:
        live = self.memory["traces"][: self.memory["live"][0]]
        return np.bincount(live["state"], live["size"], self.mdp.states)


class TDLambda(SarsaLambda):
    predicts, on_policy = True, False


LAMBDA = Setting(
    "lam", "Trace decay λ", "0 is a one-step method; 1 is close to Monte Carlo.", 0.8, float, 0, 1, basic=True
)
TRACE = Setting(
    "trace",
    "Traces",
    "A visit adds 1 to a trace, or sets it to 1.",
    "accumulating",
    words=("accumulating", "replacing"),
)
ALGORITHMS = [
    Algorithm(
        "td-lambda",
        "TD(λ)",
        "prediction",
        4,
        "Shares each TD error among the cells behind the agent, by their fading traces.",
        "V(s) ← V(s) + α·δ·e(s),  δ = R + γ·V(S′) − V(S)",
        (LAMBDA, TRACE, *PREDICTION),
        TDLambda,
    ),
    Algorithm(
        "sarsa-lambda",
        "SARSA(λ)",
        "control",
        6,
        "SARSA that shares each TD error among the actions behind the agent.",
        "Q(s, a) ← Q(s, a) + α·δ·e(s, a),  δ = R + γ·Q(S′, A′) − Q(S, A)",
        (LAMBDA, TRACE, *CONTROL),
        SarsaLambda,
    ),
]
