from collections import defaultdict
import numpy as np

def mc_control(env, num_episodes=5000, gamma=1.0):
    nA = env.action_space.n
    Q = defaultdict(lambda: np.zeros(nA))
    N = defaultdict(lambda: np.zeros(nA))
    for k in range(1, num_episodes + 1):
        eps = 1 / k ** 0.25
        trail, (state, _), over = [], env.reset(), False
        while not over:
            action = env.action_space.sample() if np.random.rand() < eps else int(np.argmax(Q[state]))
            after, reward, terminated, truncated, _ = env.step(action)
            trail.append((state, action, reward))
            state, over = after, terminated or truncated
        states, actions, rewards = zip(*trail)
        discounts = gamma ** np.arange(len(rewards))
        seen = set()
        for i, (s, a) in enumerate(zip(states, actions)):
            if (s, a) not in seen:
                seen.add((s, a))
                N[s][a] += 1
                Q[s][a] += (np.dot(rewards[i:], discounts[:len(rewards) - i]) - Q[s][a]) / N[s][a]
    policy = {s: int(np.argmax(q)) for s, q in Q.items()}
    return policy, Q
