"""Any world or MDP as a Gymnasium environment. It samples the MDP, and knows no rule of movement."""

import dataclasses
import itertools
import numbers
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, cast

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.model import ENDED, MDP
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.world import World
from gridlab.problems.gym.frames import Frames
from gridlab.problems.gym_import import NEEDS_GYMNASIUM

try:
    import gymnasium
except ImportError:
    raise Error(NEEDS_GYMNASIUM) from None

Row = dict[int, list[tuple[float, int, float, bool]]]

_MOST_STATES_IN_A_DICT = 10_000


def to_gym(world: World | MDP, render_mode: str | None = None, max_episode_steps: int | None = None) -> "GridLabEnv":
    """A registered environment without wrappers. `gymnasium.make(env.spec.id)` makes more of it."""
    if not isinstance(world, World | MDP):
        raise Error(f"Expected a world, such as gridlab.load gives, not {quote(world)}.")
    limit = max_episode_steps
    if limit is not None and not (isinstance(limit, numbers.Integral) and limit >= 1):
        raise Error(f"max_episode_steps must be a whole number from 1, not {quote(limit)}.")
    env = GridLabEnv(world, render_mode)
    env.max_episode_steps = limit = limit and int(limit)
    env.spec = dataclasses.replace(_registered(world, limit), kwargs={"world": world, "render_mode": render_mode})
    return env


def _registered(world: World | MDP, limit: int | None) -> gymnasium.envs.registration.EnvSpec:
    """Worlds of one name get numbered names, since a second version would mark the first as out of date."""
    name = "-".join(re.findall("[a-z0-9]+", re.sub(r"-v\d+", "", world.name.lower()))) or "world"
    ids = (f"gridlab/{name}{f'-{number}' if number > 1 else ''}-v0" for number in itertools.count(1))
    while True:
        id = next(ids)
        if id not in gymnasium.registry:
            gymnasium.register(id, f"{__name__}:GridLabEnv", max_episode_steps=limit, kwargs={"world": world})
        spec = gymnasium.registry[id]
        if (spec.kwargs.get("world"), spec.max_episode_steps) == (world, limit):
            return spec


class GridLabEnv(gymnasium.Env):
    """An observation is the state, row × columns + column. An action is its place in the world's actions."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: World | MDP, render_mode: str | None = None) -> None:
        self.world = world
        self.mdp = compile_world(world) if isinstance(world, World) else world
        if not len(self.mdp.dynamics.starts):
            raise Error(f"{quote(world.name)} has no cell where an episode can start.")
        if not isinstance(world, World):
            self.metadata = {"render_modes": []}
            if render_mode is not None:
                raise Error(f"{quote(world.name)} has no grid to render.")
        if render_mode not in (None, "rgb_array"):
            raise Error(unknown("render_mode", render_mode, ["rgb_array"]))
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Discrete(self.mdp.states)
        self.action_space = gymnasium.spaces.Discrete(len(self.mdp.actions))
        self.max_episode_steps: int | None = None
        self.s: int | None = None
        self._steps = 0

    @cached_property
    def P(self) -> Mapping[int, Row]:
        """`P[state][action]` lists (probability, next state, mean reward, terminated), as in FrozenLake."""
        table = _Table(self.mdp)
        return dict(table) if len(table) <= _MOST_STATES_IN_A_DICT else table

    @cached_property
    def initial_state_distrib(self) -> np.ndarray:
        starts = self.mdp.dynamics.starts
        return np.bincount(starts, minlength=self.mdp.states) / len(starts)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s, self._steps = self._draw_start(), 0
        return self.s, {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, d = self._state(), self.mdp.dynamics
        if action not in range(len(d.slot)):
            raise Error(f"An action is a whole number from 0 to {len(d.slot) - 1}, not {quote(action)}.")
        outcome = d.slot[int(action), self._draw(d.chance[d.mix[state], int(action)].tolist())]
        reward = float(d.reward[state, outcome])
        if len(d.noise):
            reward += self.np_random.normal(0, d.noise[state, outcome])
        ahead, terminated = _arrival(self.mdp, state, outcome)
        self.s = self._draw_start() if ahead == self.mdp.restart else ahead
        self._steps += 1
        truncated = self.max_episode_steps is not None and self._steps >= self.max_episode_steps
        return self.s, reward, terminated, truncated, {}

    def render(self) -> Any:
        return self._frames.with_agent(*self.mdp.cell(self._state())) if self.render_mode else None

    @cached_property
    def _frames(self) -> Frames:
        return Frames(cast(World, self.world))

    def _state(self) -> int:
        if self.s is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self.s

    def _draw(self, chances: list[float]) -> int:
        """Several times faster than `Generator.choice`, which would be most of a step's cost."""
        bounds = list(itertools.accumulate(chances))
        point = self.np_random.random() * bounds[-1]
        return sum(bound <= point for bound in bounds[:-1])

    def _draw_start(self) -> int:
        starts = self.mdp.dynamics.starts
        return int(starts[self.np_random.integers(len(starts))])


def _arrival(mdp: MDP, state: int, outcome: int) -> tuple[int, bool]:
    """The next observation and whether it ends the episode. Gymnasium has no state for the end itself."""
    ahead = int(mdp.dynamics.next[state, outcome])
    if ahead == mdp.end:
        return state if mdp.landing is None else int(mdp.landing[state, outcome]), True
    return ahead, bool(mdp.dynamics.status[ahead] == ENDED)


class _Table(Mapping[int, Row]):
    """`P`, a row at a time: as dicts and tuples, a million states would take gigabytes."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp

    def __len__(self) -> int:
        return self._mdp.states

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __getitem__(self, state: int) -> Row:
        if not (isinstance(state, numbers.Integral) and 0 <= state < len(self)):
            raise KeyError(state)
        return {action: self._outcomes(int(state), action) for action in range(len(self._mdp.actions))}

    def _outcomes(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        mdp, d = self._mdp, self._mdp.dynamics
        merged: dict[tuple[int, float, bool], float] = defaultdict(float)
        for outcome, chance in zip(d.slot[action].tolist(), d.chance[d.mix[state], action].tolist(), strict=True):
            ahead, terminated = _arrival(mdp, state, outcome)
            arrivals = d.starts.tolist() if ahead == mdp.restart else [ahead]
            for arrival in arrivals:
                merged[arrival, float(d.reward[state, outcome]), terminated] += chance / len(arrivals)
        return [(chance, *rest) for rest, chance in merged.items() if chance]
