"""SARSA learns the values of its own exploring policy.

SARSA            Q(S, A) ← Q(S, A) + α·[R + γ·Q(S′, A′) − Q(S, A)], where A′ is the action that is taken next
Expected SARSA   the same, with Σ π(a | S′)·Q(S′, a) in place of Q(S′, A′)
"""

from gridlab.engine.acting import choose, choose_next, go_on, here, running, take
from gridlab.engine.agent import Agent
from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.features.learner import with_features
from gridlab.engine.learner import CONTROL, Learning
from gridlab.engine.updates import expected_q, learn, q
from gridlab.jit import kernel


@kernel
def sarsa(agent: Agent) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        a2 = choose_next(agent, s2, end)
        learn(agent, s, a, r + agent.gamma * q(agent, s2, a2))
        go_on(agent, s2, end)


@kernel
def expected_sarsa(agent: Agent) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        learn(agent, s, a, r + agent.gamma * expected_q(agent, s2))
        go_on(agent, s2, end)


ALGORITHMS = [
    Learning(
        name="sarsa",
        title="SARSA",
        place=3,
        help="Learns the values of its own exploring policy, from the action that it really takes next.",
        rule="Q(S, A) ← Q(S, A) + α·[R + γ·Q(S′, A′) − Q(S, A)]",
        settings=(*CONTROL, *FEATURE_SETTINGS),
        kernel=sarsa,
        learner=with_features,
        on_policy=True,
        chooses_ahead=True,
    ),
    Learning(
        name="expected-sarsa",
        title="Expected SARSA",
        place=4,
        help="Like SARSA, but averages over the next action instead of sampling it.",
        rule="Q(S, A) ← Q(S, A) + α·[R + γ·Σ π(a | S′)·Q(S′, a) − Q(S, A)]",
        settings=CONTROL,
        kernel=expected_sarsa,
        on_policy=True,
    ),
]
