"""One-step prediction.

TD(0)           V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]
off-policy TD   V(S) ← V(S) + α·[ρ·(R + γ·V(S′)) − V(S)]   or   V(S) + α·ρ·[R + γ·V(S′) − V(S)]
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learner import Learner
from gridlab.engine.settings import ALPHA, ALPHA_DECAY, EXPERIENCE, POLICY, PREDICTION
from gridlab.engine.tape import ON_STEP, ON_TARGET, STATE_VALUE
from gridlab.engine.updates import STATE, Tail, importance, learn, learn_weighted, one_move, step_size
from gridlab.jit import kernel


@kernel
def td0(agent: Agent) -> None:
    V, gamma = agent.V, agent.clock.gamma
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        learn(agent, s, STATE, r + gamma * V[s2], one_move(agent, r, Tail(V[s2], STATE_VALUE, s2, STATE)))
        go_on(agent, s2, end)


@kernel
def off_policy_td(agent: Agent, policy: np.ndarray, weighing: int) -> None:
    V, gamma = agent.V, agent.clock.gamma
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        rho = importance(policy[s, a], agent.behaviour[s, a])
        target, alpha = r + gamma * V[s2], step_size(agent, s, STATE)
        if weighing == ON_TARGET:
            target *= rho
        else:
            alpha *= rho
        basis = one_move(agent, r, Tail(V[s2], STATE_VALUE, s2, STATE))
        learn_weighted(agent, s, STATE, target, alpha, basis, weighing, rho)
        agent.clock.matches += rho > 0
        go_on(agent, s2, end)


class TD(Learner):
    predicts = True

    def learn(self, agent: Agent) -> None:
        td0(agent)


class OffPolicyTD(Learner):
    predicts = off_policy = True

    def learn(self, agent: Agent) -> None:
        weighing = ON_TARGET if self.settings["form"] == "lecture" else ON_STEP
        off_policy_td(agent, self.task.own_policy(self.settings["policy"]), weighing)


FORM = Setting(
    "form",
    "Form",
    "The lecture's form weights the target by ρ. The book's weights the whole step, and varies less.",
    "lecture",
    words=("lecture", "book"),
    basic=True,
)
ALGORITHMS = [
    Algorithm(
        "td0",
        "TD(0)",
        "prediction",
        2,
        "After each move, pulls the cell's value toward the reward plus the next cell's value.",
        "V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]",
        PREDICTION,
        TD,
    ),
    Algorithm(
        "off-policy-td",
        "Off-policy TD",
        "prediction",
        6,
        "Follows the behaviour policy and learns the target policy's values, weighting each move by ρ = π/b.",
        "V(S) ← V(S) + α·[ρ·(R + γ·V(S′)) − V(S)]",
        (FORM, POLICY, ALPHA.but(default="1/n"), ALPHA_DECAY, *EXPERIENCE),
        OffPolicyTD,
    ),
]
