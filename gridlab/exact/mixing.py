"""Modified policy iteration straight on the dynamics, for problems in which a few moves lead far and wide.

There the order of the states does not matter, and a policy is evaluated in a few passes whatever γ is. Each policy is
evaluated only as finely as it deserves, and an action is passed over for as long as it cannot have caught up with the
best (Hastings, 1976).
"""

import numpy as np

from gridlab.exact.bounds import ROUNDING, Bounded, promised
from gridlab.exact.expectations import every_action, expected, highest
from gridlab.exact.finite import SMALL
from gridlab.exact.loops import Check
from gridlab.exact.passes import Chain, Passes, ahead, in_order, mean, mean_after, take
from gridlab.exact.ties import TIE
from gridlab.jit import kernel
from gridlab.mdp.dynamics import LIVE, Dynamics, extended, real, widths

_FEWEST_OUTCOMES, _WIDE = 20_000, 64
_FEW_MOVES, _MANY_STATES = 10, 1000
_MOST_ROUNDS, _MOST_POLISHING = 60, 5
_ROUGH = 0.03
"""The share of its residual that is left to a policy which is still changing."""


def mixing_values(d: Dynamics, gamma: float, check: Check) -> Bounded | None:
    """The `n + 2` best values and a bound on their error, or None if the problem does not suit this method."""
    if gamma > 1 - 1e-6 or d.width or len(d.next) < _FEWEST_OUTCOMES or not _spreads(d):
        return None
    furthest = d.next.max()
    if widths(d).max() == 1 or furthest > len(d.mix) or not in_order(d):  # certain moves, or some back to a start
        return None
    with np.errstate(all="ignore"):
        return _iterate(d, gamma, bool(furthest == len(d.mix) or (real(d.status) != LIVE).any()), check)


def _spreads(d: Dynamics) -> bool:
    """Whether a few moves lead from one of three states to many, or to half of all. On a grid they do not."""
    n, live = len(d.mix), np.flatnonzero(d.status == LIVE)
    if len(d.next) > _WIDE * n:
        return True
    for origin in live[len(live) // 6 :: len(live) // 3 + 1].tolist():
        seen, layer = {origin, n, n + 1}, {origin}
        for _ in range(_FEW_MOVES):
            before = seen.copy()
            for s in layer:
                seen.update(d.next[d.first[s] : d.first[s + 1]].tolist())
                if len(seen) > min(_MANY_STATES, n // 2):
                    return True
            layer = seen - before
    return False


def _iterate(d: Dynamics, gamma: float, ending: bool, check: Check) -> Bounded | None:
    """With `ending`, some moves may lead to where the value stays 0."""
    n, room = len(d.mix), _most(widths(d)).take(d.mix).astype(int)
    chain, reward, V, residual = Chain.blank(room), expected(d, d.reward), np.zeros(n + 2), np.zeros(n + 2)
    # An action is due for another look when the values have drifted apart by as much as it fell short.
    allowed, drift = every_action(d), 0.0
    due = np.where(allowed, _most(np.where(allowed, reward, -np.inf))[:, None] - reward, np.inf)
    # A pass may be off by this share of its terms' size: at worst, and in practice.
    rounding, noise = ROUNDING * (2 + room.max() / 8), ROUNDING * (1 + np.sqrt(room) / 4)
    passes, polished = Passes(chain, gamma, d.actions, ending, check), 0
    for _ in range(_MOST_ROUNDS):
        check()
        changed = _improve(d, gamma, reward, V, due, drift, chain, np.empty(d.actions), residual)
        sizes, error = np.maximum(np.abs(real(V)), np.abs(chain.reward)), np.abs(residual).max()
        if not error < np.inf:
            return None
        enough, step = _enough(V, sizes, gamma), None
        if error <= max(enough, 2 * noise.max() * sizes.max()):
            # A value that is small beside the others must be right by its own measure too.
            floor = extended(noise * (np.abs(chain.reward) + gamma * real(ahead(chain, np.abs(V)))))
            bound = (error + 2 * rounding * sizes.max()) / (1 - gamma - 1e-12)
            if (np.abs(residual) <= np.maximum(enough, floor)).all():
                return Bounded(V, bound) if bound <= promised(V) else None
            if (polished := polished + 1) > _MOST_POLISHING:
                return None
            residual[np.abs(residual) <= floor / 2] = 0
            error = np.abs(residual).max()
            if polished == 1 and V[np.abs(V) <= bound].any():  # passes would never bring these to exactly 0
                step = np.where(np.abs(V) <= bound, -V, 0)
        if step is None:
            fine = min(max(enough, ROUNDING * sizes.max() / 2) / 2, _ROUGH * error)
            step = passes.change(V, residual, _ROUGH * error if changed and d.actions > 1 else fine, fine)
        if step is None:
            return None
        V += step
        drift += gamma * np.ptp(step if ending else real(step)) + 4 * rounding * (drift + sizes.max() + np.abs(V).max())
    return None


def _most(table: np.ndarray) -> np.ndarray:
    return table.max(1) if table.shape[1] > 16 else highest(table).ravel()


def _enough(V: np.ndarray, sizes: np.ndarray, gamma: float) -> float:
    """A residual that keeps every error below a tenth of the tolerance for ties. Small problems get every digit."""
    if len(sizes) <= SMALL or not sizes.any():
        return 0.0
    return (1 - gamma) * min(TIE * sizes[sizes > 0].min(), promised(V) * (1 - gamma) / 2) / 10


@kernel
def _improve(
    d: Dynamics,
    gamma: float,
    reward: np.ndarray,
    V: np.ndarray,
    due: np.ndarray,
    drift: float,
    chain: Chain,
    q: np.ndarray,
    residual: np.ndarray,
) -> int:
    """Make the policy greedy, note what a backup would add to each value, and count the actions that changed."""
    changed = 0
    for s in range(len(reward)):
        pick = held = chain.action[s]
        best = chain.reward[s] + gamma * mean(chain, s, V) if held >= 0 else -np.inf
        for a in range(d.actions):
            q[a] = best
            if a != held and due[s, a] <= drift:
                q[a] = reward[s, a] + (gamma * mean_after(d, s, a, V) if held >= 0 else 0.0)  # at first V is 0
        for a in range(d.actions):
            if due[s, a] <= drift and q[a] > best:
                best, pick = q[a], a
        for a in range(d.actions):
            if due[s, a] <= drift:
                due[s, a] = drift + (best - q[a])
        if pick != held:
            take(d, s, pick, chain)
            chain.reward[s] = reward[s, pick]
            changed += 1
        residual[s] = best - V[s] if pick >= 0 else 0.0
    return changed
