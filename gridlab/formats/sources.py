"""Finding a world by what a person calls it: a built-in name, a path, or `gym:ID`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, quote, unknown
from gridlab.formats.maps import Reading, parse_legend, read_map
from gridlab.formats.world_file import BUILT_IN, built_in_names, read_world
from gridlab.mdp.model import MDP
from gridlab.problems.grid.world import World
from gridlab.problems.gym_import import load_gym
from gridlab.problems.puzzle import puzzle_mdp

Source = World | MDP | disk.FilePath
Legend = Mapping[str, Any] | str | None
PUZZLE = "puzzle"


def look_up(source: Source, legend: Legend = None) -> World | MDP | Reading:
    """Another tool's map comes back as a reading, which says how it was read and what is in doubt."""
    if isinstance(source, World | MDP):
        return source
    if not isinstance(source, str | os.PathLike):
        raise Error(f"A world is a name, a path or a gridlab.World, not {quote(source)}.")
    text, path = os.fspath(source), disk.located(source)
    if not os.path.exists(path) or os.path.isdir(path):
        if text.lower().startswith("gym:"):
            return load_gym(text[4:])
        if text.lower() == PUZZLE:
            return puzzle_mdp()
        if text.lower() in built_in_names():
            return read_world(BUILT_IN / f"{text.lower()}.toml")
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
        return unknown("world", text, [*built_in_names(), PUZZLE])
    try:
        hint = unknown("file", path.name, os.listdir(path.parent)).partition(". Did you mean ")[2]
    except (OSError, ValueError):
        hint = ""
    return f"There is no file {text[:300]}." + (f" Did you mean {hint}" if hint else "")
