"""`env`, the world as a student's function sees it. It lives in the child process, and only reads the MDP."""

import functools
import math
import random
from array import array
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.dynamics import Starts, at_origin
from gridlab.mdp.model import MDP
from gridlab.mdp.sampling import draw_move, draw_start, from_generator

Cell = tuple[int, int]
END = (-1, -1)
"""The terminal of a problem whose episodes can end in no particular state."""
PATIENCE = 1_000_000
_draw_move, _draw_start = from_generator(draw_move), from_generator(draw_start)


class Scene(NamedTuple):
    """All that an `env` is made from."""

    mdp: MDP
    policy: np.ndarray
    starts: Starts
    max_episode_steps: int
    seed: int
    can_end: np.ndarray
    """A mask of the states where an episode is given `PATIENCE` moves before it is cut."""


def terminal_values(mdp: MDP) -> np.ndarray:
    """By state, what the last move out of a terminal pays. It is 0 unless the world pays on leaving."""
    return np.where(mdp.exits, mdp.dynamics.reward[mdp.dynamics.first[:-1]], 0.0)


class Diary:
    """What the episode in progress has earned and, if asked for, every move."""

    def __init__(self, keeps_moves: bool) -> None:
        self.earned, self.length, self.discount = math.nan, math.nan, 1.0
        self.moves = array("d") if keeps_moves else None
        """State, action, next state, terminated, truncated and reward, one move after another."""


class Env:
    """A terminal is worth 0 here, so what an exit pays is part of the reward of the move before."""

    def __init__(self, scene: Scene, diary: Diary) -> None:
        mdp = scene.mdp
        self._scene, self._mdp, self._diary = scene, mdp, diary
        self._index = {mdp.space.coordinates(state): state for state in np.flatnonzero(mdp.present).tolist()}
        if (mdp.dynamics.next[at_origin(mdp.dynamics, mdp.deciding)] == mdp.end).any():
            self._index[END] = mdp.end
        self._cells = {state: cell for cell, state in self._index.items()}
        self._over = [*(~mdp.deciding).tolist(), True]
        self._last_pay = np.append(terminal_values(mdp), 0)
        self._actions = {name: place for place, name in enumerate(mdp.actions)}
        self._outcomes = functools.lru_cache(2**17)(self._read_outcomes)
        self._random = random.Random(f"env {scene.seed}")  # apart from the stream that the student draws from
        self._state, self._age, self._patient = 0, 0, True
        self._halted = "Call env.reset() before the first env.step()."
        self.states, self.actions, self.gamma = list(self._index), list(mdp.actions), mdp.gamma

    def is_terminal(self, s: Cell) -> bool:
        return self._over[self._state_of(s)]

    def outcomes(self, s: Cell, a: str) -> list[tuple[float, Cell, float]]:
        return list(self._outcomes(self._state_of(s), self._action_of(a)))

    def policy(self, s: Cell) -> dict[str, float]:
        chances = self._scene.policy[min(self._state_of(s), self._mdp.states - 1)]
        return dict(zip(self._actions, chances.tolist(), strict=True))

    def reset(self) -> Cell:
        if not len(self._scene.starts.states):
            raise Error("This world has no cell to start an episode in.")
        self._state, self._age, self._halted = int(_draw_start(self._scene.starts, self._random)), 0, ""
        return self._cells[self._state]

    def step(self, a: str) -> tuple[Cell, float, bool, bool]:
        if self._halted:
            raise Error(self._halted)
        mdp, state, action = self._mdp, self._state, self._action_of(a)
        if not mdp.available[state, action]:
            raise Error(f"There is no action {a} in {mdp.label(state)}.")
        _, paid, arrived = _draw_move(mdp.dynamics, state, action, self._random)
        reward, ahead = float(paid), int(arrived)
        self._state, self._age, terminated = ahead, self._age + 1, self._over[ahead]
        if terminated and ahead < mdp.states and mdp.exits[ahead]:
            reward += mdp.gamma * float(_draw_move(mdp.dynamics, ahead, 0, self._random)[1])
        truncated = not terminated and self._age >= self._scene.max_episode_steps
        if truncated and self._scene.can_end[ahead] and self._patient:
            truncated = self._age >= PATIENCE
            self._patient = not truncated
        if terminated or truncated:
            how = "is over (terminated)" if terminated else "was cut (truncated)"
            self._halted = f"The episode {how}. Call env.reset() before the next env.step()."
        diary = self._diary
        if self._age == 1:
            diary.earned, diary.discount = 0.0, 1.0
        diary.earned, diary.length = diary.earned + diary.discount * reward, self._age
        diary.discount *= mdp.gamma
        if diary.moves is not None:
            diary.moves.extend((state, action, ahead, terminated, truncated, reward))
        return self._cells[ahead], reward, terminated, truncated

    def _read_outcomes(self, state: int, action: int) -> list[tuple[float, Cell, float]]:
        if self._over[state]:
            return [(1.0, self._cells[state], 0.0)]
        return [
            (chance, self._cells[ahead], reward + self._mdp.gamma * float(self._last_pay[ahead]))
            for chance, ahead, reward in self._mdp.outcomes(state, action)
        ]

    def _state_of(self, s: Any) -> int:
        try:
            return self._index[s]
        except (KeyError, TypeError):
            raise Error(f"{quote(s)} is not in env.states. A state is a tuple (row, col), and no wall.") from None

    def _action_of(self, a: Any) -> int:
        try:
            return self._actions[a]
        except (KeyError, TypeError):
            raise Error(unknown("action", a, self._actions)) from None

    def __repr__(self) -> str:
        return f"<env: {len(self._index):,} states, actions {list(self._actions)}, gamma {self._mdp.gamma:g}>"
