"""The tables that an algorithm keeps besides V and Q. Its kernel is handed each under its name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.engine.process import Process


@dataclass(frozen=True)
class Table:
    """It is an array or a named tuple of arrays. Rewinding and edits keep it."""

    make: Callable[[Process], Any]
    with_room: Callable[[Any, Any], Any] = lambda table, learner: table
    """Called before the kernel. A kernel allocates nothing: it pauses when a table is full."""
    adapt: Callable[[Any, Any], None] = lambda table, learner: None
    """Called at the start and after each edit."""
    shown: Callable[[Any, int], np.ndarray] | None = None
    """Its number for each of so many states, if there is a view of that name."""


def by_state(start: float = 0, dtype: type = float) -> Table:
    return Table(lambda process: np.full(len(process.mdp.dynamics.status), start, dtype))


def by_action(start: float = 0, dtype: type = float) -> Table:
    return Table(lambda process: np.full((len(process.mdp.dynamics.status), len(process.mdp.actions)), start, dtype))


def doubled(table: np.ndarray, used: int) -> np.ndarray:
    """The same table or, if it is full, one twice as long."""
    return table if used < len(table) else np.concatenate([table, np.zeros_like(table)])
