"""The oracle's small random worlds, in every convention, and their exact answers. Nothing here is GridLab's."""

import random
from types import SimpleNamespace
from typing import Any

import numpy as np

ACTIONS = ("up", "right", "down", "left")


class Hang(BaseException):
    """The budget of moves or time is spent."""


class World:
    """Gymnasium's manner or, if `old`, Gym's. Episodes are never cut. The terminal's number varies with the seed."""

    def __init__(self, seed: int, size: int, ending: float, shift: float, old: bool = False) -> None:
        self.chance = chance = random.Random(seed)
        self.nS, self.nA, self.shape, self.old = size, 4, (1, size), old
        self.gamma = 0.9 if seed < 9 else 0.5
        self.end = (size - 1, 0, size // 2)[seed % 3]
        self.inner = [s for s in range(size) if s != self.end]
        self.P = {s: {a: [(1.0, s, 0.0, True)] for a in range(4)} for s in range(size)}
        for s in self.inner:
            for a, pay in enumerate(chance.sample([-9, -3, 3, 9], 4)):
                near, far = chance.sample(self.inner, 2)
                stop = ending * chance.uniform(0.5, 1.5)
                outcomes = (((1 - stop) * 0.85, near), (stop, self.end), ((1 - stop) * 0.15, far))
                # Long episodes get small differences in pay, so that the best action depends on where it leads.
                mean = shift + pay * min(1, 4 * ending) + (s % 3 - 1) * 2
                self.P[s][a] = [(p, t, mean + chance.uniform(-1, 1), t == self.end) for p, t in outcomes]
        self.T, self.R = np.zeros((size, 4, size)), np.zeros((size, 4))
        for s, a in np.ndindex(size, 4):
            for p, t, r, _ in self.P[s][a]:
                self.T[s, a, t] += p
                self.R[s, a] += p * r
        self.pi = np.array([chance.sample([0.7, 0.1, 0.1, 0.1], 4) for _ in range(size)])
        self.observation_space = SimpleNamespace(n=size, sample=lambda: 0)
        self.action_space = SimpleNamespace(n=4, sample=lambda: chance.randrange(4))
        self.unwrapped = self
        self.render = self.close = lambda: None
        self.episodes: list[list[tuple[int, int, float, int]]] = []
        self.budget = 100_000

    def reset(self) -> Any:
        self.state = self.chance.choice(self.inner)
        self.episodes.append([])
        return self.state if self.old else (self.state, {})

    def step(self, action: int) -> tuple:
        self.budget -= 1
        if self.budget < 0:
            raise Hang
        outcomes = self.P[self.state][action]
        _, after, reward, done = self.chance.choices(outcomes, [outcome[0] for outcome in outcomes])[0]
        self.episodes[-1].append((self.state, int(action), reward, after))
        self.state = after
        return (after, reward, done, {}) if self.old else (after, reward, done, False, {})

    def q(self, gamma: float, policy: np.ndarray | None = None) -> np.ndarray:
        """The true action values of a policy, or the best."""
        q = self.R
        for _ in range(500):
            q = self.R + gamma * self.T @ (q.max(1) if policy is None else (policy * q).sum(1))
        return q


def as_gridlab(world: World) -> SimpleNamespace:
    def step(action: str) -> tuple:
        after, reward, done, *_ = world.step(ACTIONS.index(action))
        return (after, 0), reward, done, False

    return SimpleNamespace(
        states=[(s, 0) for s in range(world.nS)],
        actions=ACTIONS,
        gamma=world.gamma,
        is_terminal=lambda s: s[0] == world.end,
        outcomes=lambda s, a: [(p, (t, 0), r) for p, t, r, _ in world.P[s[0]][ACTIONS.index(a)]],
        policy=lambda s: dict(zip(ACTIONS, world.pi[s[0]].tolist(), strict=True)),
        reset=lambda: (world.reset()[0], 0),
        step=step,
    )
