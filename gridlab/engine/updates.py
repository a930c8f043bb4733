"""The step that all sampled learning shares: estimate ← estimate + α·(target − estimate).

It also keeps each state's best action and the squared error up to date, so that neither costs a pass over the grid.
"""

from typing import NamedTuple

from gridlab.engine.agent import TIE, Agent, expected_value, greedy_chance, has, rank
from gridlab.engine.tape import (
    ACTION_VALUE,
    BEST_ACTION,
    MEAN_ACTION,
    SAMPLED,
    UNWEIGHTED,
    Record,
    add_term,
    new_update,
    recording,
)
from gridlab.jit import inline
from gridlab.mdp.model import ENDED

STATE = -1
"""In place of an action: the state's own value."""
LARGEST = 1e305


class Tail(NamedTuple):
    """The estimate with which a target ends."""

    value: float
    look: int
    state: int
    action: int


class Basis(NamedTuple):
    """Where a target came from, for the record: `depth` moves after step `began` (-1 if simulated), then the tail."""

    began: int
    depth: int
    reward: float
    tail: Tail


@inline
def one_move(agent: Agent, r: float, tail: Tail) -> Basis:
    return Basis(agent.clock.step - 1, 1, r, tail)


@inline
def next_pair(agent: Agent, s2: int, a2: int) -> Tail:
    """Q(S′, A′). Where no action follows, as after a cut, its mean under the policy; that is 0 at a terminal."""
    if a2 < 0:
        return Tail(expected_value(agent, s2), MEAN_ACTION, s2, a2)
    return Tail(agent.Q[s2, a2], ACTION_VALUE, s2, a2)


@inline
def postpone(agent: Agent, s: int, a: int, r: float, end: int) -> bool:
    """While a person steers, A′ is not known yet. Keep the move, so that its update is made once it is."""
    c = agent.clock
    c.owed = c.steered and not end
    if c.owed:
        c.owed_state, c.owed_action, c.owed_reward = s, a, r
    return c.owed != 0


@inline
def estimate(agent: Agent, s: int, a: int) -> float:
    return agent.V[s] if a == STATE else agent.Q[s, a]


@inline
def importance(target: float, behaviour: float) -> float:
    """ρ = π(a | s) / b(a | s). A person or a table may take an action that neither policy would."""
    return target / behaviour if behaviour > 0 else 0.0


@inline
def step_size(agent: Agent, s: int, a: int) -> float:
    """α for one more update of this estimate."""
    if agent.clock.alpha:
        return agent.clock.alpha
    agent.counts[s, a] += 1
    return 1 / agent.counts[s, a]


@inline
def learn(agent: Agent, s: int, a: int, target: float, basis: Basis) -> None:
    learn_weighted(agent, s, a, target, step_size(agent, s, a), basis, UNWEIGHTED, 1.0)


@inline
def learn_weighted(
    agent: Agent, s: int, a: int, target: float, alpha: float, basis: Basis, weighing: int, weight: float
) -> None:
    """Move an estimate by `alpha` toward `target`. The caller has applied the weight; it is here for the record."""
    old = estimate(agent, s, a)
    new = old + alpha * (target - old)
    if watched(agent, s):
        u = record(agent, SAMPLED, s, a, old, new, target, alpha, basis)
        u.weighing, u.weight = weighing, weight
    store(agent, s, a, new)


@inline
def store(agent: Agent, s: int, a: int, new: float) -> None:
    c, V, Q = agent.clock, agent.V, agent.Q
    if agent.d.status[s] == ENDED:  # painted over since the move was made
        return
    if not abs(new) < LARGEST:
        if a == STATE or has(agent, s, a):  # or else the cell has become an exit since
            c.overflowed, c.stop_step = 1, 0
        return
    before = (V[s] - agent.truth[s]) * agent.weight[s]
    if a == STATE:
        V[s] = new
    else:
        Q[s, a] = new
        if c.control and a == agent.greedy[s] and new - TIE * abs(new) > agent.runner_up[s]:
            V[s] = new  # the usual case: the best action stays the best
        elif c.control:
            rank(agent, s)
    after = (V[s] - agent.truth[s]) * agent.weight[s]
    c.squares += after * after - before * before
    c.peak = c.squares if c.squares > c.peak else c.peak


@inline
def rerank(agent: Agent, s: int) -> None:
    """After a change to Q that did not go through `store`."""
    before = (agent.V[s] - agent.truth[s]) * agent.weight[s]
    rank(agent, s)
    after = (agent.V[s] - agent.truth[s]) * agent.weight[s]
    agent.clock.squares += after * after - before * before
    agent.clock.peak = max(agent.clock.peak, agent.clock.squares)


@inline
def watched(agent: Agent, s: int) -> bool:
    return recording(agent.tape, agent.clock.step, s)


@inline
def record(
    agent: Agent, form: int, s: int, a: int, old: float, new: float, target: float, alpha: float, basis: Basis
) -> Record:
    """Call it before the new value is stored, since it notes the action values that the target read."""
    c, tail = agent.clock, basis.tail
    u = new_update(agent.tape, c, form, s, a, c.gamma)
    u.old, u.new, u.target, u.error, u.alpha = old, new, target, target - old, alpha
    u.began, u.depth, u.reward = basis.began, basis.depth, basis.reward
    u.next_value, u.look, u.next, u.next_action = tail
    unchanged = form == SAMPLED and basis.depth == 1  # traces and longer returns may have updated them by now
    if unchanged and agent.d.status[tail.state] != ENDED and tail.look in (BEST_ACTION, MEAN_ACTION):
        for other in range(agent.Q.shape[1]):
            if has(agent, tail.state, other):
                chance = greedy_chance(agent, tail.state, other, c.epsilon if tail.look == MEAN_ACTION else 0.0)
                add_term(agent.tape, u, other, tail.state, chance, 0.0, agent.Q[tail.state, other])
    return u
