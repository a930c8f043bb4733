"""The estimates that a target can end on, and the step toward it: estimate ← estimate + α·(target − estimate).

Each look-up leaves a note of what it read, so that Explain can show the very numbers. Each update keeps the state's
best action and the squared error up to date, so that neither costs a pass over all states.
"""

import math

import numpy as np

from gridlab.engine.agent import STATE, Agent, actions, can, greedy_chance, pause, rank
from gridlab.engine.estimates import TIE
from gridlab.engine.exploration import chance_of, mean_q
from gridlab.engine.tape import (
    ACTION_VALUE,
    BEST_ACTION,
    MEAN_ACTION,
    ON_TARGET,
    SAMPLED,
    STATE_VALUE,
    add_term,
    new_update,
    recording,
)
from gridlab.jit import Record, inline
from gridlab.mdp.dynamics import ENDED

LARGEST = 1e305


@inline
def read(agent: Agent, number: float, s: int, what: int, a: int) -> float:
    """The number, with a note that the target ends on it."""
    c = agent.clock
    c.read_value, c.read, c.read_state, c.read_action = number, what, s, a
    return number


@inline
def value(agent: Agent, s: int) -> float:
    """V(s). Like all of these, it is 0 where the episode is over."""
    return read(agent, agent.V[s], s, STATE_VALUE, STATE)


@inline
def ahead(agent: Agent, s: int, number: float) -> float:
    """Any other number that stands for what lies ahead of s."""
    return read(agent, number, s, STATE_VALUE, STATE)


@inline
def max_q(agent: Agent, s: int) -> float:
    """maxₐ Q(s, a)"""
    return read(agent, agent.V[s], s, BEST_ACTION, STATE)


@inline
def expected_q(agent: Agent, s: int) -> float:
    """Σ π(a | s)·Q(s, a), where π explores."""
    return read(agent, mean_q(agent, s), s, MEAN_ACTION, STATE)


@inline
def q(agent: Agent, s: int, a: int) -> float:
    """Q(s, a) or, where no action follows, as after a cut, its expectation."""
    return expected_q(agent, s) if a < 0 else read(agent, agent.Q[s, a], s, ACTION_VALUE, a)


@inline
def estimate(agent: Agent, s: int, a: int) -> float:
    return agent.V[s] if a == STATE else agent.Q[s, a]


@inline
def behaviour_chance(agent: Agent, s: int, a: int) -> float:
    """b(a | s) of the move that was just made."""
    if len(agent.behaviour):
        return agent.behaviour[s, a]
    if not len(agent.tries):
        return chance_of(agent, s, a)
    agent.visits[s], agent.tries[s, a] = agent.visits[s] - 1, agent.tries[s, a] - 1  # as they stood at the choice
    chance = chance_of(agent, s, a)
    agent.visits[s], agent.tries[s, a] = agent.visits[s] + 1, agent.tries[s, a] + 1
    return chance


@inline
def importance(target: float, behaviour: float) -> float:
    """ρ = π(a | s) / b(a | s). A person or a table may take an action that neither policy would."""
    return target / behaviour if behaviour > 0 else 0.0


@inline
def weighted(agent: Agent, weight: float, where: int) -> float:
    """The weight, with a note of where it acts."""
    agent.clock.weight, agent.clock.weighing = weight, where
    return weight


@inline
def matched(agent: Agent, weight: float) -> None:
    """Count the moves or episodes that the target policy could have made."""
    agent.clock.matches += weight > 0


@inline
def step_size(agent: Agent, s: int, a: int) -> float:
    """α for one more update of this estimate."""
    return counted_step(agent, agent.counts, s, a)


@inline
def counted_step(agent: Agent, counts: np.ndarray, s: int, a: int) -> float:
    if agent.clock.alpha:
        return agent.clock.alpha
    counts[s, a] += 1
    return 1 / (counts[s, a] if agent.clock.power == 1 else math.pow(counts[s, a], agent.clock.power))


@inline
def share_of_weights(agent: Agent, s: int, a: int, W: float) -> float:
    """W / ΣW, with W added to this estimate's sum. With a constant α, older weights fade."""
    agent.counts[s, a] = (1 - agent.clock.alpha * (W > 0)) * agent.counts[s, a] + W
    return W / agent.counts[s, a] if W else 0.0


