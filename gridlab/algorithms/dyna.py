"""Dyna-Q: Q-learning on each real move, then on moves that are simulated by the learned model.

Dyna-Q+ adds κ·√τ to a simulated reward, where τ moves have passed since that action was really tried.
"""

import math

import numpy as np

from gridlab.engine.acting import choose, go_on, here, running, take, time
from gridlab.engine.agent import Agent
from gridlab.engine.learned_model import MODEL, Model, any_pair, bonus, observe, simulate
from gridlab.engine.learner import CONTROL, Learning
from gridlab.engine.settings import PLANNING_STEPS
from gridlab.engine.tables import by_action
from gridlab.engine.updates import learn, max_q
from gridlab.jit import kernel
from gridlab.setting import Setting


@kernel
def dyna_q(agent: Agent, model: Model, tried_at: np.ndarray, planning_steps: int, kappa: float) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, arrived, end = take(agent, s, a)
        learn(agent, s, a, r + agent.gamma * max_q(agent, arrived))
        observe(agent, model, s, a, r, arrived)
        tried_at[s, a] = time(agent)
        for _ in range(planning_steps):
            s, a = any_pair(agent, model, kappa > 0)
            r, s2 = simulate(agent, model, s, a)
            if kappa:
                r += bonus(agent, kappa * math.sqrt(time(agent) - tried_at[s, a]))
            learn(agent, s, a, r + agent.gamma * max_q(agent, s2))
        go_on(agent, arrived, end)


KAPPA = Setting[float](
    "kappa", "Bonus κ", "Above 0 it is Dyna-Q+, which is drawn to long-untried actions.", 0.0, float, 0
)
_RULE = "Q(S, A) ← Q(S, A) + α·[R + {}γ·maxₐ Q(S′, a) − Q(S, A)]"
ALGORITHMS = [
    Learning(
        name="dyna-q",
        title="Dyna-Q",
        chosen_title=lambda given: "Dyna-Q+" if given.get(KAPPA.name) else None,
        place=9,
        help="Q-learning that also remembers its moves and practises on them.",
        rule=_RULE.format(""),
        variant=lambda update: _RULE.format("κ·√τ + ") if update["bonus"] else None,
        settings=(PLANNING_STEPS, KAPPA, *CONTROL),
        kernel=dyna_q,
        tables={"model": MODEL, "tried_at": by_action(dtype=int)},
        updates=lambda settings, states: 1 + settings[PLANNING_STEPS],
    ),
]
