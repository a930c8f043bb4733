import numpy as np
from riverswim import RiverSwim

def bellman_backup(state, action, R, T, gamma, V):
    return R[state, action] + gamma * np.dot(T[state, action], V)

def policy_evaluation(policy, R, T, gamma, tol=1e-3):
    num_states, num_actions = R.shape
    V = np.zeros(num_states)
    while True:
        fresh = np.array([bellman_backup(s, policy[s], R, T, gamma, V) for s in range(num_states)])
        if np.abs(fresh - V).max() < tol:
            return fresh
        V = fresh

def policy_improvement(policy, R, T, V_policy, gamma):
    return np.argmax(R + gamma * T @ V_policy, axis=1)

def policy_iteration(R, T, gamma, tol=1e-3):
    policy = np.zeros(R.shape[0], dtype=int)
    for i in range(100):
        V_policy = policy_evaluation(policy, R, T, gamma, tol)
        old, policy = policy, policy_improvement(policy, R, T, V_policy, gamma)
        if np.array_equal(old, policy):
            break
    return V_policy, policy

if __name__ == "__main__":
    R, T = RiverSwim("WEAK", 1234).get_model()
    print(policy_iteration(R, T, 0.99))
