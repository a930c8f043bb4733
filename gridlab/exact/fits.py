"""The values that linear features can reach: the best fit to the truth, and the fixed point of TD.

Both weigh the states by μ, the share of its moves that the agent makes in each. Features may depend on each other.
"""

from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error
from gridlab.exact.expectations import expected, following
from gridlab.exact.loops import Check, carry_on
from gridlab.mdp.dynamics import ENDED, Starts, real
from gridlab.mdp.model import MDP

MOST_FEATURES, MOST_STATES = 1500, 2**18
_MOST_WORK = 10**9


class Chain(NamedTuple):
    """What a policy makes of an MDP. "Back to a start" stays one node, which takes no time and no discount."""

    P: Any  # sparse [state, state] for all `n + 2`
    reward: np.ndarray

    @classmethod
    def of(cls, mdp: MDP, policy: np.ndarray) -> "Chain":
        from scipy import sparse

        d, n = following(mdp, policy), mdp.states
        chance = d.chance * mdp.live.repeat(np.diff(d.first))
        rows = np.append(d.first, [len(chance), len(chance) + len(d.starts.states)])
        parts = np.append(chance, d.starts.chances), np.append(d.next, d.starts.states), rows
        P = sparse.csr_array(parts, (n + 2, n + 2))
        P.sum_duplicates()
        P.eliminate_zeros()
        return cls(P, expected(d, d.reward)[:, 0] * mdp.live)

    def ahead(self, table: Any) -> Any:
        """For each state, the mean of a table [state, column] over the next state."""
        moves = self.P[:-2]
        return moves[:, :-2] @ table + moves[:, -1:] @ (self.P[-1:, :-2] @ table)


def distribution(mdp: MDP, chain: Chain, starts: Starts, cut: int | None = None) -> np.ndarray:
    """μ: by an episode's visits or, where episodes can go on for ever and are not `cut`, by the long run's."""
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    P, n, first = chain.P, mdp.states, np.bincount(starts.states, starts.chances, mdp.states + 2)
    if cut:
        return _shares(_visits_until(P, first, cut), mdp)
    # The end leads nowhere, so it can stand in for the beginning of the search.
    search = _with_row(P, n, first)
    nodes = np.sort(breadth_first_order(search, n, return_predecessors=False))
    nodes = nodes[mdp.dynamics.status[nodes] != ENDED]
    own = P[nodes]
    inner, leaks = own[:, nodes], own @ (mdp.dynamics.status == ENDED) > 0
    group = connected_components(inner, connection="strong")[1]
    source, to = inner.nonzero()
    passing = np.isin(group, np.append(group[source][group[source] != group[to]], group[leaks]))
    visits = np.zeros(len(nodes))
    visits[passing] = _visits(inner[passing][:, passing], first[nodes][passing])
    if not passing.all():
        # In a closed group, the long run is like the visits between two to any one of its states.
        staying = np.flatnonzero(~passing)
        _, marked, which = np.unique(group[staying], True, True)
        arriving = np.bincount(which, (first[nodes] + visits @ inner)[staying])
        is_marked = np.isin(np.arange(len(staying)), marked)
        rounds = _visits(inner[staying][:, staying].multiply(~is_marked), is_marked * 1.0) * (nodes[staying] < n)
        visits[:] = 0
        visits[staying] = rounds * (arriving / np.bincount(which, rounds))[which]
    return _shares(np.bincount(nodes, visits, n + 2), mdp)


def _with_row(P: Any, place: int, row: np.ndarray) -> Any:
    from scipy import sparse

    return sparse.vstack([P[:place], sparse.csr_array(row[None]), P[place + 1 :]], "csr")


def _shares(visits: np.ndarray, mdp: MDP) -> np.ndarray:
    visits = np.maximum(real(visits), 0) * mdp.live
    if not 0 < visits.sum() < np.inf:
        raise Error("Episodes are too long to work out how often each state is visited.")
    return visits / visits.sum()


def _visits(P: Any, first: np.ndarray) -> np.ndarray:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    try:
        return splu((sparse.eye_array(len(first)) - P).T.tocsc()).solve(first) if len(first) else first
    except RuntimeError:
        return first * np.nan


def _visits_until(P: Any, now: np.ndarray, cut: int) -> np.ndarray:
    visits, back, restart = np.zeros(len(now)), P.T.tocsr(), P[-1:].toarray()[0]
    for move in range(cut):
        visits, now = visits + now, back @ now
        now, now[-1] = now + now[-1] * restart, 0
        if now.sum() * (cut - move) < 1e-14:
            break
        if move * (P.nnz + 10_000) > _MOST_WORK:
            raise Error("Episodes are too long to work out how often each state is visited.")
    return visits


