"""Set-ups: worlds, the runs to compare on them, a plot and perhaps a lesson's words."""

import dataclasses
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gridlab.engine.settings import MOST
from gridlab.errors import Error, listing, prefixed, quote, unknown
from gridlab.experiments.changes import Change, checked_changes
from gridlab.experiments.metrics import AT_CELL, METRICS, PLOTS
from gridlab.experiments.named_tables import NamedTables
from gridlab.experiments.scenes import checked_steps
from gridlab.experiments.setup_keys import FORMS, checked, shared_settings
from gridlab.experiments.steps import Step
from gridlab.experiments.terms import Terms, as_data, read_terms
from gridlab.experiments.variants import Variant, expand
from gridlab.experiments.world_rules import WORLD, by_word, rule_called, rules_of, starting_in, with_rules
from gridlab.experiments.written_worlds import drawn, redrawn
from gridlab.formats.sources import load
from gridlab.mdp.model import MDP
from gridlab.problems.grid.world import World
from gridlab.problems.table import Table
from gridlab.setting import Setting, setting_name

MOST_COMPARED = 50
DEFAULT_SEEDS = 30

_SEEDS = Setting("seeds", "Seeds", "How often each variant runs.", DEFAULT_SEEDS, int, 1, MOST)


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
    worlds: tuple[Any, ...] = ()
    """Further ones, on which every run is made too."""
    changes: tuple[Change, ...] = ()
    """They may be given as words, like "move=1000 3,8=#"."""
    start_in: Any = None
    """The cell or state's name in which every episode starts, in place of the world's own starts."""
    average: str = "mean"
    """What charts, studies and the summary show of the seeds: their 'mean' or their 'median'."""
    quantiles: tuple[float, float] = (0.25, 0.75)
    """The band around a median."""
    each_seed: bool = False
    """Whether each seed's curves are kept, for a table of them."""

    def __post_init__(self) -> None:
        clean = vars(self)
        runs = [self.runs] if isinstance(self.runs, str) else self.runs
        clean["seeds"] = _SEEDS.check(self.seeds)
        if isinstance(runs, list | tuple):
            clean["runs"] = [str(run) if isinstance(run, str) else run for run in runs]
        for item in dataclasses.fields(self):
            if item.name in FORMS or item.type is str:
                clean[item.name] = checked(item.name, clean[item.name], item.default)
        if not self.runs:
            raise Error('runs is empty. Name at least one algorithm, like "td0 alpha=0.05,0.1".')
        clean["world"] = load(self.world)
        further = self.worlds if isinstance(self.worlds, list | tuple) else [self.worlds]
        if len(further) >= MOST_COMPARED:
            raise Error(f"A set-up compares at most {MOST_COMPARED} worlds.")
        clean["worlds"], clean["changes"] = tuple(map(load, further)), checked_changes(self.changes)
        if not self.quantiles[0] <= 0.5 <= self.quantiles[1]:
            raise Error("quantiles must lie on both sides of the median, like [0.1, 0.9].")
        if self.redraw and not all(map(drawn, (self.world, *self.worlds))):
            raise Error("redraw needs a built-in problem that has the parameter draw, such as bandit.")
        named = NamedTables(self.tables, self.world.shape)
        clean["runs"] = tuple(named.run(str(run), getattr(run, "tables", {})) for run in runs)
        clean["settings"], clean["tables"] = shared_settings(self.settings, named), named.used
        self._check_plot(variants := self.variants())
        self.check_world(self.world)
        if self.assignment is not None:
            if self.changes or self.start_in or any(variant.rules for variant in variants):
                raise Error(
                    "An assignment is marked on its worlds as they are. It takes no rules, changes or start_in."
                )
            with prefixed("assignment:"):
                clean["assignment"] = as_data(self.assignment)
                self.terms()
        self.started(self.world)
        clean["lesson"] = checked_steps(self)

    def __repr__(self) -> str:
        runs = listing([quote(run) for run in self.runs], most=4)
        return f"<Setup {self.title or self.world.name!r}: {runs}, {self.seeds:,} seeds>"

    @property
    def heading(self) -> str:
        return self.title or listing(list(dict.fromkeys(one.name for one in (self.world, *self.worlds))), most=3)

    def variants(self) -> list[Variant]:
        return expand(self.runs, self.settings, self.tables, self.own, self.named_worlds)

    @cached_property
    def named_worlds(self) -> dict[str, Any]:
        return by_word((self.world, *self.worlds))

    def worlds_of(self, variant: Variant, seed: int | None = None) -> list[Any]:
        """The problem that a variant's run with this seed begins in, and the one after each change."""
        worlds = [self._ruled(variant)]
        for change in self.changes:
            worlds.append(change.made_in(worlds[-1], variant.rules))
        if self.redraw and seed is not None:
            worlds = [redrawn(world, seed) if drawn(world) else world for world in worlds]
        return list(map(self.started, worlds))

    def _ruled(self, variant: Variant) -> Any:
        return with_rules(self.named_worlds[variant.rules.get(WORLD, "")], variant.rules)

    def started(self, world: Any) -> Any:
        return starting_in(world, self.start_in)

    def in_the_grid(self) -> list[Variant]:
        """The variants that share the first one's world, since the window shows one world at a time."""
        first, *_ = variants = self.variants()
        return [variant for variant in variants if variant.rules == first.rules]

    @cached_property
    def first_world(self) -> Any:
        """The one that the window shows."""
        return self.started(self._ruled(self.variants()[0]))

    def terms(self) -> Terms:
        """What it asks for as an assignment."""
        return read_terms(self.assignment or {}, [one.algorithm.name for one in self.variants()], self.world)

    def replace(self, **changes: Any) -> "Setup":
        return dataclasses.replace(self, **changes)

    def with_world(self, world: Any) -> "Setup":
        """With `first_world` edited. A cell that was cut off moves to the edge, and what is gone is not asked for."""
        if self.first_world is not self.world and _same(world, self.first_world):
            return self
        first = self.variants()[0]
        word = first.rules.get(WORLD, "")
        if isinstance(world, World) and isinstance(before := self.named_worlds[word], World):
            world = world.replace(**{name: getattr(before, name) for name in first.rules if name != WORLD})
        others = tuple(one for name, one in self.named_worlds.items() if name != word)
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
        keys = {"cell": cell, "first_actions": actions, "metric": metric, "also": also, "start_in": self._start(world)}
        keys |= self._without_lost_rules(by_word((world, *others)), word)
        return self.replace(world=world, worlds=others, redraw=self.redraw and drawn(world), **keys)

    def _start(self, edited: Any) -> Any:
        """A start that was moved by hand stays where it was put."""
        if self.start_in is None:
            return None
        try:
            return (
                self.start_in if edited.compile().starts.states.tolist() == [edited.space.find(self.start_in)] else None
            )
        except Error:
            return None

    def _without_lost_rules(self, worlds: dict[str, Any], old: str) -> dict[str, Any]:
        """An edited problem has no parameters any more, and an edited world may go by another word."""
        kept = {name for world in worlds.values() for name in rules_of(world)}
        lost = {name: rule for name, rule in rules_of(self.named_worlds[old]).items() if name not in kept}

        def revised(pair: re.Match[str]) -> str:
            if (name := setting_name(pair[1])) == WORLD:
                words = (word.strip() for word in pair[2].split(","))
                return f" {WORLD}=" + ",".join(next(iter(worlds)) if word == old else word for word in words)
            return "" if rule_called(name, lost) else pair[0]

        runs = tuple(re.sub(r"\s+([\w-]+)\s*=\s*((?:[^\s,]+\s*,\s*)*[^\s,]+)", revised, run) for run in self.runs)
        settings = {name: value for name, value in self.settings.items() if not rule_called(name, lost)}
        return {"runs": runs, "settings": settings, "against": "" if self.against in lost else self.against}

    def with_runs(self, runs: tuple[str, ...], settings: dict[str, Any], **keys: Any) -> "Setup":
        """The words stay. A plot that was chosen for other runs may not suit these, so it does not."""
        plot = {} if runs == self.runs else {"plot": "curves", "metric": "", "against": "", "y_range": None}
        variants = expand(runs, {}, self.tables, self.own, self.named_worlds) if self.assignment else []
        section = self.assignment if all(one.algorithm.recorded for one in variants) else None
        if section and isinstance(section.get("points"), dict):
            names, points = (one.algorithm.name for one in variants), self.terms().points
            section = section | {"points": {name: points.get(name, 1) for name in names}}
        return self.replace(runs=runs, settings=settings, assignment=section, **plot | keys)

    @property
    def asked(self) -> set[str]:
        """The names of the plots and metrics that it wants measured."""
        return {self.plot, self.metric, *self.also}

    @property
    def keeps_seeds(self) -> bool:
        return self.each_seed or self.average == "median"

    def check_world(self, world: Any) -> None:
        """Raises unless it has all that is to be measured."""
        for action in self.first_actions:
            if action not in world.actions:
                raise Error("first_actions: " + unknown("action", action, world.actions))
        if self.cell:
            with prefixed("cell"):
                world.space.find(self.cell)
        if "estimates" in self.asked and world.space.row(0) is None:
            raise Error("The plot estimates shows a row, and this problem's states have no coordinates.")

    def _check_plot(self, variants: list[Variant]) -> None:
        for name in self.also:
            if name not in METRICS | PLOTS:
                raise Error("also: " + unknown("metric or plot", name, METRICS | PLOTS))
        if "first_action" in self.asked and not self.first_actions:
            raise Error('The metric first_action needs the actions to count, like first_actions = ["left"].')
        if self.cell is None and self.asked & set(AT_CELL):
            raise Error(f"The metrics {' and '.join(AT_CELL)} need a cell, like cell = [0, 3].")
        if self.y_range and not self.y_range[0] < self.y_range[1]:
            raise Error("y_range must rise: [low, high].")
        given = {name for variant in variants for name in (*variant.settings, *variant.rules)}
        if self.against and self.against not in given:
            raise Error(f"against names {quote(self.against)}, but no run gives that setting.")


def _same(one: Any, other: Any) -> bool:
    return bool(Table.of(one) == Table.of(other) if isinstance(one, MDP) and isinstance(other, MDP) else one == other)
