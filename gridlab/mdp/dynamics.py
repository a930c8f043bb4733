"""The flat arrays that kernels read. They know no rows, columns or names.

A state has a few *outcomes*, each a next state and a reward, and an action gives a chance to some of them. On a grid
the outcomes are the directions, so that slip costs no memory:

    for j in range(slot.shape[1]):
        k = slot[a, j]
        with probability chance[mix[s], a, j]: go to next[s, k] and get reward[s, k]

An outcome can also lead to the end, worth 0, or back to a start, worth the starts' mean. So that kernels need no test
for these, they have the numbers `n` and `n + 1`, after the `n` real states. Only kernels and the code that calls them
see tables of that length: `extended` makes one, and `real` is the part that all others get.
"""

from typing import Any, NamedTuple

import numpy as np

from gridlab.jit import inline

LIVE, ENDED, ABSENT = 0, 1, 2
"""A state's status: moves begin in it; it ends the episode and is worth 0; no move leads to it (a wall or cliff)."""
GOING, FINISHED, CUT = range(3)
"""How a move leaves its episode."""
EVERY_ACTION = np.empty((0, 0), bool)


class Starts(NamedTuple):
    states: np.ndarray  # int32
    chances: np.ndarray
    sums: np.ndarray  # the running sum of the chances; empty if they are even

    @classmethod
    def of(cls, states: Any, weights: Any = None) -> "Starts":
        even = weights is None or len(set(weights)) <= 1
        chances = np.ones(len(states)) if even else np.asarray(weights, float)
        chances = chances / chances.sum()
        return cls(np.asarray(states, np.int32), chances, np.empty(0) if even else chances.cumsum())

    @np.errstate(invalid="ignore")
    def mean(self, values: np.ndarray) -> float:
        return float((values[self.states] * self.chances).sum()) if len(self.states) else np.nan


class Dynamics(NamedTuple):
    """All are C-contiguous. Rows of states that are not live lead to the end and pay 0."""

    next: np.ndarray  # int32 [state, outcome]
    reward: np.ndarray  # float64 [state, outcome]
    noise: np.ndarray  # float64 [state, outcome], the reward's standard deviation; no rows where there is none
    slot: np.ndarray  # int32 [action, j]
    chance: np.ndarray  # float64 [mix, action, j]; all 0 for an action that the state lacks
    mix: np.ndarray  # int32 [state]
    status: np.ndarray  # uint8, from `statuses`
    starts: Starts
    choices: np.ndarray = EVERY_ACTION
    """bool [mix, action]: the actions to choose from. An exit has only the first, though all its columns lead out."""


def real(table: np.ndarray) -> np.ndarray:
    return table[:-2]


def extended(table: np.ndarray) -> np.ndarray:
    return np.concatenate([table, np.zeros((2, *table.shape[1:]), table.dtype)])


def statuses(of_states: np.ndarray) -> np.ndarray:
    return np.append(of_states.astype(np.uint8, copy=False), np.array([ENDED, ABSENT], np.uint8))


def available(d: Dynamics) -> np.ndarray:
    """A mask [state, action] of the actions that lead somewhere."""
    return d.chance.any(2).take(d.mix, axis=0) if len(d.choices) else np.ones((len(d.next), len(d.slot)), bool)


@inline
def has(d: Dynamics, s: int, a: int) -> bool:
    """Whether this is among the state's choices."""
    return not len(d.choices) or s >= len(d.mix) or d.choices[d.mix[s], a]
