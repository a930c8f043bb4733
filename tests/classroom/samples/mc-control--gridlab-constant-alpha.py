import random

def monte_carlo_control(env, alpha=0.02, epsilon=0.2, episodes=5000):
    Q = {(s, a): 0.0 for s in env.states for a in env.actions}
    for _ in range(episodes):
        s, steps, over = env.reset(), [], False
        while not over:
            top = max(Q[s, a] for a in env.actions)
            a = random.choice([a for a in env.actions if Q[s, a] == top])
            if random.random() < epsilon:
                a = random.choice(env.actions)
            s2, r, terminated, truncated = env.step(a)
            steps.append((s, a, r))
            s, over = s2, terminated or truncated
        G = 0
        while steps:
            s, a, r = steps.pop()
            G = r + env.gamma * G
            Q[s, a] += alpha * (G - Q[s, a])
    return Q
