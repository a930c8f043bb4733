"""A set-up as one TOML file. A file is data: it cannot name a Python file, a module or any other file."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.errors import Error, prefixed, quote, unknown
from gridlab.experiments.named_tables import check_names_no_file
from gridlab.experiments.own_runs import check_is_data
from gridlab.experiments.setup import Setup
from gridlab.experiments.setup_keys import checked
from gridlab.experiments.shelf import lessons, shipped_setups
from gridlab.experiments.steps import steps_text
from gridlab.experiments.terms import section_text
from gridlab.experiments.written_worlds import keys_of, nameable, world_of
from gridlab.formats import world_file
from gridlab.formats.toml_revision import earlier_text, revised
from gridlab.formats.toml_text import check_format, entry, known_keys, parse_toml
from gridlab.kinds import Kind

FORMAT = 1
_KEYS = ("format", "step", *(item.name for item in dataclasses.fields(Setup) if item.name not in ("own", "lesson")))


def is_setup(path: disk.FilePath) -> bool:
    """Whether this is a .toml file that holds a set-up, even a faulty one, and not a world."""
    return Path(path).suffix.lower() == ".toml" and disk.kind_of(path) is Kind.SETUP


def read_setup(source: disk.FilePath, assignment: bool = False) -> Setup:
    """A set-up by its path, or a shipped one or a lesson by its name. As an `assignment` it needs no world."""
    if not isinstance(source, str | os.PathLike):
        raise Error(f"A set-up is a name or a path, not {quote(source)}.")
    path = disk.located(source)
    if not os.path.isfile(path) and path.name == os.fspath(source) and not path.suffix:
        known = shipped_setups() | lessons()
        if path.name.lower() not in known:
            raise Error(unknown("set-up", path.name, known))
        path = known[path.name.lower()].path
    text = disk.read_text(path)
    with prefixed(f"{path.name}:"):
        return _from_table(parse_toml(text), assignment)


def _from_table(table: dict[str, Any], assignment: bool) -> Setup:
    check_format(table, FORMAT)
    if "map" in table or "transitions" in table:
        raise Error("This is a world, not a set-up. Name the algorithms to compare on it.")
    keys = known_keys("key", table, _KEYS)
    keys.pop("format", None)
    for section in ("settings", "world", "assignment"):
        for key in keys[section] if isinstance(keys.get(section), dict) else ():
            if key in _KEYS and key != "format" and (section, key) != ("assignment", "worlds"):
                raise Error(f"The key {quote(key)} stands below [{section}]. Move it above.")
    if "world" not in keys and isinstance(terms := keys.get("assignment", {} if assignment else None), dict):
        keys |= {"world": "lecture", "assignment": terms | {"try_world": False}}  # only for the window to show
    for key in ("world", "runs"):
        if key not in keys:
            raise Error(f"The key {quote(key)} is missing.")
    check_names_no_file(checked("runs", keys["runs"], ()), keys.get("settings"), keys.get("tables", {}))
    with prefixed("world:"):
        keys["world"] = world_of(keys["world"])
    with prefixed("worlds:"):
        further = keys.get("worlds", [])
        keys["worlds"] = [world_of(one, "[[worlds]]") for one in (further if isinstance(further, list) else [further])]
    return Setup(lesson=keys.pop("step", ()), **keys)


def write_setup(setup: Setup, path: disk.FilePath) -> None:
    """If that fails, an older file of that name stays whole."""
    if not isinstance(setup, Setup):
        raise Error(f"Only a gridlab.Setup can be saved as a set-up, not {quote(setup)}.")
    check_is_data(setup.variants())
    if disk.located(path).suffix.lower() != ".toml":  # any other name is read as another tool's map
        raise Error(f"A set-up's name ends in .toml, and {path} does not.")
    old = earlier_text(path, Kind.SETUP)
    defaults: dict[str, Any] = {item.name: item.default for item in dataclasses.fields(Setup)}
    defaults |= {"format": FORMAT, "settings": {}, "levels": {}, "world": {}, "tables": {}, "assignment": {}}
    values = {item.name: getattr(setup, item.name) for item in dataclasses.fields(Setup)}
    keys = {"format": FORMAT} | {
        key: value
        for key, value in values.items()
        if key == "seeds"
        or (key not in ("world", "settings", "tables", "own", "assignment", "lesson") and value != defaults[key])
    }
    if setup.worlds:
        keys["worlds"] = list(map(keys_of, setup.worlds))
    if setup.changes:
        keys["changes"] = [change.as_data() for change in setup.changes]
    named = re.search(r"""(?im)^[ \t]*world[ \t]*=[ \t]*["']([\w-]+)""", old)
    section = ""
    if named and named[1].lower() in world_file.built_in_names() and world_of(named[1]) == setup.world:
        keys["world"] = named[1]
    elif nameable(setup.world.origin):
        keys["world"] = setup.world.origin
    else:
        section = "\n" + world_file.world_text(setup.world, "world")
        defaults["world"] = world_file.world_defaults(setup.world)
    try:
        lines = [entry(*item) for item in keys.items()] + ["", "[settings]"] * bool(setup.settings)
        lines += [entry(*item) for item in setup.settings.items()]
        steps = steps_text(setup.lesson)
    except (TypeError, ValueError):
        raise Error("Cannot save these settings: each must be a plain number, a word or a list of them.") from None
    if setup.tables:
        mdp = setup.world.compile()
        lines += ["", "[tables]", *(entry(name, table.written(mdp)) for name, table in setup.tables.items())]
    if setup.assignment is None:
        del defaults["assignment"]  # or an empty section would stay
    else:
        section += section_text(setup.assignment)
    disk.write_text(path, revised(old, "\n".join(lines) + "\n" + section + steps, defaults), Kind.SETUP)
