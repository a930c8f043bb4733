import sys
from collections import defaultdict
import matplotlib
from lib import plotting

matplotlib.style.use("ggplot")

def mc_prediction(policy, env, num_episodes, discount_factor=1.0):
    totals, counts, V = defaultdict(float), defaultdict(float), defaultdict(float)
    for i_episode in range(1, num_episodes + 1):
        if i_episode % 1000 == 0:
            print("\rEpisode {}/{}.".format(i_episode, num_episodes), end="")
            sys.stdout.flush()
        episode, state = [], env.reset()
        for t in range(100):
            action = policy(state)
            next_state, reward, done, _ = env.step(action)
            episode.append((state, action, reward))
            if done:
                break
            state = next_state
        visited = [x[0] for x in episode]
        for state in set(visited):
            first = visited.index(state)
            totals[state] += sum(x[2] * discount_factor ** i for i, x in enumerate(episode[first:]))
            counts[state] += 1.0
            V[state] = totals[state] / counts[state]
    return V
