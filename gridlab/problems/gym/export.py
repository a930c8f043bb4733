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
from gridlab.mdp.model import MDP, Problem
from gridlab.mdp.sampling import Guide, draw_move, draw_start, from_generator
from gridlab.problems.grid.world import World
from gridlab.problems.gym.check import NEEDS_GYMNASIUM
from gridlab.problems.gym.frames import Frames

try:
    import gymnasium
except ImportError:
    raise Error(NEEDS_GYMNASIUM) from None

Row = dict[int, list[tuple[float, int, float, bool]]]

_MOST_STATES_IN_A_DICT = 10_000
_draw_move, _draw_start = from_generator(draw_move), from_generator(draw_start)


def to_gym(world: Problem, render_mode: str | None = None, max_episode_steps: int | None = None) -> "GridLabEnv":
    """A registered environment without wrappers. `gymnasium.make(env.spec.id)` makes more of it."""
    if not isinstance(world, Problem):
        raise Error(f"Expected a world, such as gridlab.load gives, not {quote(world)}.")
    limit = max_episode_steps
    if limit is not None and not (isinstance(limit, numbers.Integral) and limit >= 1):
        raise Error(f"max_episode_steps must be a whole number from 1, not {quote(limit)}.")
    env = GridLabEnv(world, render_mode)
    env.max_episode_steps = limit = limit and int(limit)
    env.spec = dataclasses.replace(_registered(world, limit), kwargs={"world": world, "render_mode": render_mode})
    return env


def _registered(world: Problem, limit: int | None) -> gymnasium.envs.registration.EnvSpec:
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
    """An observation is the state, layer × cells + row × columns + column. An action is its place in `actions`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: Problem, render_mode: str | None = None) -> None:
        self.world = world
        self.mdp = world.compile()
        if not len(self.mdp.starts.states):
            raise Error(f"{quote(world.name)} has no {self.mdp.space.noun} where an episode can start.")
        if not isinstance(world, World):
            self.metadata = {"render_modes": []}
            if render_mode is not None:
                raise Error(f"{quote(world.name)} has no grid to render.")
        if render_mode not in (None, "rgb_array"):
            raise Error(unknown("render_mode", render_mode, ["rgb_array"]))
        self.render_mode, self._guide = render_mode, Guide.of_outcomes(self.mdp.dynamics)
        self.observation_space = gymnasium.spaces.Discrete(self.mdp.states)
        self.action_space = gymnasium.spaces.Discrete(len(self.mdp.actions))
        self.max_episode_steps: int | None = None
        self.s: int | None = None
        self._steps, self._masked = 0, not self.mdp.available[self.mdp.live].all()

    @cached_property
    def P(self) -> Mapping[int, Row]:
        """`P[state][action]` lists (probability, next state, mean reward, terminated), as in FrozenLake."""
        table = _Table(self.mdp)
        return dict(table) if len(table) <= _MOST_STATES_IN_A_DICT else table

    @cached_property
    def initial_state_distrib(self) -> np.ndarray:
        chances = self.mdp.start * self.mdp.live
        return chances / chances.sum()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s, self._steps = int(_draw_start(self.mdp.starts, self.np_random)), 0
        return self.s, self._info()

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, mdp = self._state(), self.mdp
        if action not in range(len(mdp.actions)):
            raise Error(f"An action is a whole number from 0 to {len(mdp.actions) - 1}, not {quote(action)}.")
        if not mdp.live[state]:
            return state, 0.0, True, False, {}
        if not mdp.available[state, int(action)]:
            action = mdp.available[state].argmax()  # Gymnasium allows every action, and this changes no optimal value
        outcome, reward, ahead = _draw_move(mdp.dynamics, self._guide, state, int(action), self.np_random)
        self.s, terminated = _arrival(mdp, state, outcome, int(ahead))
        self._steps += 1
        truncated = self.max_episode_steps is not None and self._steps >= self.max_episode_steps
        return self.s, float(reward), terminated, truncated, self._info()

    def _info(self) -> dict[str, Any]:
        """Where states differ in their actions, a mask as Taxi gives one."""
        return {"action_mask": self.mdp.available[self._state()].astype(np.int8)} if self._masked else {}

    def render(self) -> Any:
        return self._frames.with_agent(self._state()) if self.render_mode else None

    @cached_property
    def _frames(self) -> Frames:
        return Frames(cast(World, self.world))

    def _state(self) -> int:
        if self.s is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self.s


def _arrival(mdp: MDP, state: int, outcome: int, ahead: int) -> tuple[int, bool]:
    """The next observation and whether it ends the episode. Gymnasium has no state for the end itself."""
    if ahead == mdp.end:
        return int(mdp.landed(state, outcome)), True
    return ahead, not mdp.live[ahead]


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
        rows = {action: self._outcomes(int(state), action) for action in range(len(self._mdp.actions))}
        if not any(rows.values()):  # a terminal, as FrozenLake has them
            return {action: [(1.0, int(state), 0.0, True)] for action in rows}
        return {action: outcomes for action, outcomes in rows.items() if outcomes}

    def _outcomes(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        merged: dict[tuple[int, float, bool], float] = defaultdict(float)
        for chance, ahead, reward, outcome in self._mdp.branches(state, action):
            arrival, terminated = _arrival(self._mdp, state, outcome, ahead)
            merged[arrival, reward, terminated] += chance
        return [(chance, *rest) for rest, chance in merged.items()]
