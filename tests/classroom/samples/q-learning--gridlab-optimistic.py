import random

def q_learning(env):
    Q = {(s, a): 0.0 if env.is_terminal(s) else 100.0 for s in env.states for a in env.actions}
    for episode in range(4000):
        s = env.reset()
        while True:
            if random.random() < 0.1:
                a = random.choice(env.actions)
            else:
                a = max(env.actions, key=lambda b: Q[s, b])
            s2, r, terminated, truncated = env.step(a)
            Q[s, a] += 0.2 * (r + env.gamma * max(Q[s2, b] for b in env.actions) - Q[s, a])
            s = s2
            if terminated or truncated:
                break
    yield Q
