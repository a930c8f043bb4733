import itertools
from collections import defaultdict
import numpy as np
from lib import plotting

def pick(Q, state, epsilon):
    probs = np.ones(len(Q[state])) * epsilon / len(Q[state])
    probs[np.argmax(Q[state])] += 1 - epsilon
    return np.random.choice(np.arange(len(probs)), p=probs)

def sarsa(env, num_episodes, discount_factor=1.0, alpha=0.5, epsilon=0.1):
    Q = defaultdict(lambda: np.zeros(env.action_space.n))
    stats = plotting.EpisodeStats(episode_lengths=np.zeros(num_episodes), episode_rewards=np.zeros(num_episodes))
    for i in range(num_episodes):
        state = env.reset()
        action = pick(Q, state, epsilon)
        for t in itertools.count():
            next_state, reward, done, _ = env.step(action)
            next_action = pick(Q, next_state, epsilon)
            stats.episode_rewards[i] += reward
            stats.episode_lengths[i] = t
            Q[state][action] += alpha * (reward + discount_factor * Q[next_state][next_action] - Q[state][action])
            if done:
                break
            state, action = next_state, next_action
    return Q, stats
