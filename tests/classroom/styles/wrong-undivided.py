import random


def expected_sarsa(env, episodes=300, alpha=0.25, epsilon=0.15):
    Q = {s: {a: 0.0 for a in env.actions} for s in env.states}
    for _ in range(episodes):
        s = env.reset()
        over = False
        while not over:
            a = random.choice(env.actions) if random.random() < epsilon else max(Q[s], key=Q[s].get)
            t, r, end, cut = env.step(a)
            vals = list(Q[t].values())
            Q[s][a] += alpha * (r + env.gamma * ((1 - epsilon) * max(vals) + epsilon * sum(vals)) - Q[s][a])
            s = t
            over = end or cut
        yield Q
