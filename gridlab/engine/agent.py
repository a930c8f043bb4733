"""What a learner's kernel is handed. A box in `algorithms` reads `V`, `Q`, `policy` and `gamma`, and nothing else."""

from typing import NamedTuple

import numpy as np

from gridlab.engine.estimates import TIE
from gridlab.engine.tape import Tape
from gridlab.jit import Record, inline, record_type
from gridlab.mdp.dynamics import Dynamics, Starts, has
from gridlab.mdp.sampling import Guide

STATE = -1
"""In place of an action: the state's own value."""

CLOCK = record_type(
    # `t` counts this episode's moves. It is cut at `longest` or, if it can still end, at `patience`.
    "step episode t state longest patience cuts matches stop_step stop_episode points summed_at overflowed keeps_max "
    # `action` is one that was chosen ahead, or -1. The rest is about a steered move whose update waits for it.
    "action chooser steered waiting waiting_state waiting_action waiting_next waiting_end following "
    # For the record: what the target read last, and how many moves `back` it began; -1 if it is simulated.
    "read read_state read_action back weighing inheriting best_moves",
    # `alpha` 0 stands for 1/n. `squares` is the sum of squared errors in units of `scale`, and `peak` its highest
    # since it was summed afresh.
    "alpha alpha_decay earned discount squares peak scale counted waiting_reward read_value reward bonus weight "
    "inherited "
    # `paid` sums this episode's rewards, and `paid_before` those of all earlier ones. `power` is the w of 1/nʷ.
    "paid paid_before regret power",
)


class Environment(NamedTuple):
    """Only `acting` reads its outcomes."""

    d: Dynamics
    guide: Guide  # to its outcomes
    starts: Starts
    can_end: np.ndarray  # whether an episode that is in this state can still end
    script: np.ndarray  # the moves to replay
    random: np.ndarray  # draws the episodes, so that all prediction methods see the same ones for a seed


class Judge(NamedTuple):
    """The truth measures the estimates, and never changes them."""

    truth: np.ndarray  # 0 where the error does not count
    weight: np.ndarray  # 1 / scale where it counts, else 0
    points: np.ndarray
    inherited: np.ndarray  # like `counts`: the error that each estimate owes to cut episodes
    gaps: np.ndarray  # [state, action] V*(s) − Q*(s, a); no rows unless regret is measured


class Agent(NamedTuple):
    V: np.ndarray  # where Q is all that it learns, each state's best action value
    Q: np.ndarray  # NaN for an action that the state lacks
    policy: np.ndarray  # π: the policy that it evaluates, or an actor's own
    gamma: float
    behaviour: np.ndarray  # b: the chances to act by; no rows where it explores
    behaviour_guide: Guide
    exploring: Record  # the settings of its way to explore
    tries: np.ndarray  # [state, action] moves so far; no rows unless the way to explore counts them
    visits: np.ndarray
    counts: np.ndarray  # [state, action] updates so far; the last column is for V; no rows unless needed
    greedy: np.ndarray  # each state's best action, or minus the number of actions that tie for it
    runner_up: np.ndarray  # each state's highest action value that is not among the best
    random: np.ndarray  # for the algorithm's own needs, so that a replayed table leads to the same updates
    clock: Record
    env: Environment
    judge: Judge
    tape: Tape


@inline
def actions(agent: Agent) -> int:
    """How many there are in all. `can` says which of them a state has."""
    return agent.Q.shape[1]


@inline
def can(agent: Agent, s: int, a: int) -> bool:
    return has(agent.env.d, s, a)


@inline
def pause(agent: Agent) -> None:
    """Hand back to Python after this move."""
    agent.clock.stop_step = 0


@inline
def is_best(agent: Agent, s: int, a: int) -> bool:
    return agent.Q[s, a] >= agent.V[s] - TIE * abs(agent.V[s])


@inline
def greedy_chance(agent: Agent, s: int, a: int) -> float:
    """π(a | s) under the greedy policy, whose ties are even."""
    return 1 / max(-agent.greedy[s], 1) if is_best(agent, s, a) else 0.0


@inline
def rank(agent: Agent, s: int) -> None:
    """Bring a state's entries in `V` and `greedy` up to date with Q. A literal 4 lets the compiler unroll the loops."""
    if actions(agent) == 4:
        _rank(agent, s, 4)
    else:
        _rank(agent, s, actions(agent))


@inline
def _rank(agent: Agent, s: int, count: int) -> None:
    top, second, greedy, ties = -np.inf, -np.inf, 0, 0
    for a in range(count):
        top = agent.Q[s, a] if agent.Q[s, a] > top else top
    agent.V[s] = top
    for a in range(count):
        best = is_best(agent, s, a)
        greedy, ties = (a if best else greedy), ties + best
        second = agent.Q[s, a] if (agent.Q[s, a] > second) & (not best) else second
    agent.greedy[s], agent.runner_up[s] = (greedy if ties == 1 else -ties), second
