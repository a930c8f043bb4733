"""The actor's chances, π(a | s) = exp h(s, a) / Σ exp h(s, b), and its step, θ ← θ + β·γᵗ·δ·∇ln π(A | S)."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridlab.engine.agent import STATE, actions, can, pause
from gridlab.engine.episode import Episode
from gridlab.engine.exploration import explore
from gridlab.engine.tape import SAMPLED, add_term
from gridlab.engine.updates import record, watched
from gridlab.jit import Hooks, Record, inline, kernel, record_type
from gridlab.mdp.dynamics import Dynamics, has
from gridlab.mdp.features import Features, active, dot
from gridlab.mdp.sampling import pick, uniform

STRIDE = record_type("held", "beta reach largest discount")
"""`held` is the state whose chances are at hand, or -1. A `beta` of 0 stands for `reach` / `largest`, the largest
recent |δ|. `discount` is the latest γᵗ."""
_FADING = 0.999
"""What each update leaves of the largest |δ|."""
_LARGEST = 1e100


class Actor(NamedTuple):
    x: Features
    theta: np.ndarray  # [feature, action]
    chances: np.ndarray  # [action], of one state
    stride: Record


ActorAgent: TypeAlias = Any
"""An `Agent` or a `LinearAgent` with one more field, `actor`."""


@inline
def _softmax(actor: Actor, d: Dynamics, s: int, count: int) -> None:
    """Measured from the highest preference, which changes no chance and cannot overflow."""
    chances, top, total = actor.chances, -np.inf, 0.0
    for a in range(count):
        chances[a] = 0.0 if has(d, s, a) else -np.inf
    for j in active(actor.x, s):
        feature, size = actor.x.which[j], actor.x.size[j]
        for a in range(count):
            chances[a] += actor.theta[feature, a] * size
    for a in range(count):
        top = chances[a] if chances[a] > top else top
    for a in range(count):
        chances[a] = math.exp(chances[a] - top) if chances[a] < top else 1.0
        total += chances[a]
    share = 1 / total
    for a in range(count):
        chances[a] *= share
    actor.stride.held = s


@inline
def _weigh(agent: ActorAgent, s: int) -> None:
    """Put π(· | s) in the actor's `chances`. A literal 4 lets the compiler unroll the loops."""
    if agent.actor.stride.held != s:
        if actions(agent) == 4:
            _softmax(agent.actor, agent.env.d, s, 4)
        else:
            _softmax(agent.actor, agent.env.d, s, actions(agent))


@inline
def _act(agent: ActorAgent, s: int) -> int:
    _weigh(agent, s)
    return pick(agent.actor.chances, uniform(agent.env.random))


ACTING: Hooks = ((explore, _act),)


@kernel
def tabulate_chances(policy: np.ndarray, live: np.ndarray, actor: Actor, d: Dynamics) -> None:
    for s in range(len(policy)):
        if live[s]:
            _softmax(actor, d, s, policy.shape[1])
            for a in range(policy.shape[1]):
                policy[s, a] = actor.chances[a]


@inline
def discount(agent: ActorAgent, t: int) -> float:
    """γᵗ. Ask for each move of an episode in turn."""
    stride = agent.actor.stride
    stride.discount = 1.0 if t == 0 else stride.discount * agent.gamma if stride.discount > 1e-290 else 0.0
    return stride.discount


@inline
def _step_size(stride: Record, delta: float) -> float:
    if stride.beta:
        return stride.beta
    stride.largest = max(abs(delta), _FADING * stride.largest, 1e-300)
    return stride.reach / stride.largest


@inline
def ascend(agent: ActorAgent, s: int, a: int, weight: float, delta: float) -> None:
    """θ(b) ← θ(b) + β·weight·δ·[1(b = a) − π(b | s)]·x(s) for each action b. It follows the critic's update."""
    actor, beta = agent.actor, _step_size(agent.actor.stride, delta)
    step = beta * weight * delta
    if agent.clock.overflowed or not abs(step) < _LARGEST:
        agent.clock.overflowed = 1
        pause(agent)
    elif can(agent, s, a):  # or else an edit has taken it away since
        _weigh(agent, s)
        first = agent.tape.head.terms
        if watched(agent, s):
            _note_before(agent, s, a, beta, weight, delta)
        if actions(agent) == 4:
            _move(actor, s, a, step, 4)
        else:
            _move(actor, s, a, step, actions(agent))
        if watched(agent, s):
            _note_after(agent, s, a, first)


@inline
def _move(actor: Actor, s: int, a: int, step: float, count: int) -> None:
    for j in active(actor.x, s):
        feature, along = actor.x.which[j], step * actor.x.size[j]
        for b in range(count):
            actor.theta[feature, b] += along * ((1.0 if b == a else 0.0) - actor.chances[b])
    actor.stride.held = -1


@inline
def _note_before(agent: ActorAgent, s: int, a: int, beta: float, weight: float, delta: float) -> None:
    """Add terms to the latest update, as `steps.actor_step` reads them. Its `table` says where they begin."""
    actor, tape, x = agent.actor, agent.tape, agent.actor.x
    u = tape.updates[(tape.head.updates - 1) % len(tape.updates)]
    own, u.table = u.terms, 1 + tape.head.terms - u.first_term
    add_term(tape, u, a, x.first[s + 1] - x.first[s], beta, weight, delta)
    for b in range(actions(agent)):
        add_term(tape, u, b, 1 if can(agent, s, b) else 0, actor.chances[b], actor.chances[b], 0.0)
    for j in active(x, s):
        for b in range(actions(agent)):
            add_term(tape, u, b, x.which[j], x.size[j], actor.theta[x.which[j], b], 0.0)
    u.terms = own
    if not u.alpha:
        u.old = dot(x, actor.theta, s, a)


@inline
def _note_after(agent: ActorAgent, s: int, a: int, first: int) -> None:
    _weigh(agent, s)
    actor, tape, chances = agent.actor, agent.tape, agent.actor.chances
    for place in range(first + 1, tape.head.terms):
        term = tape.terms[place % len(tape.terms)]
        term.value = chances[term.action] if place <= first + actions(agent) else actor.theta[term.state, term.action]
    u = tape.updates[(tape.head.updates - 1) % len(tape.updates)]
    if not u.alpha:
        u.new = dot(actor.x, actor.theta, s, a)


@inline
def without_critic(agent: ActorAgent, s: int, G: float) -> None:
    """In place of a critic's update, one with α = 0 goes on record. Its numbers will be the action's preference."""
    if watched(agent, s):
        record(agent, SAMPLED, s, STATE, 0.0, 0.0, G, 0.0)


@inline
def add_up_returns(agent: ActorAgent, episode: Episode, G: float) -> None:
    """Keep each move's return with it, in the place of a ratio. `G` is what follows the last move."""
    for t in range(agent.clock.t - 1, -1, -1):
        G = episode.moves[t].reward + agent.gamma * G
        episode.moves[t].ratio = G


@inline
def recall_return(agent: ActorAgent, episode: Episode, t: int) -> tuple[int, int, float]:
    """The state, action and return of move t."""
    c, move = agent.clock, episode.moves[t]
    c.back, c.reward = c.t - 1 - t, move.reward
    return move.state, move.action, move.ratio
