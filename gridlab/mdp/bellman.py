"""One step of look-ahead: q(s, a) = Σ p(s′, r | s, a) [r + γ v(s′)]."""

import numpy as np

from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import Dynamics, extended, index, outcome, span
from gridlab.mdp.model import MDP


@inline
def action_value(d: Dynamics, gamma: float, V: np.ndarray, s: int, a: int) -> float:
    begin, end = span(d, index(s), a)
    if end - begin == 3:  # a literal count lets the compiler unroll the loop
        return _expectation(d, gamma, V, index(s), begin, 3)
    if end - begin == 1:
        return _expectation(d, gamma, V, index(s), begin, 1)
    return _expectation(d, gamma, V, index(s), begin, end - begin)


@inline
def _expectation(d: Dynamics, gamma: float, V: np.ndarray, s: int, begin: int, count: int) -> float:
    total = 0.0
    for place in range(count):
        p, k = d.chance[begin + place], outcome(d, s, begin + place)
        if p > 0:  # an impossible outcome adds nothing, even where its value is infinite
            total += p * (d.reward[k] + gamma * V[np.uint32(d.next[k])])
    return total


@kernel
def refresh_restart(d: Dynamics, V: np.ndarray) -> None:
    """Set the value of "back to a start" from the starts' values."""
    total = 0.0
    for place in range(len(d.starts.states)):
        total += V[d.starts.states[place]] * d.starts.chances[place]
    V[-1] = total


def look_ahead(mdp: MDP, values: np.ndarray) -> np.ndarray:
    """Action values [state, action] from state values. They are NaN for an action that the state lacks."""
    q = np.empty((mdp.states, len(mdp.actions)))
    _look_ahead(mdp.dynamics, mdp.gamma, extended(values), q)
    if len(mdp.dynamics.choices):
        q[~mdp.available] = np.nan
    return q


def state_q(mdp: MDP, values: np.ndarray, state: int) -> np.ndarray:
    """One row of the same."""
    ways = (mdp.outcomes(state, action) for action in range(len(mdp.actions)))
    q = np.array(
        [sum(p * (r + mdp.gamma * (s2 < mdp.states and values[s2])) for p, s2, r in way) for way in ways], float
    )
    return np.where(mdp.available[state], q, np.nan)


@kernel
def _look_ahead(d: Dynamics, gamma: float, V: np.ndarray, q: np.ndarray) -> None:
    refresh_restart(d, V)
    for s in range(q.shape[0]):
        for a in range(q.shape[1]):
            q[s, a] = action_value(d, gamma, V, s, a)
