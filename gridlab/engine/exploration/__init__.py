"""Ways to explore. A file here that has an `EXPLORATION` is found by itself, and every control method can use it."""

import functools
import importlib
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
    counts: bool = False
    """Whether it reads `agent.tries`."""

    @property
    def hooks(self) -> tuple[tuple[Callable, Callable], ...]:
        return tuple((hook, vars(self)[hook.__name__]) for hook in (explore, chance_of, mean_q, after_episode))


# Kernels call these four, and get those of the way that is chosen. One that follows a given policy reaches none.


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


@functools.cache
def explorations() -> dict[str, Exploration]:
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = (module.EXPLORATION for module in modules)
    return {one.name: one for one in sorted(found, key=lambda one: one.name != DEFAULT)}


def exploration_settings() -> tuple[Setting, ...]:
    """Those of every way and, once there are several, the choice among them."""
    ways = explorations()
    choice = Setting[str]("exploration", "Exploration", "How it tries other actions.", DEFAULT, words=tuple(ways))
    own = {setting.name: setting for way in ways.values() for setting in way.settings}
    return (*[choice] * (len(ways) > 1), *own.values())
