"""Living in an MDP: choosing an action, taking it, and keeping track of episodes. Every learner's kernel reads

while running(agent):
    s = here(agent)
    a = choose(agent, s)
    r, s2, end = take(agent, s, a)
    ...learn...
    go_on(agent, s2, end)
"""

from typing import NamedTuple

import numpy as np

from gridlab.engine.randomness import index, luck, normal, pick
from gridlab.engine.tape import (
    BY_CHANCE,
    BY_POLICY,
    BY_TABLE,
    CUT,
    FINISHED,
    GOING,
    Record,
    Tape,
    record_type,
)
from gridlab.jit import inline, kernel
from gridlab.mdp.model import LIVE, Dynamics

TIE = 1e-12
CLOCK = record_type(
    # `age` counts this episode's moves, `action` is one chosen ahead (or -1), and `owed` marks an update that waits.
    "step iteration round state action chooser age max_age patience steered "
    "owed owed_state owed_action cuts matches control "
    "stop_step stop_iteration points summed_at overflowed",
    # An episode that can still end is not cut at `max_age`, but goes on until `patience`.
    # `alpha` 0 stands for 1/n. `squares` is the sum of squared errors in units of `scale`, and `peak` its highest
    # since it was summed afresh.
    "gamma alpha alpha_decay epsilon epsilon_decay earned discount owed_reward squares peak scale counted",
    "luck dice",
)
SCRIPT = record_type("state action next end", "reward")
"""A move to replay."""


class Agent(NamedTuple):
    d: Dynamics
    clock: Record
    V: np.ndarray  # in control, each state's best action value
    Q: np.ndarray
    greedy: np.ndarray  # in control, each state's best action, or minus the number of actions that tie for it
    runner_up: np.ndarray  # in control, each state's highest action value that is not among the best
    counts: np.ndarray  # [state, action] updates so far; the last column is for V; no rows unless needed
    visits: np.ndarray
    behaviour: np.ndarray  # the chances to act by; no rows where the agent is ε-greedy
    starts: np.ndarray
    can_end: np.ndarray  # whether an episode that is in this state can still end
    script: np.ndarray
    truth: np.ndarray  # 0 where the error does not count
    weight: np.ndarray  # 1 / scale where it counts, else 0
    points: np.ndarray
    tape: Tape


@inline
def here(agent: Agent) -> int:
    return index(agent.clock.state)


@inline
def running(agent: Agent) -> bool:
    c = agent.clock
    return (c.step < c.stop_step) & (c.iteration < c.stop_iteration)


@inline
def choose(agent: Agent, s: int) -> int:
    """The action to take now: the one chosen ahead or by a person, or else a new one."""
    c = agent.clock
    if c.action >= 0:
        a, c.action = c.action, -1
    else:
        a = _decide(agent, s)
    return index(a)


@inline
def choose_ahead(agent: Agent, s: int, end: int) -> int:
    """Choose the next action now, and stay bound to it. -1 if there will be none."""
    c = agent.clock
    c.action = -1 if end or 0 < len(agent.script) <= c.step else _decide(agent, s)
    return c.action


@inline
def _decide(agent: Agent, s: int) -> int:
    c, Q = agent.clock, agent.Q
    if len(agent.script):
        c.chooser = BY_TABLE
        return agent.script[c.step].action if has(agent, s, agent.script[c.step].action) else 0
    c.chooser = BY_POLICY
    draw = luck(c)
    if len(agent.behaviour):
        return pick(agent.behaviour[s], draw)
    if draw < c.epsilon:
        c.chooser = BY_CHANCE
        while True:
            a = int(luck(c) * Q.shape[1])
            if has(agent, s, a):
                return a
    a = agent.greedy[s]
    if a < 0:
        skip = int(luck(c) * -a)
        for other in range(Q.shape[1]):
            best = is_best(agent, s, other)
            a, skip = (other if best & (skip == 0) else a), skip - best
    return a


@inline
def has(agent: Agent, s: int, a: int) -> bool:
    """Whether the state has this action. Q is NaN for the others."""
    return len(agent.d.available) == 1 or s >= len(agent.d.mix) or agent.d.available[agent.d.mix[s], a]


@inline
def choices(agent: Agent, s: int) -> int:
    count = 0
    for a in range(agent.Q.shape[1]):
        count += has(agent, s, a)
    return count


@inline
def rank(agent: Agent, s: int) -> None:
    """Bring a state's entries in `V` and `greedy` up to date with Q. A literal 4 lets the compiler unroll the loops."""
    if agent.Q.shape[1] == 4:
        _rank(agent, s, 4)
    else:
        _rank(agent, s, agent.Q.shape[1])


