"""A student who has only the printed exercise, and the textbook."""

import re
from collections import Counter, defaultdict

import numpy as np

ARROWS = {"↑": "up", "→": "right", "↓": "down", "←": "left"}


def number(text):
    return float(text.replace("−", "-"))


def table(text, opening):
    """The header and the rows of the first table after this opening."""
    lines = re.search(r"(?m)(^\|.*\n)+", text[text.index(opening) :])[0].splitlines()
    head, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
    return head, rows


def grid(text, title):
    rows = table(text, f"**{title}**")[1]
    cells = {f"{r},{c}": cell.rpartition(":") for r, row in enumerate(rows) for c, cell in enumerate(row[1:])}
    return {label or place: text.strip() for place, (label, _, text) in cells.items()}


def said(text, label):
    found = re.search(rf"{label}(?::| is| =) (1/n|[\d.]*\d)", text)
    return found and (found[1] if found[1] == "1/n" else float(found[1]))


class Student:
    def __init__(self, text, method):
        self.text, self.method = text, method
        self.gamma, self.alpha, self.epsilon = (
            said(text, label) for label in ("discount γ", "Step size α", r"(?:Exploration|share) ε")
        )
        self.V, self.Q, self.n, self.weights = defaultdict(float), defaultdict(dict), Counter(), Counter()
        if "| Q at the start" in text:
            head, rows = table(text, "| Q at the start")
            for state, *cells in rows:
                self.Q[self.state(state)] = {a: number(x) for a, x in zip(head[1:], cells, strict=True) if x != "–"}
        else:
            cells = grid(text, "Start") if "**Start**" in text else dict(table(text, "| State | Start")[1])
            self.V.update({s: number(x) for s, x in cells.items() if re.fullmatch(r"−?[\d.]+", x)})
        self.moves = []
        for when, _, s, a, r, s2, end in table(text, "## The episodes")[1]:
            first, _, last = when.partition("–")
            self.moves += [(self.state(s), a, number(r), self.state(s2), end)] * (int(last or first) - int(first) + 1)
        self.asked = table(text, "## Your turn")[1]
        self.done = defaultdict(list)

    def state(self, text):
        return re.sub(r"[() ]", "", text)

    def answers(self):
        began, self.traces, self.Q2 = 0, {}, defaultdict(dict, {s: dict(row) for s, row in self.Q.items()})
        for t, move in enumerate(self.moves):
            self.t = t
            self.learn(*move, began)
            if move[-1]:
                began, self.traces = self.t + 1, {}
        return [self.done[int(when.split(",")[0]), self.key(symbol)].pop(0) for _, when, symbol, *_ in self.asked]

    def key(self, symbol):
        inside = symbol[symbol.index("(") + 1 : -1]
        s, _, a = inside.rpartition(",")
        return (inside, None) if symbol[0] == "V" else (s, ARROWS.get(a, a))

    def get(self, s, a):
        return self.V[s] if a is None else self.Q[s].get(a, 0)

    def put(self, s, a, new):
        if abs(new - self.get(s, a)) > 1e-8:
            self.done[self.t + 1, (s, a)].append(new)
        (self.V if a is None else self.Q[s])[a or s] = new

    def step(self, s, a, target):
        self.n[s, a] += 1
        alpha = 1 / self.n[s, a] if self.alpha == "1/n" else self.alpha
        self.put(s, a, self.get(s, a) + alpha * (target - self.get(s, a)))

    def best(self, s):
        return max(self.Q[s].values(), default=0)

    def greedy(self, s, a):
        ties = [b for b, value in self.Q[s].items() if value == self.best(s)]
        return (a in ties) / len(ties)

    def mean(self, s):
        return self.Q[s] and (1 - self.epsilon) * self.best(s) + self.epsilon * np.mean([*self.Q[s].values()])

    def ahead(self, s2, end, control):
        if end == "terminal" or not control:
            return self.V[s2] * (end != "terminal")
        if end or self.method == "expected-sarsa":
            return self.mean(s2)
        following = self.moves[self.t + 1 :]
        return self.Q[s2][following[0][1] if following else re.search(r"after that is (\w+)", self.text)[1]]

    def rho(self, s, a):
        assert "Behaviour b: in every" in self.text
        if "Policy π: in every" in self.text:
            return 1
        return (ARROWS[grid(self.text, "Policy π")[s]] == a) * 4

    def learn(self, s, a, r, s2, end, began):
        method, gamma = self.method, self.gamma
        control = "Q at the start" in self.text
        own, rows = a if control else None, [row for row in self.asked if row[1].split(",")[0] == str(self.t + 1)]
        if method in ("td0", "sarsa", "expected-sarsa", "off-policy-td"):
            rho = self.rho(s, a) if "off" in method else 1
            self.step(s, own, rho * (r + gamma * self.ahead(s2, end, control)))
        elif method in ("q-learning", "dyna-q"):
            self.step(s, a, r + gamma * self.best(s2))
            for _, when, symbol, *_ in rows:
                if found := re.search(r"R = (\S+), S′ = (.*)", when):
                    self.step(*self.key(symbol), number(found[1]) + gamma * self.best(self.state(found[2])))
        elif method == "double-q":
            for _, when, symbol, *_ in rows:
                one, other = (self.Q, self.Q2) if "₁" in symbol else (self.Q2, self.Q)
                pick = when.partition("goes to ")[2] or max(one[s2], key=one[s2].get, default=None)
                one[s][a] += self.alpha * (r + gamma * other[s2].get(pick, 0) - one[s][a])
                self.done[self.t + 1, (s, a)].append(one[s][a])
        elif method == "prioritized-sweeping":
            for pair in (self.key(row[2]) for row in rows):
                seen = [move for move in self.moves[: self.t + 1] if move[:2] == pair]
                self.step(*pair, np.mean([move[2] + gamma * self.best(move[3]) for move in seen]))
        elif "lambda" in method:
            delta = r + gamma * self.ahead(s2, end, control) - self.get(s, own)
            self.traces = {pair: e * gamma * said(self.text, "decay λ") for pair, e in self.traces.items()}
            self.traces[s, own] = self.traces.get((s, own), 0) + 1
            for pair, e in self.traces.items():
                self.put(*pair, self.get(*pair) + self.alpha * delta * e)
        elif "n-step" in method:
            due = self.t + 1 - int(said(self.text, "Steps n"))
            for first in range(max(due, began), self.t + 1 if end else due + 1):
                rewards = [move[2] for move in self.moves[first : self.t + 1]] + [self.ahead(s2, end, control)]
                state, action, *_ = self.moves[first]
                self.step(state, action if control else None, sum(x * gamma**k for k, x in enumerate(rewards)))
        elif end and method == "model-based":
            self.solve()
        elif end:
            self.returns(self.moves[began : self.t + 1], control)

    def solve(self):
        moves = self.moves[: self.t + 1]
        left = Counter(move[0] for move in moves)
        states, A, b = list(left), np.eye(len(left)), np.zeros(len(left))
        for s, _, r, s2, _ in moves:
            b[states.index(s)] += (r + self.gamma * self.V[s2] * (s2 not in left)) / left[s]
            if s2 in left:
                A[states.index(s), states.index(s2)] -= self.gamma / left[s]
        for s, value in zip(states, np.linalg.solve(A, b), strict=True):
            self.put(s, None, value)

    def returns(self, episode, control):
        *_, last, end = episode[-1]
        if self.method == "off-policy-mc-control":
            return self.weighted_returns(episode, self.best(last))
        G, W = self.ahead(last, end, control), 1
        pairs = [(s, a if control else None) for s, a, *_ in episode]
        for t, (s, a, r, *_) in reversed(list(enumerate(episode))):
            G, W = r + self.gamma * G, W * (self.rho(s, a) if "off" in self.method else 1)
            if pairs[t] not in pairs[:t]:
                self.step(*pairs[t], W * G)

    def weighted_returns(self, episode, G):
        count, W = len(table(self.text, "| Q at the start")[0]) - 1, 1
        b = [self.epsilon / count + (1 - self.epsilon) * self.greedy(s, a) for s, a, *_ in episode]
        for (s, a, r, *_), chance in zip(episode[::-1], b[::-1], strict=True):
            G = r + self.gamma * G
            self.weights[s, a] = said(self.text.replace("multiplied by", "fade is"), "fade") * self.weights[s, a] + W
            self.put(s, a, self.get(s, a) + W / self.weights[s, a] * (G - self.get(s, a)))
            top = max(value for action, value in self.Q[s].items() if self.weights[s, action])
            self.Q[s] = {action: value for action, value in self.Q[s].items() if value <= top}
            if not (W := W * self.greedy(s, a) / chance):
                break
