"""What a cell can be."""

import string
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from gridlab.errors import Error, quote
from gridlab.problems.grid.numbers import number, pair
from gridlab.problems.grid.slip import Slip, checked_slip

FLOOR, WALL, START = ".", "#", "S"
WALL_CODE = 1
_LONGEST_NAME = 24
KEY_COLOURS = {
    "red": "#d7362d",
    "blue": "#2f6fde",
    "green": "#12915f",
    "yellow": "#f2cf2f",
    "purple": "#8b4fc9",
    "orange": "#f08a1d",
}
"""Of the keys and doors with these names, in every picture."""
_CLASHES = {
    "terminal": ("start", "restart"),
    "restart": ("start", "jump", "key", "door", "once"),
    "door": ("start", "key"),
    "once": ("jump",),
}


@dataclass(frozen=True)
class Tile:
    """A kind of cell. With no `reward` of its own it pays the world's step reward.

    `noise` is the standard deviation of a normal draw that is added to the reward. docs/worlds.md has the rules.
    """

    reward: float | None = None
    noise: float = 0.0
    terminal: bool = False
    start: bool = False
    restart: bool = False
    jump: tuple[int, int] | None = None
    wind: tuple[int, int] = (0, 0)
    gust: float = 0.0
    """The chance that the wind is one cell stronger or weaker, half each."""
    slip: Any = None
    """In place of the world's, for moves that begin here: a number, or a `Slip` from a dict."""
    key: str = ""
    door: str = ""
    once: bool = False
    label: str = ""

    def __post_init__(self) -> None:
        clean = vars(self)
        clean["noise"], clean["gust"] = number("noise", self.noise, low=0), number("gust", self.gust, 0, 1)
        clean["wind"] = pair("wind", self.wind, "[rows, columns]")
        if self.reward is not None:
            clean["reward"] = number("reward", self.reward)
        if self.jump is not None:
            clean["jump"] = pair("jump", self.jump, "[row, column]")
        if self.slip is not None:
            clean["slip"] = checked_slip(self.slip)
        for key in ("terminal", "start", "restart", "once"):
            if clean[key] not in (True, False):
                raise Error(f"{key} must be true or false, not {quote(clean[key])}.")
            clean[key] = bool(clean[key])
        for key in ("key", "door", "label"):
            if not (isinstance(clean[key], str) and clean[key].isprintable() and len(clean[key]) <= _LONGEST_NAME):
                raise Error(f"{key} must be text in quotes, of up to {_LONGEST_NAME} letters, not {quote(clean[key])}.")
            clean[key] = clean[key].strip() if key == "label" else clean[key].strip().lower()
        for one, others in _CLASHES.items():
            for other in filter(clean.get, others if clean[one] else ()):
                raise Error(f"A tile cannot have both {one} and {other}.")
        if self.gust and not any(self.wind):
            raise Error("A gust makes a wind stronger or weaker, so the tile needs a wind.")

    def with_reward(self, reward: float) -> "Tile":
        """Without checking the rest again, since an array can ask for a million."""
        other = object.__new__(Tile)
        vars(other).update(vars(self), reward=reward)
        return other

    def describe(self) -> str:
        """A few plain words, such as 'terminal, reward +1'."""
        kinds = {"start": self.start, "terminal": self.terminal, "cliff": self.restart}
        kinds |= {f"{self.key} key": bool(self.key), f"{self.door} door": bool(self.door)}
        words = [word for word, on in kinds.items() if on]
        if self.jump:
            words.append(f"jump to {self.jump}")
        if any(self.wind):
            down, right = self.wind
            ways = (("up", -down), ("down", down), ("left", -right), ("right", right))
            words.append("wind " + " and ".join(f"{cells} {way}" for way, cells in ways if cells > 0))
        if self.gust:
            words.append(f"gust {self.gust:.4g}")
        if self.slip is not None:
            words.append(f"slips {self.slip.describe()}" if isinstance(self.slip, Slip) else f"slip {self.slip:.4g}")
        if self.reward is not None:
            words.append(f"reward {self.reward:+g}".replace("-", "−") + " once" * self.once)
        if self.noise:
            words.append(f"noise {self.noise:g}")
        return (", ".join(words) or "floor") + f", called {self.label}" * bool(self.label)


GOAL, TRAP, HOLE = Tile(reward=1, terminal=True), Tile(reward=-1, terminal=True), Tile(reward=0, terminal=True)
BASIC_TILES = MappingProxyType({FLOOR: Tile(), WALL: Tile(), START: Tile(start=True)})


class Tiles(dict[str, Tile]):
    """A world's tiles by name, checked, and indexed so that adding one does not go over them all. Never changed."""

    def __init__(self, tiles: Mapping[str, Tile] = {}) -> None:
        self.named: dict[Tile, str] = {}
        self.special: dict[int, Tile] = {}
        """By code, those whose cells the world must keep track of: jumps, keys, coins and labels."""
        self._add({**BASIC_TILES, **tiles})

    def _add(self, tiles: Mapping[str, Tile]) -> None:
        for name, tile in tiles.items():
            if not isinstance(tile, Tile):
                raise Error(f"Tile {quote(name)} must be a gridlab.Tile, not {quote(tile)}.")
            if not (isinstance(name, str) and name.isprintable() and name.split() == [name] and "'''" not in name):
                raise Error(f"A tile's name must be one word, not {quote(name)}.")
            if (name in (FLOOR, WALL) and tile != BASIC_TILES[name]) or (name == START and not tile.start):
                raise Error(f"Tile {quote(name)} is built in (. floor, # wall, S start). Give yours another name.")
            self._put(name, tile)

    def _put(self, name: str, tile: Tile) -> None:
        if tile.jump or tile.key or tile.once or tile.label:
            self.special[len(self)] = tile
        if name != WALL:
            self.named.setdefault(tile, name)
        self[name] = tile

    def including(self, tiles: list[Tile]) -> tuple["Tiles", list[str]]:
        """With those that it lacks added, and the name of each."""
        more, names = self, []
        for tile in tiles:
            if not isinstance(tile, Tile):
                raise Error(f"Expected a gridlab.Tile or a tile's name, not {quote(tile)}.")
            if (name := more.named.get(tile)) is None:
                if more is self:
                    more = Tiles.__new__(Tiles)
                    more.update(self)
                    more.named, more.special = self.named.copy(), self.special.copy()
                more._put(name := more._free_name(tile), tile)
            names.append(name)
        return more, names

    def _free_name(self, tile: Tile) -> str:
        for letter in _initial(tile) + string.ascii_letters if len(self) < 100 else "":
            if letter not in self:
                return letter
        number = max(len(self) - 55, 1)
        while f"t{number}" in self:
            number += 1
        return f"t{number}"


def _initial(tile: Tile) -> str:
    """The letters that suit a new tile best."""
    reward = tile.reward or 0
    if tile.terminal:
        return "G+" if reward > 0 else "X-" if reward < 0 else "T"
    letters = {"C": tile.restart, "J": tile.jump, "Kk": tile.key, "Dd": tile.door, "c": tile.once}
    letters |= {"wW": any(tile.wind), "i": tile.slip is not None, "p": reward > 0}
    own = tile.label * (len(tile.label) == 1 and tile.label.isalnum())
    return own + next((letter for letter, suits in letters.items() if suits), "n")
