"""Monte Carlo: when an episode ends, walk back through it and move each estimate toward the return that followed.

G ← R + γ·G        V(S) ← V(S) + α·[G − V(S)]

A cut episode starts G from the last state's estimate.
"""

from gridlab.engine.acting import choose, go_on, here, moves, running, take
from gridlab.engine.agent import STATE, Agent
from gridlab.engine.episode import WHOLE_EPISODE, Episode, first_visit, recall, remember
from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.features.learner import with_features
from gridlab.engine.learner import CONTROL, Learning, Prediction
from gridlab.engine.settings import ALPHA, ALPHA_DECAY, ALPHA_POWER, EXPERIENCE, POLICY, VISITS
from gridlab.engine.updates import expected_q, learn, value
from gridlab.jit import kernel


@kernel
def mc_prediction(agent: Agent, episode: Episode, every: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        if end:
            G = value(agent, s2)
            for t in range(moves(agent) - 1, -1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
                if every or first_visit(episode, t, STATE):
                    learn(agent, s, STATE, G)
        go_on(agent, s2, end)


@kernel
def mc_control(agent: Agent, episode: Episode, every: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        if end:
            G = expected_q(agent, s2)
            for t in range(moves(agent) - 1, -1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
                if every or first_visit(episode, t, a):
                    learn(agent, s, a, G)
        go_on(agent, s2, end)


ALGORITHMS = [
    Prediction(
        name="mc",
        title="Monte Carlo",
        place=1,
        help="Plays whole episodes and averages the returns that followed each state.",
        rule="V(S) ← V(S) + α·[G − V(S)]",
        settings=(POLICY, VISITS, ALPHA.but(default="1/n"), ALPHA_DECAY, ALPHA_POWER, *EXPERIENCE, *FEATURE_SETTINGS),
        kernel=mc_prediction,
        learner=with_features,
        tables={"episode": WHOLE_EPISODE},
        returns=True,
    ),
    Learning(
        name="mc-control",
        title="Monte Carlo control",
        place=1,
        help="Plays exploring episodes and moves each action's value toward the return that followed it.",
        rule="Q(S, A) ← Q(S, A) + α·[G − Q(S, A)]",
        settings=(VISITS, *CONTROL),
        kernel=mc_control,
        tables={"episode": WHOLE_EPISODE},
        returns=True,
        on_policy=True,
    ),
]
