"""n-step methods: the target is n rewards, then an estimate.

G = R₁ + γ·R₂ + … + γⁿ⁻¹·Rₙ + γⁿ·V(Sₙ)        (n-step SARSA: γⁿ·Q(Sₙ, Aₙ))
"""

from gridlab.engine.acting import choose, choose_next, go_on, here, moves, running, take
from gridlab.engine.agent import STATE, Agent
from gridlab.engine.episode import LAST_N_MOVES, Episode, recall, remember
from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.features.learner import with_features
from gridlab.engine.learner import CONTROL, Learning, Prediction
from gridlab.engine.settings import PREDICTION
from gridlab.engine.updates import learn, q, value
from gridlab.jit import kernel
from gridlab.setting import Setting


@kernel
def n_step_td(agent: Agent, episode: Episode, n: int) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        T = moves(agent)
        # The move n back is due. When the episode ends, so are all after it.
        for tau in range(max(T - n, 0), T if end else T - n + 1):
            G = value(agent, s2)
            for t in range(T - 1, tau - 1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
            learn(agent, s, STATE, G)
        go_on(agent, s2, end)


@kernel
def n_step_sarsa(agent: Agent, episode: Episode, n: int) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        T, a2 = moves(agent), choose_next(agent, s2, end)
        for tau in range(max(T - n, 0), T if end else T - n + 1):
            G = q(agent, s2, a2)
            for t in range(T - 1, tau - 1, -1):
                s, a, r = recall(agent, episode, t)
                G = r + agent.gamma * G
            learn(agent, s, a, G)
        go_on(agent, s2, end)


N = Setting[int](
    "n", "Steps n", "How many rewards a target takes before it leans on an estimate.", 4, int, 1, 10_000, basic=True
)
_WAITS = "The first update comes after {n} moves, or when the episode ends."
ALGORITHMS = [
    Prediction(
        name="n-step-td",
        title="n-step TD",
        place=3,
        help="Waits n moves before it updates: between TD(0) and Monte Carlo.",
        rule="V(S) ← V(S) + α·[R₁ + γ·R₂ + … + γⁿ·V(Sₙ) − V(S)]",
        settings=(N, *PREDICTION, *FEATURE_SETTINGS),
        kernel=n_step_td,
        learner=with_features,
        tables={"episode": LAST_N_MOVES},
        waits=_WAITS,
        updates=lambda settings, states: 1 + min(settings[N], 1000) / 4,
    ),
    Learning(
        name="n-step-sarsa",
        title="n-step SARSA",
        place=5,
        help="SARSA that looks n moves ahead, so that a reward reaches n actions at once.",
        rule="Q(S, A) ← Q(S, A) + α·[R₁ + γ·R₂ + … + γⁿ·Q(Sₙ, Aₙ) − Q(S, A)]",
        settings=(N, *CONTROL),
        kernel=n_step_sarsa,
        tables={"episode": LAST_N_MOVES},
        on_policy=True,
        chooses_ahead=True,
        waits=_WAITS,
        updates=lambda settings, states: 1 + min(settings[N], 1000) / 4,
    ),
]
