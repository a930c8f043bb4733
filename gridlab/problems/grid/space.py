"""States that are the cells of a grid."""

from typing import Any

import numpy as np

from gridlab.mdp.space import Space
from gridlab.problems.grid.directions import ARROWS, OTHER_NAMES


class Directed(Space):
    """Its actions are directions, which have arrows and points of the compass."""

    def sign(self, action: str) -> str:
        return ARROWS.get(action, action)

    def plain(self, action: str) -> str:
        return OTHER_NAMES.get(action, action)


class Cells(Directed):
    """A cell's state is its row × the columns + its column."""

    noun = "cell"
    view = "grid"

    @property
    def sides(self) -> tuple[int, int]:
        return self.shape[0], self.shape[1]

    @property
    def states(self) -> list[tuple[int, ...]]:
        return list(np.ndindex(self.shape))

    def name(self, state: int) -> str:
        return "{},{}".format(*self.coordinates(state))

    def label(self, state: int) -> str:
        return "({}, {})".format(*self.coordinates(state))

    def title(self, state: int) -> str:
        return f"{self.noun} {self.label(state)}"

    def row(self, state: int) -> np.ndarray:
        return np.arange(self.shape[1]) + state // self.shape[1] * self.shape[1]

    def stray(self, key: Any) -> str:
        return f"{key} is not within the {self.shape[0]}×{self.shape[1]} grid. Rows and columns count from 0."
