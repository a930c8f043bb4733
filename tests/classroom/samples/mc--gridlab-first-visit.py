import random

def monte_carlo(env, episodes=3000):
    V = {s: 0.0 for s in env.states}
    N = {s: 0 for s in env.states}
    for _ in range(episodes):
        s = env.reset()
        states, rewards = [], []
        while True:
            pi = env.policy(s)
            a = random.choices(list(pi), weights=list(pi.values()))[0]
            s2, r, terminated, truncated = env.step(a)
            states.append(s)  #: entry
            rewards.append(r)  #: target
            s = s2  #: entry acting
            if terminated or truncated:
                break
        G = 0.0  #: target
        for t in reversed(range(len(states))):  #: target entry
            G = rewards[t] + env.gamma * G  #: target
            here = states[t]
            if here not in states[:t]:
                N[here] += 1
                V[here] += (G - V[here]) / N[here]  #: step entry
    return V
