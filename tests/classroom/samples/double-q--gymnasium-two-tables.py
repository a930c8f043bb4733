import numpy as np

def double_q_learning(env, num_episodes=4000, alpha=0.1, gamma=0.95, epsilon=0.2):
    Q1 = np.zeros((env.observation_space.n, env.action_space.n))
    Q2 = np.zeros_like(Q1)
    for _ in range(num_episodes):
        s, _ = env.reset()
        done = False
        while not done:
            a = env.action_space.sample() if np.random.rand() < epsilon else np.argmax(Q1[s] + Q2[s])
            s2, r, terminated, truncated, _ = env.step(a)
            if np.random.rand() < 0.5:
                a2 = np.argmax(Q1[s2])  #: target
                target = r + gamma * Q2[s2, a2]  #: target
                Q1[s, a] += alpha * (target - Q1[s, a])  #: step entry
            else:
                a2 = np.argmax(Q2[s2])
                target = r + gamma * Q1[s2, a2]
                Q2[s, a] += alpha * (target - Q2[s, a])
            s = s2  #: entry
            done = terminated or truncated
    return Q1, Q2
