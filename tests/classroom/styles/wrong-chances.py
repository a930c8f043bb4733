import numpy as np
def expected_sarsa(env, episodes=500, alpha=0.1, gamma=0.9, epsilon=0.1):
    nA=env.action_space.n; Q=np.zeros((env.observation_space.n,nA))
    for _ in range(episodes):
        s,_=env.reset(); done=False
        while not done:
            a=np.random.randint(nA) if np.random.rand()<epsilon else np.argmax(Q[s])
            t,r,te,tr,_=env.step(a); done=te or tr
            p=np.full(nA,epsilon/nA); p[np.argmax(Q[t])]=1-epsilon
            Q[s,a]+=alpha*(r+gamma*p@Q[t]-Q[s,a]); s=t
    return Q
