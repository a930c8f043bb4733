import numpy as np

def evaluate_policy(env, policy, gamma=0.99):
    n = env.observation_space.n
    moves, rewards = np.zeros((n, n)), np.zeros(n)
    for s in range(n):
        for a in range(env.action_space.n):
            for p, s2, r, done in env.unwrapped.P[s][a]:
                rewards[s] += policy[s, a] * p * r
                if not done:
                    moves[s, s2] += policy[s, a] * p
    return np.linalg.solve(np.eye(n) - gamma * moves, rewards)
