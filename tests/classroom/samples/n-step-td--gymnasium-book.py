import numpy as np

def n_step_td(env, policy, n=3, alpha=0.05, gamma=0.9, num_episodes=3000):
    V = np.zeros(env.observation_space.n)
    for _ in range(num_episodes):
        state, _ = env.reset()
        states, rewards = [state], [0]
        T, t = float("inf"), 0
        while True:
            if t < T:
                action = np.random.choice(env.action_space.n, p=policy[states[t]])
                state, reward, terminated, truncated, _ = env.step(action)
                states.append(state)
                rewards.append(reward)
                if terminated or truncated:
                    T = t + 1
            tau = t - n + 1
            if tau >= 0:
                G = 0  #: target
                for i in range(tau + 1, min(tau + n, T) + 1):  #: target
                    G += gamma ** (i - tau - 1) * rewards[i]  #: target
                if tau + n < T:
                    G += gamma ** n * V[states[tau + n]]  #: target
                V[states[tau]] += alpha * (G - V[states[tau]])  #: step entry
            if tau == T - 1:
                break
            t += 1
    return V
