import numpy as np
def policy_eval(policy, env, discount_factor=1.0, theta=0.00001):
    V = np.array([0]*env.nS)
    for sweep in range(1000):
        delta = 0
        for s in range(env.nS):
            v = 0
            for a, ap in enumerate(policy[s]):
                for p, n, r, d in env.P[s][a]:
                    v += ap*p*(r+discount_factor*V[n])
            delta = max(delta, abs(v-V[s]))
            V[s] = v
        if delta < theta: break
    return V
