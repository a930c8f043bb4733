"""Monte Carlo: when an episode ends, walk back through it and move each estimate toward the return that followed.

    G ← R + γ·G        V(S) ← V(S) + α·[G − V(S)]

Off policy, G is weighted by W, the product of π(A | S) / b(A | S) over the moves that made it. Q(S, A) takes its own
action as given, so its weight leaves that move out. A cut episode starts G from the last state's estimate.
"""

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, greedy_chance, has, here, running, take
from gridlab.engine.declaration import Algorithm, Setting
from gridlab.engine.learner import Learner
from gridlab.engine.process import Memory
from gridlab.engine.settings import ALPHA, ALPHA_DECAY, CONTROL, EPSILON, EPSILON_DECAY, EXPERIENCE, POLICY
from gridlab.engine.tape import BEST_ACTION, ON_TARGET, STATE_VALUE, UNWEIGHTED, WEIGHTED_MEAN
from gridlab.engine.task import Task
from gridlab.engine.updates import STATE, Basis, Tail, importance, learn_weighted, next_pair, rerank, step_size
from gridlab.jit import inline, kernel
from gridlab.mdp.model import LIVE

_MOVE = np.dtype([("state", "i4"), ("action", "i4"), ("reward", "f8"), ("ratio", "f8")])
"""Kept small, since an episode on a large world can have millions of moves."""
_HEAVIEST = 1e280
"""A weighted mean is sound whatever the weights, so long as their sum does not overflow."""


@kernel
def on_policy(agent: Agent, episode: np.ndarray, first: np.ndarray, moved: np.ndarray) -> None:
    """`first` holds the step of each estimate's first visit in this episode. It has no rows for every-visit."""
    c = agent.clock
    while running(agent) and c.age < len(episode):
        s2, end = _play(agent, episode, first, choose(agent, here(agent)))
        if end:
            tail = next_pair(agent, s2, -1) if c.control else Tail(agent.V[s2], STATE_VALUE, s2, STATE)
            G, off = tail.value, tail.value - agent.truth[s2]
            for t in range(c.age - 1, -1, -1):
                s, a, r = episode[t].state, (episode[t].action if c.control else STATE), episode[t].reward
                G, off = r + c.gamma * G, c.gamma * off if abs(off) > 1e-290 else 0.0
                basis = Basis(c.step - c.age + t, c.age - t, r, tail)
                if _counts(first, s, a, basis):
                    _weigh(agent, s, a, G, 1.0, UNWEIGHTED, basis, moved, off)
        go_on(agent, s2, end)


@kernel
def off_policy(
    agent: Agent,
    episode: np.ndarray,
    first: np.ndarray,
    moved: np.ndarray,
    policy: np.ndarray,
    weighing: int,
    learned_only: bool,
) -> None:
    """Learns Q and V of `policy` or, in control, Q of the greedy policy."""
    c = agent.clock
    while running(agent) and c.age < len(episode):
        s = here(agent)
        a = choose(agent, s)
        b = agent.behaviour[s, a] if len(agent.behaviour) else greedy_chance(agent, s, a, c.epsilon)
        episode[c.age].ratio = importance(1.0 if c.control else policy[s, a], b)  # in control, π is not known yet
        s2, end = _play(agent, episode, first, a)
        if end:
            tail = Tail(agent.V[s2], BEST_ACTION if c.control else STATE_VALUE, s2, STATE)
            G, W, off = tail.value, 1.0, tail.value - agent.truth[s2]
            for t in range(c.age - 1, -1, -1):
                s, a, r = episode[t].state, episode[t].action, episode[t].reward
                G, off = r + c.gamma * G, c.gamma * off if abs(off) > 1e-290 else 0.0
                basis = Basis(c.step - c.age + t, c.age - t, r, tail)
                if _counts(first, s, a, basis):
                    if learned_only and np.isnan(agent.Q[s, a]) and has(agent, s, a):
                        agent.Q[s, a] = 0.0  # the first return replaces it
                    _weigh(agent, s, a, G, W, weighing, basis, moved, off)
                    if learned_only:
                        _drop_start_values(agent, s)
                W *= episode[t].ratio * (greedy_chance(agent, s, a, 0.0) if c.control else 1.0)
                if weighing == WEIGHTED_MEAN:
                    W = min(W, _HEAVIEST)
                if not c.control and _counts(first, s, STATE, basis):
                    _weigh(agent, s, STATE, G, W, weighing, basis, moved, off)
                if W == 0 and weighing == WEIGHTED_MEAN:
                    break  # nothing earlier has any weight
            c.matches += W > 0
        go_on(agent, s2, end)


