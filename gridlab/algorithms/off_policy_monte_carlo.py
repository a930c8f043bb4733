"""Off-policy Monte Carlo: a return G is weighted by W, the product of π(A | S) / b(A | S) over the moves that made it.

ordinary   V(S) ← V(S) + α·[W·G − V(S)]
weighted   V(S) ← V(S) + (W / ΣW)·[G − V(S)]

Q(S, A) takes its own action as given, so its weight leaves that move out.
"""

from gridlab.engine.acting import choose, go_on, here, moves, running, take
from gridlab.engine.agent import STATE, Agent, greedy_chance
from gridlab.engine.episode import WHOLE_EPISODE, Episode, first_visit, ratio, recall, remember, remember_ratio
from gridlab.engine.learner import CONTROL, Learning, Prediction
from gridlab.engine.settings import (
    ALPHA,
    ALPHA_DECAY,
    ALPHA_POWER,
    BEHAVIOUR,
    EXPERIENCE,
    GREEDY_AMONG,
    POLICY,
    VISITS,
    WEIGHTING,
)
from gridlab.engine.tape import ON_TARGET, WEIGHTED_MEAN
from gridlab.engine.updates import (
    drop_start_values,
    learn,
    learn_by,
    matched,
    max_q,
    revive,
    share_of_weights,
    value,
    weighted,
)
from gridlab.jit import Record, inline, kernel

_HEAVIEST = 1e280
"""A weighted mean is sound whatever the weights, so long as their sum does not overflow."""


@kernel
def off_policy_prediction(agent: Agent, episode: Episode, every: bool, ordinary: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        remember_ratio(agent, episode, s, a, agent.policy[s, a])
        if end:
            G, W = value(agent, s2), 1.0
            for t in range(moves(agent) - 1, -1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
                if every or first_visit(episode, t, a):
                    _learn_weighted(agent, s, a, G, W, ordinary)
                W = W * ratio(episode, t) if ordinary else min(W * ratio(episode, t), _HEAVIEST)
                if every or first_visit(episode, t, STATE):
                    _learn_weighted(agent, s, STATE, G, W, ordinary)
                if W == 0 and not ordinary:
                    break  # nothing earlier has any weight
            matched(agent, W)
        go_on(agent, s2, end)


@kernel
def off_policy_control(agent: Agent, episode: Episode, every: bool, ordinary: bool, learned: bool) -> None:
    """π is greedy, and changes with each update. So π(A | S) joins the ratio only on the way back."""
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        remember_ratio(agent, episode, s, a, 1.0)
        if end:
            G, W = max_q(agent, s2), 1.0
            for t in range(moves(agent) - 1, -1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
                if every or first_visit(episode, t, a):
                    revive(agent, s, a)
                    _learn_weighted(agent, s, a, G, W, ordinary)
                    if learned and not ordinary:  # a high start value would stay greedy, and block all earlier moves
                        drop_start_values(agent, s)
                W *= ratio(episode, t) * greedy_chance(agent, s, a)
                W = W if ordinary else min(W, _HEAVIEST)
                if W == 0 and not ordinary:
                    break
        go_on(agent, s2, end)


@inline
def _learn_weighted(agent: Agent, s: int, a: int, G: float, W: float, ordinary: bool) -> None:
    if ordinary:
        learn(agent, s, a, weighted(agent, W, ON_TARGET) * G)
    else:
        learn_by(agent, s, a, G, share_of_weights(agent, s, a, weighted(agent, W, WEIGHTED_MEAN)))


def _rule(own: str, ordinary: bool) -> str:
    step = "α·[W·G" if ordinary else "(W / ΣW)·[G"
    return f"{own} ← {own} + {step} − {own}],  W = Π π / b"


def _variant(update: Record) -> str:
    return _rule("V(S)" if update["action"] == STATE else "Q(S, A)", update["weighing"] == ON_TARGET)


EXPLORING_BEHAVIOUR = BEHAVIOUR.but(
    help="The policy to act by. With no behaviour arrows painted at all, painted explores, as epsilon-greedy does.",
    words=(*BEHAVIOUR.words, "epsilon-greedy"),
    basic=True,
)
ALGORITHMS = [
    Prediction(
        name="off-policy-mc",
        title="Off-policy Monte Carlo",
        place=5,
        help="Follows the behaviour policy and weights each return by how likely the target policy would have made it.",
        rule="V(S) ← V(S) + α·[W·G − V(S)],  W = Π π(A | S) / b(A | S)",
        chosen_rule=lambda settings: None if settings[WEIGHTING] == "ordinary" else _rule("V(S)", False),
        variant=_variant,
        settings=(
            POLICY,
            BEHAVIOUR,
            WEIGHTING,
            VISITS.but(basic=False),
            ALPHA.but(default="1/n"),
            ALPHA_DECAY,
            *EXPERIENCE,
        ),
        estimates=("values", "q"),
        kernel=off_policy_prediction,
        tables={"episode": WHOLE_EPISODE},
        returns=True,
        off_policy=lambda settings: True,
    ),
    Learning(
        name="off-policy-mc-control",
        title="Off-policy Monte Carlo control",
        place=2,
        help="Learns the greedy policy's values from the ends of exploring episodes, as far back as they were greedy.",
        rule="Q(S, A) ← Q(S, A) + (W / ΣW)·[G − Q(S, A)]",
        chosen_rule=lambda settings: _rule("Q(S, A)", True) if settings[WEIGHTING] == "ordinary" else None,
        variant=_variant,
        settings=(
            EXPLORING_BEHAVIOUR,
            GREEDY_AMONG,
            WEIGHTING.but(default="weighted"),
            VISITS.but(default="every", basic=False),
            *(setting.but(basic=False) for setting in CONTROL[: -len(EXPERIENCE)] if setting is not ALPHA_POWER),
            *EXPERIENCE,
        ),
        kernel=off_policy_control,
        tables={"episode": WHOLE_EPISODE},
        returns=True,
        patient=True,
        drops=True,
        off_policy=lambda settings: settings[BEHAVIOUR] != "epsilon-greedy",
    ),
]
