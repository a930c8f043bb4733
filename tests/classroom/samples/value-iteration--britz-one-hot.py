import numpy as np

def value_iteration(env, theta=0.0001, discount_factor=1.0):
    def one_step(state):
        A = np.zeros(env.nA)
        for a, outcomes in env.P[state].items():
            for prob, nxt, reward, done in outcomes:
                A[a] += prob * (reward + discount_factor * V[nxt])
        return A

    V = np.zeros(env.nS)
    policy = np.zeros([env.nS, env.nA])
    while True:
        last = np.copy(V)
        for s in reversed(range(env.nS)):
            V[s] = one_step(s).max()
        if np.sum(np.fabs(last - V)) <= theta:
            break
    for s in range(env.nS):
        policy[s, one_step(s).argmax()] = 1.0
    return policy, V
