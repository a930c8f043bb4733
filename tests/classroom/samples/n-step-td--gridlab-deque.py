import random
from collections import defaultdict, deque

N = 4
ALPHA = 0.05

def n_step_td(env):
    V = defaultdict(float)
    for _ in range(2000):
        s, window, over = env.reset(), deque(), False
        while not over:
            pi = env.policy(s)
            nxt, r, terminated, truncated = env.step(random.choices(list(pi), list(pi.values()))[0])
            window.append((s, r))
            s, over = nxt, terminated or truncated
            while len(window) == N or (over and window):
                G = V[s]
                for _, reward in reversed(window):
                    G = reward + env.gamma * G
                oldest, _ = window.popleft()
                V[oldest] += ALPHA * (G - V[oldest])
    return dict(V)
