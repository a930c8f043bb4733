"""Expectations over an action's outcomes, masks of actions, and a policy as a single action."""

from functools import reduce

import numpy as np

from gridlab.errors import Error
from gridlab.jit import kernel
from gridlab.mdp.dynamics import EVERY_ACTION, LIVE, Dynamics, available, extended, real
from gridlab.mdp.model import MDP


def every_action(d: Dynamics) -> np.ndarray:
    """A mask [state, action] of all the actions of the live states."""
    live = np.repeat(real(d.status) == LIVE, len(d.slot)).reshape(-1, len(d.slot))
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
    """The mean [state, action] of a table [state, outcome]. Terms that cancel but for rounding give exactly 0."""
    means = np.empty((len(d.next), len(d.slot)))
    _expected(d, table.astype(float, copy=False), means)
    return means


def standing_still(d: Dynamics) -> np.ndarray:
    """A mask of the actions that are sure to end where they began."""
    return expected(d, d.next != np.arange(len(d.next))[:, None]) == 0


def following(mdp: MDP, policy: np.ndarray) -> Dynamics:
    """The same dynamics with a single action: to follow the policy."""
    d = mdp.dynamics
    shape = mdp.states, len(d.slot)
    if np.shape(policy) != shape:
        raise Error(f"A policy needs {shape[0]:,} rows of {shape[1]} chances, not the shape {np.shape(policy)}.")
    chance, valid = np.zeros((mdp.states, 1, d.next.shape[1])), np.empty(mdp.states, bool)
    _mix(d, np.require(policy, float, ["C", "W"]), chance, valid)
    if len(d.choices) and (lacking := mdp.live & ((np.asarray(policy) != 0) & ~mdp.available).any(1)).any():
        raise Error(f"The policy takes an action that is not there at {mdp.labels(lacking)}.")
    if (mdp.live & ~valid).any():
        raise Error(f"The policy's chances at {mdp.labels(mdp.live & ~valid)} must be at least 0 and add up to 1.")
    slot = np.arange(d.next.shape[1], dtype=np.int32).reshape(1, -1)
    return d._replace(slot=slot, chance=chance, choices=EVERY_ACTION, mix=np.arange(mdp.states, dtype=np.int32))


@kernel
def _expected(d: Dynamics, table: np.ndarray, means: np.ndarray) -> None:
    for s in range(len(means)):
        for a in range(len(d.slot)):
            total = rounding = 0.0
            for j in range(d.slot.shape[1]):
                term = d.chance[d.mix[s], a, j] * table[s, d.slot[a, j]]
                total += term
                rounding += 1e-15 * abs(term)
            means[s, a] = total if abs(total) > rounding else 0.0


@kernel
def _mix(d: Dynamics, policy: np.ndarray, chance: np.ndarray, valid: np.ndarray) -> None:
    for s in range(len(policy)):
        total = least = 0.0
        for a in range(len(d.slot)):
            total += policy[s, a]
            least = min(least, policy[s, a])
        valid[s] = least >= 0 and abs(total - 1) < 1e-6
        for a in range(len(d.slot) if valid[s] else 0):
            for j in range(d.slot.shape[1]):
                chance[s, 0, d.slot[a, j]] += policy[s, a] / total * d.chance[d.mix[s], a, j]
