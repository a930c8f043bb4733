"""A policy's values at γ = 1 when episodes are astronomically long, as when it walks against the wind.

A linear solver finds the chance of leaving a node as 1 minus that of coming back, which rounds to nothing. This
elimination (Grassmann, Taksar and Heyman's) adds up the ways to leave instead. It subtracts no chances, so its error
follows the number of nodes and not the length of the episodes.
"""

import numpy as np

from gridlab.exact.bounds import ROUNDING, Bounded
from gridlab.exact.choices import Choices
from gridlab.exact.loops import Check
from gridlab.jit import kernel

_MOST_ENTRIES = 30_000_000
_CHUNK = 20_000_000


def eliminate(chain: Choices, check: Check) -> Bounded:
    """The values where each node has one choice, and a bound on their error: infinite if the chain is too large."""
    from scipy import sparse
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    size = len(chain.reward)
    source = np.repeat(np.arange(size), np.diff(chain.start))
    onward = (chain.to > 0) & (chain.to != source)
    weights = sparse.csr_array((chain.weight[onward], (source[onward], chain.to[onward])), (size, size))
    order = reverse_cuthill_mckee(weights)
    entries = weights[order][:, order].tocoo()
    width = int(np.abs(entries.row - entries.col).max(initial=0))
    if size * (2 * width + 1) > _MOST_ENTRIES:
        return Bounded(np.zeros(size), np.inf)

    band = np.zeros((size, 2 * width + 1))
    band[entries.row, width + entries.col - entries.row] = entries.data
    ending = np.bincount(source, chain.weight * (chain.to == 0), size)
    ending[0] = 1
    # The values of the rewards' sizes are solved alongside, since the error is relative to those.
    sides = np.stack([ending, chain.reward, np.abs(chain.reward)], axis=1)[order]
    rows = _CHUNK // (width + 1) ** 2 + 1
    for first in range(0, size, rows):
        check()
        _eliminate(band, sides, first, min(first + rows, size))
    _substitute(band, sides)
    values = np.empty(size)
    values[order] = sides[:, 1]
    # Each elimination rounds the rows of `width` nodes, and each such row moves a value by as small a share.
    return Bounded(values, 4 * ROUNDING * size * (width + 1) * float(sides[:, 2].max()))


@kernel
def _eliminate(band: np.ndarray, sides: np.ndarray, first: int, last: int) -> None:
    """Send the later nodes that lead to node i straight on to where it leads."""
    width = band.shape[1] // 2
    for i in range(first, last):
        ahead = band[i, width + 1 :]
        leaving = sides[i, 0]
        for k in range(width):
            leaving += ahead[k]
        for k in range(width):
            ahead[k] /= leaving
        for side in range(3):
            sides[i, side] /= leaving
        for step in range(1, min(width + 1, len(band) - i)):
            chance, row = band[i + step, width - step], band[i + step, width - step + 1 :]
            if chance > 0:
                for k in range(width):
                    row[k] += chance * ahead[k]
                for side in range(3):
                    sides[i + step, side] += chance * sides[i, side]


@kernel
def _substitute(band: np.ndarray, sides: np.ndarray) -> None:
    width = band.shape[1] // 2
    for i in range(len(band) - 1, -1, -1):
        for step in range(1, min(width + 1, len(band) - i)):
            for side in (1, 2):
                sides[i, side] += band[i, width + step] * sides[i + step, side]
