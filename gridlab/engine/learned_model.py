"""A model that is estimated from experience: how often each action led to each state, and for what mean reward."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.agent import STATE, Agent, actions, can, pause
from gridlab.engine.tables import Table, doubled
from gridlab.engine.tape import ESTIMATED, HOPED, SOLVED, add_term, new_update
from gridlab.engine.updates import estimate, step_size, store, watched
from gridlab.jit import Record, inline, record_type
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.sampling import uniform

_LINK = record_type("state action next sibling other_way", "count reward")


class Model(NamedTuple):
    """Links form lists that end in 0: by `sibling` for one state and action, by `other_way` for one next state."""

    first: np.ndarray  # [state, action]
    total: np.ndarray  # [state, action], the sum of its links' counts
    stale: np.ndarray  # [state, action], whether the world was edited since its last try
    ways_in: np.ndarray  # [state]
    seen: np.ndarray  # the states that were left at least once
    links: np.ndarray
    sizes: np.ndarray  # one record: how many `links` and `seen` are in use


def _empty(process: Any) -> Model:
    n = len(process.mdp.dynamics.status)
    pairs = n, 1 if process.algorithm.predicts else len(process.mdp.actions)
    tables = np.zeros(pairs, np.int32), np.zeros(pairs), np.zeros(pairs, bool), np.zeros(n, np.int32)
    return Model(*tables, np.zeros(n, np.int32), np.zeros(64, _LINK), np.zeros(1, record_type("links seen")))


MODEL = Table(
    _empty,
    lambda model, learner: model._replace(links=doubled(model.links, model.sizes["links"][0] + 1)),
    lambda model, learner: model.stale.fill(not learner.algorithm.predicts),
)


@inline
def observe(agent: Agent, model: Model, s: int, a: int, r: float, s2: int) -> None:
    sizes = model.sizes[0]
    if agent.visits[s] == 1:
        model.seen[sizes.seen] = s
        sizes.seen += 1
    found, place = 0, model.first[s, a]
    while place:
        found = place if model.links[place].next == s2 else found
        place = model.links[place].sibling
    if model.stale[s, a] and not (model.links[found].count and model.links[found].reward == r):
        _forget(model, s, a)
    model.stale[s, a] = False
    if not found:
        found = sizes.links = sizes.links + 1
        link = model.links[found]
        link.state, link.action, link.next = s, a, s2
        link.sibling, link.other_way = model.first[s, a], model.ways_in[s2]
        model.first[s, a] = model.ways_in[s2] = found
        if found + 1 == len(model.links):
            pause(agent)
    link = model.links[found]
    link.count += 1
    link.reward = r if link.count == 1 else link.reward + (r - link.reward) / link.count
    model.total[s, a] += 1


@inline
def _forget(model: Model, s: int, a: int) -> None:
    """An outcome that is new after an edit replaces the old ones, as in the book's model."""
    place, model.total[s, a] = model.first[s, a], 0
    while place:
        model.links[place].count, place = 0, model.links[place].sibling


@inline
def states_seen(model: Model) -> int:
    return model.sizes[0].seen


@inline
def any_pair(agent: Agent, model: Model, untried_too: bool) -> tuple[int, int]:
    """A state that was seen, and an action that was taken there."""
    s = model.seen[int(uniform(agent.random) * states_seen(model))]
    while True:
        a = int(uniform(agent.random) * actions(agent))
        if model.total[s, a] or (untried_too and can(agent, s, a)):
            return s, a


@inline
def simulate(agent: Agent, model: Model, s: int, a: int) -> tuple[float, int]:
    """A reward and a next state, as often as they were seen. An untried action is taken to lead nowhere."""
    r, s2 = 0.0, s
    if model.total[s, a]:
        link, left = model.links[model.first[s, a]], uniform(agent.random) * model.total[s, a]
        while left >= link.count and link.sibling:
            link, left = model.links[link.sibling], left - link.count
        r, s2 = link.reward, link.next
    agent.clock.reward, agent.clock.back = r, -1
    return r, s2


@inline
def bonus(agent: Agent, amount: float) -> float:
    """What is added to a simulated reward."""
    agent.clock.bonus = amount
    return amount


@inline
def expected_target(agent: Agent, model: Model, s: int, a: int) -> float:
    """Σ p̂(s′)·[r̂ + γ·V(s′)]"""
    total, place = 0.0, model.first[s, a]
    while place:
        link = model.links[place]
        total += link.count / model.total[s, a] * (link.reward + agent.gamma * agent.V[link.next])
        place = link.sibling
    return total


@inline
def learn_expected(agent: Agent, model: Model, s: int, a: int, target: float) -> None:
    old, alpha = estimate(agent, s, a), step_size(agent, s, a)
    new = old + alpha * (target - old)
    if watched(agent, s):
        _record(agent, model, s, a, old, new, target).alpha = alpha
    store(agent, s, a, new)


@inline
def conclude(agent: Agent, model: Model, before: np.ndarray) -> None:
    """One last sweep of all states seen, which records each one's whole change since `before`."""
    for place in range(states_seen(model) - 1, -1, -1):
        s = model.seen[place]
        new = expected_target(agent, model, s, STATE)
        if watched(agent, s):
            _record(agent, model, s, STATE, before[s], new, new)
        store(agent, s, STATE, new)


@inline
def record_solved(agent: Agent, model: Model, s: int, a: int, before: np.ndarray) -> None:
    """Record the whole change that planning has made to Q(s, a) since `before`, and bring that up to date."""
    if watched(agent, s):
        _record(agent, model, s, a, before[s, a], agent.Q[s, a], agent.Q[s, a]).table = SOLVED
    before[s, a] = agent.Q[s, a]


@inline
def suppose(agent: Agent, model: Model, s: int, a: int, reward: float, horizon: float) -> None:
    """Take an action to pay this reward for so many moves, whatever the model says."""
    if watched(agent, s):
        u = _record(agent, model, s, a, agent.Q[s, a], reward * horizon, reward * horizon)
        u.table, u.reward, u.alpha = HOPED, reward, horizon
    store(agent, s, a, reward * horizon)


@inline
def list_finite(agent: Agent, model: Model, order: np.ndarray, listed: np.ndarray) -> int:
    """Put the states that the model gives a finite value in `order`, and count them.

    At γ = 1 those are the ones with a known way out. Sweeping the others again and again would only pile up rewards.
    """
    count = 0
    for place in range(states_seen(model) - 1, -1, -1):
        s = model.seen[place]
        listed[s], way = agent.gamma < 1, model.first[s, STATE]
        while way:
            ahead, way = model.links[way].next, model.links[way].sibling
            listed[s] |= model.total[ahead, STATE] == 0 or agent.env.d.status[ahead] == ENDED
        order[count] = s
        count += listed[s]
    done = 0
    while done < count < states_seen(model):
        way, done = model.ways_in[order[done]], done + 1
        while way:
            s, way = model.links[way].state, model.links[way].other_way
            if not listed[s]:
                listed[s], order[count], count = True, s, count + 1
    return count


@inline
def _record(agent: Agent, model: Model, s: int, a: int, old: float, new: float, target: float) -> Record:
    u = new_update(agent.tape, agent.clock.step, agent.clock.episode, ESTIMATED, s, a, agent.gamma)
    u.old, u.new, u.target, u.error, u.weight = old, new, target, target - old, model.total[s, a]
    place = model.first[s, a]
    while place:
        link = model.links[place]
        if link.count:
            add_term(agent.tape, u, a, link.next, link.count / model.total[s, a], link.reward, agent.V[link.next])
        place = link.sibling
    return u
