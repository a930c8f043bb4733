"""What a problem's states are called, and where they are drawn."""

import copy
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from gridlab.errors import Error, listing, quote, unknown

Layout = tuple[tuple[float, float], ...]
"""Each state's x and y in a diagram, in units of the usual distance between neighbours. y grows downward."""


class Axis(NamedTuple):
    name: str
    labels: tuple[str, ...]


class Space:
    """States that have only a number. A kind of problem that knows more about its states has a subclass."""

    noun = "state"
    view = ""
    """The name of its own view, if it has one."""
    named = False
    """Whether tables have a column of names, in place of two of coordinates."""
    axes: tuple[Axis, ...] = ()
    """If its states have coordinates. The first two are drawn, down and across, and the others are layers."""
    items: tuple[str, ...] = ()
    """What can be collected. Each set of them is a layer of states, and a table of values shows the first layer."""
    called: Mapping[int, str] = {}
    """The labels of the places that have one beside their coordinates."""

    def __init__(self, *shape: int, axes: tuple[Axis, ...] = (), layout: Layout | None = None) -> None:
        self.shape = shape
        """Of a table of values."""
        self.layout = layout
        if axes:
            self.axes = axes

    @property
    def layers(self) -> int:
        return 2 ** len(self.items)

    @property
    def layer_size(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """The number of states."""
        return self.layers * self.layer_size

    def held(self, layer: int) -> tuple[str, ...]:
        return tuple(item for bit, item in enumerate(self.items) if layer >> bit & 1)

    def layer_name(self, layer: int) -> str:
        return listing(self.held(layer), most=len(self.items)) or "nothing"

    def find_layer(self, *held: Any) -> int:
        """By its number, or by what has been collected: the names of keys, and the cells or labels of coins."""
        if len(held) == 1 and isinstance(held[0], int | np.integer):
            if not 0 <= held[0] < self.layers:
                raise Error(f"There is no layer {held[0]}. They count from 0 to {self.layers - 1:,}.")
            return int(held[0])
        if held and not self.items:
            raise Error("This problem has no keys or coins, and so only one layer.")
        known = {re.sub(r"^coin | key$|[()\s]", "", item).lower(): bit for bit, item in enumerate(self.items)}
        layer = 0
        for item in held:
            if (plain := re.sub(r"^coin | key$|[()\[\]\s]", "", str(item).strip().lower())) not in known:
                raise Error(unknown("key or coin", item, self.items))
            layer |= 1 << (self.items.index(item) if str(item) in self.items else known[plain])
        return layer

    def read_layer(self, text: str) -> int:
        """The same from text, such as 'red,(0,2)', a layer's number or what `layer_name` gives."""
        if (text := text.strip()).lower() in ("", "nothing") or re.fullmatch(r"[0-9]{1,9}", text):
            return self.find_layer(int(text) if text.isdigit() else 0)
        item = "|".join([*map(re.escape, self.items), r"(?:coin )?\(?\d+ ?, ?\d+\)?", ".+?"])
        return self.find_layer(*re.findall(rf"({item})(?:\s*[,+]\s*(?:and )?| and |$)", text[:2000]))

    def reached(self, state: int, place: int) -> int:
        """The state that a move from `state` leads to, if it ends where the state `place` is drawn."""
        return place

    def key(self, state: int) -> tuple[int, ...]:
        """What a student's function calls a state."""
        return self.coordinates(state)

    @property
    def states(self) -> Sequence[Any]:
        """Each state's key, which `find` takes."""
        return range(self.shape[0])

    @property
    def places(self) -> np.ndarray:
        """[state, axis]: the place among the axis's labels, or -1 for a state that stands aside."""
        return np.column_stack(np.unravel_index(np.arange(self.shape[0]), [len(axis.labels) for axis in self.axes]))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def name(self, state: int) -> str:
        return str(state)

    def all_names(self) -> list[str]:
        return list(map(self.name, range(self.size)))

    def argument(self, state: int) -> str:
        """As it stands in a formula, such as V(…)."""
        return self.name(state)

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
        """The states in one line with this one, in order, if they stand in lines."""
        if not self.axes:
            return None
        across, places = min(len(self.axes) - 1, 1), self.places
        others = np.delete(places, across, 1)
        found = np.flatnonzero((others == others[state if places[state, 0] >= 0 else places[:, 0].argmax()]).all(1))
        found = found[places[found, 0] >= 0]
        return found[places[found, across].argsort()]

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

    def find_text(self, text: str) -> int:
        """The same from a cell of a table: a number, or coordinates such as (1, 2)."""
        parts = re.split(r"\s*[,;]\s*|\s+", text.strip("()[] "))
        if not all(re.fullmatch(r"-?\d{1,18}(\.0+)?", part, re.ASCII) for part in parts):
            raise Error(self.stray(text))
        whole = [int(part.partition(".")[0]) for part in parts]
        return self.find(
            self.coordinates(whole[0]) if len(whole) == 1 < len(self.shape) else (*whole,) if whole[1:] else whole[0]
        )

    def placed(self, layout: Layout | None) -> Self:
        """The same states with another layout."""
        space = copy.copy(self)
        space.layout = layout
        return space

    def stray(self, key: Any) -> str:
        return f"{quote(key)} is not among the {self.shape[0]:,} states, which count from 0."
