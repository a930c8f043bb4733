import sys
import numpy as np
if "../" not in sys.path:
    sys.path.append("../")
from lib.envs.gridworld import GridworldEnv

env = GridworldEnv()

def policy_eval(policy, env, discount_factor=1.0, theta=0.00001):
    """policy is an [S, A] matrix. Gives a vector of length env.nS."""
    V = np.zeros(env.nS)
    while True:
        biggest = 0  #: stopping
        for s in range(env.nS):  #: entry
            total = 0  #: target
            for a, chance in enumerate(policy[s]):
                for prob, next_state, reward, done in env.P[s][a]:
                    total += chance * prob * (reward + discount_factor * V[next_state])  #: target
            biggest = max(biggest, np.abs(total - V[s]))  #: stopping
            V[s] = total  #: entry
        if biggest < theta:  #: stopping
            break
    return np.array(V)
