import numpy as np

def epsilon_greedy(Q, state, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(Q.shape[1])
    return np.argmax(Q[state])  #: acting

def sarsa(env, num_episodes=3000, alpha=0.1, gamma=0.99, epsilon=0.1):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    rewards = []
    for episode in range(num_episodes):
        state, _ = env.reset()
        action = epsilon_greedy(Q, state, epsilon)
        total, done = 0, False
        while not done:  #: stopping evidence entry
            next_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            next_action = epsilon_greedy(Q, next_state, epsilon)  #: acting target
            target = reward + gamma * Q[next_state, next_action] * (1 - terminated)  #: target
            Q[state, action] += alpha * (target - Q[state, action])  #: step entry
            state = next_state  #: entry
            action = next_action  #: acting entry
            total += reward
        rewards.append(total)
    return Q, rewards
