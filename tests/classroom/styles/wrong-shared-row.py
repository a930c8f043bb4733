import random
def q_learning(env, num_episodes=500, alpha=0.1, gamma=0.9, epsilon=0.1):
    nA = env.action_space.n
    Q = [[0.0]*nA]*env.observation_space.n
    for _ in range(num_episodes):
        s,_ = env.reset(); done=False
        while not done:
            a = random.randrange(nA) if random.random()<epsilon else Q[s].index(max(Q[s]))
            t,r,te,tr,_ = env.step(a); done = te or tr
            Q[s][a] += alpha*(r+gamma*max(Q[t])*(not te)-Q[s][a]); s=t
    return Q
