"""Which layers of a world with keys or coins are worth showing."""

from weakref import WeakKeyDictionary

import numpy as np

from gridlab.exact.graph import reachable
from gridlab.mdp.model import MDP
from gridlab.runs.snapshot import Snapshot

MOST_TOGETHER = 4
"""Layers that can stand side by side."""
_KNOWN: WeakKeyDictionary[MDP, tuple[int, ...]] = WeakKeyDictionary()


def reachable_layers(mdp: MDP | None) -> tuple[int, ...]:
    """The first, and those that some way from a start leads to."""
    if mdp is None or not mdp.space.items:
        return (0,)
    if mdp not in _KNOWN:
        entered = reachable(mdp, None, mdp.starts.states).reshape(mdp.space.layers, -1).any(1)
        _KNOWN[mdp] = tuple(np.union1d([0], np.flatnonzero(entered)).tolist())
    return _KNOWN[mdp]


def busy_layer(shot: Snapshot, explained: int | None) -> int | None:
    """That of the agent or, if there is none, of the state that is explained."""
    state = shot.agent if shot.agent is not None else explained
    if shot.mdp is None or state is None or state >= shot.mdp.states:
        return None
    return state // shot.mdp.space.layer_size


def pictured_layers(shot: Snapshot, explained: int | None = None) -> tuple[int, ...]:
    """Those that were asked for, or all if they are few. Of many, one: that of a move or update, or else the first."""
    if shot.layers and shot.problem is not None and max(shot.layers) < shot.problem.space.layers:
        return shot.layers
    if len(layers := reachable_layers(shot.mdp)) <= MOST_TOGETHER:
        return layers
    return (0 if explained is None else busy_layer(shot, explained) or 0,)
