import numpy as np, gymnasium as gym
class SarsaAgent:
    def __init__(self, n_states, n_actions, lr, gamma, eps):
        self.q_table = np.zeros((n_states, n_actions)); self.lr=lr; self.gamma=gamma; self.eps=eps
        self.rng = np.random.default_rng(0)
    def act(self, s):
        if self.rng.random() < self.eps: return int(self.rng.integers(self.q_table.shape[1]))
        row = self.q_table[s]
        return int(self.rng.choice(np.flatnonzero(row == row.max())))
    def learn(self, s,a,r,s2,a2,done):
        self.q_table[s,a] += self.lr*(r + (0 if done else self.gamma*self.q_table[s2,a2]) - self.q_table[s,a])
def train_sarsa(env, episodes=500, lr=0.1, gamma=0.99):
    agent = SarsaAgent(env.observation_space.n, env.action_space.n, lr, gamma, 1.0); scores=[]
    for ep in range(episodes):
        s,_ = env.reset(); a = agent.act(s); total=0
        while True:
            s2,r,te,tr,_ = env.step(a); a2 = agent.act(s2)
            agent.learn(s,a,r,s2,a2,te); s,a = s2,a2; total+=r
            if te or tr: break
        agent.eps = max(0.05, agent.eps*0.995); scores.append(total)
    return agent, scores
if __name__ == "__main__":
    agent, scores = train_sarsa(gym.make("CliffWalking-v0"))
