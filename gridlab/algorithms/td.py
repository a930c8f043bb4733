"""One-step prediction.

TD(0)           V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]
off-policy TD   V(S) ← V(S) + α·[ρ·(R + γ·V(S′)) − V(S)]   or   V(S) + α·ρ·[R + γ·V(S′) − V(S)]
"""

from gridlab.engine.acting import choose, go_on, here, running, take
from gridlab.engine.agent import STATE, Agent
from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.features.learner import with_features
from gridlab.engine.learner import Prediction
from gridlab.engine.settings import ALPHA, ALPHA_DECAY, ALPHA_POWER, BEHAVIOUR, EXPERIENCE, POLICY, PREDICTION
from gridlab.engine.tape import ON_STEP, ON_TARGET
from gridlab.engine.updates import behaviour_chance, importance, learn, learn_by, matched, step_size, value, weighted
from gridlab.jit import kernel
from gridlab.setting import Setting


@kernel
def td0(agent: Agent) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        learn(agent, s, STATE, r + agent.gamma * value(agent, s2))
        go_on(agent, s2, end)


@kernel
def off_policy_td(agent: Agent, lecture: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        rho = importance(agent.policy[s, a], behaviour_chance(agent, s, a))
        target, alpha = r + agent.gamma * value(agent, s2), step_size(agent, s, STATE)
        if lecture:
            target *= weighted(agent, rho, ON_TARGET)
        else:
            alpha *= weighted(agent, rho, ON_STEP)
        learn_by(agent, s, STATE, target, alpha)
        matched(agent, rho)
        go_on(agent, s2, end)


FORM = Setting[str](
    "form",
    "Form",
    "The lecture's form weights the target by ρ. The book's weights the whole step, and varies less.",
    "lecture",
    words=("lecture", "book"),
    basic=True,
)
ALGORITHMS = [
    Prediction(
        name="td0",
        title="TD(0)",
        place=2,
        help="After each move, pulls the state's value toward the reward plus the next state's value.",
        rule="V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]",
        settings=(*PREDICTION, *FEATURE_SETTINGS),
        kernel=td0,
        learner=with_features,
    ),
    Prediction(
        name="off-policy-td",
        title="Off-policy TD",
        place=6,
        help="Follows the behaviour policy and learns the target policy's values, weighting each move by ρ = π/b.",
        rule="V(S) ← V(S) + α·[ρ·(R + γ·V(S′)) − V(S)]",
        chosen_rule=lambda settings: "V(S) ← V(S) + α·ρ·[R + γ·V(S′) − V(S)]" if settings[FORM] == "book" else None,
        settings=(
            FORM,
            POLICY,
            BEHAVIOUR,
            ALPHA.but(default="1/n"),
            ALPHA_DECAY,
            ALPHA_POWER,
            *EXPERIENCE,
            *FEATURE_SETTINGS,
        ),
        kernel=off_policy_td,
        learner=with_features,
        off_policy=lambda settings: True,
    ),
]
