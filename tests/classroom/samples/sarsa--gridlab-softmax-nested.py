import math
import random

TEMPERATURE = 5.0

def choose(row):
    top = max(row.values())
    return random.choices(list(row), [math.exp((q - top) / TEMPERATURE) for q in row.values()])[0]

def SARSA(env):
    Q = {s: {a: 0.0 for a in env.actions} for s in env.states}
    for episode in range(3000):
        s = env.reset()
        a = choose(Q[s])
        while True:
            s2, r, terminated, truncated = env.step(a)
            a2 = choose(Q[s2])
            Q[s][a] += 0.1 * (r + env.gamma * Q[s2][a2] - Q[s][a])
            if terminated or truncated:
                break
            s, a = s2, a2
    return Q
