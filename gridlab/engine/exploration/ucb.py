"""Upper confidence bounds: A = argmax Q(s, a) + c·√(ln t / N(s, a)), where this is visit t to the state.

An action that was never tried there comes first. Ties are broken at random.
"""

import math

from gridlab.engine.agent import Agent, actions, can
from gridlab.engine.estimates import TIE
from gridlab.engine.exploration import Exploration, option, prospect
from gridlab.jit import inline
from gridlab.mdp.sampling import uniform
from gridlab.setting import Setting

C = Setting[float](
    "c",
    "Bonus c",
    "How strongly it is drawn to seldom tried actions.",
    1.0,
    float,
    0,
    1e100,
    basic=True,
)


@inline
def _bonus(agent: Agent, s: int, a: int, log_t: float) -> float:
    return agent.exploring.c * math.sqrt(log_t / agent.tries[s, a]) if agent.tries[s, a] else math.inf


@inline
def _bound(agent: Agent, s: int, a: int, log_t: float) -> float:
    return prospect(agent, s, a) + _bonus(agent, s, a, log_t) if can(agent, s, a) else -math.inf


@inline
def _leaders(agent: Agent, s: int) -> tuple[float, float, int]:
    """ln t, the least bound that counts as highest, and how many actions reach it."""
    log_t, top, ties = math.log(agent.visits[s] + 1.0), -math.inf, 0
    for a in range(actions(agent)):
        top = max(top, _bound(agent, s, a, log_t))
    least = top - TIE * abs(top) if top < math.inf else top
    for a in range(actions(agent)):
        ties += _bound(agent, s, a, log_t) >= least
    return log_t, least, ties


@inline
def ucb(agent: Agent, s: int) -> int:
    log_t, least, ties = _leaders(agent, s)
    skip = int(uniform(agent.env.random) * ties) if ties > 1 else 0
    for a in range(actions(agent)):
        skip -= _bound(agent, s, a, log_t) >= least
        if skip < 0:
            return a
    return 0


@inline
def chance(agent: Agent, s: int, a: int) -> float:
    log_t, least, ties = _leaders(agent, s)
    return 1 / ties if _bound(agent, s, a, log_t) >= least else 0.0


@inline
def mean(agent: Agent, s: int) -> float:
    log_t, least, ties = _leaders(agent, s)
    total = 0.0
    for a in range(actions(agent)):
        total += prospect(agent, s, a) if _bound(agent, s, a, log_t) >= least else 0.0
    return total / ties


@inline
def note(agent: Agent, s: int) -> None:
    log_t, least, ties = _leaders(agent, s)
    for a in range(actions(agent)):
        if can(agent, s, a):
            share = 1 / ties if _bound(agent, s, a, log_t) >= least else 0.0
            option(agent, s, a, share, _bonus(agent, s, a, log_t), agent.exploring.c)


EXPLORATION = Exploration("ucb", (C,), ucb, chance, mean, note_options=note, counts=True)
