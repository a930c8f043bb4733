import random
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
learning_rate = 0.1
gamma = 0.9
epsilon = 1.0
episodes = 1000
Q = np.zeros((env.observation_space.n, env.action_space.n))
history = []

for episode in range(episodes):
    state, _ = env.reset()
    done = False
    while not done:  #: stopping evidence entry
        if random.uniform(0, 1) < epsilon:
            action = env.action_space.sample()
        else:
            action = np.argmax(Q[state])
        next_state, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        target = reward + gamma * np.max(Q[next_state])  #: target
        Q[state, action] = (1 - learning_rate) * Q[state, action] + learning_rate * target  #: step entry
        state = next_state  #: entry
    epsilon = max(0.1, epsilon * 0.998)
    history.append(reward)

env.close()
plt.plot(history)
plt.savefig("rewards.png")
