"""Labels that count on from cell to cell, and leave each tile what it otherwise is."""

import dataclasses
import itertools
import re
import string
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

MOST_AT_ONCE = 1000


def counting(first: str) -> Iterator[str]:
    """A, B … Z, AA; or 1, 2; or s1, s2; or home, home2."""
    if len(first) == 1 and first in string.ascii_letters:
        letters = string.ascii_uppercase if first.isupper() else string.ascii_lowercase
        words = ("".join(word) for size in itertools.count(1) for word in itertools.product(letters, repeat=size))
        return itertools.islice(words, letters.index(first), None)
    stem, digits = found.groups() if (found := re.fullmatch(r"(.*?)([0-9]+)", first)) else (first, "1")
    return itertools.chain([first], (f"{stem}{count:0{len(digits)}}" for count in itertools.count(int(digits) + 1)))


def unused(world: World, first: str, but: Any = ()) -> Iterator[str]:
    """Counting from `first`, those that no cell has, `but` for the cells at these flat places."""
    codes = world.cells.ravel()[np.setdiff1d(np.flatnonzero(world.where("label")), but)]
    taken = {world.tiles[world.names[code]].label for code in codes.tolist()}
    return (word for word in counting(first) if word not in taken)


def labelled(world: World, where: Any, first: str) -> World:
    """In the order of the index. Walls are passed over. Without a `first`, the labels are taken away."""
    places = _places(world, where, ~world.walls if first else world.where("label"))
    if first and len(places) > MOST_AT_ONCE:
        raise Error(f"That would label {len(places):,} cells. The limit is {MOST_AT_ONCE:,} at once.")
    words = unused(world, first, places) if first else itertools.repeat("")
    return _retiled(world, places, _tiles_at(world, places), words)


def painted_under(world: World, where: Any, tile: Tile) -> World:
    """With this tile on the cells, which keep their labels."""
    painted = world.paint(where, tile)
    if not any(one.label for one in world.tiles.special.values()):
        return painted
    places = _places(world, where, world.where("label"))
    return _retiled(painted, places, [tile] * len(places), [old.label for old in _tiles_at(world, places)])


def _places(world: World, where: Any, among: np.ndarray) -> np.ndarray:
    places = np.arange(world.cells.size).reshape(world.shape)[where].ravel()
    places = places[among.ravel()[places]]
    return places[np.sort(np.unique(places, return_index=True)[1])]


def _tiles_at(world: World, places: np.ndarray) -> list[Tile]:
    return [world.tiles[world.names[code]] for code in world.cells.ravel()[places].tolist()]


def _retiled(world: World, places: np.ndarray, tiles: list[Tile], words: Iterable[str]) -> World:
    wanted = [dataclasses.replace(tile, label=word) for tile, word in zip(tiles, words, strict=False)]
    known, names = world.tiles.including(wanted)
    codes, cells = {name: code for code, name in enumerate(known)}, world.cells.copy()
    cells.ravel()[places] = [codes[name] for name in names]
    return world.replace(cells=cells, tiles=known)
