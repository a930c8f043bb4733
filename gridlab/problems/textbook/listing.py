"""An MDP written out as a book lists it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.mdp.search import search
from gridlab.mdp.space import Layout

Actions = Mapping[Any, Sequence[tuple[float, Any, float]]]
"""A state's {action: [(probability, next state, reward), ...]}. A terminal has none."""


def listed(
    outcomes: Mapping[Any, Actions],
    start: Mapping[Any, float],
    gamma: float,
    layout: Layout | None = None,
    axes: Sequence[str] = (),
    policies: Mapping[str, Any] = {},
) -> MDP:
    """The states keep the order of `outcomes`, which `layout` and `policies` follow."""
    lines, states, actions = search(outcomes, outcomes.get)
    chances = [start.get(state, 0) for state in states]
    tables = {name: np.array(table, float) for name, table in policies.items()}
    return MDP.from_lines(lines, Named(states, axes, layout), actions, gamma, chances, policies=tables)
