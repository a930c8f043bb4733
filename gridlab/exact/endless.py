"""What becomes of each state at γ = 1, where a sum of rewards need not be finite.

A *haven* is a place to end up without losing for ever: the end, or a loop that pays nothing, gains or breaks even.

    can be sure of a haven, with some chance of a gaining loop      +inf
    can be sure of a haven, otherwise                               finite, unless a swinging sum beats all others
    cannot be sure of one, and may reach a gaining loop             no value: a gamble between +inf and −inf
    cannot be sure of one, otherwise                                −inf
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.exact.expectations import by_state, every_action, expected, following, having, highest
from gridlab.exact.finite import finite_values
from gridlab.exact.gains import EVEN, closer, gains, keeping_value
from gridlab.exact.graph import FAR, distances_to
from gridlab.exact.loops import OUTSIDE, Check, carry_on, loops, surely_reaching
from gridlab.mdp.dynamics import ENDED, LIVE, Dynamics, real
from gridlab.mdp.model import MDP


@dataclass(frozen=True, eq=False)
class Fates:
    """Which states have a finite value, and how to keep from losing for ever."""

    dynamics: Dynamics
    gamma: float
    limit: np.ndarray
    """For each of the `n + 2` states: 0 where the value is finite, −inf, +inf, or NaN where there is none."""
    safe: np.ndarray
    """[state, action]: the actions that run no risk of losing for ever."""
    free: np.ndarray
    """A label for each state, shared within a loop that pays nothing."""
    circling: np.ndarray
    """[state, action]: the actions that go round a free or a gaining loop."""
    swinging: np.ndarray
    """A mask of the states that have no value because a sum swings."""

    @cached_property
    def escape(self) -> np.ndarray:
        """[state, action]: safe actions that head for the end, or else a free loop; from +inf, for a gaining loop.

        No pick among them loses for ever. A state worth −inf has none. Below γ = 1 every action is one.
        """
        d = self.dynamics
        if self.gamma < 1:
            return self.safe
        gaining, circling = self.limit == np.inf, having(self.circling)
        escape = np.zeros_like(self.safe)
        for states, targets in (
            (gaining, gaining & circling),
            (self.limit == 0, d.status == ENDED),
            (self.limit == 0, circling),
        ):
            states = states & ~having(escape) & having(self.safe)
            if states.any():
                allowed = self.safe & by_state(states)
                allowed &= (expected(d, np.isnan(self.limit)[d.next]) == 0) | by_state(gaining)
                chance = closer(d, distances_to(d, allowed, targets)) * allowed
                escape |= np.where(by_state(targets), allowed & self.circling, likeliest(chance))
        return escape


def likeliest(chance: np.ndarray) -> np.ndarray:
    """A mask of the actions with their state's greatest chance, if that is above 0."""
    return chance > highest(chance) * (1 - 1e-9)


def limits(mdp: MDP, policy: np.ndarray | None = None) -> np.ndarray:
    """For each state: 0 where the value is finite, −inf, +inf, or NaN where there is none."""
    return real(fates(mdp, policy).limit)


def fates(mdp: MDP, policy: np.ndarray | None = None, check: Check | None = None) -> Fates:
    """The fates under the best policy, or under a given one. Then the masks have one action: to follow it."""
    d = mdp.dynamics if policy is None or mdp.gamma < 1 else following(mdp, policy)
    return fates_of(d, mdp.gamma, check or carry_on)


def fates_of(d: Dynamics, gamma: float, check: Check) -> Fates:
    actions, limit, nowhere = every_action(d), np.zeros(len(d.status)), np.zeros(len(d.status), bool)
    if gamma < 1:
        return Fates(d, gamma, limit, actions, np.full(len(limit), OUTSIDE, np.int32), np.zeros_like(actions), nowhere)

    reward = expected(d, d.reward)
    free, resting = loops(d, actions & (reward == 0), check)
    check()
    gaining, even = gains(d, actions, reward, check)
    havens = (d.status == ENDED) | (free != OUTSIDE) | having(gaining) | even
    sure, safe = surely_reaching(d, actions, havens, check)
    limit[~sure & (d.status == LIVE)] = -np.inf
    if gaining.any():
        limit[~sure & (distances_to(d, actions, having(gaining)) < FAR)] = np.nan
        limit[sure & (distances_to(d, safe, having(gaining)) < FAR)] = np.inf
    _settle_restart(d, limit)
    free[limit != 0] = OUTSIDE
    resting = resting & by_state(limit == 0)
    even &= limit == 0
    swinging = _swinging(d, safe & by_state(limit == 0), free, even, check) & (limit == 0) if even.any() else nowhere
    limit[swinging] = np.nan
    _settle_restart(d, limit)
    return Fates(d, gamma, limit, safe, free, resting | gaining, swinging)


def _settle_restart(d: Dynamics, limit: np.ndarray) -> None:
    with np.errstate(invalid="ignore"):
        limit[-1] = limit[d.starts.states].sum()


def _swinging(d: Dynamics, allowed: np.ndarray, free: np.ndarray, even: np.ndarray, check: Check) -> np.ndarray:
    """The states that do better at the peak of a swinging sum than by any sum that settles."""
    peaks = np.where(even & (free == OUTSIDE), np.arange(len(free), dtype=np.int32), free)
    values, _ = finite_values(d, 1.0, allowed, peaks, check, precise=True)
    largest = expected(d, d.reward)[real(even)].max()
    at_rest = (free != OUTSIDE) & (values <= EVEN * largest)
    tight = allowed & keeping_value(d, values, largest)
    settling, _ = surely_reaching(d, tight, (d.status == ENDED) | at_rest, check)
    return ~settling & (d.status == LIVE)
