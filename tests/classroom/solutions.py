"""Students' solutions: the starters filled in, and others written from scratch."""

from pathlib import Path

from gridlab.classroom import starter

LOOK = "sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, {}))"
BEST_NEXT = "max(Q[next_state, b] for b in env.actions)"
MEAN = "returns_seen[s] += 1; V[s] += (G - V[s]) / returns_seen[s]"
FILLINGS = {
    "value-iteration": {"new_value = V[s]": f"new_value = max({LOOK.format('a')} for a in env.actions)"},
    "policy-evaluation": {
        "new_value = V[s]": f"new_value = sum(c * {LOOK.format('a')} for a, c in env.policy(s).items())"
    },
    "policy-iteration": {
        "new_value = V[s]": f"new_value = {LOOK.format('policy[s]')}",
        "best_action = policy[s]": f"best_action = max([policy[s], *env.actions], key=lambda a: {LOOK.format('a')})",
    },
    "mc": {"            pass": " " * 12 + "G = reward + env.gamma * G; " + MEAN},
    "td0": {"# YOUR TURN": "V[s] += ALPHA * (reward + env.gamma * V[next_state] - V[s])  #"},
    "sarsa": {"# YOUR TURN": "Q[s, a] += ALPHA * (reward + env.gamma * Q[next_state, next_action] - Q[s, a])  #"},
    "q-learning": {"# YOUR TURN": f"Q[s, a] += ALPHA * (reward + env.gamma * {BEST_NEXT} - Q[s, a])  #"},
}


def solved(name: str, changes: dict[str, str] | None = None) -> str:
    """A starter with its update written, and then these changes."""
    text = starter(name)
    for old, new in [*FILLINGS[name].items(), *(changes or {}).items()]:
        assert old in text, old
        text = text.replace(old, new)
    return text


def saved(folder: Path, text: str, name: str = "mine.py") -> Path:
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


SYNCHRONOUS_Q = """
def value_iteration(env, theta=0.01):
    Q = {(s, a): 0 for s in env.states for a in env.actions}
    for _ in range(1000):
        V = {s: max(Q[s, a] for a in env.actions) for s in env.states}
        new = {(s, a): sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, a)) for s, a in Q}
        if max(abs(new[key] - Q[key]) for key in Q) < theta:
            return new
        Q = new
"""
WITH_A_HELPER = """
import random

def look(env, V, s, a):
    return sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, a))

def policy_iteration(env):
    policy = {s: random.choice(env.actions) for s in env.states}
    while True:
        V = policy_evaluation(env, policy)
        better = {s: max(reversed(env.actions), key=lambda a: round(look(env, V, s, a), 6)) for s in env.states}
        if better == policy:
            return policy
        policy = better

def policy_evaluation(env, policy=None):
    V = dict.fromkeys(env.states, 0)
    for _ in range(200):
        V = {s: look(env, V, s, policy[s]) for s in V}
    return V
"""
LINEAR_SOLVE = """
import numpy as np

def POLICY_EVALUATION(env):
    live = [s for s in env.states if not env.is_terminal(s)]
    A, b = np.eye(len(live)), np.zeros(len(live))
    for i, s in enumerate(live):
        for a in env.actions:
            for p, t, r in env.outcomes(s, a):
                b[i] += env.policy(s)[a] * p * r
                if t in live:
                    A[i, live.index(t)] -= env.policy(s)[a] * p * env.gamma
    return dict(zip(live, np.linalg.solve(A, b)))
"""
FIRST_VISIT_LISTS = """
from collections import defaultdict
import numpy as np

def mc(env):
    rng, V, returns = np.random.default_rng(3), defaultdict(float), defaultdict(list)
    for _ in range(40):
        states, rewards, done, cut = [env.reset()], [], False, False
        while not (done or cut):
            chances = env.policy(states[-1])
            s, r, done, cut = env.step(rng.choice(list(chances), p=list(chances.values())))
            states.append(s)
            rewards.append(r)
        G = V[states.pop()]
        for t in reversed(range(len(states))):
            G = rewards[t] + env.gamma * G
            if states[t] not in states[:t]:
                returns[states[t]].append(G)
                V[states[t]] = np.mean(returns[states[t]])
    return V
"""
