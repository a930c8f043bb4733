import numpy as np

def td_prediction(env, policy, num_episodes=3000, alpha=0.05, gamma=0.95):
    V = np.zeros(env.observation_space.n)
    for episode in range(num_episodes):
        state = env.reset()
        done = False
        while not done:  #: stopping evidence entry
            action = np.random.choice(env.action_space.n, p=policy[state])
            next_state, reward, done, info = env.step(action)
            target = reward + gamma * V[next_state]  #: target
            V[state] += alpha * (target - V[state])  #: step entry
            state = next_state  #: entry acting
    return V
