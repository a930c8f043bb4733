"""A step in its set-up: the world and the runs that it shows, and whether what it waits for can happen there."""

import math
from collections.abc import Mapping
from typing import Any

from gridlab.errors import Error, listing, prefixed, quote, unknown
from gridlab.experiments.named_tables import check_names_no_file
from gridlab.experiments.steps import MOST_STEPS, PAINTS, Step
from gridlab.experiments.written_worlds import world_of
from gridlab.mdp.model import DISCOUNT
from gridlab.numbers import read_number
from gridlab.problems.grid.world import World
from gridlab.problems.table import Table

MOST_SIDE_BY_SIDE = 4
_RULES = {"grid": ("gamma", "slip", "step_reward", "bump_reward"), "diagram": ("gamma",)}


def rules_among(world: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are rules of this world. The others are settings."""
    return {name: value for name, value in changes.items() if name in _RULES.get(world.view, ())}


def ruled(world: Any, rules: Mapping[str, Any]) -> Any:
    for name in rules.keys() - rules_among(world, rules):
        raise Error(unknown("rule of this world", name, _RULES.get(world.view, ())))
    if not rules:
        return world
    return (
        world.replace(**rules)
        if isinstance(world, World)
        else Table.of(world).replace(gamma=DISCOUNT.check(rules["gamma"]))
    )


def asked_world(world: Any, step: Step) -> Any:
    """As it is once the step's deed is done."""
    return world.paint(step.paint, PAINTS[step.brush]) if step.paint else ruled(world, rules_among(world, step.set))


def scene_of(setup: Any, step: Step) -> Any:
    """A set-up without steps. No step depends on another, so a lesson can be entered anywhere."""
    runs, settings = step.runs or setup.runs, setup.settings if step.settings is None else step.settings
    check_names_no_file(step.runs, step.settings, setup.tables)
    bare = setup.replace(lesson=(), text="", try_this="", question="", answer="", assignment=None, show="run")
    if step.world is not None:
        bare = type(setup)(world_of(step.world, "[step.world]"), runs, settings, title=setup.title, tables=setup.tables)
    scene = bare.with_runs(runs, settings)
    cell = scene.cell if step.cell is None else step.cell
    world = ruled(scene.world, step.rules)
    return scene.replace(world=world, view=step.view or setup.view, unit=step.unit or setup.unit, cell=cell, show="run")


def experiment_of(scene: Any, step: Step) -> Any:
    keys = {key.lower(): value for key, value in (step.experiment or {}).items()}
    runs = keys.get("runs", ())
    check_names_no_file([runs] if isinstance(runs, str) else runs, keys.get("settings"), scene.tables)
    return scene.replace(**keys)


def checked_steps(setup: Any) -> tuple[Step, ...]:
    tables = setup.lesson
    if not isinstance(tables, list | tuple):
        raise Error("Each step of a lesson is a section [[step]], with two brackets.")
    if len(tables) > MOST_STEPS:
        raise Error(f"A lesson has at most {MOST_STEPS} steps, and this one has {len(tables):,}.")
    steps = []
    for place, table in enumerate(tables, 1):
        with prefixed(f"Step {place}:"):
            steps.append(Step.of(table))
            _check(steps[-1], scene_of(setup, steps[-1]))
    return tuple(steps)


def _check(step: Step, scene: Any) -> None:
    world, algorithms = scene.world, [variant.algorithm for variant in scene.variants()]
    if len(algorithms) > MOST_SIDE_BY_SIDE:
        raise Error(f"It shows {len(algorithms)} runs, and {MOST_SIDE_BY_SIDE} fit side by side. Give it fewer runs.")
    if step.experiment is not None:
        experiment_of(scene, step)
    layer = world.space.read_layer(step.layer)
    if step.layer and step.cell is not None and world.space.find(step.cell) // world.space.layer_size != layer:
        raise Error("Its cell lies in another layer than the one that it shows. Leave out the key layer.")
    if step.brush and not isinstance(world, World):
        raise Error("This world has no grid to paint.")
    named = (cell for cell in (step.paint, step.arrive, *step.select) if cell is not None)
    states = list(map(world.space.find, named))
    if step.select and step.cell is not None and world.space.find(step.cell) in states:
        raise Error("What is to be selected is selected from the start.")
    if (step.drive or step.arrive is not None) and not any(algorithm.steerable for algorithm in algorithms):
        raise Error("To drive, it needs an algorithm that learns from moves, such as mc or q-learning.")
    if step.arrive is not None and not world.compile().terminal[states[0]]:
        raise Error(f"arrive must name a terminal, and {world.space.label(states[0])} is none.")
    rules = rules_among(world, step.set)
    asked = asked_world(world, step)
    if asked == world if step.paint else rules and all(getattr(world, name) == rules[name] for name in rules):
        raise Error("The world is already as the step asks for it.")
    for name in step.set.keys() - rules.keys():
        for algorithm in algorithms:
            algorithm.setting(name).but(table=None, read=None).check(step.set[name])
    for answer in step.wrong:
        _check_wrong(answer, step, world)


def _check_wrong(answer: str, step: Step, world: Any) -> None:
    places = [str(place) for place in range(1, len(step.choices) + 1)]
    if step.select:
        world.space.find_text(answer)
    elif step.choices and answer not in places:
        raise Error(f"wrong names a choice by its place, {listing(places)}, not by {quote(answer)}.")
    elif math.isnan(read_number(answer).value):
        raise Error(f'wrong names a number in quotes, like "0.9", not {quote(answer)}.')
