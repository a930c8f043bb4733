"""Finding a world by what a person calls it: a built-in name, a path, or `gym:ID`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, quote, unknown
from gridlab.formats.contents import read_content
from gridlab.formats.maps import Reading, map_of, parse_legend
from gridlab.formats.mdps import has_header, read_mdp
from gridlab.formats.world_file import BUILT_IN, built_in_names, read_world
from gridlab.mdp.model import Problem
from gridlab.problems import built_in_problems
from gridlab.problems.nested import mdp_from_table
from gridlab.problems.table import Table

Source = Problem | disk.FilePath
Legend = Mapping[str, Any] | str | None


def names() -> list[str]:
    return [*built_in_names(), *built_in_problems()]


def is_name(text: str) -> bool:
    name = text.lower()
    return name.startswith("gym:") or name in built_in_names() or name.partition(" ")[0] in built_in_problems()


def by_name(text: str, parameters: Mapping[str, Any] = {}) -> Problem:
    """A problem's parameters may follow its name, as in "gambler heads=0.25"."""
    if text.lower().startswith("gym:"):
        from gridlab.problems.gym_import import load_gym

        return load_gym(text[4:], **parameters)
    if text.lower() in built_in_names() and not parameters:
        return read_world(BUILT_IN / f"{text.lower()}.toml")
    name, *words = re.sub(r"\s*=\s*", "=", text.lower()).split()
    if name not in built_in_problems():
        raise Error(f"{name} has no parameters, and {quote(next(iter(parameters), ' '.join(words)))} is given.")
    return built_in_problems()[name].made(name, dict(word.partition("=")[::2] for word in words) | dict(parameters))


def look_up(source: Any, legend: Legend = None, grid: Any = None) -> Problem | Reading:
    """Another tool's map comes back as a reading, which says how it was read and what is in doubt.

    The file of an MDP comes back as a `Table`, which may be unfinished.
    """
    found = _look_up(source, legend, grid)
    if grid is not None and not getattr(found, "picture", None):
        raise Error("Only a picture of a maze takes a grid.")
    return found


def _look_up(source: Any, legend: Legend, grid: Any) -> Problem | Reading:
    if isinstance(source, Problem):
        return source
    if hasattr(source, "unwrapped"):
        from gridlab.problems.gym_import import from_environment

        own = getattr(source, "world", None)  # one that `to_gym` has made
        return own if isinstance(own, Problem) else from_environment(source)
    if isinstance(source, Mapping | list):
        return mdp_from_table(source)
    if not isinstance(source, str | os.PathLike):
        if hasattr(source, "dtype"):
            raise Error("An array is no world. gridlab.MDP.from_arrays(P, R, gamma) makes one.")
        raise Error(
            f"A world is a name, a path, a World, an MDP, a Gymnasium environment or its P, not {quote(source)}."
        )
    text, path = os.fspath(source), disk.located(source)
    if not os.path.exists(path) or os.path.isdir(path):
        if is_name(text):
            return by_name(text)
        if not os.path.exists(path):
            raise Error(_missing(text, path))
    if path.suffix.lower() == ".toml":
        return read_world(path)
    content = read_content(path, has_header)
    return read_mdp(content) or map_of(content, parse_legend(legend) if isinstance(legend, str) else legend, grid)


def finished(found: Problem | Reading, source: Any) -> Problem:
    if not isinstance(found, Table):
        return found.world() if isinstance(found, Reading) else found
    try:
        return found.compile()
    except Error as problem:
        raise Error(str(problem) if source is found else f"{Path(source).name}: {problem}") from None


def load(source: Any, legend: Legend = None, grid: Any = None, **parameters: Any) -> Any:
    """A `World` or an `MDP`, from a built-in name, a path, "gym:ID", a Gymnasium environment or its table `P`.

    `legend` says what the symbols of another tool's map mean, and `grid`, such as "21x21", corrects the one that is
    found in a picture. `parameters` are those of a problem that has a name.
    """
    if parameters and not (isinstance(source, str) and is_name(source)):
        raise Error(f"Only a built-in problem has parameters, such as {quote(next(iter(parameters)))}.")
    return by_name(source, parameters) if parameters else finished(look_up(source, legend, grid), source)


def _missing(text: str, path: Path) -> str:
    if re.fullmatch(r"\w+-v\d+", text):
        return f"Unknown world {quote(text)}. For Gymnasium's environment, write gym:{text[:80]}."
    if path.name == text and not path.suffix:
        return unknown("world", text, names())
    try:
        hint = unknown("file", path.name, os.listdir(path.parent)).partition(". Did you mean ")[2]
    except (OSError, ValueError):
        hint = ""
    return f"There is no file {text[:300]}." + (f" Did you mean {hint}" if hint else "")
