import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
gamma = 0.95
n_states, n_actions = env.observation_space.n, env.action_space.n
V = np.zeros(n_states)
while True:
    delta = 0
    for s in range(n_states):
        v = V[s]
        V[s] = max(sum(p * (r + gamma * V[t]) for p, t, r, _ in env.unwrapped.P[s][a]) for a in range(n_actions))
        delta = max(delta, abs(v - V[s]))
    if delta < 1e-6:
        break
print("Optimal values:", V.round(2))
