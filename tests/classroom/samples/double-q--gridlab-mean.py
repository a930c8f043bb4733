import random
from collections import defaultdict

def double_q(env, alpha=0.1, epsilon=0.2):
    A, B = defaultdict(float), defaultdict(float)
    for _ in range(4000):
        s, over = env.reset(), False
        while not over:
            a = max(env.actions, key=lambda b: A[s, b] + B[s, b])
            if random.random() < epsilon:
                a = random.choice(env.actions)
            t, r, terminated, truncated = env.step(a)
            learner, judge = (A, B) if random.random() < 0.5 else (B, A)
            best = max(env.actions, key=lambda b: learner[t, b])
            learner[s, a] += alpha * (r + env.gamma * judge[t, best] - learner[s, a])
            s, over = t, terminated or truncated
    return {(s, a): (A[s, a] + B[s, a]) / 2 for s in env.states for a in env.actions}
