"""World files: TOML that a person can type and diff."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, prefixed, quote
from gridlab.formats.mdps import own_file
from gridlab.formats.toml_revision import earlier_text, revised
from gridlab.formats.toml_text import check_format, entry, known_keys, parse_toml
from gridlab.kinds import Kind
from gridlab.mdp.model import Problem
from gridlab.problems.grid import thin_walls
from gridlab.problems.grid.arrows import EVEN, Palette
from gridlab.problems.grid.layout import layout_bytes, read_layout, write_layout
from gridlab.problems.grid.slip import written_slip
from gridlab.problems.grid.tile import BASIC_TILES, Tile
from gridlab.problems.grid.world import EPSILONS, LAYERS, RULES, World
from gridlab.problems.table import Table

FORMAT = 1
BUILT_IN = Path(__file__).parents[1] / "worlds" / "builtin"

_KEYS = ("format", "name", "map", *RULES, *LAYERS, *EPSILONS, "thin_walls", "numbered", "tiles")
_TILE_DEFAULTS = dataclasses.asdict(Tile())
_MOST_IN_WORDS = disk.MAX_BYTES - 4 * 2**20
"""Past this many bytes, cells are written as numbers. The rest is room for comments and a set-up's words."""


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def read_world(path: disk.FilePath) -> Any:
    """A `World` or, if the file has no grid, a `Table`."""
    text = disk.read_text(path)
    with prefixed(f"{Path(path).name}:"):
        table = parse_toml(text)
        if "runs" in table and "map" not in table:
            raise Error("This is a set-up, not a world. Open it in the window, and in Save As choose GridLab world.")
        return problem_from_table(table, Path(path).stem)


def problem_from_table(table: dict[str, Any], name: str = "Untitled") -> World | Table:
    return (own_file.table_from_keys if own_file.holds_mdp(table) else world_from_table)(table, name)


def write_world(world: Problem, path: disk.FilePath) -> None:
    if disk.located(path).suffix.lower() != ".toml":  # any other name is read as another tool's map
        raise Error(f"A world file's name ends in .toml, and {path} does not.")
    text = revised(earlier_text(path, Kind.WORLD), world_text(world), world_defaults(world, Path(path).stem))
    disk.write_text(path, text, Kind.WORLD)


def world_defaults(world: Problem, name: str = "Untitled") -> dict[str, Any]:
    """What the keys mean that a file of this world leaves out."""
    if not isinstance(world, World):
        return {"format": FORMAT, "name": name}
    rules = {key: getattr(World.empty(1, 1), key) for key in (*RULES, *EPSILONS)}
    tiles = dict.fromkeys(world.tiles, _TILE_DEFAULTS) | {name: vars(tile) for name, tile in BASIC_TILES.items()}
    return {"format": FORMAT, "name": name, **rules, "thin_walls": [], "tiles": tiles}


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
        palette = Palette()
        cells = read_layout("map", keys.pop("map"), functools.partial(_number, len(BASIC_TILES | tiles)))
        for key in keys.keys() & LAYERS:
            keys[key] = read_layout(key, keys[key], functools.partial(_arrows, palette))
        return World(cells, tiles).replace(mixes=tuple(palette.mixes), **keys)
    return World.from_map(keys.pop("map"), tiles, **keys)


def _number(count: int, word: str) -> int:
    if not (word.isdecimal() and len(word) < 10 and int(word) < count):
        raise Error(f"In a numbered world this is a number from 0 to {count - 1}, not {quote(word)}.")
    return int(word)


def _arrows(palette: Palette, word: str) -> int:
    """Uneven chances are spelled out in a numbered world too."""
    return _number(EVEN, word) if word.isascii() or len(word) == 1 else palette.read(word)


def _tile(name: str, entry: Any) -> Tile:
    if name in _KEYS and not isinstance(entry, dict):
        raise Error(f"The key {quote(name)} stands below [tiles]. Move it above.")
    with prefixed(f"Tile {quote(name)}:"):
        return Tile(**known_keys("tile key", entry, _TILE_DEFAULTS))


def world_text(world: Problem, section: str = "") -> str:
    """The text of a world's file. With `section`, the same as a section of a larger file."""
    if not isinstance(world, World):
        return own_file.file_text(Table.of(world), section)
    defaults = World.empty(1, 1)
    keys = {"format": FORMAT, "name": world.name, "gamma": world.gamma}
    keys |= {key: getattr(world, key) for key in (*RULES, *EPSILONS) if getattr(world, key) != getattr(defaults, key)}
    keys |= {"slip": written_slip(world.slip)} if "slip" in keys else {}
    if world.thin_walls is not None:
        keys["thin_walls"] = thin_walls.written(world.thin_walls)
    tiles = [
        entry(name, {key: written_slip(value) for key, value in vars(tile).items() if value != _TILE_DEFAULTS[key]})
        for name, tile in world.tiles.items()
        if BASIC_TILES.get(name) != tile
    ]
    arrows = [*map(world.palette.write, range(EVEN + len(world.mixes)))]
    layouts = {"map": (world.cells, list(world.names))}
    layouts |= {layer: (getattr(world, layer), arrows) for layer in LAYERS if getattr(world, layer) is not None}
    if sum(layout_bytes(*layout) for layout in layouts.values()) + len("".join(tiles).encode()) > _MOST_IN_WORDS:
        keys["numbered"] = True
        numbers = {"map": [*map(str, range(len(world.names)))]}
        arrows[:EVEN] = map(str, range(EVEN))
        layouts = {key: (table, numbers.get(key, arrows)) for key, (table, _) in layouts.items()}
    lines = [f"[{section}]"] if section else []
    lines += [entry(key, value) for key, value in keys.items()]
    lines += [f"{key} = '''\n{write_layout(*layout)}'''" for key, layout in layouts.items()]
    if tiles:
        lines += ["", f"[{section}.tiles]" if section else "[tiles]", *tiles]
    return "\n".join(lines) + "\n"
