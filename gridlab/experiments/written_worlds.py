"""A world in a set-up's file: a built-in name, or the keys of a world file. Never a path or a module."""

import re
from typing import Any

from gridlab.errors import Error, quote, unknown
from gridlab.experiments.world_rules import built_in_name, parameters_of
from gridlab.formats import world_file
from gridlab.formats.sources import by_name, names
from gridlab.formats.toml_text import parse_toml


def world_of(entry: Any, section: str = "[world]") -> Any:
    if isinstance(entry, dict):
        return world_file.problem_from_table(entry)
    if not isinstance(entry, str):
        raise Error(f"Expected a built-in name in quotes or a section {section}, not {quote(entry)}.")
    if not nameable(entry):
        known = unknown("world", entry, names())
        raise Error(f"{known} A set-up names no file or module: put any other world in a section {section}.")
    return by_name(entry)


def keys_of(world: Any) -> str | dict[str, Any]:
    """What `world_of` reads back."""
    return name if nameable(name := built_in_name(world)) else spelled_out(world)


def spelled_out(world: Any) -> str | dict[str, Any]:
    """The same, but a grid is written out even if it is a built-in one."""
    return world.origin if nameable(world.origin) else parse_toml(world_file.world_text(world))


def drawn(world: Any) -> bool:
    """Whether it is a built-in problem that is drawn at random, as the bandit's arms are."""
    return any(one.name == "draw" for one in parameters_of(world))


def redrawn(world: Any, seed: int) -> Any:
    draw = re.search(r" draw=(\d+)", world.origin)
    return by_name(world.origin, {"draw": (int(draw[1] if draw else 0) + seed) % 2**32})


def nameable(source: str) -> bool:
    """Gymnasium imports whatever module an ID points to, so only its own three with tables pass."""
    return source.lower().partition(" ")[0] in names() or bool(
        re.fullmatch(r"gym:(FrozenLake|CliffWalking|Taxi)[\w-]*", source, re.IGNORECASE)
    )
