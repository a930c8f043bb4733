import numpy as np
from tqdm import tqdm

def td_zero(policy, env, gamma=1.0, n_episodes=3000):
    V = np.full(env.observation_space.n, 0.5, dtype=np.float32)
    alphas = np.geomspace(0.5, 0.01, n_episodes)
    for e in tqdm(range(n_episodes), leave=False):
        state, _ = env.reset()
        while True:
            next_state, reward, terminated, truncated, _ = env.step(policy(state))
            ahead = 0 if terminated else V[next_state]
            V[state] = (1 - alphas[e]) * V[state] + alphas[e] * (reward + gamma * ahead)
            if terminated or truncated:
                break
            state = next_state
    return V