@inline
def _rank(agent: Agent, s: int, actions: int) -> None:
    top, second, greedy, ties = -np.inf, -np.inf, 0, 0
    for a in range(actions):
        top = agent.Q[s, a] if agent.Q[s, a] > top else top
    agent.V[s] = top
    for a in range(actions):
        best = is_best(agent, s, a)
        greedy, ties = (a if best else greedy), ties + best
        second = agent.Q[s, a] if (agent.Q[s, a] > second) & (not best) else second
    agent.greedy[s], agent.runner_up[s] = (greedy if ties == 1 else -ties), second


@inline
def is_best(agent: Agent, s: int, a: int) -> bool:
    return agent.Q[s, a] >= agent.V[s] - TIE * abs(agent.V[s])


@inline
def greedy_chance(agent: Agent, s: int, a: int, epsilon: float) -> float:
    """π(a | s) under the ε-greedy policy."""
    ties = max(-agent.greedy[s], 1)
    return has(agent, s, a) * epsilon / choices(agent, s) + ((1 - epsilon) / ties if is_best(agent, s, a) else 0.0)


@inline
def expected_value(agent: Agent, s: int) -> float:
    """Σ π(a | s) Q(s, a) under the ε-greedy policy."""
    total, epsilon = 0.0, agent.clock.epsilon
    for a in range(agent.Q.shape[1]):
        total += agent.Q[s, a] if has(agent, s, a) else 0.0
    return (1 - epsilon) * agent.V[s] + epsilon * total / choices(agent, s)


@inline
def take(agent: Agent, s: int, a: int) -> tuple[float, int, int]:
    """Make a move. Returns its reward, the next state, and whether the episode is GOING, FINISHED or CUT."""
    c, d = agent.clock, agent.d
    if len(agent.script):
        line = agent.script[c.step]
        k, r, s2, end = -1, line.reward, line.next, line.end
    else:
        k = index(d.slot[a, pick(d.chance[index(d.mix[s]), a], luck(c)) if d.slot.shape[1] > 1 else 0])
        r, s2 = d.reward[s, k], d.next[s, k]
        if len(d.noise) and d.noise[s, k]:
            r += d.noise[s, k] * normal(c)
        if s2 > len(d.next):
            s2 = d.starts[int(luck(c) * len(d.starts))]
        end = FINISHED if d.status[index(s2)] != LIVE else GOING
        if c.age + 1 >= c.max_age and not end and (c.age + 1 >= c.patience or not agent.can_end[s2]):
            end = CUT
            if c.age + 1 >= c.patience and not c.iteration:  # episodes are too long to wait for
                c.patience = 0
    c.step += 1
    if c.step >= agent.tape.head.since:
        m = agent.tape.moves[c.step % len(agent.tape.moves)]
        m.step, m.episode, m.t, m.state, m.action, m.chooser = c.step, c.iteration, c.age, s, a, c.chooser
        m.outcome, m.reward, m.next, m.end = k, r, s2, end
    c.age += 1
    c.earned += c.discount * r
    c.discount = c.discount * c.gamma if c.discount > 1e-290 else 0.0  # subnormal numbers are slow
    agent.visits[s] += 1
    return r, index(s2), end


@inline
def go_on(agent: Agent, s2: int, end: int) -> None:
    """Stand in the next state, or close the episode and begin another."""
    c = agent.clock
    c.state, c.steered = s2, 0
    if end:
        # The running sum gathers rounding errors. Sum afresh now and then, and whenever it has shrunk a lot.
        if c.step - c.summed_at >= 64 * len(agent.V) or not c.squares >= 1e-4 * c.peak:
            _sum_squares(agent)
        point = agent.points[c.points]
        point[0], point[1], point[2], point[3] = c.step, c.scale * np.sqrt(c.squares / c.counted), c.earned, c.age
        c.points += 1
        c.iteration += 1
        c.cuts += end == CUT
        c.alpha = max(c.alpha * c.alpha_decay, 1e-290) if c.alpha else 0.0
        c.epsilon = c.epsilon * c.epsilon_decay if c.epsilon > 1e-290 else 0.0
        _begin_episode(agent)


@inline
def _begin_episode(agent: Agent) -> None:
    c = agent.clock
    c.age, c.action, c.owed, c.earned, c.discount = 0, -1, 0, 0.0, 1.0
    if len(agent.script):
        c.state = agent.script[min(c.step, len(agent.script) - 1)].state
    else:
        c.state = agent.starts[int(luck(c) * len(agent.starts))]


@inline
def _sum_squares(agent: Agent) -> None:
    c, squares = agent.clock, 0.0
    for s in range(len(agent.V)):
        squares += ((agent.V[s] - agent.truth[s]) * agent.weight[s]) ** 2
    c.squares, c.peak, c.summed_at = squares, squares, c.step


@kernel
def settle_in(agent: Agent, new_episode: bool) -> None:
    """Take stock at the start, and after an edit."""
    for s in range(len(agent.greedy)):
        rank(agent, s)
    _sum_squares(agent)
    if new_episode:
        _begin_episode(agent)
