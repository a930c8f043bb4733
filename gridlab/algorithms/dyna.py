"""Dyna-Q: Q-learning on each real move, then on moves that are replayed from the learned model.

Dyna-Q+ adds κ·√τ to a simulated reward, where τ moves have passed since that action was really tried.
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, has, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learned_model import Model, ModelLearner, has_room, observe, simulate
from gridlab.engine.process import Memory
from gridlab.engine.randomness import dice
from gridlab.engine.settings import CONTROL, PLANNING_STEPS
from gridlab.engine.tape import BEST_ACTION
from gridlab.engine.updates import Basis, Tail, learn, one_move, watched
from gridlab.jit import inline, kernel


@kernel
def dyna_q(agent: Agent, model: Model, tried_at: np.ndarray, planning_steps: int, kappa: float) -> None:
    c, V, tape = agent.clock, agent.V, agent.tape
    while running(agent) and has_room(model):
        s = here(agent)
        a = choose(agent, s)
        r, arrived, end = take(agent, s, a)
        learn(agent, s, a, r + c.gamma * V[arrived], one_move(agent, r, Tail(V[arrived], BEST_ACTION, arrived, -1)))
        observe(agent, model, s, a, r, arrived)
        tried_at[s, a] = c.step

        for _ in range(planning_steps):
            s, a = _recall(agent, model, kappa > 0)
            r, s2 = simulate(model, s, a, dice(c)) if model.total[s, a] else (0.0, s)
            bonus = kappa * np.sqrt(c.step - tried_at[s, a]) if kappa else 0.0
            learn(agent, s, a, r + bonus + c.gamma * V[s2], Basis(-1, 1, r, Tail(V[s2], BEST_ACTION, s2, -1)))
            if watched(agent, s):
                tape.updates[(tape.head.updates - 1) % len(tape.updates)].bonus = bonus
        go_on(agent, arrived, end)


@inline
def _recall(agent: Agent, model: Model, untried_too: bool) -> tuple[int, int]:
    """A state that was seen, and an action that was taken there. Dyna-Q+ takes untried actions to lead nowhere."""
    s = model.seen[int(dice(agent.clock) * model.sizes.seen)]
    while True:
        a = int(dice(agent.clock) * model.total.shape[1])
        if (untried_too and has(agent, s, a)) or model.total[s, a]:
            return s, a


class Dyna(ModelLearner):
    def remember(self) -> Memory:
        memory = super().remember()
        return memory | {"tried_at": np.zeros(memory["Q"].shape, np.int64)}

    def learn(self, agent: Agent) -> None:
        dyna_q(agent, self.model(), self.memory["tried_at"], self.settings["planning_steps"], self.settings["kappa"])


KAPPA = Setting("kappa", "Bonus κ", "Above 0 it is Dyna-Q+, which is drawn to long-untried actions.", 0.0, float, 0)
ALGORITHMS = [
    Algorithm(
        "dyna-q",
        "Dyna-Q",
        "control",
        9,
        "Q-learning that also remembers its moves and practises on them.",
        "Q(S, A) ← Q(S, A) + α·[R + γ·maxₐ Q(S′, a) − Q(S, A)]",
        (PLANNING_STEPS, KAPPA, *CONTROL),
        Dyna,
    )
]
