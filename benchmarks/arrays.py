"""MDPs from arrays beside QuantEcon: `python -m benchmarks.arrays [--large] [WORD ...]`.

Times are CPU seconds, the least of a few runs. QuantEcon gets the arrays in its own form and runs its quickest method
that agrees with GridLab; if none does, the benchmark fails. The table gives its time over GridLab's.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

import gridlab


class Arrays(NamedTuple):
    P: Any
    R: np.ndarray
    gamma: float
    available: np.ndarray | None = None


def car_rental() -> Arrays:
    P, R, _, available = gridlab.to_arrays("car-rental")
    return Arrays(P, R, 0.9, available)


def dense(n: int, actions: int, gamma: float) -> Arrays:
    rng = np.random.default_rng(0)
    return Arrays(rng.dirichlet(np.ones(n), (n, actions)), rng.normal(size=(n, actions)), gamma)


def scattered(n: int, actions: int, width: int, gamma: float, place: Callable[..., Any] | None = None) -> Arrays:
    """Each action leads to random states, which `place(state, next, n)` may move."""
    rng = np.random.default_rng(0)
    rows, ahead = np.arange(n * actions).repeat(width), rng.integers(n, size=n * actions * width)
    ahead = place(rows // actions, ahead, n) if place else ahead
    chances = rng.dirichlet(np.ones(width), n * actions).ravel()
    P = sparse.csr_array((chances, (rows.astype(np.int32), ahead.astype(np.int32))), (n * actions, n))
    return Arrays(P, rng.random((n, actions)), gamma)


def in_clusters(state: np.ndarray, ahead: np.ndarray, n: int) -> np.ndarray:
    """Ten of them, which one outcome in a hundred may leave."""
    return np.where(np.arange(len(ahead)) % 101 == 0, ahead, ahead - ahead % 10 + state % 10)


def with_traps() -> Arrays:
    """One state in a hundred is never left, and pays nothing."""
    arrays = scattered(20_000, 5, 10, 0.99, lambda state, ahead, n: np.where(state % 100 == 0, state, ahead))
    arrays.R[::100] = 0
    return arrays


def inventory(n: int = 2000, orders: int = 40, gamma: float = 0.98) -> Arrays:
    """Stock rises by an order and falls by a binomial demand."""
    from scipy.stats import binom

    stock, order, demand = np.meshgrid(np.arange(n), 5 * np.arange(orders), np.arange(41), indexing="ij")
    held, chances = np.minimum(stock + order, n - 1), binom.pmf(demand, 40, 0.5)
    left = np.maximum(held - demand, 0)
    R = (chances * (held - left - 0.3 * order - 8 * (order > 0) - 0.01 * left)).sum(2)
    return Arrays(
        sparse.csr_array((chances.ravel(), (np.arange(R.size).repeat(41), left.ravel())), (R.size, n)), R, gamma
    )


CASES: dict[str, Callable[[], Arrays]] = {
    "car rental, dense 441 × 11, γ 0.9": car_rental,
    "dense 1,000 × 10, γ 0.99": partial(dense, 1000, 10, 0.99),
    "20,000 × 5 × 20, γ 0.9": partial(scattered, 20_000, 5, 20, 0.9),
    "20,000 × 5 × 20, γ 0.999": partial(scattered, 20_000, 5, 20, 0.999),
    "50,000 × 4 × 3, γ 0.99": partial(scattered, 50_000, 4, 3, 0.99),
    "2,000 × 100 × 10, γ 0.95": partial(scattered, 2000, 100, 10, 0.95),
    "20,000 × 5 × 10 in clusters, γ 0.99": partial(scattered, 20_000, 5, 10, 0.99, in_clusters),
    "20,000 × 5 × 10 with traps, γ 0.99": with_traps,
    "inventory, 2,000 × 40 × 41, γ 0.98": inventory,
}
LARGE = {f"200,000 × 5 × 20, γ {gamma}": partial(scattered, 200_000, 5, 20, gamma) for gamma in (0.9, 0.999)}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of at least three runs, and of up to 20 within half a second."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 0.5 and len(times) < 20):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def quantecon(arrays: Arrays, truth: np.ndarray) -> tuple[float, float]:
    """Its seconds to take the arrays, and to solve."""
    P, R, gamma, available = arrays
    if sparse.issparse(P):
        given = R.ravel(), P, gamma, *np.divmod(np.arange(R.size), R.shape[1])
    else:
        given = R if available is None else np.where(available, R, -np.inf), P, gamma
    taking, problem = timed(lambda: DiscreteDP(*given))
    allowed = max(1e-6, 1e-8 * np.abs(truth).max())
    methods = [partial(problem.modified_policy_iteration, epsilon=allowed, max_iter=10**6)]
    methods += [problem.policy_iteration] * (len(R) <= 2000)  # on larger ones its LU takes minutes
    right = [seconds for seconds, it in map(timed, methods) if np.abs(it.v - truth).max() <= allowed]
    if not right:
        sys.exit("QuantEcon disagrees.")
    return taking, min(right)


def row(name: str, arrays: Arrays) -> str:
    reading, mdp = timed(lambda: gridlab.MDP.from_arrays(*arrays[:3], available=arrays.available))
    solving, values = timed(lambda: gridlab.solve(mdp).values)
    taking, theirs = quantecon(arrays, values)
    times = " | ".join(f"{1000 * seconds:,.1f}" for seconds in (reading, solving, taking + theirs))
    return f"| {name} | {times} | {(taking + theirs) / (reading + solving):.2f}× | {theirs / solving:.1f}× |"


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--large"]
    print("| States × actions × outcomes | `from_arrays` ms | `solve` ms | QuantEcon ms | over both | solves alone |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, make in (CASES | LARGE if "--large" in sys.argv else CASES).items():
        if not words or any(word in name for word in words):
            print(row(name, make()), flush=True)
