"""A policy's values from a linear solve, by the method that suits the problem's size and shape."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from gridlab.exact.choices import Choices, counting, links, worth
from gridlab.exact.dissection import Fronts, dissect
from gridlab.exact.elimination import Evaluation, eliminate
from gridlab.exact.loops import Check
from gridlab.jit import kernel

_DENSE = 400
"""Up to this many nodes, a dense solve is quicker than loading machine code."""
_MOST_ITERATIONS = 1000

Solver = Callable[[np.ndarray], np.ndarray]


class Linear:
    """Evaluates the policies of one problem. They share an order of elimination, which is found once."""

    def __init__(self, c: Choices, check: Check) -> None:
        self._choices, self._check = c, check

    @functools.cached_property
    def _fronts(self) -> Fronts | None:
        """None unless the problem is like a map, which short cuts divide."""
        size = len(self._choices.first) - 1
        return dissect(links(self._choices), max(8 * size**0.5, _DENSE), self._check) if size > _DENSE else None

    def solve(self, chain: Choices) -> Evaluation:
        """Where each node has just one of its choices, with any weights. Not finite if singular."""
        if self._fronts is not None:
            found = eliminate(chain, self._fronts, self._check)
            _smooth(chain, found.values)
            return found
        known = np.stack([chain.reward, counting(chain).reward], axis=1)
        try:
            system, solve = _dense(chain) if len(known) <= _DENSE else _sparse(chain, self._check)
            both = solve(known)
            both += solve(known - system @ both)
        except (RuntimeError, np.linalg.LinAlgError):
            both = np.full_like(known, np.nan)
        both[0] = 0
        return Evaluation(both[:, 0].copy(), both[:, 1].copy())


@kernel
def _smooth(chain: Choices, V: np.ndarray) -> None:
    """Long sums leave a residual of several last digits at the nodes of the cuts. A few sweeps spread it out."""
    for _ in range(4):
        for i in range(np.uint32(len(V))):
            V[i] = worth(chain, i, V)


def _dense(chain: Choices) -> tuple[Any, Solver]:
    system = np.eye(len(chain.reward))
    np.subtract.at(system, (np.repeat(np.arange(len(system)), np.diff(chain.start)), chain.to), chain.weight)
    system[1:, 0] = 0
    # The transpose is dominant by columns, so that inverting it swaps no rows, and tiny values keep their digits.
    return system, np.linalg.inv(system.T).T.dot


def _sparse(chain: Choices, check: Check) -> tuple[Any, Solver]:
    """Where moves lead far and wide, an elimination fills in and takes cubic time, but an iteration is done soon.

    Where it is not, as in a large tree, SuperLU's order of elimination may still find a way.
    """
    from scipy import sparse
    from scipy.sparse.linalg import bicgstab, splu

    size = len(chain.reward)
    weights = chain.weight * (chain.to > 0), chain.to.astype(np.int32), chain.start.astype(np.int32)
    system = (sparse.eye_array(size, format="csr") - sparse.csr_array(weights, (size, size))).tocsc()
    factors: list[Any] = []

    def solve(known: np.ndarray) -> np.ndarray:
        if not factors:
            scales = np.abs(known).max(0) + 1e-300  # its test for a breakdown is not relative
            iterate = functools.partial(bicgstab, rtol=1e-9, maxiter=_MOST_ITERATIONS, callback=lambda _: check())
            found = np.column_stack([iterate(system, column)[0] for column in (known / scales).T])
            if np.abs(system @ found - known / scales).max() < 1e-5:
                return found * scales
            factors.append(_aside(lambda: splu(system, "COLAMD", diag_pivot_thresh=0, relax=1, panel_size=4), check))
        return factors[0].solve(known)

    return system, solve


def _aside(work: Callable[[], Any], check: Check) -> Any:
    """The result of work that cannot be interrupted. If `check` raises, it is left to end on its own thread."""
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as problem:
            result.set_exception(problem)

    threading.Thread(target=run, daemon=True).start()
    while not wait([result], 0.05).done:
        check()
    return result.result()
