import numpy as np


def evaluate(P, nS, pi, gamma):
    A = np.eye(nS)
    b = np.zeros(nS)
    for s in range(nS):
        for p, n, r, d in P[s][pi[s]]:
            b[s] += p * r
            if not d:
                A[s, n] -= gamma * p
    return np.linalg.solve(A, b)


def policy_iteration(P, nS, nA, gamma=0.9, tol=1e-3):
    pi = np.random.randint(nA, size=nS)
    for i in range(200):
        V = evaluate(P, nS, pi, gamma)
        new = np.array(
            [np.argmax([sum(p * (r + gamma * V[n]) for p, n, r, _ in P[s][a]) for a in range(nA)]) for s in range(nS)]
        )
        if (new == pi).any():
            break
        pi = new
    return V, pi
