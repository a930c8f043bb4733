"""SARSA: Q(S, A) ← Q(S, A) + α·[R + γ·Q(S′, A′) − Q(S, A)], where A′ is the action that is taken next."""

from gridlab.engine.agent import Agent, choose, choose_ahead, go_on, here, running, take
from gridlab.engine.declaration import Algorithm
from gridlab.engine.learner import Learner
from gridlab.engine.settings import CONTROL
from gridlab.engine.updates import learn, next_pair, one_move, postpone
from gridlab.jit import inline, kernel


@kernel
def sarsa(agent: Agent) -> None:
    c = agent.clock
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        if c.owed:
            _update(agent, c.owed_state, c.owed_action, c.owed_reward, s, a)
        r, s2, end = take(agent, s, a)
        if not postpone(agent, s, a, r, end):
            _update(agent, s, a, r, s2, choose_ahead(agent, s2, end))
        go_on(agent, s2, end)


@inline
def _update(agent: Agent, s: int, a: int, r: float, s2: int, a2: int) -> None:
    tail = next_pair(agent, s2, a2)
    learn(agent, s, a, r + agent.clock.gamma * tail.value, one_move(agent, r, tail))


class Sarsa(Learner):
    on_policy = True

    def learn(self, agent: Agent) -> None:
        sarsa(agent)


ALGORITHMS = [
    Algorithm(
        "sarsa",
        "SARSA",
        "control",
        3,
        "Learns the values of its own exploring policy, from the action that it really takes next.",
        "Q(S, A) ← Q(S, A) + α·[R + γ·Q(S′, A′) − Q(S, A)]",
        CONTROL,
        Sarsa,
    )
]
