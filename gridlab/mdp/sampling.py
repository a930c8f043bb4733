"""Drawing a move. Kernels, Gymnasium's environment and a student's `env` all step by this.

Kernels draw from SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one integer, so a checkpoint is tiny.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.jit import inline, link
from gridlab.mdp.dynamics import Dynamics, Starts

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
    """The outcome, its reward, and the next state, which may be the end."""
    k = index(d.slot[a, pick(d.chance[index(d.mix[s]), a], uniform(stream)) if d.slot.shape[1] > 1 else 0])
    r, s2 = d.reward[s, k], d.next[s, k]
    if len(d.noise) and d.noise[s, k]:
        r += d.noise[s, k] * normal(stream)
    return k, r, (draw_start(d.starts, stream) if s2 > len(d.next) else s2)


def from_generator(draw: Callable[..., Any]) -> Callable[..., Any]:
    """The same function for Python, whose stream is anything with a method `random`."""
    return link(draw, ((uniform, _random),))


def _random(generator: Any) -> float:
    return generator.random()


@inline
def pick(chances: np.ndarray, draw: float) -> int:
    """The entry on which a uniform draw falls. Rounding cannot pick one of chance 0."""
    count = len(chances)  # a literal count lets the compiler unroll the loop
    if count == 3:
        chosen = _passed(chances, draw, 3)
    elif count == 4:
        chosen = _passed(chances, draw, 4)
    else:
        chosen = _passed(chances, draw, count)
    while chances[index(chosen)] == 0 and chosen:
        chosen -= 1
    return index(chosen)


@inline
def _passed(chances: np.ndarray, draw: float, count: int) -> int:
    passed = 0
    for place in range(count - 1):
        draw -= chances[place]
        passed += draw >= 0
    return passed


@inline
def index(number: int) -> int:
    """The same number, visibly not negative, so that Numba's test for counting from the end is compiled away."""
    return number & 0x7FFFFFFF
