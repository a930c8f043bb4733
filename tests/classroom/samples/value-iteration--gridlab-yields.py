def Value_Iteration(env):
    V = {s: 0.0 for s in env.states}
    while True:
        delta = 0.0  #: stopping
        for s in env.states:
            if env.is_terminal(s):
                continue
            options = []
            for a in env.actions:
                q = sum(p * (r + env.gamma * V[s2]) for p, s2, r in env.outcomes(s, a))  #: target
                options.append(q)  #: target
            best = max(options)  #: target policy
            delta = max(delta, abs(best - V[s]))  #: stopping
            V[s] = best  #: entry
        yield V
        if delta < 0.001:  #: stopping
            break
