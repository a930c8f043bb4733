import numpy as np, random


def double_q(env, num_episodes=500, lr=0.2, discount=0.9, eps=0.2):
    QA = np.zeros((env.nS, env.nA))
    QB = QA
    for e in range(num_episodes):
        s = env.reset()
        done = False
        while not done:
            a = random.randrange(env.nA) if random.random() < eps else np.argmax(QA[s] + QB[s])
            n, r, done, _ = env.step(a)
            one, other = (QA, QB) if random.random() < 0.5 else (QB, QA)
            one[s, a] += lr * (r + discount * other[n, one[n].argmax()] - one[s, a])
            s = n
    return QA + QB, np.argmax(QA + QB, axis=1)
