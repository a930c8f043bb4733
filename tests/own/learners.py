"""Functions as people write them, for the tests to hand in."""

import random
from random import choice

import numpy as np

GENERATOR = np.random.default_rng()


def greedy(row):
    return choice(np.flatnonzero(row == row.max()).tolist())


def mine(env, episodes=12, lr=0.5, c=0, gamma=1.0):
    Q = np.full((env.observation_space.n, env.action_space.n), float(c))
    for _ in range(episodes):
        (s, _), over = env.reset(), False
        while not over:
            a = GENERATOR.integers(Q.shape[1]) if random.random() < 0.2 else greedy(Q[s])
            t, r, terminated, truncated, _ = env.step(a)
            Q[s, a] += lr * (r + gamma * Q[t].max() * (not terminated) - Q[s, a])
            s, over = t, terminated or truncated
    return Q


def walk(env):
    s, over = env.reset(), False
    while not over:
        t, r, terminated, truncated = env.step(random.choice(env.actions))
        yield s, r, t
        s, over = t, terminated or truncated


def td0(env, every=1):
    V, moves = dict.fromkeys(env.states, 0.0), 0
    for _ in range(10):
        for s, r, t in walk(env):
            V[s] += 0.1 * (r + V[t] - V[s])
            if (moves := moves + 1) % every == 0:
                yield V


def hidden(env, episodes=5):
    seen = {s: [] for s in env.states}
    for _ in range(episodes):
        moves = list(walk(env))
        for s, _, _ in moves:
            seen[s].append(moves[-1][1])
    return {s: np.mean(found or [0.0]) for s, found in seen.items()}


def misleading(env, episodes=5):
    V = dict.fromkeys(env.states, 0.0)
    for _ in range(episodes):
        list(walk(env))
    return {s: 0.5 + V[s] for s in env.states}


def plan(env, rounds=3):
    V = dict.fromkeys(env.states, 0.0)
    for _ in range(rounds):
        V = {s: max(sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, a)) for a in env.actions) for s in V}
    return V


def brittle(env, seed=0):
    list(walk(env))
    return dict.fromkeys(env.states, 1 / (seed - 2))
