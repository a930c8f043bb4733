"""One step of look-ahead: q(s, a) = Σ p(s′, r | s, a) [r + γ v(s′)]."""

import numpy as np

from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import Dynamics, extended
from gridlab.mdp.model import MDP


@inline
def action_value(d: Dynamics, gamma: float, V: np.ndarray, s: int, a: int) -> float:
    total, here = 0.0, np.uint32(s)  # an unsigned index needs no check for a negative one
    for j in range(d.slot.shape[1]):
        p, k = d.chance[np.uint32(d.mix[here]), a, j], np.uint32(d.slot[a, j])
        if p > 0:  # an impossible outcome adds nothing, even where its value is infinite
            total += p * (d.reward[here, k] + gamma * V[np.uint32(d.next[here, k])])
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
    return np.array([sum(p * (r + mdp.gamma * (s2 < mdp.states and values[s2])) for p, s2, r in way) for way in ways])


@kernel
def _look_ahead(d: Dynamics, gamma: float, V: np.ndarray, q: np.ndarray) -> None:
    refresh_restart(d, V)
    for s in range(q.shape[0]):
        for a in range(q.shape[1]):
            q[s, a] = action_value(d, gamma, V, s, a)
