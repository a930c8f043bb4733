"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

Q₁(S, A) ← Q₁(S, A) + α·[R + γ·Q₂(S′, argmax Q₁(S′, a)) − Q₁(S, A)], where a coin decides which table is Q₁.
"""

from gridlab.engine.acting import choose, go_on, here, running, take
from gridlab.engine.agent import Agent
from gridlab.engine.learner import CONTROL, Learning
from gridlab.engine.two_tables import TWO_TABLES, TwoTables, argmax, learn_in, q_in
from gridlab.jit import kernel
from gridlab.mdp.sampling import index, uniform


@kernel
def double_q(agent: Agent, tables: TwoTables) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        one = index(int(uniform(agent.random) * 2))
        best = argmax(agent, tables.Q[one, s2])
        learn_in(agent, tables, one, s, a, r + agent.gamma * q_in(agent, tables, one ^ 1, s2, best))
        go_on(agent, s2, end)


_RULE = "Q₁(S, A) ← Q₁(S, A) + α·[R + γ·Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)]"
ALGORITHMS = [
    Learning(
        name="double-q",
        title="Double Q-learning",
        place=8,
        help="Keeps two tables, so that an action that was merely lucky is not taken for the best.",
        rule=_RULE,
        variant=lambda update: _RULE.translate(str.maketrans("₁₂", "₂₁")) if update["table"] == 2 else None,
        settings=CONTROL,
        kernel=double_q,
        tables={"tables": TWO_TABLES},
    ),
]
