import random


def monte_carlo(env, episodes=1000, alpha=0.05):
    V = dict.fromkeys(env.states, 0.0)
    for _ in range(episodes):
        s = env.reset()
        path = []
        end = cut = False
        while not (end or cut):
            p = env.policy(s)
            t, r, end, cut = env.step(random.choices(list(p), list(p.values()))[0])
            path.append((s, r))
            s = t
        G = 0
        Gs = []
        for s, r in path[::-1]:
            G = r + env.gamma * G
            Gs.append(G)
        for (s, _), G in zip(path, Gs):
            V[s] += alpha * (G - V[s])
    return V
