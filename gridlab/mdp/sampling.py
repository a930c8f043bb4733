"""Drawing a move. Kernels, Gymnasium's environment and a student's `env` all step by this.

Kernels draw from SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one integer, so a checkpoint is tiny.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gridlab.jit import inline, link
from gridlab.mdp.dynamics import Dynamics, Starts, index, span

_STRIDE, _MIX, _MIX_AGAIN = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_FEW = 8
"""Among so many entries, going through them all is quicker than a guide."""


class Guide(NamedTuple):
    """Where to look in rows of many chances, so that a draw takes constant time on average (Chen and Asau, 1974).

    A row of n entries cuts [0, 1) into n equal parts. Rows that are alike share their entries, since waiting for memory
    is most of a draw's cost. It is empty if no row needs it.
    """

    first: np.ndarray  # uint32 [row]: its first entry
    sums: np.ndarray  # [entry]: the row's running sum, which is infinite from its last chance above 0
    marks: np.ndarray  # uint32 [entry, 2]: as part i, how many entries end before it; as an entry, its label

    @classmethod
    def of(cls, chances: np.ndarray, labels: np.ndarray, begin: np.ndarray) -> "Guide":
        """Row i runs from `begin[i]` to `begin[i + 1]`."""
        widths = np.diff(begin)
        wide = np.flatnonzero(widths > _FEW)
        wide, first = wide[widths[wide].argsort(kind="stable")], np.zeros(len(widths) * bool(len(wide)), np.uint32)
        sums, marks, size = [np.empty(0)], [np.empty((0, 2), np.uint32)], 0
        for rows in np.split(wide, np.flatnonzero(np.diff(widths[wide])) + 1) if len(wide) else ():
            count = int(widths[rows[0]])
            own, named = (sliding_window_view(table, count)[begin[rows]] for table in (chances, labels))
            order = np.lexsort((np.einsum("ij,j", own, np.arange(count, dtype=float)), named[:, 0]))  # like to like
            own, named = own[order], named[order]
            new = np.append(True, ((own[1:] != own[:-1]) | (named[1:] != named[:-1])).any(1))
            first[rows[order]] = size + count * (new.cumsum() - 1)
            running, skips = _parted(own[new])
            sums.append(running.ravel())
            marks.append(np.stack([skips, named[new]], -1, dtype=np.uint32, casting="unsafe").reshape(-1, 2))
            size += running.size
        return cls(first, np.concatenate(sums), np.concatenate(marks))

    @classmethod
    def of_outcomes(cls, d: Dynamics) -> "Guide":
        return cls.of(d.chance, d.slot, d.begin)

    @classmethod
    def of_policy(cls, policy: np.ndarray) -> "Guide":
        states, count = policy.shape if policy.shape[1] > _FEW else (0, 0)
        return cls.of(policy.ravel(), np.tile(np.arange(count, dtype=np.uint32), states), np.arange(states + 1) * count)


def _parted(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of rows of one length: the running sums, and how many of them lie before each part."""
    (rows, count), sums = chances.shape, chances.cumsum(1)
    sums[sums == sums[:, -1:]] = np.inf
    after = np.minimum(sums * count, count - 1).astype(int) + 1 + (count + 1) * np.arange(rows)[:, None]
    return sums, np.bincount(after.ravel(), minlength=rows * (count + 1)).reshape(rows, -1)[:, :-1].cumsum(1)


@inline
def uniform(stream: Any) -> float:
    """In [0, 1). A stream is an array of one unsigned integer."""
    z = stream[0] = stream[0] + _STRIDE
    z = (z ^ (z >> np.uint64(30))) * _MIX
    z = (z ^ (z >> np.uint64(27))) * _MIX_AGAIN
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def normal(stream: Any) -> float:
    """By Box and Muller's method. NumPy's own log and cos may round otherwise than compiled ones."""
    return math.sqrt(-2 * math.log(1 - uniform(stream))) * math.cos(2 * math.pi * uniform(stream))


@inline
def draw_start(starts: Starts, stream: Any) -> int:
    draw = uniform(stream)
    if len(starts.sums):
        return starts.states[min(int(np.searchsorted(starts.sums, draw, "right")), len(starts.sums) - 1)]
    return starts.states[int(draw * len(starts.states))]


@inline
def draw_move(d: Dynamics, guide: Guide, s: int, a: int, stream: Any) -> tuple[int, float, int]:
    """Which of the state's outcomes, its reward, and the next state, which may be the end."""
    j, end = span(d, s, a)
    if end - j > _FEW:
        slot = _look_up(guide, d.mix[s] * d.actions + a, end - j, uniform(stream))
    else:
        slot = index(d.slot[j + _pick(d.chance, j, end - j, uniform(stream)) if end - j > 1 else j])
    k = index(d.first[s] + slot)
    r, s2 = d.reward[k], d.next[k]
    if len(d.noise) and d.noise[k]:
        r += d.noise[k] * normal(stream)
    return slot, r, (draw_start(d.starts, stream) if s2 > len(d.mix) else s2)


@inline
def draw_action(policy: np.ndarray, guide: Guide, s: int, stream: Any) -> int:
    """A policy that keeps changing has an empty guide."""
    draw, count = uniform(stream), policy.shape[1]
    return _look_up(guide, s, count, draw) if len(guide.sums) else pick(policy[s], draw)


def from_generator(draw: Callable[..., Any]) -> Callable[..., Any]:
    """The same function for Python, whose stream is anything with a method `random`."""
    return link(draw, ((uniform, _random),))


def _random(generator: Any) -> float:
    return generator.random()


@inline
def pick(chances: np.ndarray, draw: float) -> int:
    """The entry on which a uniform draw falls. Rounding cannot pick one of chance 0."""
    return _pick(chances, 0, len(chances), draw)


@inline
def _look_up(guide: Guide, row: int, count: int, draw: float) -> int:
    """The label of the entry on which a uniform draw falls."""
    first = index(guide.first[index(row)])
    entry = index(first + guide.marks[index(first + int(draw * count)), 0])
    while guide.sums[entry] <= draw:
        entry = index(entry + 1)
    return index(guide.marks[entry, 1])


@inline
def _pick(chances: np.ndarray, first: int, count: int, draw: float) -> int:
    if count == 3:  # a literal count lets the compiler unroll the loop
        chosen = _passed(chances, first, 3, draw)
    elif count == 4:
        chosen = _passed(chances, first, 4, draw)
    else:
        chosen = _passed(chances, first, count, draw)
    while chances[index(first + chosen)] == 0 and chosen:
        chosen -= 1
    return index(chosen)


@inline
def _passed(chances: np.ndarray, first: int, count: int, draw: float) -> int:
    passed = 0
    for place in range(count - 1):
        draw -= chances[first + place]
        passed += draw >= 0
        if count > _FEW and draw < 0:
            break
    return passed
