"""Evaluating a policy by passes over its outcomes, where it soon forgets the state that it began in.

All errors then fade quickly but one, a shift of all values, which is solved for at each pass (MacQueen, 1966). If a few
more fade slowly, as with traps, clusters or seasons, BiCGSTAB removes them (van der Vorst, 1992).
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.loops import Check
from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import Dynamics, real, span

_MOST_STEPS = 60


class Chain(NamedTuple):
    """Each state's action, with a copy of its outcomes, so that a pass reads memory in order."""

    next: np.ndarray  # int32 [entry]
    chance: np.ndarray  # float64 [entry]
    begin: np.ndarray  # uint32 [state]: its first entry
    size: np.ndarray  # uint32 [state]
    action: np.ndarray  # int32 [state], or -1
    reward: np.ndarray  # float64 [state]

    @classmethod
    def blank(cls, room: np.ndarray) -> "Chain":
        """With room for so many outcomes of each state."""
        n, total, begin = len(room), room.sum(), (room.cumsum() - room).astype(np.uint32)
        return cls(
            np.empty(total, np.int32),
            np.empty(total),
            begin,
            np.zeros(n, np.uint32),
            np.full(n, -1, np.int32),
            np.zeros(n),
        )


class Passes:
    """It follows the chain as that changes. Its patience grows with the actions, which all other methods must read."""

    def __init__(self, chain: Chain, gamma: float, actions: int, ending: bool, check: Check) -> None:
        self._chain, self._gamma, self._actions, self._ending, self._check = chain, gamma, actions, ending, check
        self._failures = 0
        # Among random states a pass leaves about √(2 / outcomes) of the residual, which is hard to beat.
        self._quick = min(0.85, 2.5 * (len(chain.size) / len(chain.next)) ** 0.5)

    def change(self, V: np.ndarray, residual: np.ndarray, rough: float, fine: float) -> np.ndarray | None:
        """What to add to V for a residual between `rough` and `fine`, or None if passes prove too slow."""
        size = np.abs(residual).max()
        change, residual = np.zeros(len(V)), residual / size
        left = self._plainly((V != 0) | (residual != 0), change, residual, rough / size)
        if left > rough / size and (rough == fine or not self._failures):
            # BiCGSTAB takes a while to get going, so it may as well go further. Once it has failed, it waits for
            # the last policy.
            more, share = self._by_krylov(residual / left, max(rough / 30, fine) / size / left)
            if share < 1:
                change += more * left
            self._failures += not share * left <= max(rough / size, 1e-3)
        return change * size if self._failures <= self._actions // 8 else None

    def _plainly(self, moving: np.ndarray, change: np.ndarray, residual: np.ndarray, goal: float) -> float:
        """Add to the change and take from the residual while that is quick. Return the residual's size.

        States that are not `moving` may be worth exactly 0, which a shift would spoil.
        """
        if self._ending or not real(moving).all():
            leak = self._effect(moving.astype(float))
        else:
            leak = (1 - self._gamma) * moving
        leaks = leak.sum() if leak.min() >= 0 else np.inf  # no shift while values are still spreading
        total, spare, left, squares = residual.sum(), np.zeros(len(residual)), 1.0, [np.inf] * 3
        least = self._actions if self._failures else 0
        while left > goal and (len(squares) < least or squares[-1] <= self._quick**4 * squares[-3]):
            self._check()
            total, square, left = _pass(self._chain, self._gamma, total / leaks, moving, leak, change, residual, spare)
            squares.append(square)
        return left

    def _by_krylov(self, r: np.ndarray, share: float) -> tuple[np.ndarray, float]:
        """A change for the residual `r`, and the size that it leaves."""
        # A residual in a few states soon leaves them, and would be a poor measure of the later ones.
        shadow = np.random.default_rng(0).random(len(r))
        x, p, rho = np.zeros(len(r)), r.copy(), _dot(shadow, r)
        for _ in range(_MOST_STEPS):
            self._check()
            v = self._effect(p)
            alpha = rho / _dot(shadow, v)
            x += alpha * p
            r -= alpha * v
            if not np.abs(r).max() > share:
                break
            t = self._effect(r)
            omega = _dot(t, r) / _dot(t, t)
            x += omega * r
            r -= omega * t
            before, rho = rho, _dot(shadow, r)
            p = r + rho / before * alpha / omega * (p - omega * v)
            if not np.abs(r).max() > share:
                break
        return x, np.abs(r).max()

    def _effect(self, change: np.ndarray) -> np.ndarray:
        """What a change of values takes from the residual."""
        return change - self._gamma * ahead(self._chain, change)


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    """On one thread. `np.dot`, which SciPy's BiCGSTAB calls, starts more, and its last bits depend on their number."""
    return np.einsum("i,i", one, other)


