def policy_evaluation(env):
    old = dict.fromkeys(env.states, 0.0)
    for sweep in range(10000):
        new = {}
        for s in env.states:
            new[s] = 0.0
            if not env.is_terminal(s):
                for a, pi in env.policy(s).items():
                    new[s] += pi * sum(p * (r + env.gamma * old[t]) for p, t, r in env.outcomes(s, a))
        yield new
        if all(abs(new[s] - old[s]) < 1e-4 for s in env.states):
            print("converged after", sweep + 1, "sweeps")
            return
        old = new
