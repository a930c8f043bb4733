import gymnasium as gym
import numpy as np

def action_values(env, V, s, gamma):
    q = np.zeros(env.action_space.n)
    for a in range(env.action_space.n):  #: target policy
        for prob, next_state, reward, done in env.unwrapped.P[s][a]:
            q[a] += prob * (reward + gamma * V[next_state] * (not done))  #: target
    return q

def value_iteration(env, gamma=0.99, theta=1e-6):
    n = env.observation_space.n
    V = np.zeros(n)
    for i in range(100000):
        previous = V.copy()
        for s in range(n):  #: entry
            V[s] = np.max(action_values(env, previous, s, gamma))  #: target entry
        if np.max(np.abs(V - previous)) < theta:  #: stopping
            break
    policy = np.zeros(n, dtype=int)
    for s in range(n):  #: policy
        policy[s] = np.argmax(action_values(env, V, s, gamma))  #: policy
    return policy, V

if __name__ == "__main__":
    print(value_iteration(gym.make("FrozenLake-v1", is_slippery=True)))
