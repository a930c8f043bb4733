"""ε-greedy: with chance ε any action, and otherwise a best one. Ties are broken at random."""

from gridlab.engine.agent import Agent, actions, can, greedy_chance, is_best
from gridlab.engine.exploration import DEFAULT, Exploration, option
from gridlab.engine.tape import BY_CHANCE
from gridlab.jit import inline
from gridlab.mdp.sampling import uniform
from gridlab.setting import Setting

EPSILON = Setting[float]("epsilon", "Exploration ε", "The chance of a random action.", 0.1, float, 0, 1, basic=True)
DECAY = Setting[float]("epsilon_decay", "ε decay", "ε is multiplied by this after each episode.", 1.0, float, 0, 1)
FLOOR = Setting[float]("epsilon_min", "ε floor", "The decay takes ε no lower than this.", 0.0, float, 0, 1)


@inline
def epsilon_greedy(agent: Agent, s: int) -> int:
    random = agent.env.random
    if uniform(random) < agent.exploring.epsilon:
        agent.clock.chooser = BY_CHANCE
        while True:
            a = int(uniform(random) * actions(agent))
            if can(agent, s, a):
                return a
    a = agent.greedy[s]
    if a < 0:
        skip = int(uniform(random) * -a)
        for other in range(actions(agent)):
            best = is_best(agent, s, other)
            a, skip = (other if best & (skip == 0) else a), skip - best
    return a


@inline
def _count(agent: Agent, s: int) -> int:
    count = 0
    for a in range(actions(agent)):
        count += can(agent, s, a)
    return count


@inline
def _chance_among(agent: Agent, s: int, a: int, count: int) -> float:
    epsilon = agent.exploring.epsilon
    return can(agent, s, a) * epsilon / count + (1 - epsilon) * greedy_chance(agent, s, a)


@inline
def chance(agent: Agent, s: int, a: int) -> float:
    return _chance_among(agent, s, a, _count(agent, s))


@inline
def note(agent: Agent, s: int) -> None:
    count = _count(agent, s)
    for a in range(actions(agent)):
        if can(agent, s, a):
            option(agent, s, a, _chance_among(agent, s, a, count), greedy_chance(agent, s, a), agent.exploring.epsilon)


@inline
def mean(agent: Agent, s: int) -> float:
    epsilon, total, count = agent.exploring.epsilon, 0.0, 0
    for a in range(actions(agent)):
        if can(agent, s, a):
            total, count = total + agent.Q[s, a], count + 1
    return (1 - epsilon) * agent.V[s] + epsilon * total / count


@inline
def fade(agent: Agent) -> None:
    settings = agent.exploring  # subnormal numbers are slow
    faded = settings.epsilon * settings.epsilon_decay if settings.epsilon > 1e-290 else 0.0
    settings.epsilon = max(faded, min(settings.epsilon, settings.epsilon_min))


EXPLORATION = Exploration(DEFAULT, (EPSILON, DECAY, FLOOR), epsilon_greedy, chance, mean, fade, note)
