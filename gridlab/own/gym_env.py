"""`env` as Gymnasium and the old Gym have it: states and actions are numbers, and walls are states that go nowhere."""

import functools
import random
import types
from typing import Any

import numpy as np

from gridlab.errors import Error, quote
from gridlab.own.env import Face, Stage


class Discrete:
    shape, start, dtype = (), 0, np.dtype(np.int64)

    def __init__(self, n: int, seed: Any = 0) -> None:
        self.n, self._random = n, random.Random(f"space {seed}")

    def sample(self, mask: Any = None) -> int:
        return self._random.randrange(self.n) if mask is None else self._random.choice(np.flatnonzero(mask).tolist())

    def seed(self, seed: Any = None) -> None:
        """The run's own seed decides."""

    def contains(self, number: Any) -> bool:
        return number in range(self.n)

    __contains__ = contains

    def __repr__(self) -> str:
        return f"Discrete({self.n})"


class GymnasiumEnv(Face):
    _GUIDE = ("P", "nS", "nA", "observation_space", "action_space", "unwrapped", "gamma", "reset()", "step(a)")

    def __init__(self, stage: Stage) -> None:
        mdp, scene = stage.mdp, stage.scene
        self.nS, self.nA = mdp.states + stage.has_end, len(mdp.actions)
        super().__init__(stage, {state: state for state in range(self.nS)}, list(range(self.nA)))
        self.observation_space, self.action_space = Discrete(self.nS), Discrete(self.nA, scene.seed)
        self.unwrapped = self.env = self
        self._mask = np.ones(self.nA, np.int8)  # as Taxi gives one
        rows, columns = mdp.space.sides
        self.nrow, self.ncol = self.shape = rows * mdp.space.layers, columns  # each layer below the last
        self.np_random = np.random.default_rng([scene.seed, 1])
        self.spec = types.SimpleNamespace(id=mdp.name, max_episode_steps=scene.max_episode_steps)

    @functools.cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        over, outcomes, repeats = self._stage.over, self._stage.outcomes, self._stage.scene.repeats
        return {
            s: {a: [(p, ahead, r, over[ahead]) for p, ahead, r in outcomes(s, a, repeats)] for a in self._names}
            for s in self._keys
        }

    @property
    def s(self) -> int:
        return self._stage.state

    @s.setter
    def s(self, state: int) -> None:
        raise Error("env.s cannot be set, since the world says where episodes begin. Take the state from env.reset().")

    def reset(self, seed: Any = None, options: Any = None) -> Any:
        return self._stage.reset(), {"prob": 1, "action_mask": self._mask}

    def step(self, action: Any) -> Any:
        try:
            number = self._actions[action.item() if isinstance(action, np.ndarray) else action]
        except (KeyError, TypeError, ValueError):
            raise Error(f"{quote(action)} is no action. They are the numbers from 0 to {self.nA - 1}.") from None
        return *self._stage.step(number), {"action_mask": self._mask}

    def render(self, *how: Any, **named: Any) -> None:
        pass

    close = seed = render

    def __repr__(self) -> str:
        return f"<env: {self.nS:,} states, {self.nA} actions, gamma {self.gamma:g}>"


class OldGymEnv(GymnasiumEnv):
    def reset(self, seed: Any = None, options: Any = None) -> Any:
        return self._stage.reset()

    def step(self, action: Any) -> Any:
        ahead, reward, terminated, truncated, _ = super().step(action)
        return ahead, reward, terminated or truncated, {"TimeLimit.truncated": True} if truncated else {}
