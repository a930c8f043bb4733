"""Ways to explore. A file here that has an `EXPLORATION` is found by itself, and every control method can use it."""

import functools
import importlib
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from gridlab.engine.agent import Agent, actions, can
from gridlab.jit import inline
from gridlab.setting import Setting

DEFAULT = "epsilon-greedy"


@inline
def _weighted_mean(agent: Agent, s: int) -> float:
    total = 0.0
    for a in range(actions(agent)):
        total += chance_of(agent, s, a) * agent.Q[s, a] if can(agent, s, a) else 0.0
    return total


@inline
def option(agent: Agent, s: int, a: int, chance: float, term: float, setting: float) -> None:
    """Put an action on the tape, as it stands before the choice."""
    tape = agent.tape
    o = tape.options[tape.head.options % len(tape.options)]
    tape.head.options += 1
    o.step, o.first, o.action, o.value = agent.clock.step + 1, tape.head.choice, a, agent.Q[s, a]
    o.chance, o.term, o.tries, o.setting = chance, term, agent.tries[s, a] if len(agent.tries) else 0.0, setting


@inline
def prospect(agent: Agent, s: int, a: int) -> float:
    """Q(s, a) of an action that the state has. One whose start value was dropped counts as a best one."""
    return agent.V[s] if math.isnan(agent.Q[s, a]) else agent.Q[s, a]


@inline
def _note_chances(agent: Agent, s: int) -> None:
    for a in range(actions(agent)):
        if can(agent, s, a):
            option(agent, s, a, chance_of(agent, s, a), 0.0, 0.0)


@inline
def _nothing(agent: Agent) -> None:
    pass


@dataclass(frozen=True)
class Exploration:
    """Its functions are `inline`, and find its settings in `agent.exploring`."""

    name: str
    settings: tuple[Setting, ...]
    explore: Callable[[Agent, int], int]
    """Chooses an action in a state."""
    chance_of: Callable[[Agent, int, int], float]
    """How likely it is to choose that action there."""
    mean_q: Callable[[Agent, int], float] = _weighted_mean
    """Σ π(a | s)·Q(s, a), where it knows a quicker way."""
    after_episode: Callable[[Agent], None] = _nothing
    note_options: Callable[[Agent, int], None] = _note_chances
    """Calls `option` for each of a state's actions, so that Explain can show what the choice went by."""
    counts: bool = False
    """Whether it reads `agent.tries`."""

    @property
    def hooks(self) -> tuple[tuple[Callable, Callable], ...]:
        called = explore, chance_of, mean_q, after_episode, note_options
        return tuple((hook, vars(self)[hook.__name__]) for hook in called)


# Kernels call these five, and get those of the way that is chosen. One that follows a given policy reaches none.


@inline
def explore(agent: Agent, s: int) -> int:
    return 0


@inline
def chance_of(agent: Agent, s: int, a: int) -> float:
    return 0.0


@inline
def mean_q(agent: Agent, s: int) -> float:
    return 0.0


@inline
def after_episode(agent: Agent) -> None:
    pass


@inline
def note_options(agent: Agent, s: int) -> None:
    pass


@functools.cache
def explorations() -> dict[str, Exploration]:
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = (module.EXPLORATION for module in modules)
    return {one.name: one for one in sorted(found, key=lambda one: one.name != DEFAULT)}


def exploration_settings() -> tuple[Setting, ...]:
    """The choice among the ways, and the settings of each, which apply only while it is chosen."""
    ways = explorations()
    choice = Setting[str]("exploration", "Explore by", "How it tries other actions.", DEFAULT, words=tuple(ways))
    return choice, *(one.but(when=(choice.name, way.name)) for way in ways.values() for one in way.settings)