def ahead(chain: Chain, V: np.ndarray) -> np.ndarray:
    """The mean value one move later."""
    means = np.zeros(len(V))
    _ahead(chain, V, means)
    return means


@kernel
def _ahead(chain: Chain, V: np.ndarray, means: np.ndarray) -> None:
    for s in range(len(chain.size)):
        means[s] = mean(chain, s, V)


@kernel
def _pass(
    chain: Chain,
    gamma: float,
    shift: float,
    moving: np.ndarray,
    leak: np.ndarray,
    change: np.ndarray,
    residual: np.ndarray,
    step: np.ndarray,
) -> tuple[float, float, float]:
    """Shift the values and back them up. Return the new residual's sum, its sum of squares and its size.

    `leak` is the effect of a shift by 1.
    """
    for s in range(len(chain.size)):
        step[s] = residual[s] - shift * leak[s]
        change[s] += step[s] + shift * moving[s]
    total = square = size = 0.0
    for s in range(len(chain.size)):
        residual[s] = left = gamma * mean(chain, s, step)
        total, square, size = total + left, square + left * left, max(size, abs(left))
    return total, square, size


@inline
def mean(chain: Chain, s: int, V: np.ndarray) -> float:
    return _mean(chain.chance, chain.begin[s], chain.next, chain.begin[s], chain.size[s], V)


@inline
def mean_after(d: Dynamics, s: int, a: int, V: np.ndarray) -> float:
    """The same for any action, in dynamics that are `in_order`."""
    j, end = span(d, s, a)
    return _mean(d.chance, j, d.next, _outcome(d, s, j), end - j, V)


@inline
def take(d: Dynamics, s: int, a: int, chain: Chain) -> None:
    begin, end = span(d, s, a)
    j, k, entry = np.uint64(begin), np.uint64(_outcome(d, s, begin)), np.uint64(chain.begin[s])
    for place in range(np.uint64(end - begin)):
        chain.next[entry + np.uint64(place)] = d.next[k + np.uint64(place)]
        chain.chance[entry + np.uint64(place)] = d.chance[j + np.uint64(place)]
    chain.action[s], chain.size[s] = a, end - begin


@kernel
def in_order(d: Dynamics) -> bool:
    """Whether each entry has an outcome of its own, in the same order, so that `slot` need not be read."""
    wrong = False
    for s in range(len(d.mix)):
        slots = d.slot[span(d, s, 0)[0] : span(d, s, d.actions - 1)[1]]
        for place in range(len(slots)):
            wrong |= slots[place] != np.uint32(place)
    return not wrong


@inline
def _outcome(d: Dynamics, s: int, j: int) -> int:
    return d.first[s] + (j - span(d, s, 0)[0])


@inline
def _mean(p: np.ndarray, entry: int, to: np.ndarray, outcome: int, count: int, V: np.ndarray) -> float:
    """Two sums side by side need not wait for each other."""
    j, k, end, one = np.uint64(entry), np.uint64(outcome), np.uint64(entry + count), np.uint64(1)
    even = odd = 0.0
    while j + one < end:
        even += p[j] * V[np.uint32(to[k])]
        odd += p[j + one] * V[np.uint32(to[k + one])]
        j, k = j + one + one, k + one + one
    if j < end:
        even += p[j] * V[np.uint32(to[k])]
    return even + odd
