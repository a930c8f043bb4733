"""What a problem's states are called, and where they are drawn."""

from typing import Any

import numpy as np

from gridlab.errors import Error, listing, quote


class Space:
    """States that have only a number. A kind of problem that knows more about its states has a subclass."""

    noun = "state"
    view = "table"
    """What the window shows in the middle: 'grid', 'puzzle' or 'table'."""

    def __init__(self, *shape: int) -> None:
        self.shape = shape
        """Of a table of values."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def name(self, state: int) -> str:
        """As it stands in a formula, such as V(name)."""
        return str(state)

    def label(self, state: int) -> str:
        """As it stands in a sentence."""
        return self.title(state)

    def title(self, state: int) -> str:
        """The same with its noun, for a heading."""
        return f"{self.noun} {self.name(state)}"

    def labels(self, mask: np.ndarray) -> str:
        """The first few states of a mask, for a message."""
        states = np.flatnonzero(mask)
        return listing([self.label(state) for state in states[:6]], len(states))

    def sign(self, action: str) -> str:
        """An action's shortest name."""
        return action

    def plain(self, action: str) -> str:
        """The usual name of an action that people also call by this one."""
        return action

    def row(self, state: int) -> np.ndarray | None:
        """The states in one line with this one, if they stand in lines."""
        return None

    # Files and students' functions give every state two coordinates. Without a grid they are its number and 0.

    @property
    def sides(self) -> tuple[int, int]:
        return self.shape[0], 1

    def coordinates(self, states: Any) -> tuple[Any, Any]:
        return divmod(states, self.sides[1])

    def find(self, key: Any) -> int:
        """The state that a person means by its coordinates or, where that is all it has, by its number."""
        rows, columns = self.sides
        try:
            row, column = (key, 0) if len(self.shape) == 1 and np.ndim(key) == 0 else key
            if 0 <= row < rows and 0 <= column < columns and not (row % 1 or column % 1):
                return int(row) * columns + int(column)
        except (TypeError, ValueError):
            pass
        raise Error(self.stray(key))

    def stray(self, key: Any) -> str:
        return f"{quote(key)} is not among the {self.shape[0]:,} states, which count from 0."
