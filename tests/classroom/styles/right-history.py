import numpy as np
from tqdm import tqdm
def td_prediction(pi, env, gamma=1.0, init_alpha=0.5, min_alpha=0.01, n_episodes=500):
    nS = env.observation_space.n
    V = np.zeros(nS, dtype=np.float32)
    V_track = np.zeros((n_episodes, nS))
    alphas = np.linspace(init_alpha, min_alpha, n_episodes)
    for e in tqdm(range(n_episodes), leave=False):
        state, done = env.reset(), False
        while not done:
            next_state, reward, done, _ = env.step(pi(state))
            td_target = reward + gamma * V[next_state] * (not done)
            V[state] = V[state] + alphas[e] * (td_target - V[state])
            state = next_state
        V_track[e] = V
    return V, V_track
