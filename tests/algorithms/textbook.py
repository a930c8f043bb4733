"""The textbook's boxes in plain Python, fed with episodes. Nothing here comes from GridLab.

An episode is a list of moves (s, a, r, s2). A table maps a state, or a state and an action, to a value. Terminals
are never updated, so they stay at 0 and a cut episode needs no special care.
"""

import csv
import io
from collections import Counter, defaultdict

import numpy as np

ACTIONS = ("up", "right", "down", "left")


def read(text):
    episodes = defaultdict(list)
    for row in csv.DictReader(io.StringIO(text)):
        s, s2 = (int(row["row"]), int(row["col"])), (int(row["next_row"]), int(row["next_col"]))
        episodes[row["episode"]].append((s, row["action"], float(row["reward"]), s2))
    return list(episodes.values())


class Book:
    def __init__(self, gamma, pi, b, alpha=0.1, alpha_decay=1, epsilon=0.1, epsilon_decay=1, **more):
        self.gamma, self.pi, self.b, self.alpha, self.epsilon, self.more = gamma, pi, b, alpha, epsilon, more
        self.decay = alpha_decay, epsilon_decay
        self.table, self.count, self.model = defaultdict(float), Counter(), defaultdict(list)

    def learn(self, name, episodes):
        for episode in episodes:
            getattr(self, name.replace("-", "_"))(episode)
            self.alpha = self.alpha if self.alpha == "1/n" else self.alpha * self.decay[0]
            self.epsilon *= self.decay[1]
        return self.table

    def move(self, key, target, factor=1):
        self.count[key] += 1
        alpha = 1 / self.count[key] if self.alpha == "1/n" else self.alpha
        self.table[key] += alpha * factor * (target - self.table[key])

    def best(self, s):
        return max(self.table[s, a] for a in ACTIONS)

    def chance(self, s, a, epsilon):
        ties = [other for other in ACTIONS if self.table[s, other] == self.best(s)]
        return epsilon / 4 + (1 - epsilon) * (a in ties) / len(ties)

    def mean(self, s):
        return sum(self.chance(s, a, self.epsilon) * self.table[s, a] for a in ACTIONS)

    def keys(self, episode, control):
        return [(s, a) if control else s for s, a, _, _ in episode]

    def estimate_at(self, episode, t, control):
        if t < len(episode):
            return self.table[self.keys(episode, control)[t]]
        return self.mean(episode[-1][3]) if control else self.table[episode[-1][3]]

    def discounted(self, moves, tail):
        return sum(self.gamma**k * move[2] for k, move in enumerate(moves)) + self.gamma ** len(moves) * tail

    def counts(self, keys, t):
        return self.more.get("visits") == "every" or keys[t] not in keys[:t]

    def td0(self, episode):
        for s, _, r, s2 in episode:
            self.move(s, r + self.gamma * self.table[s2])

    def off_policy_td(self, episode):
        for s, a, r, s2 in episode:
            rho, target = self.pi(s, a) / self.b(s, a), r + self.gamma * self.table[s2]
            self.move(s, *((target, rho) if self.more.get("form") == "book" else (rho * target,)))

    def sarsa(self, episode):
        for t, (s, a, r, _) in enumerate(episode):
            self.move((s, a), r + self.gamma * self.estimate_at(episode, t + 1, True))

    def expected_sarsa(self, episode):
        for s, a, r, s2 in episode:
            self.move((s, a), r + self.gamma * self.mean(s2))

    def q_learning(self, episode):
        for s, a, r, s2 in episode:
            self.move((s, a), r + self.gamma * self.best(s2))

    dyna_q = q_learning  # with no planning steps

    def n_step_td(self, episode, control=False):
        n = self.more["n"]
        for t, key in enumerate(self.keys(episode, control)):
            self.move(key, self.discounted(episode[t : t + n], self.estimate_at(episode, t + n, control)))

    def n_step_sarsa(self, episode):
        self.n_step_td(episode, True)

    def td_lambda(self, episode, control=False):
        traces = defaultdict(float)
        for t, key in enumerate(self.keys(episode, control)):
            delta = episode[t][2] + self.gamma * self.estimate_at(episode, t + 1, control) - self.table[key]
            traces[key] = 1 if self.more.get("trace") == "replacing" else traces[key] + 1
            for other in traces:
                self.table[other] += self.alpha * delta * traces[other]
                traces[other] *= self.gamma * self.more["lam"]

    def sarsa_lambda(self, episode):
        self.td_lambda(episode, True)

    def mc(self, episode, control=False):
        keys, tail = self.keys(episode, control), self.estimate_at(episode, len(episode), control)
        for t in reversed(range(len(episode))):
            if self.counts(keys, t):
                self.move(keys[t], self.discounted(episode[t:], tail))

    def mc_control(self, episode):
        self.mc(episode, True)

    def weigh(self, key, G, W):
        if self.more["weighting"] == "ordinary":
            self.move(key, W * G)
        elif W:
            self.count[key] += W
            self.table[key] += W / self.count[key] * (G - self.table[key])

    def off_policy_mc(self, episode):
        ratios, tail = [self.pi(s, a) / self.b(s, a) for s, a, _, _ in episode], self.table[episode[-1][3]]
        for t in reversed(range(len(episode))):
            for control in (False, True):
                keys = self.keys(episode, control)
                if self.counts(keys, t):
                    self.weigh(keys[t], self.discounted(episode[t:], tail), np.prod(ratios[t + control :]))

    def off_policy_mc_control(self, episode):
        G, W = self.best(episode[-1][3]), 1
        for s, a, r, _ in reversed(episode):
            G = r + self.gamma * G
            self.weigh((s, a), G, W)
            W *= self.chance(s, a, 0) / self.b(s, a)
            if W == 0:
                break

    def model_based(self, episode):
        for s, _, r, s2 in episode:
            self.model[s].append((r, s2))
        states = list(self.model)
        system, rewards = np.eye(len(states)), [np.mean([r for r, _ in self.model[s]]) for s in states]
        for row, s in enumerate(states):
            for _, s2 in self.model[s]:
                if s2 in states:
                    system[row, states.index(s2)] -= self.gamma / len(self.model[s])
        self.table.update(zip(states, np.linalg.solve(system, rewards), strict=True))
