"""How a map was read: its symbols, what each means, and which are in doubt."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab.errors import Error, listing, quote
from gridlab.formats.maps.lattice import Lattice
from gridlab.formats.maps.legend import MEANINGS, UNCHOSEN, Meaning, checked_meaning, symbols_named
from gridlab.formats.maps.picture import Picture
from gridlab.formats.maps.table import EMPTY, Table, spelled
from gridlab.problems.grid.tile import BASIC_TILES, FLOOR, GOAL, HOLE, START, TRAP, WALL, Tile
from gridlab.problems.grid.world import World

_NAMES: dict[Meaning, str] = {"wall": WALL, "floor": FLOOR, "start": START, "goal": "G", "trap": "X", "hole": "H"}
_NAMES["coin"] = "c"
_TILES = {**BASIC_TILES, "G": GOAL, "X": TRAP, "H": HOLE, "c": Tile(reward=1, once=True)}
NO_GRID = "No grid of cells is found in the picture."


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    name: str
    _table: Table
    picture: Picture | None = None
    _given: Mapping[str, Meaning] = field(default_factory=dict)
    _absent: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self._table.codes.shape[0], self._table.codes.shape[1]

    @property
    def lattice(self) -> Lattice | None:
        """Where the cells lie in `picture`. None if they were not found, and then there is no world."""
        return self._table.lattice

    @property
    def symbols(self) -> tuple[str, ...]:
        return self._table.symbols

    @property
    def counts(self) -> dict[str, int]:
        """How many cells have each symbol."""
        return dict(self._table.counts)

    @property
    def legend(self) -> dict[str, Meaning]:
        """The meanings that are given or evident. A symbol in doubt has none."""
        legend = {**self._table.legend, **self._given}
        if {legend.get("0"), legend.get("1")} in ({"wall"}, {"floor"}):  # the other is probably meant to swap too
            legend = {symbol: it for symbol, it in legend.items() if symbol in self._given or symbol not in ("0", "1")}
        return {symbol: legend[symbol] for symbol in self.symbols if symbol in legend}

    @property
    def doubts(self) -> tuple[str, ...]:
        legend = self.legend
        return tuple(symbol for symbol in self.symbols if symbol not in legend)

    @property
    def hints(self) -> list[str]:
        """What is known of the symbols in doubt."""
        return list(dict.fromkeys(filter(None, map(self._table.hints.get, self.doubts))))

    @property
    def cells_in_doubt(self) -> np.ndarray:
        return self._table.where(self.doubts)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say how the map was read."""
        doubts, settled = self.doubts, self.legend
        notes = ["The map is {}×{}.".format(*self.shape), *self._table.notes]
        if self._slip:
            notes.append("These are FrozenLake's letters, so slip is 2/3.")
        if settled:
            phrases = [_phrase(symbol, meaning) for symbol, meaning in settled.items() if symbol != meaning]
            notes += [f"Read {listing(phrases, most=12)}."] if phrases else []
        if self._absent:
            notes.append(f"The legend names {listing([quote(key) for key in self._absent])}, which the map lacks.")
        if not doubts and "start" not in settled.values():
            notes.append("There is no start: paint one, or episodes begin anywhere.")
        if not doubts and set(settled.values()) <= {*MEANINGS} - {"goal"}:
            notes.append("There is no goal: paint one.")
        return tuple(notes)

    def with_legend(self, legend: Mapping[str, Meaning]) -> "Reading":
        """The same table, with these symbols settled."""
        if not isinstance(legend, Mapping):
            raise Error(f'A legend is a dict such as {{"1": "wall"}}, not {quote(legend)}.')
        given, absent = dict(self._given), []
        # A key that is spelled like its symbol comes last, and so wins over one in another letter case.
        for key in sorted(legend, key=lambda key: key in self.symbols):
            symbols = symbols_named(str(key), self.symbols)
            given |= dict.fromkeys(symbols, checked_meaning(legend[key]))
            if not symbols:
                absent.append(str(key))
        return dataclasses.replace(self, _given=given, _absent=tuple(absent))

    def with_grid(self, grid: Any) -> "Reading":
        """The same picture, cut into cells anew. Its legend begins afresh."""
        assert self.picture
        return Reading(self.name, self.picture.table(grid), self.picture)

    def preview(self) -> World:
        """The world so far, in which the cells in doubt are left blank."""
        tiles, names = dict(BASIC_TILES), []
        for meaning in (dict.fromkeys(self.symbols, "floor") | self.legend).values():
            if isinstance(meaning, str):
                name, tile = _NAMES[meaning], _TILES[_NAMES[meaning]]
            else:
                name, tile = "+" * (meaning > 0) + spelled(meaning), Tile(reward=meaning, terminal=True)
            tiles[name] = tile
            names.append(name)
        codes = np.array(list(map(list(tiles).index, names)), np.int32)
        return World(codes[self._table.codes], tiles, self.name, slip=self._slip, thin_walls=self._table.thin_walls)

    def world(self) -> World:
        """The world, once nothing is in doubt."""
        if self.picture and not self.lattice:
            raise Error(
                f'{self.name}: {NO_GRID} Give its rows and columns: --grid "21x21" (grid="…" in Python), '
                'or "pixels" if each pixel is a cell.'
            )
        if doubts := self.doubts:
            blanks = ",".join(f"{symbol if len(symbol) <= 20 else '…'}={UNCHOSEN}" for symbol in doubts[:8])
            sentences = (
                f"Cannot tell what is meant by {listing([quote(symbol) for symbol in doubts])} in {quote(self.name)}.",
                *self.notes[: 1 + len(self._table.notes)],
                *self.hints,
                f'Give a legend: --legend "{blanks}" (legend="…" in Python).',
                f"Replace each {UNCHOSEN} by {', '.join(MEANINGS)}, or a number for a terminal with that reward.",
            )
            raise Error(" ".join(sentences))
        return self.preview()

    @property
    def _slip(self) -> float:
        legend = self.legend
        return self._table.slip if legend.get("F", legend.get("f")) == "floor" else 0

    def __repr__(self) -> str:
        return f"<Reading {self.name!r}, {self.shape[0]}×{self.shape[1]}, {len(self.doubts)} in doubt>"


def _phrase(symbol: str, meaning: Meaning) -> str:
    what = meaning if isinstance(meaning, str) else f"a terminal that pays {spelled(meaning)}"
    return f"{'empty cells' if symbol == EMPTY else quote(symbol)} as {what}"
