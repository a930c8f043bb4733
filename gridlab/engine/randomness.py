"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014), whose whole state is one integer.

A clock has two streams. `luck` draws the episodes and `dice` serves the algorithm's own needs, so that all prediction
methods see the same episodes for a seed, and a replayed table leads to the same updates.
"""

import numpy as np

from gridlab.engine.tape import Record
from gridlab.jit import inline

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def streams(seed: int) -> np.ndarray:
    """Starting points for the two streams, far apart for seeds that are close."""
    return np.random.SeedSequence(seed).generate_state(2, np.uint64)


@inline
def _uniform(z: np.uint64) -> float:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def luck(clock: Record) -> float:
    """Uniform in [0, 1)."""
    clock.luck += _STRIDE
    return _uniform(clock.luck)


@inline
def dice(clock: Record) -> float:
    clock.dice += _STRIDE
    return _uniform(clock.dice)


@inline
def normal(clock: Record) -> float:
    """Standard normal, by Box and Muller's method."""
    return np.sqrt(-2 * np.log(1 - luck(clock))) * np.cos(2 * np.pi * luck(clock))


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
