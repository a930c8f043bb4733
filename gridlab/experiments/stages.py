"""The worlds that an experiment's variants meet, each made and solved once."""

import functools
from collections.abc import Callable
from typing import Any

from gridlab.engine.settings import GAMMA
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.experiments.setup import Setup
from gridlab.experiments.variants import Variant
from gridlab.mdp.model import MDP
from gridlab.problems.grid.world import World
from gridlab.runs.changing import Schedule

MOST_WORLDS = 500
MOST_BYTES = 2**31
_BYTES_AN_ACTION, _BYTES_AN_OUTCOME = 64, 32


class Stages:
    """For each variant, its first world and the one after each change. Making it solves nothing."""

    def __init__(self, setup: Setup, variants: list[Variant]) -> None:
        self._setup = setup
        firsts = {_key(variant): variant for variant in variants}
        count = len(firsts) * (1 + len(setup.changes))
        if count > MOST_WORLDS:
            raise Error(f"The rules and changes make {count:,} worlds, and the limit is {MOST_WORLDS}.")
        self._worlds: dict[Any, list[Any]] = {}
        size = 0
        for key, variant in firsts.items():
            self._worlds[key] = worlds = setup.worlds_of(variant)
            setup.check_world(worlds[0])
            size += sum(map(_bytes, worlds)) if count > 1 else 0
            if size > MOST_BYTES:
                raise Error(f"These {count:,} worlds would take more than the limit of 2 GiB. Compare fewer at once.")

    def first_world(self, variant: Variant) -> Any:
        return self._worlds[_key(variant)][0]

    def tasks(self, check: Callable[[], None]) -> Callable[[Variant, int | None], list[Task]]:
        """What gives a variant's tasks: those that all seeds share, or those that are drawn for one."""
        variants: dict[Any, Variant] = {}

        def made(key: Any, seed: int | None, gamma: float | None) -> list[Task]:
            worlds = self._worlds[key] if seed is None else self._setup.worlds_of(variants[key], seed)
            return (
                [Task(world, check=check) for world in worlds]
                if gamma is None
                else [task.discounted(gamma) for task in (shared if seed is None else drawn)(key, seed, None)]
            )

        shared, drawn = functools.cache(made), functools.lru_cache(4 * len(self._worlds))(made)

        def tasks_of(variant: Variant, seed: int | None) -> list[Task]:
            variants[key := _key(variant)] = variant
            return (shared if seed is None else drawn)(key, seed, variant.settings.get(GAMMA.name))

        return tasks_of


def schedule_among(setup: Setup, tasks: list[Task]) -> Schedule | None:
    """Of tasks that are made already."""
    moments = tuple(change.moment for change in setup.changes)
    return Schedule(moments, lambda task, changes: tasks[changes]) if moments else None


def schedule_by_hand(setup: Setup, variant: Variant, seed: int | None = None) -> Schedule | None:
    """For a run that a person can edit. The changes are made in a grid as it is painted by then."""

    def after(task: Task, changes: int) -> Task:
        world = task.problem
        if not isinstance(world, World):
            return Task(setup.worlds_of(variant, seed)[changes], check=task.check)
        for change in setup.changes[:changes]:
            world = change.made_in(world, variant.rules)
        return Task(setup.started(world), check=task.check)

    return Schedule(tuple(change.moment for change in setup.changes), after) if setup.changes else None


def _key(variant: Variant) -> Any:
    return frozenset(variant.rules.items())


def _bytes(world: Any) -> int:
    """About, once it is compiled and solved."""
    outcomes = world.size() if isinstance(world, MDP) else 0
    return _BYTES_AN_ACTION * world.space.size * len(world.actions) + _BYTES_AN_OUTCOME * outcomes
