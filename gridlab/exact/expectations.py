"""Expectations over an action's outcomes, masks of actions, and a policy as a single action."""

from functools import reduce

import numpy as np

from gridlab.errors import Error
from gridlab.jit import kernel
from gridlab.mdp.dynamics import EVERY_ACTION, LIVE, Dynamics, at_origin, available, entries, extended, outcome, real
from gridlab.mdp.model import MDP


def every_action(d: Dynamics) -> np.ndarray:
    """A mask [state, action] of all the actions of the live states."""
    live = np.repeat(real(d.status) == LIVE, d.actions).reshape(-1, d.actions)
    return live & available(d) if len(d.choices) else live


def by_state(table: np.ndarray) -> np.ndarray:
    """A table of the `n + 2` states as a column, to be combined with a table [state, action]."""
    return real(table)[:, None]


# NumPy reduces short rows slowly, so these go column by column.


def having(actions: np.ndarray) -> np.ndarray:
    """A mask of the `n + 2` states, true where a mask [state, action] holds an action."""
    return extended(reduce(np.logical_or, actions.T))


def counts(actions: np.ndarray) -> np.ndarray:
    """How many actions a mask [state, action] holds for each state."""
    return reduce(np.add, actions.T, np.zeros(len(actions), np.int32))


def highest(table: np.ndarray) -> np.ndarray:
    """The maximum along the last axis, which stays with length 1."""
    return reduce(np.maximum, np.moveaxis(table, -1, 0))[..., None]


def evenly(actions: np.ndarray) -> np.ndarray:
    """The policy that picks evenly from a mask [state, action] with no empty row."""
    return actions / counts(actions)[:, None]


def expected(d: Dynamics, table: np.ndarray) -> np.ndarray:
    """The mean [state, action] of a table by outcome. Terms that cancel but for rounding give exactly 0."""
    means = np.empty((len(d.mix), d.actions))
    _expected(d, table.astype(float, copy=False), means)
    return means


def standing_still(d: Dynamics) -> np.ndarray:
    """A mask of the actions that are sure to end where they began."""
    return expected(d, d.next != at_origin(d, np.arange(len(d.mix), dtype=np.int32))) == 0


def following(mdp: MDP, policy: np.ndarray) -> Dynamics:
    """The same dynamics with a single action: to follow the policy."""
    d = mdp.dynamics
    shape = mdp.states, d.actions
    if np.shape(policy) != shape:
        raise Error(f"A policy needs {shape[0]:,} rows of {shape[1]} chances, not the shape {np.shape(policy)}.")
    chance, slot, valid = np.zeros(len(d.next)), np.empty(len(d.next), np.uint32), np.empty(mdp.states, bool)
    _mix(d, np.require(policy, float, ["C", "W"]), chance, slot, valid)
    if len(d.choices) and (lacking := mdp.live & ((np.asarray(policy) != 0) & ~mdp.available).any(1)).any():
        raise Error(f"The policy takes an action that is not there at {mdp.labels(lacking)}.")
    if (mdp.live & ~valid).any():
        raise Error(f"The policy's chances at {mdp.labels(mdp.live & ~valid)} must be at least 0 and add up to 1.")
    mix = np.arange(mdp.states, dtype=np.int32)
    return d._replace(actions=1, width=0, begin=d.first, slot=slot, chance=chance, choices=EVERY_ACTION, mix=mix)


@kernel
def _expected(d: Dynamics, table: np.ndarray, means: np.ndarray) -> None:
    for s in range(len(means)):
        for a in range(d.actions):
            total = rounding = 0.0
            for j in entries(d, s, a):
                term = d.chance[j] * table[outcome(d, s, j)]
                total += term
                rounding += 1e-15 * abs(term)
            means[s, a] = total if abs(total) > rounding else 0.0


@kernel
def _mix(d: Dynamics, policy: np.ndarray, chance: np.ndarray, slot: np.ndarray, valid: np.ndarray) -> None:
    for s in range(len(policy)):
        total = least = 0.0
        for k in range(d.first[s], d.first[s + 1]):
            slot[k] = k - d.first[s]
        for a in range(d.actions):
            total += policy[s, a]
            least = min(least, policy[s, a])
        valid[s] = least >= 0 and abs(total - 1) < 1e-6
        for a in range(d.actions if valid[s] else 0):
            for j in entries(d, s, a):
                chance[outcome(d, s, j)] += policy[s, a] / total * d.chance[j]
