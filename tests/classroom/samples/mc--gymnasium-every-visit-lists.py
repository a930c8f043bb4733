import numpy as np

def play(env, policy):
    state, _ = env.reset()
    over = False
    while not over:
        action = np.random.choice(env.action_space.n, p=policy[state])
        following, reward, terminated, truncated, _ = env.step(action)
        yield state, reward
        state, over = following, terminated or truncated

def every_visit_mc(env, policy, n_episodes=5000, gamma=0.9):
    returns = {}
    for _ in range(n_episodes):
        G = 0
        for state, reward in list(play(env, policy))[::-1]:
            G = gamma * G + reward
            returns.setdefault(state, []).append(G)
    return {state: np.mean(found) for state, found in returns.items()}
