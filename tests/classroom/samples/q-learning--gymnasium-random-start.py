import numpy as np

def train(env, n_episodes=3000, learning_rate=0.1, discount=0.95, epsilon=0.3, seed=1):
    rng = np.random.default_rng(seed)
    q = rng.uniform(-1, 1, (env.observation_space.n, env.action_space.n)).astype(np.float32)
    for _ in range(n_episodes):
        s, _ = env.reset()
        for _ in range(200):
            a = rng.integers(q.shape[1]) if rng.random() < epsilon else q[s].argmax()
            s_, r, terminated, truncated, _ = env.step(int(a))
            target = r if terminated else r + discount * q[s_].max()  #: target
            q[s, a] += learning_rate * (target - q[s, a])  #: step entry
            if terminated or truncated:
                break
            s = s_  #: entry
    return q
