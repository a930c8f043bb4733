import numpy as np
from collections import defaultdict
def mc_control_epsilon_greedy(env, num_episodes, discount_factor=1.0, epsilon=0.1):
    Q = defaultdict(lambda: np.zeros(env.action_space.n)); N = defaultdict(int)
    for i in range(num_episodes):
        s = env.reset(); ep=[]; done=False
        while not done:
            a = env.action_space.sample() if np.random.rand()<epsilon else np.argmax(Q[s])
            n,r,done,_ = env.step(a); ep.append((s,a,r)); s=n
        G=0
        for s,a,r in ep[::-1]:
            G = r+discount_factor*G
            N[s]+=1
            Q[s][a] += (G-Q[s][a])/N[s]
    return Q
