import gym
import numpy as np
import matplotlib.pyplot as plt

env = gym.make("FrozenLake-v0")
epsilon = 0.3
total_episodes = 3000
max_steps = 100
lr = 0.05
gamma = 0.95
Q = np.zeros((env.observation_space.n, env.action_space.n))

def choose_action(state):
    if np.random.uniform(0, 1) < epsilon:
        return env.action_space.sample()
    return np.argmax(Q[state, :])

def learn(state, state2, reward, action, action2):
    Q[state, action] = Q[state, action] + lr * (reward + gamma * Q[state2, action2] - Q[state, action])

lengths = []
for episode in range(total_episodes):
    state1 = env.reset()
    action1 = choose_action(state1)
    for t in range(max_steps):
        state2, reward, done, info = env.step(action1)
        action2 = choose_action(state2)
        learn(state1, state2, reward, action1, action2)
        state1, action1 = state2, action2
        if done:
            break
    lengths.append(t)
plt.plot(lengths)
plt.show()
