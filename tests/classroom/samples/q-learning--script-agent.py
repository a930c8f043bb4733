from collections import defaultdict
import gymnasium as gym
import numpy as np
from tqdm import tqdm

class QLearningAgent:
    def __init__(self, n_actions, lr=0.1, gamma=0.95, epsilon=1.0):
        self.q_values = defaultdict(lambda: np.zeros(n_actions))
        self.n_actions, self.lr, self.gamma, self.epsilon = n_actions, lr, gamma, epsilon

    def act(self, obs):
        if np.random.random() < self.epsilon:
            return np.random.randint(self.n_actions)
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward, terminated, next_obs):
        future = (not terminated) * np.max(self.q_values[next_obs])
        self.q_values[obs][action] += self.lr * (reward + self.gamma * future - self.q_values[obs][action])

env = gym.make("FrozenLake-v1")
agent = QLearningAgent(env.action_space.n)
for episode in tqdm(range(2000)):
    obs, info = env.reset()
    done = False
    while not done:
        action = agent.act(obs)
        next_obs, reward, terminated, truncated, info = env.step(action)
        agent.update(obs, action, reward, terminated, next_obs)
        obs, done = next_obs, terminated or truncated
    agent.epsilon = max(0.1, agent.epsilon - 0.001)
