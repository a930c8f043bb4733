import numpy as np
def q_learning(env, episodes=500, alpha=0.1, gamma=0.9, epsilon=0.1):
    Q=np.zeros((env.observation_space.n,env.action_space.n))
    for _ in range(episodes):
        s,_=env.reset(); done=False
        while not done:
            a=env.action_space.sample() if np.random.rand()<epsilon else Q[s].argmax()
            t,r,done,_,_=env.step(a)
            Q[s,a]+=alpha*(r+gamma*Q[t].max()-Q[s,a]); s=t
    return Q
