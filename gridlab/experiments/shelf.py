"""The set-ups that come with GridLab. Each is a file, named by its place in the order and then by its name."""

import functools
from pathlib import Path
from typing import NamedTuple

from gridlab import disk
from gridlab.formats.toml_text import parse_toml


class Entry(NamedTuple):
    title: str
    path: Path


def shipped_setups() -> dict[str, Entry]:
    """The textbook figures, by name."""
    return dict(_listed("shipped"))


def lessons() -> dict[str, Entry]:
    """By name, in the order of the course."""
    return dict(_listed("lessons"))


@functools.cache
def _listed(folder: str) -> dict[str, Entry]:
    paths = sorted((Path(__file__).parent / folder).glob("*.toml"))
    # The window lists these at its start, so only the title's line is parsed.
    lines = (next(line for line in disk.read_text(path).splitlines() if line.startswith("title")) for path in paths)
    titles = (parse_toml(line)["title"] for line in lines)
    return {path.stem.partition("-")[2]: Entry(title, path) for path, title in zip(paths, titles, strict=True)}
