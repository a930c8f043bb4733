"""Finding a world by what a person calls it: a built-in name, a path, or `gym:ID`."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, quote, unknown
from gridlab.formats.maps import Reading, parse_legend, read_map
from gridlab.formats.world_file import BUILT_IN, built_in_names, read_world
from gridlab.mdp.model import Problem
from gridlab.problems import built_in_problems

Source = Problem | disk.FilePath
Legend = Mapping[str, Any] | str | None


def names() -> list[str]:
    return [*built_in_names(), *built_in_problems()]


def is_name(text: str) -> bool:
    return text.lower().startswith("gym:") or text.lower() in built_in_names() or text.lower() in built_in_problems()


def by_name(text: str) -> Problem:
    name = text.lower()
    if name.startswith("gym:"):
        from gridlab.problems.gym_import import load_gym

        return load_gym(text[4:])
    if name in built_in_names():
        return read_world(BUILT_IN / f"{name}.toml")
    return dataclasses.replace(built_in_problems()[name](), origin=name)


def look_up(source: Source, legend: Legend = None) -> Problem | Reading:
    """Another tool's map comes back as a reading, which says how it was read and what is in doubt."""
    if isinstance(source, Problem):
        return source
    if not isinstance(source, str | os.PathLike):
        raise Error(f"A world is a name, a path or a gridlab.World, not {quote(source)}.")
    text, path = os.fspath(source), disk.located(source)
    if not os.path.exists(path) or os.path.isdir(path):
        if is_name(text):
            return by_name(text)
        if not os.path.exists(path):
            raise Error(_missing(text, path))
    if path.suffix.lower() == ".toml":
        return read_world(path)
    return read_map(path, parse_legend(legend) if isinstance(legend, str) else legend)


def load(source: Source, legend: Legend = None) -> Any:
    """A world by built-in name, path or "gym:ID". `legend` says what the symbols of another tool's map mean.

    It is a `World`, unless it has no grid.
    """
    found = look_up(source, legend)
    return found.world() if isinstance(found, Reading) else found


def _missing(text: str, path: Path) -> str:
    if path.name == text and not path.suffix:
        return unknown("world", text, names())
    try:
        hint = unknown("file", path.name, os.listdir(path.parent)).partition(". Did you mean ")[2]
    except (OSError, ValueError):
        hint = ""
    return f"There is no file {text[:300]}." + (f" Did you mean {hint}" if hint else "")
