"""Drawing a move. Kernels, Gymnasium's environment and a student's `env` all step by this.

Kernels draw from SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one integer, so a checkpoint is tiny.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.jit import inline, link
from gridlab.mdp.dynamics import Dynamics, Starts, index, outcome, span

_STRIDE, _MIX, _MIX_AGAIN = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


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
def draw_move(d: Dynamics, s: int, a: int, stream: Any) -> tuple[int, float, int]:
    """Which of the state's outcomes, its reward, and the next state, which may be the end."""
    j, end = span(d, s, a)
    if end - j > 1:
        j += _pick(d.chance, j, end - j, uniform(stream))
    k = outcome(d, s, j)
    r, s2 = d.reward[k], d.next[k]
    if len(d.noise) and d.noise[k]:
        r += d.noise[k] * normal(stream)
    return index(d.slot[j]), r, (draw_start(d.starts, stream) if s2 > len(d.mix) else s2)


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
        if count > 8 and draw < 0:
            break
    return passed
