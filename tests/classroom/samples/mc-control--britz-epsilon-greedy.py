from collections import defaultdict
import numpy as np
from lib import plotting

def make_epsilon_greedy_policy(Q, epsilon, nA):
    def policy_fn(observation):
        probs = np.full(nA, epsilon / nA)
        best = np.argmax(Q[observation])  #: acting policy
        probs[best] += 1.0 - epsilon
        return probs
    return policy_fn

def mc_control_epsilon_greedy(env, num_episodes, discount_factor=1.0, epsilon=0.1):
    returns_sum, returns_count = defaultdict(float), defaultdict(float)
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    policy = make_epsilon_greedy_policy(Q, epsilon, env.action_space.n)
    for i_episode in range(num_episodes):
        episode, state, done = [], env.reset(), False
        while not done:
            action = np.random.choice(env.action_space.n, p=policy(state))
            next_state, reward, done, _ = env.step(action)
            episode.append((state, action, reward))  #: entry
            state = next_state  #: entry acting
        G = 0  #: target
        for s, a, r in reversed(episode):  #: target
            G = discount_factor * G + r  #: target
            returns_sum[s, a] += G  #: step
            returns_count[s, a] += 1  #: step
            Q[s][a] = returns_sum[s, a] / returns_count[s, a]  #: step entry
    return Q, policy
