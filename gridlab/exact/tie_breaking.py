"""Among best actions, those that finish soonest.

Where moves are free, uncertain and undiscounted, as on a slippery lake, ties are not harmless. A careless pick among
them can take 1e15 moves to finish, over which shortfalls too small to see add up to the whole value.
"""

import numpy as np

from gridlab.exact.bounds import promised
from gridlab.exact.expectations import by_state, counts, evenly, expected, having, highest
from gridlab.exact.finite import SMALL, ample_values, finite_values
from gridlab.exact.graph import moves
from gridlab.exact.loops import OUTSIDE, Check, dead_ends
from gridlab.mdp.bellman import refresh_restart
from gridlab.mdp.dynamics import Dynamics, at_origin, extended, real
from gridlab.mdp.model import MDP

_PRICES = (1e-14, 1e-11)
"""What a move is made to cost, as a share of the largest value: the first of these that can be solved for."""
_SOON_ENOUGH = 1e5
"""So many moves' price is a tenth of what counts as exact."""


def soonest(mdp: MDP, values: np.ndarray, best: np.ndarray, policy: np.ndarray, check: Check) -> np.ndarray:
    """The best policy if each move cost a trifle more, chosen among the best actions. It ends where `policy` does.

    In a large problem it is only good enough: its moves' price and its shortfalls add up to a tenth of what is exact.
    """
    d = mdp.dynamics
    if mdp.gamma < 1 - 1e-7 or mdp.certain:
        return policy
    refresh_restart(d, values := extended(values))
    finite = np.isfinite(values)
    values = np.where(finite, values, 0)
    allowed = best & (mdp.live & real(finite))[:, None]
    reward = np.abs(expected(d, d.reward))
    if not (real(having(allowed & (reward < 1e-6 * np.abs(by_state(values))))) & (counts(allowed) > 1)).any():
        return policy

    check()
    allowed &= ~by_state(dead_ends(moves(d, (policy > 0) & mdp.live[:, None])))
    size = max(np.abs(values).max(), reward[allowed].max(initial=0))
    del reward

    def priced(price: float) -> Dynamics:
        """Solving for the change in value, in units of the price, keeps the digits that matter."""
        check()
        with np.errstate(over="ignore"):
            change = (d.reward + mdp.gamma * values[d.next] - at_origin(d, values)) / size / price
        return d._replace(reward=np.clip(change, -1e100, 1e100) - 1)

    def quickest(costly: Dynamics, delay: np.ndarray) -> np.ndarray:
        """Each of these actions gains most of a move's price on `delay`, so any pick among them earns about that."""
        check()
        q = np.where(allowed, expected(d, costly.reward + mdp.gamma * delay[d.next]), -np.inf)
        return np.where(by_state(having(allowed)), evenly(q >= highest(q) - 0.1), policy)

    if np.count_nonzero(having(allowed)) > SMALL:
        costly = priced(min(promised(values) / size, 1e-6) / 10 / _SOON_ENOUGH)
        if (delay := ample_values(costly, mdp.gamma, allowed, -_SOON_ENOUGH, check)) is not None:
            return quickest(costly, delay)
    no_stops = np.full(len(values), OUTSIDE, np.int32)
    for price in _PRICES:
        delay, bound = finite_values(costly := priced(price), mdp.gamma, allowed, no_stops, check)
        if bound < 1e-3 * max(100, -delay.min()):  # the error for each move is far below its price
            return quickest(costly, delay)
    return policy
