"""World files: TOML that a person can type and diff."""

import dataclasses
import functools
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, quote, unknown
from gridlab.formats.toml_text import entry, revised
from gridlab.kinds import Kind
from gridlab.problems.grid.directions import BITS, write_arrows
from gridlab.problems.grid.layout import layout_bytes, read_layout, write_layout
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import BASIC_TILES, LAYERS, RULES, World

FORMAT = 1
BUILT_IN = Path(__file__).parents[1] / "worlds" / "builtin"

_KEYS = ("format", "name", "map", *RULES, *LAYERS, "numbered", "tiles")
_TILE_DEFAULTS = dataclasses.asdict(Tile())
_MOST_IN_WORDS = disk.MAX_BYTES - 4 * 2**20
"""Past this many bytes, cells are written as numbers. The rest is room for comments and a set-up's words."""


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def read_world(path: disk.FilePath) -> World:
    text = disk.read_text(path)
    try:
        return world_from_table(parse_toml(text), Path(path).stem)
    except Error as problem:
        raise Error(f"{Path(path).name}: {problem}") from None


def write_world(world: World, path: disk.FilePath) -> None:
    if disk.located(path).suffix.lower() != ".toml":  # any other name is read as another tool's map
        raise Error(f"A world file's name ends in .toml, and {path} does not.")
    disk.check_writable(path, Kind.WORLD)
    text = revised(earlier_text(path), world_text(world), world_defaults(world, Path(path).stem))
    disk.write_text(path, text, Kind.WORLD)


def earlier_text(path: disk.FilePath) -> str:
    """Of the file that a save is about to replace."""
    return disk.read_bytes(path).decode("utf-8-sig", "replace") if disk.located(path).is_file() else ""


def world_defaults(world: World, name: str = "Untitled") -> dict[str, Any]:
    """What the keys mean that a file of this world leaves out."""
    rules = {key: getattr(World.empty(1, 1), key) for key in RULES}
    tiles = dict.fromkeys(world.tiles, _TILE_DEFAULTS) | {name: vars(tile) for name, tile in BASIC_TILES.items()}
    return {"format": FORMAT, "name": name, **rules, "tiles": tiles}


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as problem:
        raise Error(f"Not valid TOML: {str(problem)[:200]}.") from None


def known_keys(kind: str, table: Any, keys: Iterable[str]) -> dict[str, Any]:
    """A TOML table with its keys in lower case, all of them among `keys`."""
    if not isinstance(table, dict):
        raise Error(f"Expected keys and values in braces, not {quote(table)}.")
    clean = {}
    for key, value in table.items():
        if key.lower() not in keys:
            raise Error(unknown(kind, key, keys))
        if key.lower() in clean:
            raise Error(f"The {kind} {quote(key.lower())} is given twice.")
        clean[key.lower()] = value
    return clean


def check_format(table: dict[str, Any], newest: int) -> None:
    """Comes before the check of keys, since a newer format may have new ones."""
    version = next((value for key, value in table.items() if key.lower() == "format"), 1)
    if type(version) is not int or version < 1:
        raise Error(f"format must be a whole number from 1, not {quote(version)}.")
    if version > newest:
        raise Error(f"This file has format {version}, and this GridLab reads up to {newest}. Use a newer GridLab.")


def world_from_table(table: dict[str, Any], name: str = "Untitled") -> World:
    check_format(table, FORMAT)
    keys: dict[str, Any] = {"name": name} | known_keys("key", table, _KEYS)
    keys.pop("format", None)
    tiles = keys.pop("tiles", {})
    if not isinstance(tiles, dict):
        raise Error("tiles must be a section: [tiles], then a line for each tile.")
    tiles = {name: _tile(name, entry) for name, entry in tiles.items()}
    if "map" not in keys:
        raise Error("The key 'map' is missing.")
    for layer in LAYERS:
        if not isinstance(keys.get(layer, ""), str):
            raise Error(f"{layer} must be text between ''' marks, laid out like the map.")
    numbered = keys.pop("numbered", False)
    if not isinstance(numbered, bool):
        raise Error(f"numbered must be true or false, not {quote(numbered)}.")
    if numbered:
        counts = {"map": len(BASIC_TILES | tiles)} | dict.fromkeys(LAYERS, 2 ** len(BITS))
        for key in counts.keys() & keys:
            keys[key] = read_layout(key, keys[key], functools.partial(_number, counts[key]))
        return World(keys.pop("map"), tiles).replace(**keys)
    return World.from_map(keys.pop("map"), tiles, **keys)


def _number(count: int, word: str) -> int:
    if not (word.isdecimal() and len(word) < 10 and int(word) < count):
        raise Error(f"In a numbered world this is a number from 0 to {count - 1}, not {quote(word)}.")
    return int(word)


def _tile(name: str, entry: Any) -> Tile:
    if name in _KEYS and not isinstance(entry, dict):
        raise Error(f"The key {quote(name)} stands below [tiles]. Move it above.")
    try:
        return Tile(**known_keys("tile key", entry, _TILE_DEFAULTS))
    except Error as problem:
        raise Error(f"Tile {quote(name)}: {problem}") from None


def world_text(world: World, section: str = "") -> str:
    """The text of a world's file. With `section`, the same as a section of a larger file."""
    defaults = World.empty(1, 1)
    keys = {"format": FORMAT, "name": world.name, "gamma": world.gamma}
    keys |= {key: getattr(world, key) for key in RULES if getattr(world, key) != getattr(defaults, key)}
    tiles = [
        entry(name, {key: value for key, value in vars(tile).items() if value != _TILE_DEFAULTS[key]})
        for name, tile in world.tiles.items()
        if BASIC_TILES.get(name) != tile
    ]
    arrows = [write_arrows(bits) for bits in range(2 ** len(BITS))]
    layouts = {"map": (world.cells, list(world.names))}
    layouts |= {layer: (getattr(world, layer), arrows) for layer in LAYERS if getattr(world, layer) is not None}
    if sum(layout_bytes(*layout) for layout in layouts.values()) + len("".join(tiles).encode()) > _MOST_IN_WORDS:
        keys["numbered"] = True
        layouts = {key: (table, [*map(str, range(len(words)))]) for key, (table, words) in layouts.items()}
    lines = [f"[{section}]"] if section else []
    lines += [entry(key, value) for key, value in keys.items()]
    lines += [f"{key} = '''\n{write_layout(*layout)}'''" for key, layout in layouts.items()]
    if tiles:
        lines += ["", f"[{section}.tiles]" if section else "[tiles]", *tiles]
    return "\n".join(lines) + "\n"
