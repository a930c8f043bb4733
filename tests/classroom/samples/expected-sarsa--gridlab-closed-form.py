import random
from collections import defaultdict

def expected_sarsa(env, alpha=0.2, eps=0.1):
    Q = defaultdict(float)
    for _ in range(3000):
        s, over = env.reset(), False
        while not over:
            a = max(env.actions, key=lambda b: Q[s, b]) if random.random() > eps else random.choice(env.actions)
            t, r, terminated, truncated = env.step(a)
            row = [Q[t, b] for b in env.actions]
            ahead = (1 - eps) * max(row) + eps * sum(row) / len(row)
            Q[s, a] += alpha * (r + env.gamma * ahead - Q[s, a])
            s, over = t, terminated or truncated
    return Q
