import random
from collections import Counter

def td0(env):
    V, visits = {}, Counter()
    for episode in range(5000):
        s, over = env.reset(), False
        while not over:
            actions, weights = zip(*env.policy(s).items())
            t, r, terminated, truncated = env.step(random.choices(actions, weights)[0])
            visits[s] += 1
            V[s] = V.get(s, 0) + (r + env.gamma * V.get(t, 0) - V.get(s, 0)) / visits[s]
            s, over = t, terminated or truncated
        if episode % 100 == 99:
            yield V
