import numpy as np
def double_q_learning(env, n_episodes=1000, alpha=0.1, gamma=0.99, epsilon=0.1, seed=1):
    rng=np.random.default_rng(seed)
    Q=np.zeros((2,env.observation_space.n,env.action_space.n))
    for _ in range(n_episodes):
        s,_=env.reset(seed=None); done=False
        while not done:
            a=rng.integers(env.action_space.n) if rng.random()<epsilon else Q.sum(0)[s].argmax()
            t,r,te,tr,_=env.step(a); done=te or tr
            i=rng.integers(2)
            Q[i,s,a]+=alpha*(r+gamma*(1-te)*Q[1-i,t,Q[i,t].argmax()]-Q[i,s,a]); s=t
    return Q.mean(axis=0)
