import numpy as np
def evaluate(P, nS, policy, gamma, tol):
    V = np.zeros(nS)
    while True:
        W = np.array([sum(p*(r+gamma*V[t]) for p,t,r,_ in P[s][policy[s]]) for s in range(nS)])
        if np.abs(W-V).max() < tol: return W
        V = W
def policy_iteration(P, nS, nA, gamma=0.9, tol=1e-3):
    policy = np.zeros(nS, dtype=int)
    while True:
        V = evaluate(P, nS, policy, gamma, tol)
        old_policy = policy
        for s in range(nS):
            policy[s] = np.argmax([sum(p*(r+gamma*V[t]) for p,t,r,_ in P[s][a]) for a in range(nA)])
        if (old_policy == policy).all():
            break
    return V, policy
