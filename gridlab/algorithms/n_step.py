"""n-step methods: the target is n rewards, then an estimate.

G = R₁ + γ·R₂ + … + γⁿ⁻¹·Rₙ + γⁿ·V(Sₙ)        (n-step SARSA: γⁿ·Q(Sₙ, Aₙ))
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, choose_ahead, go_on, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learner import Learner
from gridlab.engine.process import Memory
from gridlab.engine.settings import CONTROL, PREDICTION
from gridlab.engine.tape import STATE_VALUE, record_type
from gridlab.engine.updates import STATE, Basis, Tail, learn, next_pair, postpone
from gridlab.jit import inline, kernel

_MOVE = record_type("state action", "reward")


@kernel
def n_step(agent: Agent, recent: np.ndarray, n: int) -> None:
    """`recent` is a ring of the last moves, whose length is a power of two."""
    c = agent.clock
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        if c.owed and c.age >= n:
            _update(agent, recent, c.age - n, s, a)
        move = recent[c.age & (len(recent) - 1)]
        r, s2, end = take(agent, s, a)
        move.state, move.action, move.reward = s, (a if c.control else STATE), r
        if not (c.control and postpone(agent, s, a, r, end)):
            a2 = choose_ahead(agent, s2, end) if c.control else STATE
            # The move n back is due. When the episode ends, so are all after it.
            for tau in range(max(c.age - n, 0), c.age if end else c.age - n + 1):
                _update(agent, recent, tau, s2, a2)
        go_on(agent, s2, end)


@inline
def _update(agent: Agent, recent: np.ndarray, tau: int, s2: int, a2: int) -> None:
    c, ring = agent.clock, len(recent) - 1
    tail = next_pair(agent, s2, a2) if c.control else Tail(agent.V[s2], STATE_VALUE, s2, STATE)
    G = tail.value
    for t in range(c.age - 1, tau - 1, -1):
        G = recent[t & ring].reward + c.gamma * G
    move, depth = recent[tau & ring], c.age - tau
    learn(agent, move.state, move.action, G, Basis(c.step - depth, depth, move.reward, tail))


class NStepSarsa(Learner):
    on_policy = True

    def remember(self) -> Memory:
        return super().remember() | {"recent": np.zeros(2 ** self.settings["n"].bit_length(), _MOVE)}

    def learn(self, agent: Agent) -> None:
        n_step(agent, self.memory["recent"], self.settings["n"])


class NStepTD(NStepSarsa):
    predicts, on_policy = True, False


N = Setting(
    "n", "Steps n", "How many rewards a target takes before it leans on an estimate.", 4, int, 1, 10_000, basic=True
)
ALGORITHMS = [
    Algorithm(
        "n-step-td",
        "n-step TD",
        "prediction",
        3,
        "Waits n moves before it updates: between TD(0) and Monte Carlo.",
        "V(S) ← V(S) + α·[R₁ + γ·R₂ + … + γⁿ·V(Sₙ) − V(S)]",
        (N, *PREDICTION),
        NStepTD,
    ),
    Algorithm(
        "n-step-sarsa",
        "n-step SARSA",
        "control",
        5,
        "SARSA that looks n moves ahead, so that a reward reaches n actions at once.",
        "Q(S, A) ← Q(S, A) + α·[R₁ + γ·R₂ + … + γⁿ·Q(Sₙ, Aₙ) − Q(S, A)]",
        (N, *CONTROL),
        NStepSarsa,
    ),
]
