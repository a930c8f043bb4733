"""The rules of a world that an experiment can vary, and the other ways in which it makes one world from another."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gridlab.algorithms import catalogue
from gridlab.errors import Error, prefixed
from gridlab.formats.sources import by_name
from gridlab.formats.world_file import built_in_names
from gridlab.mdp.dynamics import Starts
from gridlab.problems import built_in_problems
from gridlab.problems.grid.world import World
from gridlab.setting import Setting

WORLD = "world"
"""The rule that says which of several worlds is meant."""
_PREFIX = "world_"
GRID_RULES = (
    Setting("slip", "Slip", "The chance that a move goes sideways.", 0.0, float, 0, 1),
    Setting("step_reward", "Step reward", "What every cell pays that has no reward of its own.", 0.0, float),
    Setting("bump_reward", "Bump reward", "What a move into a wall pays.", None, float),
)


def rules_of(world: Any) -> dict[str, Setting]:
    """A grid's rules or a built-in problem's parameters."""
    rules = GRID_RULES if isinstance(world, World) else parameters_of(world)
    return {(name := rule_name(rule.name)): rule.but(name=name) for rule in rules}


def parameters_of(world: Any) -> tuple[Setting, ...]:
    built_in = built_in_problems().get(world.origin.partition(" ")[0])
    return built_in.parameters if built_in else ()


def rule_name(name: str) -> str:
    """One that is also an algorithm's word, like alpha, becomes world_alpha."""
    return _PREFIX * (name in _settings()) + name


@functools.cache
def _settings() -> set[str]:
    return {setting.name for algorithm in catalogue().values() for setting in algorithm.settings}


def rule_called(name: str, rules: Mapping[str, Setting]) -> Setting | None:
    """Any rule may be written with world_ before it."""
    return rules.get(name) or rules.get(name.removeprefix(_PREFIX))


def values_of(world: Any) -> dict[str, Any]:
    """What its rules are now."""
    given = (
        vars(world)
        if isinstance(world, World)
        else dict(word.split("=") for word in world.origin.split()[1:] if "=" in word)
    )
    values = {name: given.get(name.removeprefix(_PREFIX), rule.default) for name, rule in rules_of(world).items()}
    return {name: rules_of(world)[name].check(it) if isinstance(it, str) else it for name, it in values.items()}


def with_rules(world: Any, rules: Mapping[str, Any]) -> Any:
    """Those that it lacks are passed over."""
    own = {name.removeprefix(_PREFIX): rules[name] for name in rules_of(world) if name in rules} if rules else {}
    if not own:
        return world
    return world.replace(**own) if isinstance(world, World) else by_name(world.origin, own)


def starting_in(world: Any, place: Any) -> Any:
    """The same world with only this start, if one is given."""
    if place is None:
        return world
    with prefixed("start_in"):
        state = world.space.find(place)
    mdp = world.compile()
    if not mdp.deciding[state] or state >= world.space.layer_size:
        raise Error(f"No episode can start in {world.space.label(state)}.")
    if not isinstance(world, World):
        dynamics = mdp.dynamics._replace(starts=Starts.of(np.array([state])))
        return dataclasses.replace(mdp, dynamics=dynamics, given_start=None, origin="")
    for name, tile in world.tiles.items():
        if tile.start:
            world = world.paint(world.cells == world.names.index(name), dataclasses.replace(tile, start=False))
    cell = world.space.coordinates(state)
    return world.paint(cell, dataclasses.replace(world.tile_at(*cell), start=True))


def built_in_name(world: Any) -> str:
    """What `gridlab.load` finds it by, or ''."""
    return world.origin or next((name for name, grid in _grids().items() if grid == world), "")


@functools.cache
def _grids() -> dict[str, Any]:
    return {name: by_name(name) for name in built_in_names()}


def word_for(world: Any) -> str:
    """One that can stand in a run."""
    return re.sub(r"[^\w.-]+", "-", (built_in_name(world) or world.name).lower()).strip("-") or WORLD


def by_word(worlds: Sequence[Any]) -> dict[str, Any]:
    """Each under a word that no other has. A world alone needs none."""
    named: dict[str, Any] = {}
    for world in worlds:
        first = word_for(world) if len(worlds) > 1 else ""
        words: Iterable[str] = itertools.chain([first], (f"{first}-{n}" for n in itertools.count(2)))
        named[next(word for word in words if word not in named)] = world
    return named
