"""The flat arrays that kernels read. They know no rows, columns or names.

A state has some *outcomes*, each a next state and a reward, and an action gives a chance to some of them. States of one
*mix* share those chances. On a grid the outcomes are the directions, so that slip costs no memory:

    for j in entries(d, s, a):
        k = outcome(d, s, j)
        with probability d.chance[j]: go to d.next[k] and get d.reward[k]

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
    def of(cls, states: Any, weights: Any = None, share: float = 1) -> "Starts":
        """With `share` below 1, the other episodes are over before they begin."""
        even = weights is None or len(set(weights)) <= 1
        chances = np.ones(len(states)) if even else np.asarray(weights, float)
        chances = chances / chances.sum()
        return cls(np.asarray(states, np.int32), chances * share, np.empty(0) if even else chances.cumsum())

    @np.errstate(invalid="ignore")
    def mean(self, values: np.ndarray) -> float:
        return float((values[self.states] * self.chances).sum()) if len(self.states) else np.nan

    def mean_return(self, values: np.ndarray) -> float:
        """The same over the episodes that begin, which are all that a curve of returns shows."""
        return self.mean(values) / float(self.chances.sum()) if len(self.states) else np.nan


class Dynamics(NamedTuple):
    """Every state has an outcome. Those of states that are not live lead to the end and pay 0."""

    first: np.ndarray  # uint32: state s has the outcomes from first[s] to first[s + 1]
    next: np.ndarray  # int32 [outcome]
    reward: np.ndarray  # float64 [outcome]
    noise: np.ndarray  # float64 [outcome], the reward's standard deviation; empty where there is none
    actions: int
    begin: np.ndarray  # uint32 [mix × actions + action]: its first entry; an action that the state lacks has none
    slot: np.ndarray  # uint32 [entry]: which of the state's outcomes
    chance: np.ndarray  # float64 [entry]
    mix: np.ndarray  # int32 [state]
    status: np.ndarray  # uint8, from `statuses`
    starts: Starts
    choices: np.ndarray = EVERY_ACTION
    """bool [mix, action]: the actions to choose from. An exit has only the first, though all its columns lead out."""
    width: int = 0
    """If not 0, every action has this many entries, which saves looking them up."""

    @property
    def bulk(self) -> int:
        return len(self.next) // 10

    @classmethod
    def even(cls, next: Any, reward: Any, noise: Any, slot: Any, chance: Any, **rest: Any) -> "Dynamics":
        """From tables [state, outcome], `slot` [action, j] and `chance` [mix, action, j]."""
        first, begin = (np.arange(0, it.size + 1, it.shape[-1], dtype=np.uint32) for it in (next, chance))
        slots = np.tile(slot.astype(np.uint32).ravel(), len(chance))
        return cls(
            first,
            next.ravel(),
            reward.ravel(),
            noise.ravel(),
            len(slot),
            begin,
            slots,
            chance.ravel(),
            width=slot.shape[1],
            **rest,
        )


def real(table: np.ndarray) -> np.ndarray:
    return table[:-2]


def extended(table: np.ndarray) -> np.ndarray:
    return np.concatenate([table, np.zeros((2, *table.shape[1:]), table.dtype)])


def statuses(of_states: np.ndarray) -> np.ndarray:
    return np.append(of_states.astype(np.uint8, copy=False), np.array([ENDED, ABSENT], np.uint8))


def available(d: Dynamics) -> np.ndarray:
    """A mask [state, action] of the actions that lead somewhere."""
    return (widths(d) > 0).take(d.mix, axis=0) if len(d.choices) else np.ones((len(d.mix), d.actions), bool)


def widths(d: Dynamics) -> np.ndarray:
    """[mix, action]: the number of entries."""
    return np.diff(d.begin).reshape(-1, d.actions)


def at_origin(d: Dynamics, table: np.ndarray) -> np.ndarray:
    """For each outcome, the entry of the state that it belongs to."""
    return table[: len(d.mix)].repeat(np.diff(d.first))


@inline
def index(number: int) -> int:
    """The same number, visibly not negative, so that Numba's test for counting from the end is compiled away."""
    return number & 0x7FFFFFFF


@inline
def span(d: Dynamics, s: int, a: int) -> tuple[int, int]:
    row = index(d.mix[s] * d.actions + a)
    if d.width:
        return index(row * d.width), index(row * d.width) + d.width
    return index(d.begin[row]), index(d.begin[row + 1])


@inline
def entries(d: Dynamics, s: int, a: int) -> range:
    begin, end = span(d, s, a)
    return range(begin, end)


@inline
def outcome(d: Dynamics, s: int, j: int) -> int:
    return d.first[s] + d.slot[j]


@inline
def has(d: Dynamics, s: int, a: int) -> bool:
    """Whether this is among the state's choices."""
    return not len(d.choices) or s >= len(d.mix) or d.choices[d.mix[s], a]
