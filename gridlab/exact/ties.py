"""From action values to the best actions, and to a policy that does not stall on a tie."""

import numpy as np

from gridlab.exact.bounds import promised
from gridlab.exact.endless import fates, likeliest
from gridlab.exact.expectations import by_state, evenly, expected, having, highest
from gridlab.exact.gains import closer
from gridlab.exact.graph import FAR, distances, moves, reverse
from gridlab.exact.loops import Check, carry_on, dead_ends, staying
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.model import MDP

TIE = 1e-9
"""An action ties with the best one if it falls short by at most this share of the best value's size."""


_ROUNDING = 4e-15


def tie_limit(mdp: MDP, values: np.ndarray) -> float:
    """The most that a tied action may fall short, so that taking it at every move still earns the values."""
    values = np.where(np.isfinite(values), values, 0)
    if mdp.gamma < 1:
        moves = 1 / (1 - mdp.gamma)
    else:  # about as many as it takes the smallest reward to add up to the largest value
        reward = np.abs(mdp.dynamics.reward)
        moves = max(float(np.abs(values).max()) / float(reward.min(initial=np.inf, where=reward > 0)), 1)
    return promised(values) / (2 * moves)


def best_actions(q: np.ndarray, limit: float = np.inf, share: float = TIE) -> np.ndarray:
    """A mask of each state's best actions. NaN is worse than any number but −inf, and each row has a best action."""
    q = _ranked(q)
    return _tied(q, highest(q), 0.0, limit, share)


def greedy(mdp: MDP, q: np.ndarray, check: Check = carry_on) -> tuple[np.ndarray, np.ndarray]:
    """The best actions [state, action] of any table of action values, and a policy's chances among them.

    The chances are even, except where a pick among best actions could stall for ever while another gets somewhere.
    """
    live, (best, top, reward) = mdp.live[:, None], _best(mdp, q)
    kept = best & live
    if mdp.gamma == 1:
        check()
        kept = _earning(mdp, top, reward, kept, check)
    if np.count_nonzero(kept) > np.count_nonzero(live):
        check()
        kept = _moving_on(mdp, kept, check)
    return best, evenly(kept | ~live)


def is_fixed_point(mdp: MDP, values: np.ndarray) -> bool:
    """Whether a sweep of value iteration would leave the first six digits of every value as they are."""
    top = highest(_ranked(look_ahead(mdp, values)))[:, 0]
    return bool(np.isclose(values, top, rtol=1e-6, atol=0)[mdp.live].all())


def gaps(mdp: MDP, values: np.ndarray) -> np.ndarray:
    """V*(s) − Q*(s, a), the regret of a move, from the optimal values. It is exactly 0 for each best action."""
    if np.isnan(values).any():
        return np.full((mdp.states, len(mdp.actions)), np.nan)
    q = look_ahead(mdp, values)
    best, top, _ = _best(mdp, q)
    with np.errstate(invalid="ignore"):
        return np.where(best, 0.0, top - q)


def _best(mdp: MDP, q: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best actions, their value, and each action's mean reward."""
    d, live = mdp.dynamics, mdp.live[:, None]
    q = np.where(mdp.available, _ranked(q), -np.inf) if len(d.choices) else _ranked(q)
    top, reward = highest(q), expected(d, d.reward)
    # A value near 0 may be what is left of a reward and the value ahead, and is only as precise as they are.
    best = _tied(q, top, highest(np.abs(reward) * (q == top)), tie_limit(mdp, top)) | ~live
    if len(d.choices):
        best &= mdp.available | ~live
    return best, top, reward


def _ranked(q: np.ndarray) -> np.ndarray:
    """A gamble between infinities is worse than any number, and better than sure loss."""
    return np.where(np.isnan(q), -1.7e308, q) if np.isnan(q).any() else q


def _tied(q: np.ndarray, top: np.ndarray, size: np.ndarray | float, limit: float, share: float = TIE) -> np.ndarray:
    size = np.maximum(np.abs(np.where(np.isinf(top), 0, top)), size)
    return q >= top - np.maximum(np.minimum(share * size, limit), _ROUNDING * size)


def _narrowed(kept: np.ndarray, preferred: np.ndarray) -> np.ndarray:
    """The kept actions that are preferred, or all of a state's kept actions where none is."""
    return kept & (preferred | ~by_state(having(kept & preferred)))


def _earning(mdp: MDP, top: np.ndarray, reward: np.ndarray, kept: np.ndarray, check: Check) -> np.ndarray:
    """At γ = 1 a tie can hide a difference: infinities all look alike, and a swinging loop looks like a free one."""
    d = mdp.dynamics
    if np.isinf(top).any():
        kept = _narrowed(kept, np.isinf(top) & fates(mdp, check=check).escape)
    idle = kept & (reward == 0) & (np.abs(top) <= TIE * np.abs(reward[kept]).max(initial=0))
    if idle.any():
        endless = distances(reverse(moves(d, kept)), d.status == ENDED) == FAR
        kept = _narrowed(kept, staying(d, idle & by_state(endless)))
    return kept


def _moving_on(mdp: MDP, kept: np.ndarray, check: Check) -> np.ndarray:
    """Where the kept actions could go round for ever, only those likeliest to near the end, or else a last loop."""
    d = mdp.dynamics
    stalling = having(staying(d, kept))
    if not stalling.any():
        return kept
    check()
    graph = moves(d, kept)
    back = reverse(graph)
    distance = distances(back, d.status == ENDED)
    endless = distance == FAR
    if (stalling & endless).any():
        distance[endless] = FAR // 2 + distances(back, dead_ends(graph))[endless]
    return _narrowed(kept, by_state(stalling) & likeliest(closer(d, distance) * kept))
