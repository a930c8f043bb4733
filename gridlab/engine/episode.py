"""The moves of the episode in progress, for targets that take more than one."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.agent import STATE, Agent, pause
from gridlab.engine.tables import Table, doubled
from gridlab.engine.updates import behaviour_chance, importance
from gridlab.jit import inline

_MOVE = np.dtype(
    [("reward", "f8"), ("ratio", "f8"), ("state", "i4"), ("action", "i2"), ("new_state", "?"), ("new_pair", "?")]
)
"""Kept small, since an episode on a large world can have millions of moves."""


class Episode(NamedTuple):
    moves: np.ndarray  # a ring, whose length is a power of two
    seen: np.ndarray  # like `agent.counts`: the latest step of each; no rows where only recent moves are kept


def _whole(process: Any) -> Episode:
    return Episode(np.zeros(256, _MOVE), np.zeros((process.mdp.states, len(process.mdp.actions) + 1), np.int64))


WHOLE_EPISODE = Table(_whole, lambda episode, learner: episode._replace(moves=doubled(episode.moves, learner.moves)))
LAST_N_MOVES = Table(
    lambda one: Episode(np.zeros(2 ** one.settings["n"].bit_length(), _MOVE), np.zeros((0, 0), np.int64))
)


@inline
def remember(agent: Agent, episode: Episode, s: int, a: int, r: float) -> None:
    """Add the move that was just made."""
    c, seen = agent.clock, episode.seen
    move = episode.moves[(c.t - 1) & (len(episode.moves) - 1)]
    move.state, move.action, move.reward = s, a, r
    if len(seen):
        move.new_state, move.new_pair = seen[s, STATE] <= c.step - c.t, seen[s, a] <= c.step - c.t
        seen[s, STATE] = seen[s, a] = c.step
        if c.t == len(episode.moves):
            pause(agent)


@inline
def remember_ratio(agent: Agent, episode: Episode, s: int, a: int, chance: float) -> None:
    """Keep `chance` / b(a | s) with that move, since a policy may be painted over before the episode ends."""
    episode.moves[agent.clock.t - 1].ratio = importance(chance, behaviour_chance(agent, s, a))


@inline
def recall(agent: Agent, episode: Episode, t: int) -> tuple[int, int, float]:
    """The state, action and reward of move t, counted from 0. A return recalls its moves from the last one back."""
    c, move = agent.clock, episode.moves[t & (len(episode.moves) - 1)]
    c.back, c.reward = c.t - 1 - t, move.reward
    if c.back == 0 and len(episode.seen):  # a return that begins from an estimate inherits its error
        c.inherited = c.read_value - agent.judge.truth[c.read_state]
        c.inheriting |= c.inherited != 0
    if c.inheriting:
        c.inherited = agent.gamma * c.inherited if abs(c.inherited) > 1e-290 else 0.0
    return move.state, move.action, move.reward


@inline
def ratio(episode: Episode, t: int) -> float:
    return episode.moves[t].ratio


@inline
def first_visit(episode: Episode, t: int, a: int) -> bool:
    """Whether move t was this episode's first with its state and action or, given `STATE`, from its state."""
    return episode.moves[t].new_state if a == STATE else episode.moves[t].new_pair