@inline
def _drop_start_values(agent: Agent, s: int) -> None:
    """A start value above all that was learned would stay the greedy choice, and so block every earlier update."""
    best = -np.inf
    for a in range(agent.Q.shape[1]):
        best = agent.Q[s, a] if agent.counts[s, a] > 0 and agent.Q[s, a] > best else best
    for a in range(agent.Q.shape[1]):
        if agent.counts[s, a] == 0 and agent.Q[s, a] > best > -np.inf:
            agent.Q[s, a] = np.nan
    rerank(agent, s)


@inline
def _weigh(
    agent: Agent, s: int, a: int, G: float, W: float, weighing: int, basis: Basis, moved: np.ndarray, off: float
) -> None:
    """`off` is how far a cut has put G from where the true value would have, and `moved` follows that."""
    if weighing == WEIGHTED_MEAN:  # with a constant α, older weights fade
        agent.counts[s, a] = (1 - agent.clock.alpha * (W > 0)) * agent.counts[s, a] + W
        target, alpha = G, (W / agent.counts[s, a] if W else 0.0)
    else:
        target, alpha = W * G, step_size(agent, s, a)
    learn_weighted(agent, s, a, target, alpha, basis, weighing, W)
    if off or agent.clock.cuts:
        moved[s, a] += alpha * (off * (W if weighing == ON_TARGET else 1.0) - moved[s, a])


@inline
def _play(agent: Agent, episode: np.ndarray, first: np.ndarray, a: int) -> tuple[int, int]:
    """Make a move and add it to the episode."""
    c = agent.clock
    s, move = here(agent), episode[c.age]
    r, s2, end = take(agent, s, a)
    move.state, move.action, move.reward = s, a, r
    if len(first):
        for column in (a, STATE):
            first[s, column] = first[s, column] if first[s, column] > c.step - c.age else c.step
    return s2, end


@inline
def _counts(first: np.ndarray, s: int, a: int, basis: Basis) -> bool:
    return not len(first) or first[s, a] == basis.began + 1


class MonteCarloControl(Learner):
    on_policy = True

    def remember(self) -> Memory:
        states = self.mdp.states if self.settings["visits"] == "first" else 0
        first = np.zeros((states, len(self.mdp.actions) + 1), np.int64)
        moved = np.zeros((self.mdp.states, len(self.mdp.actions) + 1))
        return super().remember() | {"episode": np.zeros(256, _MOVE), "first": first, "moved": moved}

    def moved_by_cuts(self) -> np.ndarray:
        moved = self.memory["moved"]
        if self.predicts:
            return moved[:, STATE]
        return moved[np.arange(len(moved)), np.nan_to_num(self.memory["Q"][:-2], nan=-np.inf).argmax(1)]

    def learn(self, agent: Agent) -> None:
        episode, first = self.grown("episode", self.clock["age"]), self.memory["first"]
        if "weighting" not in self.settings:
            on_policy(agent, episode, first, self.memory["moved"])
        else:
            weighing = WEIGHTED_MEAN if self.settings["weighting"] == "weighted" else ON_TARGET
            policy = self.task.own_policy(self.settings["policy"]) if self.predicts else self.behaviour
            learned_only = weighing == WEIGHTED_MEAN and self.settings.get("greedy_among") == "learned"
            off_policy(agent, episode, first, self.memory["moved"], policy, weighing, learned_only)


