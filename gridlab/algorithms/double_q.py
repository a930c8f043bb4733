"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

    Q₁(S, A) ← Q₁(S, A) + α·[R + γ·Q₂(S′, argmax Q₁(S′, a)) − Q₁(S, A)]

A coin decides which table is Q₁. The agent acts on their mean, which is the table that is shown.
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, has, here, running, take
from gridlab.engine.declaration import Algorithm
from gridlab.engine.learner import Learner
from gridlab.engine.process import Memory
from gridlab.engine.randomness import dice, index
from gridlab.engine.settings import CONTROL
from gridlab.engine.tape import OTHER_TABLE, SAMPLED, add_term
from gridlab.engine.updates import Tail, one_move, record, store, watched
from gridlab.jit import inline, kernel
from gridlab.mdp.model import ENDED


@kernel
def double_q(agent: Agent, tables: np.ndarray, counts: np.ndarray) -> None:
    c = agent.clock
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        coin = index(int(dice(c) * 2))
        own, other = tables[coin], tables[coin ^ 1]
        best = index(_argmax(agent, own[s2], 4) if own.shape[1] == 4 else _argmax(agent, own[s2], own.shape[1]))
        target, old, alpha = r + c.gamma * other[s2, best], own[s, a], c.alpha
        if not alpha:
            counts[coin, s, a] += 1
            alpha = 1 / counts[coin, s, a]
        new = old + alpha * (target - old)
        if watched(agent, s):
            basis = one_move(agent, r, Tail(other[s2, best], OTHER_TABLE, s2, best))
            u = record(agent, SAMPLED, s, a, old, new, target, alpha, basis)
            u.table = coin + 1
            for action in range(own.shape[1] if agent.d.status[s2] != ENDED else 0):
                if has(agent, s2, action):
                    add_term(agent.tape, u, action, s2, action == best, 0.0, own[s2, action])
        own[s, a] = new
        store(agent, s, a, (new + other[s, a]) / 2)
        go_on(agent, s2, end)


@inline
def _argmax(agent: Agent, row: np.ndarray, actions: int) -> int:
    """Ties are broken at random. A literal number of actions lets the compiler unroll the loops."""
    top, best, ties = -np.inf, 0, 0
    for a in range(actions):
        top = row[a] if row[a] > top else top
    for a in range(actions):
        best, ties = (a if row[a] == top else best), ties + (row[a] == top)
    if ties > 1:
        skip = int(dice(agent.clock) * ties)
        for a in range(actions):
            best, skip = (a if (row[a] == top) & (skip == 0) else best), skip - (row[a] == top)
    return best


class DoubleQ(Learner):
    def remember(self) -> Memory:
        memory = super().remember()
        tables = np.stack([memory["Q"]] * 2)
        return memory | {"tables": tables, "table_counts": np.zeros_like(tables[:, : len(memory["counts"])])}

    def adapt(self) -> None:
        for table in self.memory["tables"]:
            self.fit(table)
        super().adapt()

    def learn(self, agent: Agent) -> None:
        double_q(agent, self.memory["tables"], self.memory["table_counts"])


ALGORITHMS = [
    Algorithm(
        "double-q",
        "Double Q-learning",
        "control",
        8,
        "Keeps two tables, so that an action that was merely lucky is not taken for the best.",
        "Q₁(S, A) ← Q₁(S, A) + α·[R + γ·Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)]",
        CONTROL,
        DoubleQ,
    )
]
