"""A change of the world in the course of a run, from words like "move=1000 3,8=# slip=0.1"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridlab.engine.process import Moment
from gridlab.engine.settings import MOST
from gridlab.errors import Error, prefixed, quote, unknown
from gridlab.experiments.world_rules import WORLD, built_in_name, rule_called, rules_of, with_rules, word_for
from gridlab.experiments.written_worlds import keys_of, world_of
from gridlab.formats.sources import load
from gridlab.problems.grid.world import World
from gridlab.setting import Setting, setting_name, written

MOST_CHANGES = 100
_UNITS = {"move": "step", "backup": "step", "episode": "iteration", "sweep": "iteration"}
_CELL = re.compile(r"\(?(\d{1,9}), ?(\d{1,9})\)?")
_LIKE = 'like "move=1000 3,8=#" or "episode=50 slip=0.2"'


@dataclass(frozen=True)
class Change:
    """After `count` moves or episodes, `world` takes over if there is one. Then rules are set and cells painted."""

    unit: str
    count: int
    world: Any
    rules: dict[str, str]
    cells: dict[tuple[int, int], str]

    @classmethod
    def of(cls, given: Any) -> "Change":
        """From words, or from the same as a dict, whose `world` may be any problem."""
        if isinstance(given, Change):
            return given
        moments, world, rules, cells = [], None, {}, {}
        for key, value in _pairs(given):
            name = ",".join(map(str, key)) if isinstance(key, tuple) else setting_name(key)
            if name in _UNITS:
                moments.append((name, Setting(name, "", "", 0, int, 1, MOST).check(value)))
            elif name == WORLD:
                world = load(world_of(value) if isinstance(value, str | dict) else value)
            elif cell := _CELL.fullmatch(name):
                cells[int(cell[1]), int(cell[2])] = str(value)
            else:
                rules[name] = written(value)
        if len(moments) != 1 or not (rules or cells or world is not None):
            raise Error(f"A change says once when it comes, and then what changes, {_LIKE}. {quote(given)} does not.")
        return cls(*moments[0], world, rules, cells)

    @property
    def moment(self) -> Moment:
        return Moment(**{_UNITS[self.unit]: self.count})

    @property
    def when(self) -> str:
        return f"{self.unit} {self.count:,}"

    def __str__(self) -> str:
        world = {} if self.world is None else {WORLD: word_for(self.world)}
        return " ".join(f"{key}={value}" for key, value in (self._keys() | world).items())

    def as_data(self) -> str | dict[str, Any]:
        """For a file: its words, if they say all."""
        if self.world is None or built_in_name(self.world) == word_for(self.world):
            return str(self)
        return self._keys() | {WORLD: keys_of(self.world)}

    def _keys(self) -> dict[str, Any]:
        cells = {f"{row},{column}": tile for (row, column), tile in self.cells.items()}
        return {self.unit: self.count, **self.rules, **cells}

    def made_in(self, before: Any, swept: Mapping[str, Any]) -> Any:
        """The rules that a variant gives, `swept`, hold in a world that takes over too."""
        with prefixed(f"The change after {self.when}:"):
            world = before if self.world is None else with_rules(self.world, swept)
            known, rules = rules_of(world), {}
            for name, value in self.rules.items():
                if (rule := rule_called(name, known)) is None:
                    raise Error(unknown("rule", name, known) if known else f"This world has no rule {quote(name)}.")
                rules[rule.name] = rule.check(value)
            world = with_rules(world, rules)
            for cell, tile in self.cells.items():
                if not isinstance(world, World):
                    raise Error("This world has no grid to paint.")
                world = world.paint(cell, tile)
            if (world.shape, world.space.items, world.actions) != (before.shape, before.space.items, before.actions):
                raise Error("The world must keep its size, its actions, its keys and its coins.")
        return world


def _pairs(given: Any) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    words = re.sub(r"\s*([=,])\s*", r"\1", given).split() if isinstance(given, str) else [""]
    if not all("=" in word for word in words):
        raise Error(f"A change reads {_LIKE}, not {quote(given)}.")
    return [word.partition("=")[::2] for word in words]


def checked_changes(given: Any) -> tuple[Change, ...]:
    """In the order in which they come."""
    listed = given if isinstance(given, list | tuple) else [given]
    if len(listed) > MOST_CHANGES:
        raise Error(f"A set-up has at most {MOST_CHANGES} changes, and this one has {len(listed):,}.")
    changes: Sequence[Change] = [Change.of(one) for one in listed]
    if len({_UNITS[change.unit] for change in changes}) > 1:
        raise Error("Time all changes by moves, or all by episodes, so that every seed meets them in the same order.")
    return tuple(sorted(changes, key=lambda change: change.count))