class MonteCarlo(MonteCarloControl):
    predicts, on_policy = True, False


class OffPolicyMonteCarlo(MonteCarlo):
    off_policy = True

    def remember(self) -> Memory:
        return super().remember() | {"Q": self.first_values(len(self.mdp.actions))}


class OffPolicyControl(MonteCarloControl):
    on_policy = False

    def attach(self, task: Task) -> None:
        self.off_policy = self.settings["behaviour"] == "painted"
        super().attach(task)

    @property
    def patient(self) -> bool:
        return True

    def fit(self, Q: np.ndarray) -> None:
        dropped = np.isnan(Q)
        super().fit(Q)
        if self.settings["weighting"] == "weighted":  # what was dropped stays so, while a learned action is left
            learned = (self.memory["counts"][:, :-1] > 0) & ~dropped & ~np.isnan(Q)
            Q[dropped & (learned.any(1) & (self.mdp.dynamics.status == LIVE))[:, None]] = np.nan

    def acts_by(self, task: Task) -> str | None:
        painted = task.world is not None and task.world.behaviour is not None
        return "behaviour" if self.off_policy and painted else None


VISITS = Setting(
    "visits",
    "Visits",
    "Count a cell's first visit in an episode, or every one.",
    "first",
    words=("first", "every"),
    basic=True,
)
WEIGHTING = Setting(
    "weighting",
    "Weighting",
    "Ordinary sampling is unbiased but varies wildly. Weighted divides by the sum of the weights.",
    "ordinary",
    words=("ordinary", "weighted"),
    basic=True,
)
BEHAVIOUR = Setting(
    "behaviour",
    "Behaviour",
    "Act by the painted behaviour policy, or ε-greedily. With no arrows painted at all, it acts ε-greedily.",
    "painted",
    words=("painted", "epsilon-greedy"),
    basic=True,
)
GREEDY_AMONG = Setting(
    "greedy_among",
    "Greedy among",
    "The actions that the target policy picks from. With all, as in the book, a high start value can block learning.",
    "learned",
    words=("learned", "all"),
)
_MEAN = ALPHA.but(default="1/n")
ALGORITHMS = [
    Algorithm(
        "mc",
        "Monte Carlo",
        "prediction",
        1,
        "Plays whole episodes and averages the returns that followed each cell.",
        "V(S) ← V(S) + α·[G − V(S)]",
        (POLICY, VISITS, _MEAN, ALPHA_DECAY, *EXPERIENCE),
        MonteCarlo,
    ),
    Algorithm(
        "off-policy-mc",
        "Off-policy Monte Carlo",
        "prediction",
        5,
        "Follows the behaviour policy and weights each return by how likely the target policy would have made it.",
        "V(S) ← V(S) + α·[W·G − V(S)],  W = Π π(A | S) / b(A | S)",
        (POLICY, WEIGHTING, VISITS.but(basic=False), _MEAN, ALPHA_DECAY, *EXPERIENCE),
        OffPolicyMonteCarlo,
    ),
    Algorithm(
        "mc-control",
        "Monte Carlo control",
        "control",
        1,
        "Plays ε-greedy episodes and moves each action's value toward the return that followed it.",
        "Q(S, A) ← Q(S, A) + α·[G − Q(S, A)]",
        (VISITS, *CONTROL),
        MonteCarloControl,
    ),
    Algorithm(
        "off-policy-mc-control",
        "Off-policy Monte Carlo control",
        "control",
        2,
        "Learns the greedy policy's values from the ends of exploring episodes, as far back as they were greedy.",
        "Q(S, A) ← Q(S, A) + (W / ΣW)·[G − Q(S, A)]",
        (
            BEHAVIOUR,
            GREEDY_AMONG,
            WEIGHTING.but(default="weighted"),
            VISITS.but(default="every", basic=False),
            ALPHA.but(basic=False),
            EPSILON.but(basic=False),
            ALPHA_DECAY,
            EPSILON_DECAY,
            *EXPERIENCE,
        ),
        OffPolicyControl,
    ),
]
