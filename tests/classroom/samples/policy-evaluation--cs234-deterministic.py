import numpy as np
np.set_printoptions(precision=3)

def policy_evaluation(P, nS, nA, policy, gamma=0.9, tol=1e-3):
    value_function = np.zeros(nS)
    ############################
    gap = np.inf
    while gap > tol:
        before = value_function.copy()
        for s in range(nS):
            value_function[s] = sum(p * (r + gamma * before[ns]) for p, ns, r, _ in P[s][policy[s]])
        gap = np.linalg.norm(value_function - before, np.inf)
    ############################
    return value_function
