import numpy as np

def bellman_backup(state, action, R, T, gamma, V):
    return R[state, action] + gamma * np.sum(T[state, action] * V)  #: target

def value_iteration(R, T, gamma, tol=1e-3):
    num_states, num_actions = R.shape
    value_function = np.zeros(num_states)
    while True:
        Q = np.array([[bellman_backup(s, a, R, T, gamma, value_function) for a in range(num_actions)]
                      for s in range(num_states)])
        updated = Q.max(axis=1)  #: target policy
        error = np.abs(updated - value_function).max()  #: stopping
        value_function = updated  #: entry
        if error < tol:
            break
    policy = Q.argmax(axis=1)  #: policy
    return value_function, policy
