import pprint
import numpy as np
from lib.envs.gridworld import GridworldEnv

pp = pprint.PrettyPrinter(indent=2)
env = GridworldEnv()

def lookahead(env, s, V, discount_factor):
    return np.array([sum(p * (r + discount_factor * V[n]) for p, n, r, d in env.P[s][a]) for a in range(env.nA)])

def policy_eval(policy, env, discount_factor=1.0, theta=0.00001):
    V = np.zeros(env.nS)
    delta = 1
    while delta >= theta:
        delta = 0
        for s in range(env.nS):
            v = np.dot(policy[s], lookahead(env, s, V, discount_factor))
            delta = max(delta, abs(v - V[s]))
            V[s] = v
    return V

def policy_improvement(env, policy_eval_fn=policy_eval, discount_factor=1.0):
    policy = np.ones([env.nS, env.nA]) / env.nA
    while True:
        V = policy_eval_fn(policy, env, discount_factor)
        before = policy.copy()
        for s in range(env.nS):
            policy[s] = np.eye(env.nA)[np.argmax(lookahead(env, s, V, discount_factor).round(3))]
        if (before == policy).all():
            return policy, V

policy, v = policy_improvement(env)
print(np.reshape(np.argmax(policy, axis=1), env.shape))
