import random

THETA = 1e-6

def Policy_Iteration(env):
    def q(s, a):
        return sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, a))

    inner = [s for s in env.states if not env.is_terminal(s)]
    V = {s: 0 for s in env.states}
    pi = {s: random.choice(env.actions) for s in inner}
    stable = False
    while not stable:
        for _ in range(1000):
            delta = 0
            for s in inner:
                v, V[s] = V[s], q(s, pi[s])
                delta = max(delta, abs(v - V[s]))
            if delta < THETA:
                break
        stable = True
        for s in inner:
            best = max(env.actions, key=lambda a: q(s, a))
            if q(s, best) > q(s, pi[s]) + 1e-9:
                pi[s] = best
                stable = False
    return pi
