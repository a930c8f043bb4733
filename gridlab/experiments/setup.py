"""Set-ups: a world, the runs to compare on it, a plot and perhaps a lesson's words, saved as one TOML file.

A file is data. It cannot name a Python file, a module or any other file.
"""

import dataclasses
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from gridlab import disk
from gridlab.engine.settings import MOST, REPLAY
from gridlab.errors import Error, listing, quote, unknown
from gridlab.experiments.metrics import AT_CELL, METRICS, PLOTS
from gridlab.experiments.named_tables import NamedTables, check_names_no_file
from gridlab.experiments.own_runs import check_is_data
from gridlab.experiments.scenes import checked_steps
from gridlab.experiments.shelf import lessons, shipped_setups
from gridlab.experiments.steps import Step, steps_text
from gridlab.experiments.terms import Terms, as_data, read_terms, section_text
from gridlab.experiments.variants import Variant, expand
from gridlab.experiments.written_worlds import drawn, nameable, redrawn, world_of
from gridlab.formats import world_file
from gridlab.formats.sources import load
from gridlab.formats.toml_text import check_format, entry, known_keys, parse_toml, revised
from gridlab.formats.transitions import Replay
from gridlab.kinds import Kind
from gridlab.problems.grid.world import World
from gridlab.runs.snapshot import VIEWS
from gridlab.setting import Setting, setting_name

FORMAT = 1
DEFAULT_SEEDS = 30

_SEEDS = Setting("seeds", "Seeds", "How often each variant runs.", DEFAULT_SEEDS, int, 1, MOST)
_Count = Annotated[int, msgspec.Meta(ge=0, le=MOST)]
_Finite = Annotated[float, msgspec.Meta(ge=-1e308, le=1e308)]
_FORMS: dict[str, tuple[Any, str]] = {
    "runs": (tuple[str, ...], 'a list of runs, like ["td0 alpha=0.05,0.1", "mc"]'),
    "also": (tuple[str, ...], 'a list of metrics or plots, like ["greedy_value"]'),
    "y_range": (tuple[_Finite, _Finite] | None, "two numbers, [low, high]"),
    "levels": (dict[str, _Finite], "labels with numbers, like { shortest = 14 }"),
    "redraw": (bool, "true or false"),
    "log_x": (bool, "true or false"),
    "log_y": (bool, "true or false"),
    "at": (Annotated[tuple[_Count, ...], msgspec.Meta(max_length=12)], "up to 12 whole numbers, like [0, 1, 10]"),
    "cell": (
        tuple[_Count, _Count] | str | None,
        "two whole numbers from 0, [row, column], or a label or the name of a state",
    ),
    "first_actions": (tuple[str, ...], 'a list of actions, like ["left"]'),
}
_WORDS = {
    "plot": tuple(PLOTS),
    "metric": tuple(METRICS),
    "score": ("mean", "last"),
    "view": tuple(VIEWS),
    "unit": ("backup", "sweep", "round", "move", "episode"),
    "show": ("run", "experiment"),
}


