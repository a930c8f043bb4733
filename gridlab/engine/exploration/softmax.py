"""Softmax, or Boltzmann exploration: π(a | s) = exp(Q(s, a)/τ) / Σ exp(Q(s, b)/τ)"""

import math

from gridlab.engine.agent import Agent, actions, can
from gridlab.engine.exploration import Exploration, option, prospect
from gridlab.jit import inline
from gridlab.mdp.sampling import uniform
from gridlab.setting import Setting

TEMPERATURE = Setting[float](
    "temperature",
    "Temperature τ",
    "An action that looks worse by τ is taken 2.7 times less often. Near 0 it is greedy.",
    0.3,
    float,
    0,
    above=True,
    basic=True,
)


@inline
def _weight(agent: Agent, s: int, a: int) -> float:
    """Measured from the best action, which changes no chance and cannot overflow."""
    if not can(agent, s, a):
        return 0.0
    return math.exp((prospect(agent, s, a) - agent.V[s]) / agent.exploring.temperature)


@inline
def _total(agent: Agent, s: int) -> float:
    total = 0.0
    for a in range(actions(agent)):
        total += _weight(agent, s, a)
    return total


@inline
def softmax(agent: Agent, s: int) -> int:
    left, chosen = uniform(agent.env.random) * _total(agent, s), 0
    for a in range(actions(agent)):
        weight = _weight(agent, s, a)
        chosen, left = (a if weight > 0 else chosen), left - weight
        if left < 0:
            break
    return chosen


@inline
def chance(agent: Agent, s: int, a: int) -> float:
    return _weight(agent, s, a) / _total(agent, s)


@inline
def mean(agent: Agent, s: int) -> float:
    total, weights = 0.0, 0.0
    for a in range(actions(agent)):
        weight = _weight(agent, s, a)
        total, weights = total + weight * prospect(agent, s, a), weights + weight
    return total / weights if weights else 0.0


@inline
def note(agent: Agent, s: int) -> None:
    total = _total(agent, s)
    for a in range(actions(agent)):
        if can(agent, s, a):
            weight = _weight(agent, s, a)
            option(agent, s, a, weight / total, weight, agent.exploring.temperature)


EXPLORATION = Exploration("softmax", (TEMPERATURE,), softmax, chance, mean, note_options=note)
