"""States that are the cells of a grid."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridlab.errors import Error, brief, unknown
from gridlab.mdp.space import Space
from gridlab.problems.grid.directions import ARROWS, OTHER_NAMES


class Directed(Space):
    """Its actions are directions, which have arrows and points of the compass."""

    def sign(self, action: str) -> str:
        return ARROWS.get(action, action)

    def plain(self, action: str) -> str:
        return OTHER_NAMES.get(action, action)


class Cells(Directed):
    """A cell's state is its row × the columns + its column.

    Where there are keys or coins, each set of them that may have been collected is a layer with all cells again. A
    layer's number is the sum of their bits: first those of `keys`, then those of `coins`.
    """

    noun = "cell"
    view = "grid"

    def __init__(
        self,
        rows: int,
        columns: int,
        keys: Mapping[str, Sequence[int]] = {},
        coins: Sequence[int] = (),
        called: Mapping[int, str] = {},
        paid_on_leaving: bool = False,
    ) -> None:
        super().__init__(rows, columns)
        self.keys, self.coins, self.called = dict(keys), tuple(coins), dict(called)
        """The cells of each key, those of the coins, and the label of each cell that has one to itself."""
        self.paid_on_leaving = paid_on_leaving and bool(coins)
        self.items = (*(f"{name} key" for name in keys), *(f"coin {self._cell_label(cell)}" for cell in coins))

    @property
    def sides(self) -> tuple[int, int]:
        return self.shape[0], self.shape[1]

    @property
    def states(self) -> list[tuple[int, ...]]:
        return list(np.ndindex(self.shape))

    def coordinates(self, states: Any) -> tuple[Any, Any]:
        return divmod(states % self.layer_size if self.items else states, self.shape[1])

    def key(self, state: int) -> tuple[int, ...]:
        return (*self.coordinates(state), *[state // self.layer_size] * bool(self.items))

    def _cell_label(self, cell: int) -> str:
        return self.called.get(cell) or "({}, {})".format(*divmod(cell, self.shape[1]))

    def name(self, state: int) -> str:
        layer, cell = divmod(state, self.layer_size)
        place = self.called.get(cell) or "{},{}".format(*self.coordinates(state))
        return place + f" with {self.layer_name(layer)}" * bool(layer)

    def argument(self, state: int) -> str:
        """Short, since it stands in a formula. The heading says what has been collected."""
        layer, cell = divmod(state, self.layer_size)
        return self.name(cell) + "".join(f"+{sign}" for place, sign in enumerate(self._signs) if layer >> place & 1)

    @property
    def _signs(self) -> list[str]:
        return [*self.keys, *(f"c{place + 1}" for place in range(len(self.coins)))]

    def label(self, state: int) -> str:
        layer, cell = divmod(state, self.layer_size)
        return self._cell_label(cell) + f" with {self.layer_name(layer)}" * bool(layer)

    def title(self, state: int) -> str:
        return f"{self.noun} {self.label(state)}"

    def row(self, state: int) -> np.ndarray:
        return np.arange(self.shape[1]) + state // self.shape[1] * self.shape[1]

    def find(self, key: Any) -> int:
        """By (row, col), by text as `find_text` reads it, or by (row, col, layer)."""
        if isinstance(key, str):
            return self.find_text(key)
        if self.items and isinstance(key, tuple | list) and len(key) == 3:
            return self.find_layer(key[2]) * self.layer_size + super().find(key[:2])
        return super().find(key)

    def find_text(self, text: str) -> int:
        """Coordinates or a label. What has been collected may follow, as in 'A with red key' or '0,1+red'."""
        text = text.strip()
        for typed in (str, str.lower):
            if len(found := [cell for cell, label in self.called.items() if typed(label) == typed(text)]) == 1:
                return found[0]
        if self.items and (parts := re.fullmatch(r"(.+) with (.+)", text) or re.fullmatch(r"(.+?)\+(.+)", text)):
            items = dict(zip(self._signs, self.items, strict=True))
            held = "+".join(items.get(sign, sign) for sign in parts[2].split("+"))
            return self.read_layer(held) * self.layer_size + self.find_text(parts[1]) % self.layer_size
        if self.called and not re.fullmatch(r"[-\d\s.,;()\[\]]*", text):
            raise Error(unknown("label", text, self.called.values()))
        return super().find_text(text)

    def stray(self, key: Any) -> str:
        return f"{brief(key)} is not within the {self.shape[0]}×{self.shape[1]} grid. Rows and columns count from 0."

    # What is collected

    def bit_of_key(self, name: str) -> int:
        return 1 << list(self.keys).index(name) if name in self.keys else 0

    def collected(self) -> tuple[np.ndarray, np.ndarray]:
        """By cell, the bit of its key and that of its coin. Empty if there is nothing to collect."""
        keys, coins = np.zeros((2, self.layer_size * bool(self.items)), np.int64)
        for name, cells in self.keys.items():
            keys[list(cells)] = self.bit_of_key(name)
        coins[list(self.coins)] = 1 << len(self.keys) + np.arange(len(self.coins))
        return keys, coins

    def reached(self, state: int, place: int) -> int:
        layer, cell = divmod(state, self.layer_size)
        if not self.items:
            return place
        place %= self.layer_size
        for name, cells in self.keys.items():
            layer |= self.bit_of_key(name) * (cell in cells or place in cells)
        for bit, coin in enumerate(self.coins, len(self.keys)):
            layer |= (coin == cell or (coin == place and not self.paid_on_leaving)) << bit
        return layer * self.layer_size + place