@dataclass(frozen=True)
class Setup:
    """`world` may be given as anything that `gridlab.load` takes. docs/comparing.md describes each key."""

    world: Any
    runs: tuple[str, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    """Shared by all runs whose algorithm has them."""
    seeds: int = DEFAULT_SEEDS
    redraw: bool = False
    """Whether each seed gets a problem of its own: its number is added to the parameter `draw`."""
    plot: str = "curves"
    metric: str = ""
    """By default the return in control, and the error otherwise."""
    also: tuple[str, ...] = ()
    """Costly metrics and plots to measure besides `plot` and `metric`."""
    against: str = ""
    """The setting along a study's x axis. By default α if it varies, or else the one with most values."""
    score: str = "mean"
    """What a study takes from a curve: its 'mean' after the start, or its 'last' point."""
    at: tuple[int, ...] = ()
    """The episodes, sweeps or steps after which estimates are shown."""
    cell: Any = None
    """The selected cell or state's name: that of the metrics of a cell, in the row whose estimates are shown."""
    first_actions: tuple[str, ...] = ()
    y_range: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False
    levels: dict[str, float] = field(default_factory=dict)
    title: str = ""
    text: str = ""
    try_this: str = ""
    question: str = ""
    answer: str = ""
    view: str = "values"
    unit: str = ""
    """What Step does. By default, a sweep or an episode."""
    show: str = "experiment"
    tables: dict[str, Any] = field(default_factory=dict)
    """Policies and start values, by the names that runs and settings call them."""
    own: dict[str, Any] = field(default_factory=dict)
    """One's own algorithms, by the names that runs call them. No file has this key."""
    assignment: dict[str, Any] | None = None
    """The points and further worlds for marking a class, with the keys that docs/marking.md describes."""
    lesson: tuple[Step, ...] = ()
    """Its steps: a file's sections [[step]], which docs/lessons.md describes."""

    def __post_init__(self) -> None:
        clean = vars(self)
        runs = [self.runs] if isinstance(self.runs, str) else self.runs
        clean["seeds"] = _SEEDS.check(self.seeds)
        if isinstance(runs, list | tuple):
            clean["runs"] = [str(run) if isinstance(run, str) else run for run in runs]
        for item in dataclasses.fields(self):
            if item.name in _FORMS or item.type is str:
                clean[item.name] = _checked(item.name, clean[item.name], item.default)
        if not self.runs:
            raise Error('runs is empty. Name at least one algorithm, like "td0 alpha=0.05,0.1".')
        clean["world"] = load(self.world)
        if self.redraw and not drawn(self.world):
            raise Error("redraw needs a built-in problem that has the parameter draw, such as bandit.")
        named = NamedTables(self.tables, self.world.shape)
        clean["runs"] = tuple(named.run(str(run), getattr(run, "tables", {})) for run in runs)
        clean["settings"], clean["tables"] = _shared(self.settings, named), named.used
        self._check_plot(self.variants())
        if self.assignment is not None:
            try:
                clean["assignment"] = as_data(self.assignment)
                self.terms()
            except Error as problem:
                raise Error(f"assignment: {problem}") from None
        clean["lesson"] = checked_steps(self)

    def __repr__(self) -> str:
        runs = listing([quote(run) for run in self.runs], most=4)
        return f"<Setup {self.title or self.world.name!r}: {runs}, {self.seeds:,} seeds>"

    def variants(self) -> list[Variant]:
        return expand(self.runs, self.settings, self.tables, self.own)

    def world_for(self, seed: int) -> Any:
        """The problem that the run with this seed meets."""
        return redrawn(self.world, seed) if self.redraw else self.world

    def terms(self) -> Terms:
        """What it asks for as an assignment."""
        return read_terms(self.assignment or {}, [one.algorithm.name for one in self.variants()], self.world)

    def replace(self, **changes: Any) -> "Setup":
        return dataclasses.replace(self, **changes)

    def with_world(self, world: Any) -> "Setup":
        """On an edited world. A cell that was cut off moves to the edge, and actions that are gone are not counted."""
        cell = self.cell
        if isinstance(cell, str) and isinstance(world, World):
            try:
                world.space.find(cell)
            except Error:  # its label is gone
                cell = self.world.space.coordinates(self.world.space.find(cell))
        if isinstance(cell, tuple) and isinstance(world, World):
            cell = min(cell[0], world.shape[0] - 1), min(cell[1], world.shape[1] - 1)
        elif isinstance(cell, str) and not isinstance(world, World) and cell not in map(str, world.space.states):
            cell = world.space.name(0)
        actions = tuple(action for action in self.first_actions if action in world.actions)
        gone = "" if actions else "first_action"
        metric, also = "" if self.metric == gone else self.metric, tuple(name for name in self.also if name != gone)
        return self.replace(
            world=world, cell=cell, first_actions=actions, metric=metric, also=also, redraw=self.redraw and drawn(world)
        )

    def with_runs(self, runs: tuple[str, ...], settings: dict[str, Any]) -> "Setup":
        """The words stay. A plot that was chosen for other runs may not suit these, so it does not."""
        plot = {} if runs == self.runs else {"plot": "curves", "metric": "", "against": "", "y_range": None}
        variants = expand(runs, {}, self.tables, self.own) if self.assignment else []
        section = self.assignment if all(one.algorithm.recorded for one in variants) else None
        if section and isinstance(section.get("points"), dict):
            names, points = (one.algorithm.name for one in variants), self.terms().points
            section = section | {"points": {name: points.get(name, 1) for name in names}}
        return self.replace(runs=runs, settings=settings, assignment=section, **plot)

    @property
    def asked(self) -> set[str]:
        """The names of the plots and metrics that it wants measured."""
        return {self.plot, self.metric, *self.also}

    def _check_plot(self, variants: list[Variant]) -> None:
        for name in self.also:
            if name not in METRICS | PLOTS:
                raise Error("also: " + unknown("metric or plot", name, METRICS | PLOTS))
        for action in self.first_actions:
            if action not in self.world.actions:
                raise Error("first_actions: " + unknown("action", action, self.world.actions))
        if "first_action" in self.asked and not self.first_actions:
            raise Error('The metric first_action needs the actions to count, like first_actions = ["left"].')
        if self.cell is None and self.asked & set(AT_CELL):
            raise Error(f"The metrics {' and '.join(AT_CELL)} need a cell, like cell = [0, 3].")
        if self.cell:
            try:
                self.world.space.find(self.cell)
            except Error as problem:
                raise Error(f"cell {problem}") from None
        if "estimates" in self.asked and self.world.space.row(0) is None:
            raise Error("The plot estimates shows a row, and this problem's states have no coordinates.")
        if self.y_range and not self.y_range[0] < self.y_range[1]:
            raise Error("y_range must rise: [low, high].")
        given = {name for variant in variants for name in variant.settings}
        if self.against and self.against not in given:
            raise Error(f"against names {quote(self.against)}, but no run gives that setting.")


def _checked(key: str, value: Any, default: Any) -> Any:
    form, expected = _FORMS.get(key, (str, "text in quotes"))
    try:
        value = msgspec.convert([value] if key == "runs" and isinstance(value, str) else _plain(value), form)
    except msgspec.ValidationError:
        raise Error(f"{key} must be {expected}, not {quote(value)}.") from None
    if key in _WORDS and value != default and value not in _WORDS[key]:
        raise Error(unknown(key, value, _WORDS[key]))
    return value


def _plain(value: Any) -> Any:
    """Python's own lists and numbers in place of NumPy's, so that they can be checked and saved."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def _shared(settings: Any, named: NamedTables) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise Error(f"settings must be names with values, like {{ episodes = 100 }}, not {quote(settings)}.")
    clean = {setting_name(name): value for name, value in settings.items() if value is not None}
    clean = {name: _plain(named.shared(name, value)) for name, value in clean.items()}
    if REPLAY.name in clean:  # read at once, so that the set-up stands on its own
        clean[REPLAY.name] = Replay.of(clean[REPLAY.name]).text.removesuffix("\n") + "\n"
    return clean


# Files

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
    try:
        return _from_table(parse_toml(text), assignment)
    except Error as problem:
        raise Error(f"{path.name}: {problem}") from None


def _from_table(table: dict[str, Any], assignment: bool) -> Setup:
    check_format(table, FORMAT)
    if "map" in table or "transitions" in table:
        raise Error("This is a world, not a set-up. Name the algorithms to compare on it.")
    keys = known_keys("key", table, _KEYS)
    keys.pop("format", None)
    for section in ("settings", "world", "assignment"):
        for key in keys[section] if isinstance(keys.get(section), dict) else ():
            if key in _KEYS and key != "format":
                raise Error(f"The key {quote(key)} stands below [{section}]. Move it above.")
    if "world" not in keys and isinstance(terms := keys.get("assignment", {} if assignment else None), dict):
        keys |= {"world": "lecture", "assignment": terms | {"try_world": False}}  # only for the window to show
    for key in ("world", "runs"):
        if key not in keys:
            raise Error(f"The key {quote(key)} is missing.")
    check_names_no_file(_checked("runs", keys["runs"], ()), keys.get("settings"), keys.get("tables", {}))
    try:
        keys["world"] = world_of(keys["world"])
    except Error as problem:
        raise Error(f"world: {problem}") from None
    return Setup(lesson=keys.pop("step", ()), **keys)


def write_setup(setup: Setup, path: disk.FilePath) -> None:
    """If that fails, an older file of that name stays whole."""
    if not isinstance(setup, Setup):
        raise Error(f"Only a gridlab.Setup can be saved as a set-up, not {quote(setup)}.")
    check_is_data(setup.variants())
    if disk.located(path).suffix.lower() != ".toml":  # any other name is read as another tool's map
        raise Error(f"A set-up's name ends in .toml, and {path} does not.")
    disk.check_writable(path, Kind.SETUP)
    old = world_file.earlier_text(path)
    defaults: dict[str, Any] = {item.name: item.default for item in dataclasses.fields(Setup)}
    defaults |= {"format": FORMAT, "settings": {}, "levels": {}, "world": {}, "tables": {}, "assignment": {}}
    keys = {"format": FORMAT} | {
        key: value
        for key, value in vars(setup).items()
        if key == "seeds"
        or (key not in ("world", "settings", "tables", "own", "assignment", "lesson") and value != defaults[key])
    }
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
