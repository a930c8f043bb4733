"""Policy gradients: an actor draws its actions by a softmax over preferences, and climbs the gradient of its value.

REINFORCE      δ = G − V(S), or G alone       when the episode has ended, for each of its moves in turn
actor-critic   δ = R + γ·V(S′) − V(S)         after each move

V(S) ← V(S) + α·δ        θ ← θ + β·γᵗ·δ·∇ln π(A | S)
"""

from gridlab.engine.acting import choose, go_on, here, moves, running, take
from gridlab.engine.actor.learner import PolicyGradient
from gridlab.engine.actor.policy import ActorAgent, add_up_returns, ascend, discount, recall_return, without_critic
from gridlab.engine.actor.settings import ACTOR_SETTINGS, BASELINE, BETA, CRITIC_ALPHA
from gridlab.engine.agent import STATE
from gridlab.engine.episode import WHOLE_EPISODE, Episode, remember
from gridlab.engine.updates import ahead, learn, value
from gridlab.jit import kernel


@kernel
def reinforce(agent: ActorAgent, episode: Episode, learned: bool) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        remember(agent, episode, s, a, r)
        if end:
            add_up_returns(agent, episode, value(agent, s2) if learned else ahead(agent, s2, 0.0))
            for t in range(moves(agent)):
                s, a, G = recall_return(agent, episode, t)
                if learned:
                    delta = learn(agent, s, STATE, G)
                else:
                    delta = G
                    without_critic(agent, s, G)
                ascend(agent, s, a, discount(agent, t), delta)
        go_on(agent, s2, end)


@kernel
def actor_critic(agent: ActorAgent) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        delta = learn(agent, s, STATE, r + agent.gamma * value(agent, s2))
        ascend(agent, s, a, discount(agent, moves(agent) - 1), delta)
        go_on(agent, s2, end)


_ACTOR = "h(S, a) ← h(S, a) + β·γᵗ·δ·[1(a = A) − π(a | S)]"
ALGORITHMS = [
    PolicyGradient(
        name="reinforce",
        title="REINFORCE",
        place=30,
        help="Plays whole episodes, and makes each action likelier by as much as its return beat the baseline.",
        rule=f"V(S) ← V(S) + α·[G − V(S)]\n{_ACTOR}",
        settings=(BASELINE, BETA, CRITIC_ALPHA.but(when=("baseline", "learned")), *ACTOR_SETTINGS),
        kernel=reinforce,
        tables={"episode": WHOLE_EPISODE},
        returns=True,
        reach=0.15,
    ),
    PolicyGradient(
        name="actor-critic",
        title="Actor-critic",
        place=31,
        help="A critic learns V by TD(0). After each move, the actor makes its action likelier by the TD error.",
        rule=f"V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]\n{_ACTOR}",
        settings=(BETA, CRITIC_ALPHA, *ACTOR_SETTINGS),
        kernel=actor_critic,
        reach=0.3,
    ),
]