class Span:
    """All that the features can say of the states with μ > 0, in coordinates that are orthonormal under μ."""

    def __init__(self, X: Any, mu: np.ndarray) -> None:
        self.X, self.mu = X, mu
        rooted = X[mu > 0].multiply(np.sqrt(mu[mu > 0])[:, None]).tocsr()
        self.squares = rooted.multiply(rooted).sum(0)
        self.used = np.flatnonzero(self.squares > 1e-280)
        if len(self.used) > MOST_FEATURES:
            raise Error(f"The exact fits are worked out for up to {MOST_FEATURES:,} features, not {len(self.used):,}.")
        lengths = np.sqrt(self.squares[self.used])
        rooted = rooted[:, self.used].multiply(1 / lengths).tocsr()
        if rooted.shape[0] * len(lengths) <= max(4 * rooted.nnz, 10**5):  # squaring powers would lose half their digits
            _, sizes, directions = np.linalg.svd(np.linalg.qr(rooted.toarray(), "r"), full_matrices=False)
            kept, directions = sizes > 1e-11 * sizes.max(initial=0), directions.T
        else:
            squares, directions = np.linalg.eigh((rooted.T @ rooted).toarray())
            kept, sizes = squares > 1e-13 * squares.max(initial=0), np.sqrt(abs(squares))
        self.T = np.zeros((X.shape[1], kept.sum()))
        """[feature, coordinate]: from coordinates to weights."""
        self.T[self.used] = directions[:, kept] / sizes[kept] / lengths[:, None]

    def moments(self, table: Any) -> Any:
        """Σ μ(s)·x(s)·table(s)"""
        return self.X.T.multiply(self.mu).tocsr() @ table

    def values(self, w: np.ndarray) -> np.ndarray:
        """NaN where μ is 0: neither fit says anything about those states."""
        return np.where(self.mu > 0, self.X @ w, np.nan)

    @np.errstate(over="ignore", invalid="ignore")
    def best_fit(self, truth: np.ndarray) -> np.ndarray:
        """Weights that minimise Σ μ(s)·(w·x(s) − truth(s))²."""
        if not np.isfinite(truth := np.where(self.mu > 0, truth, 0)).all():
            raise Error("Some true values are not finite, so nothing fits them.")
        w = np.zeros(len(self.T))
        for _ in range(3):  # each round mends the rounding of the one before
            w += self.T @ (self.T.T @ self.moments(truth - self.X @ w))
        return w


class ExpectedUpdate(NamedTuple):
    """On average, an update of n-step TD adds α·(b − A·w) to the weights."""

    A: Any  # sparse
    b: np.ndarray

    @classmethod
    def of(cls, span: Span, chain: Chain, gamma: float, n: int = 1, check: Check = carry_on) -> "ExpectedUpdate":
        from scipy import sparse

        if (n - 1) * chain.P.nnz * span.X.shape[1] > _MOST_WORK:
            raise Error(f"The fixed point of {n}-step TD is too much work on a problem of this size.")
        ahead, rewards = span.X.toarray() if n > 1 else span.X, np.zeros((len(chain.reward), 1))
        for _ in range(n):
            check()
            ahead, rewards = gamma * chain.ahead(ahead), chain.reward[:, None] + gamma * chain.ahead(rewards)
        return cls(sparse.csr_array(span.moments(span.X - ahead)), span.moments(rewards[:, 0]))

    def fixed_point(self, span: Span) -> np.ndarray | None:
        """Weights at which it is 0, unless there are none, or several that differ in their values."""
        T = span.T
        A, w = T.T @ (self.A @ T), np.zeros(len(T))
        if len(A) and np.linalg.svd(A, compute_uv=False)[-1] < 1e-12:
            return None
        inverse = np.linalg.inv(A)
        for _ in range(3):
            w += T @ (inverse @ (T.T @ (self.b - self.A @ w)))
        return w

    def diverges(self, span: Span, pace: np.ndarray) -> bool:
        """Whether it drives the weights away however small α is. `pace` has their step sizes, up to a factor."""
        A = self.A[span.used][:, span.used].toarray() * pace[span.used, None]
        rates = np.linalg.eigvals(A)
        return bool(rates.real.min(initial=0) < -1e-7 * abs(rates).max(initial=0))

    def course(self, w: np.ndarray, alpha: float, counts: np.ndarray) -> np.ndarray:
        """[feature, point]: the weights after so many expected updates."""
        step = np.eye(len(w) + 1)
        step[:-1] += alpha * np.column_stack([-self.A.toarray(), self.b])
        with np.errstate(all="ignore"):
            return np.column_stack([np.linalg.matrix_power(step, int(k))[:-1] @ np.append(w, 1) for k in counts])


def nearest_weights(X: Any, values: np.ndarray) -> np.ndarray:
    """The shortest w that brings X·w nearest to the values. It has no limit on the number of features."""
    from scipy.sparse.linalg import lsqr

    if np.diff(X.indptr).max(initial=0) <= 1:  # each weight is a mean of its own states, to the last bit
        return X.T @ values / np.maximum(X.multiply(X).sum(0), 1e-300)
    scale = np.abs(values).max(initial=0) or 1.0
    return lsqr(X, values / scale, atol=1e-13, btol=1e-13, iter_lim=max(_MOST_WORK // (X.nnz + 10**6), 20))[0] * scale
