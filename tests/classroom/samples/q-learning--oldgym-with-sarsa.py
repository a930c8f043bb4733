import numpy as np

def act(env, row, eps):
    return env.action_space.sample() if np.random.rand() < eps else np.random.choice(np.flatnonzero(row == row.max()))

def sarsa(env, episodes=2000, lr=0.1, gamma=0.9, eps=0.2):
    Q = np.zeros((env.nS, env.nA))
    for _ in range(episodes):
        s, done = env.reset(), False
        a = act(env, Q[s], eps)
        while not done:
            s1, r, done, _ = env.step(a)
            a1 = act(env, Q[s1], eps)
            Q[s, a] += lr * (r + gamma * Q[s1, a1] - Q[s, a])
            s, a = s1, a1
    return Q

def q_learning(env, episodes=2000, gamma=0.9, eps=0.2):
    Q, N = np.zeros((env.nS, env.nA)), np.zeros((env.nS, env.nA))
    for _ in range(episodes):
        s, done = env.reset(), False
        while not done:
            a = act(env, Q[s], eps)
            s1, r, done, _ = env.step(a)
            N[s, a] += 1
            Q[s, a] += (r + gamma * Q[s1].max() - Q[s, a]) / N[s, a] ** 0.7
            s = s1
    return Q, Q.argmax(axis=1)
