"""A model that is estimated from experience: how often each action led to each state, and for what mean reward."""

from typing import NamedTuple

import numpy as np

from gridlab.engine.agent import Agent
from gridlab.engine.learner import Learner
from gridlab.engine.process import Memory
from gridlab.engine.tape import ESTIMATED, Record, add_term, new_update, record_type
from gridlab.jit import inline

_LINK = record_type("state action next sibling other_way", "count reward")
_SIZES = record_type("links seen")


class Model(NamedTuple):
    """Links form lists that end in 0: by `sibling` for one state and action, by `other_way` for one next state."""

    sizes: Record
    links: np.ndarray
    first: np.ndarray  # [state, action]
    total: np.ndarray  # [state, action], the sum of its links' counts
    ways_in: np.ndarray  # [state]
    seen: np.ndarray  # the states that were left at least once
    stale: np.ndarray  # [state, action], whether the world was edited since its last try


class ModelLearner(Learner):
    def remember(self) -> Memory:
        n = self.mdp.states + 2
        pairs = n, 1 if self.predicts else len(self.mdp.actions)
        return super().remember() | {
            "sizes": np.zeros(1, _SIZES),
            "links": np.zeros(64, _LINK),
            "first": np.zeros(pairs, np.int32),
            "total": np.zeros(pairs),
            "stale": np.zeros(pairs, bool),
            "ways_in": np.zeros(n, np.int32),
            "seen": np.zeros(n, np.int32),
        }

    def adapt(self) -> None:
        self.memory["stale"][:] = not self.predicts
        super().adapt()

    def model(self) -> Model:
        m = self.memory
        links = self.grown("links", m["sizes"][0]["links"] + 1)
        return Model(m["sizes"][0], links, m["first"], m["total"], m["ways_in"], m["seen"], m["stale"])


@inline
def has_room(model: Model) -> bool:
    return model.sizes.links + 1 < len(model.links)


@inline
def observe(agent: Agent, model: Model, s: int, a: int, r: float, s2: int) -> None:
    if agent.visits[s] == 1:
        model.seen[model.sizes.seen] = s
        model.sizes.seen += 1
    found, place = 0, model.first[s, a]
    while place:
        found = place if model.links[place].next == s2 else found
        place = model.links[place].sibling
    if model.stale[s, a] and not (model.links[found].count and model.links[found].reward == r):
        _forget(model, s, a)
    model.stale[s, a] = False
    if not found:
        found = model.sizes.links = model.sizes.links + 1
        link = model.links[found]
        link.state, link.action, link.next = s, a, s2
        link.sibling, link.other_way = model.first[s, a], model.ways_in[s2]
        model.first[s, a] = model.ways_in[s2] = found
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
def simulate(model: Model, s: int, a: int, draw: float) -> tuple[float, int]:
    """A reward and a next state, as often as they were seen."""
    link, left = model.links[model.first[s, a]], draw * model.total[s, a]
    while left >= link.count and link.sibling:
        link, left = model.links[link.sibling], left - link.count
    return link.reward, link.next


@inline
def expected_target(agent: Agent, model: Model, s: int, a: int) -> float:
    """Σ p̂(s′)·[r̂ + γ·V(s′)]"""
    total, place = 0.0, model.first[s, a]
    while place:
        link = model.links[place]
        total += link.count / model.total[s, a] * (link.reward + agent.clock.gamma * agent.V[link.next])
        place = link.sibling
    return total


@inline
def record_expected(agent: Agent, model: Model, s: int, a: int, old: float, new: float, target: float) -> Record:
    u = new_update(agent.tape, agent.clock, ESTIMATED, s, a, agent.clock.gamma)
    u.old, u.new, u.target, u.error, u.weight = old, new, target, target - old, model.total[s, a]
    place = model.first[s, a]
    while place:
        link = model.links[place]
        if link.count:
            add_term(agent.tape, u, a, link.next, link.count / model.total[s, a], link.reward, agent.V[link.next])
        place = link.sibling
    return u
