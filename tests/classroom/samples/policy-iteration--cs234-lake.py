import numpy as np

def policy_evaluation(P, nS, nA, policy, gamma=0.9, tol=1e-3):
    V = np.zeros(nS)
    while True:
        new_V = np.zeros(nS)
        for s in range(nS):
            for prob, next_state, reward, terminal in P[s][policy[s]]:
                new_V[s] += prob * (reward + gamma * V[next_state])  #: target
        change = np.max(np.abs(new_V - V))  #: stopping
        V = new_V  #: entry
        if change < tol:
            return V

def policy_improvement(P, nS, nA, value_from_policy, policy, gamma=0.9):
    new_policy = np.zeros(nS, dtype="int")
    for s in range(nS):  #: policy entry
        q = np.zeros(nA)
        for a in range(nA):  #: policy
            for prob, next_state, reward, terminal in P[s][a]:
                q[a] += prob * (reward + gamma * value_from_policy[next_state])  #: policy target
        new_policy[s] = np.argmax(q)  #: policy
    return new_policy

def policy_iteration(P, nS, nA, gamma=0.9, tol=1e-3):
    policy = np.zeros(nS, dtype=int)
    for _ in range(200):
        value_function = policy_evaluation(P, nS, nA, policy, gamma, tol)
        improved = policy_improvement(P, nS, nA, value_function, policy, gamma)
        if np.all(improved == policy):  #: stopping policy
            break
        policy = improved  #: policy
    return value_function, policy
