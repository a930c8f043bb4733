"""Exact values, for the best policy or for a given one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.exact.bounds import Rough, promised
from gridlab.exact.endless import Fates, fates_of
from gridlab.exact.expectations import by_state, following
from gridlab.exact.finite import finite_values
from gridlab.exact.graph import reachable
from gridlab.exact.loops import Check, carry_on
from gridlab.exact.mixing import mixing_values
from gridlab.exact.tie_breaking import soonest
from gridlab.exact.ties import greedy
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import ABSENT, Dynamics, Starts, extended, real
from gridlab.mdp.model import MDP


@dataclass(frozen=True, eq=False)
class Solution:
    mdp: MDP
    values: np.ndarray = field(repr=False)
    """0 on states that are not live, and ±inf on those that gain or lose for ever."""
    bound: float
    """No finite value is further than this from the truth."""
    notes: tuple[str, ...]
    """Sentences that say which values are infinite, and why."""
    evaluated: np.ndarray | None = field(default=None, repr=False)
    """The policy whose values these are, or None for the optimum."""
    rough: bool = False
    """Whether tiny values are only within the bound, and lack digits of their own. The actions use `refined`."""

    @cached_property
    def refined(self) -> np.ndarray:
        """The values with about ten digits each, however small. If they were rough, that takes another solve."""
        if not self.rough:
            return self.values
        return (solve(self.mdp) if self.evaluated is None else evaluate(self.mdp, self.evaluated)).values

    @cached_property
    def q(self) -> np.ndarray:
        """[state, action]. NaN for an action that gambles between +inf and −inf."""
        return look_ahead(self.mdp, self.refined)

    @cached_property
    def best(self) -> np.ndarray:
        """[state, action]: every best action, or every action of the evaluated policy."""
        return self._greedy(carry_on)[0] if self.evaluated is None else self.evaluated > 0

    @property
    def policy(self) -> np.ndarray:
        """[state, action]: the chances of a policy that earns the values."""
        return self.find_policy(carry_on)

    def find_policy(self, check: Check) -> np.ndarray:
        """The same, for a caller that may cancel: the first time, it can take as long as the values did."""
        if self.evaluated is not None:
            return self.evaluated
        if "policy" not in self._found:
            self._found["policy"] = soonest(self.mdp, self.refined, *self._greedy(check), check)
        return self._found["policy"]

    def _greedy(self, check: Check) -> tuple[np.ndarray, np.ndarray]:
        if "greedy" not in self._found:
            self._found["greedy"] = greedy(self.mdp, self.q, check)
        return self._found["greedy"]

    @cached_property
    def _found(self) -> dict[str, Any]:
        return {}


def solve(mdp: MDP, check: Check | None = None, rough: bool = False) -> Solution:
    """The optimal values. `check` is called between bounded pieces of work, and may raise to cancel.

    With `rough`, they do not wait for the digits of tiny values, where those are costly.
    """
    return _solution(mdp, mdp.dynamics, None, check or carry_on, rough)


def evaluate(mdp: MDP, policy: np.ndarray, check: Check | None = None, rough: bool = False) -> Solution:
    """The values of a policy, given as chances [state, action]."""
    policy = np.asarray(policy, float)
    return _solution(mdp, following(mdp, policy), policy, check or carry_on, rough)


def earned(mdp: MDP, policy: np.ndarray, starts: Starts, check: Check | None = None) -> float:
    """A policy's value, averaged over these starts, or NaN if it has none. Only the states on its way are solved."""
    aside = extended(mdp.live & ~reachable(mdp, policy > 0, starts.states))
    d = mdp.dynamics._replace(status=np.where(aside, np.uint8(ABSENT), mdp.dynamics.status))
    try:
        return starts.mean(evaluate(replace(mdp, dynamics=d), policy, check).values)
    except Error:
        return np.nan


def _solution(mdp: MDP, d: Dynamics, policy: np.ndarray | None, check: Check, rough: bool) -> Solution:
    fate = fates_of(d, mdp.gamma, check)
    _refuse_undefined(mdp, fate)
    infinite = fate.limit != 0
    allowed = fate.safe & ~by_state(infinite) if infinite.any() else fate.safe
    found = mixing_values(d, mdp.gamma, check) or finite_values(d, mdp.gamma, allowed, fate.free, check, rough=rough)
    values, bound = found
    if np.isinf(values).any():
        raise Error(f"The values at {mdp.labels(np.isinf(values))} are too large to hold. Use smaller rewards.")

    notes = _notes(mdp, fate.limit, policy is None) if infinite.any() else []
    if not bound <= promised(values):
        cause = "Episodes last so long that rounding errors add up"
        if not bound <= 1e5 * promised(values):
            raise Error(f"{cause}, and no value can be trusted. Use a smaller γ.")
        notes.append(f"{cause}: the values are only sure to within {bound:.2g}.")
    values += fate.limit
    return Solution(mdp, real(values), float(bound), tuple(notes), policy, isinstance(found, Rough))


def _refuse_undefined(mdp: MDP, fate: Fates) -> None:
    if fate.swinging.any():
        raise Error(
            f"At γ = 1 there is no value at {mdp.labels(fate.swinging)}: the agent goes round a loop whose rewards "
            "cancel, so their sum swings for ever. Use γ below 1, or change a reward."
        )
    if np.isnan(real(fate.limit)).any():
        raise Error(
            f"At γ = 1 there is no value at {mdp.labels(np.isnan(fate.limit))}: chance decides between gaining "
            "for ever and losing for ever. Use γ below 1."
        )


def _notes(mdp: MDP, limit: np.ndarray, optimal: bool) -> list[str]:
    losing = "no policy is sure to finish" if optimal else "the policy may never finish"
    gaining = "the agent can reach" if optimal else "the policy may reach"
    reasons = (
        (-np.inf, f"from there {losing}, and at γ = 1 the losses add up for ever"),
        (np.inf, f"from there {gaining} a loop that pays, and at γ = 1 the gains add up for ever"),
    )
    return [
        f"The true value is {value} at {mdp.labels(limit == value)}: {reason}."
        for value, reason in reasons
        if (real(limit) == value).any()
    ]
