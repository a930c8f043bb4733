"""Eligibility traces: each TD error is shared among the estimates that were visited lately.

δ = R + γ·V(S′) − V(S)        e ← γ·λ·e,  e(S) ← e(S) + 1        for all s:  V(s) ← V(s) + α·δ·e(s)

SARSA(λ) does the same for Q.
"""

from gridlab.engine.acting import choose, choose_next, go_on, here, running, take
from gridlab.engine.agent import STATE, Agent
from gridlab.engine.learner import CONTROL, Learning, Prediction
from gridlab.engine.settings import PREDICTION
from gridlab.engine.traces import TRACES, Traces, fade_and_visit, learn_by_traces
from gridlab.engine.updates import q, value
from gridlab.jit import kernel
from gridlab.setting import Setting, Settings


@kernel
def td_lambda(agent: Agent, traces: Traces, lam: float, replacing: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        target = r + agent.gamma * value(agent, s2)
        fade_and_visit(agent, traces, agent.gamma * lam, s, STATE, replacing)
        learn_by_traces(agent, traces, target, target - agent.V[s])
        go_on(agent, s2, end)


@kernel
def sarsa_lambda(agent: Agent, traces: Traces, lam: float, replacing: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        target = r + agent.gamma * q(agent, s2, choose_next(agent, s2, end))
        fade_and_visit(agent, traces, agent.gamma * lam, s, a, replacing)
        learn_by_traces(agent, traces, target, target - agent.Q[s, a])
        go_on(agent, s2, end)


def _updates(settings: Settings, states: int) -> float:
    return 1 + min(states, 20 / max(1 - settings[LAMBDA], 1e-3)) / 4 * (settings[LAMBDA] > 0)


LAMBDA = Setting[float](
    "lam", "Trace decay λ", "0 is a one-step method; 1 is close to Monte Carlo.", 0.8, float, 0, 1, basic=True
)
TRACE = Setting[str](
    "trace",
    "Traces",
    "A visit adds 1 to a trace, or sets it to 1.",
    "accumulating",
    words=("accumulating", "replacing"),
)
ALGORITHMS = [
    Prediction(
        name="td-lambda",
        title="TD(λ)",
        place=4,
        help="Shares each TD error among the states behind the agent, by their fading traces.",
        rule="V(s) ← V(s) + α·δ·e(s),  δ = R + γ·V(S′) − V(S)",
        settings=(LAMBDA, TRACE, *PREDICTION),
        kernel=td_lambda,
        tables={"traces": TRACES},
        updates=_updates,
    ),
    Learning(
        name="sarsa-lambda",
        title="SARSA(λ)",
        place=6,
        help="SARSA that shares each TD error among the actions behind the agent.",
        rule="Q(s, a) ← Q(s, a) + α·δ·e(s, a),  δ = R + γ·Q(S′, A′) − Q(S, A)",
        settings=(LAMBDA, TRACE, *CONTROL),
        kernel=sarsa_lambda,
        tables={"traces": TRACES},
        on_policy=True,
        chooses_ahead=True,
        updates=_updates,
    ),
]