@inline
def learn(agent: Agent, s: int, a: int, target: float) -> float:
    """Move Q(s, a), or with `STATE` for a, V(s), toward the target. Returns δ, by how much it fell short."""
    return learn_by(agent, s, a, target, step_size(agent, s, a))


@inline
def learn_by(agent: Agent, s: int, a: int, target: float, alpha: float) -> float:
    c, old = agent.clock, estimate(agent, s, a)
    new = old + alpha * (target - old)
    if watched(agent, s):
        record(agent, SAMPLED, s, a, old, new, target, alpha)
    if c.inheriting:
        inherited = c.inherited * (c.weight if c.weighing == ON_TARGET else 1.0)
        agent.judge.inherited[s, a] += alpha * (inherited - agent.judge.inherited[s, a])
    store(agent, s, a, new)
    return target - old


@inline
def store(agent: Agent, s: int, a: int, new: float) -> None:
    c, V = agent.clock, agent.V
    if agent.env.d.status[s] == ENDED:  # painted over since the move was made
        return
    if not abs(new) < LARGEST:
        if a == STATE or can(agent, s, a):  # or else the cell has become an exit since
            c.overflowed = 1
            pause(agent)
        return
    before = V[s]
    if a == STATE:
        V[s] = new
    else:
        agent.Q[s, a] = new
        if c.keeps_max and a == agent.greedy[s] and new - TIE * abs(new) > agent.runner_up[s]:
            V[s] = new  # the usual case: the best action stays the best
        elif c.keeps_max:
            rank(agent, s)
    _judge(agent, s, before)


@inline
def drop_start_values(agent: Agent, s: int) -> None:
    """Make NaN of those that are above all that this state has learned."""
    before, best = agent.V[s], -np.inf
    for a in range(actions(agent)):
        best = agent.Q[s, a] if agent.counts[s, a] > 0 and agent.Q[s, a] > best else best
    for a in range(actions(agent)):
        if agent.counts[s, a] == 0 and agent.Q[s, a] > best > -np.inf:
            agent.Q[s, a] = np.nan
    rank(agent, s)
    _judge(agent, s, before)


@inline
def revive(agent: Agent, s: int, a: int) -> None:
    """Give a dropped start value a number again, for its first update to replace."""
    if np.isnan(agent.Q[s, a]) and can(agent, s, a):
        agent.Q[s, a] = 0.0


@inline
def _judge(agent: Agent, s: int, old: float) -> None:
    c, truth, weight = agent.clock, agent.judge.truth[s], agent.judge.weight[s]
    before, after = (old - truth) * weight, (agent.V[s] - truth) * weight
    c.squares += after * after - before * before
    c.peak = c.squares if c.squares > c.peak else c.peak


@inline
def watched(agent: Agent, s: int) -> bool:
    return recording(agent.tape, agent.clock.step, s)


@inline
def record(agent: Agent, form: int, s: int, a: int, old: float, new: float, target: float, alpha: float) -> Record:
    """Call it before the new value is stored, since it notes the action values that the target read."""
    c, s2 = agent.clock, agent.clock.read_state
    u = new_update(agent.tape, c.step, c.episode, form, s, a, agent.gamma)
    u.old, u.new, u.target, u.error, u.alpha = old, new, target, target - old, alpha
    u.began, u.depth = (-1, 1) if c.back < 0 else (c.step - 1 - c.back, c.back + 1)
    u.reward, u.bonus, u.weighing, u.weight = c.reward, c.bonus * (c.back < 0), c.weighing, c.weight
    u.next_value, u.look, u.next, u.next_action = c.read_value, c.read, s2, c.read_action
    unchanged = form == SAMPLED and u.depth == 1  # traces and longer returns may have updated them by now
    if unchanged and agent.env.d.status[s2] != ENDED and c.read in (BEST_ACTION, MEAN_ACTION):
        for a2 in range(actions(agent)):
            if can(agent, s2, a2):
                chance = chance_of(agent, s2, a2) if c.read == MEAN_ACTION else greedy_chance(agent, s2, a2)
                add_term(agent.tape, u, a2, s2, chance, 0.0, agent.Q[s2, a2])
    return u
