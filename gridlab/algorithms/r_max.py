"""R-max (Brafman and Tennenholtz, 2002): act greedily in a counted model, where all that is unknown is heaven.

tried fewer than m times   Q(s, a) = Rmax / (1 − γ)
known                      Q(s, a) = Σ (N(s, a, s′) / N(s, a))·[mean R + γ·max Q(s′, a′)]

It plans when an action becomes known, and again whenever its count has doubled. It does not look Rmax up in the
problem: unless it is told one, it guesses 1, and ten times any reward that beats its guess.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.acting import choose, go_on, here, running, take
from gridlab.engine.agent import Agent, actions, can, pause
from gridlab.engine.learned_model import MODEL, Model, expected_target, observe, record_solved, states_seen, suppose
from gridlab.engine.learner import Learner, Learning
from gridlab.engine.settings import EXPERIENCE, INIT, MOST
from gridlab.engine.tables import Table
from gridlab.engine.tape import HOPED
from gridlab.engine.updates import store
from gridlab.jit import inline, kernel, record_type
from gridlab.mdp.dynamics import LIVE, real
from gridlab.mdp.model import MDP
from gridlab.setting import Setting, Settings

SETTLED = 1e-13
"""Planning stops when no value changes by more than this share of itself."""
MOST_BACKUPS = 200_000
"""Or after about this many backups, and goes on when it next plans or the episode ends."""


class Plan(NamedTuple):
    hope: np.ndarray  # one record. `free` says whether a move has cost nothing, and `unsettled` whether any is `due`
    due: np.ndarray  # the states whose values may no longer fit the model
    before: np.ndarray  # Q as the last planning left it


@kernel
def r_max(agent: Agent, model: Model, plan: Plan, m: int) -> None:
    hope = plan.hope[0]
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        tried = model.total[s, a]
        observe(agent, model, s, a, r, s2)
        n = int(model.total[s, a])
        agent.tries[s, a], hope.free = n, hope.free or (r >= 0 and not end)
        news = n % m == 0 and (n // m) & (n // m - 1) == 0  # at m, 2m, 4m, …
        if hope.guessed and r > hope.r_max:
            hope.r_max, news = min(10 * r, 1e303 / hope.horizon), True
            for state in range(len(plan.due)):
                _be_optimistic(agent, model, plan, state, m)
        if n < m <= tried:  # the world was edited, and the model has forgotten this action
            _be_optimistic(agent, model, plan, s, m)
            news = True
        if news or (end and hope.unsettled):
            _solve(agent, model, plan, s, a, m)
        go_on(agent, s2, end)


@inline
def _be_optimistic(agent: Agent, model: Model, plan: Plan, s: int, m: int) -> None:
    hope = plan.hope[0]
    for a in range(actions(agent) if agent.env.d.status[s] == LIVE else 0):
        if can(agent, s, a) and model.total[s, a] < m:
            suppose(agent, model, s, a, hope.r_max, hope.horizon)
            plan.before[s, a] = agent.Q[s, a]
    _wake(model, plan, s)


@inline
def _solve(agent: Agent, model: Model, plan: Plan, s: int, a: int, m: int) -> None:
    """Value iteration on the known actions. It passes by the states whose successors have not changed."""
    hope, seen = plan.hope[0], model.seen[: states_seen(model)]
    if agent.gamma == 1 and hope.free and _all_known(agent, model, s, m):
        for state in seen:  # or a loop that costs nothing would keep its optimism for ever
            for action in range(actions(agent)):
                if model.total[state, action] >= m:
                    store(agent, state, action, 0.0)
            plan.due[state] = True
        hope.unsettled = 1
    _back_up(agent, model, plan, s, m)
    backups = 0
    while hope.unsettled and backups < MOST_BACKUPS:
        hope.unsettled, backups = 0, backups + 1 + len(seen) // 16
        for place in range(len(seen) - 1, -1, -1):
            if plan.due[seen[place]]:
                _back_up(agent, model, plan, seen[place], m)
                backups += actions(agent)
    if backups > MOST_BACKUPS // 20:  # let Python look for a pause or Ctrl-C
        pause(agent)
    if model.total[s, a] >= m:
        record_solved(agent, model, s, a, plan.before)
    for place in range(len(seen) if backups else 1):
        state = seen[place] if backups else s
        for action in range(actions(agent)):
            if model.total[state, action] >= m and abs(agent.Q[state, action] - plan.before[state, action]) > 0:
                record_solved(agent, model, state, action, plan.before)


@inline
def _back_up(agent: Agent, model: Model, plan: Plan, s: int, m: int) -> None:
    old, plan.due[s] = agent.V[s], False
    for a in range(actions(agent)):
        if model.total[s, a] >= m and can(agent, s, a):
            store(agent, s, a, expected_target(agent, model, s, a))
    if abs(agent.V[s] - old) > SETTLED * abs(old):
        _wake(model, plan, s)


@inline
def _wake(model: Model, plan: Plan, s: int) -> None:
    """The states that have led to this one are due."""
    way = model.ways_in[s]
    while way:
        plan.due[model.links[way].state], plan.hope[0].unsettled = True, 1
        way = model.links[way].other_way


@inline
def _all_known(agent: Agent, model: Model, s: int, m: int) -> bool:
    unknown = 0
    for a in range(actions(agent)):
        unknown += can(agent, s, a) and model.total[s, a] < m
    return unknown == 0


def _horizon(r_max: float, mdp: MDP) -> float:
    """For how many moves heaven pays. At γ = 1 it is one for each state, and a cost is paid only once."""
    return 1.0 if r_max < 0 else 1 / (1 - mdp.gamma) if mdp.gamma < 1 else float(mdp.states)


def _first_bound(settings: Settings) -> float:
    return 1.0 if (given := settings[R_MAX]) is None else given


def _fresh(process: Any) -> Plan:
    hope = np.zeros(1, record_type("guessed free unsettled", "r_max horizon"))
    hope["guessed"], hope["r_max"] = process.settings[R_MAX] is None, _first_bound(process.settings)
    Q = process.first_table(len(process.mdp.actions))
    return Plan(hope, np.zeros(len(Q), bool), Q)


def _adapt(plan: Plan, learner: Any) -> None:
    hope, Q, mdp = plan.hope[0], learner.memory["Q"], learner.mdp
    hope["horizon"], hope["unsettled"] = _horizon(hope["r_max"], mdp), learner.now.step > 0
    unknown = (learner.memory["model"].total < learner.settings[M]) & (mdp.dynamics.status == LIVE)[:, None]
    Q[unknown & ~np.isnan(Q)] = hope["r_max"] * hope["horizon"]
    plan.before[:], plan.due[:] = Q, hope["unsettled"]


class _Hoping(Learner):
    def extras(self) -> dict[str, np.ndarray]:
        untried = self.mdp.available & (real(self.memory["tries"]) < self.settings[M])
        return super().extras() | {"unknown": untried.sum(1) * self.mdp.live}


@dataclass(frozen=True, kw_only=True)
class Optimistic(Learning):
    @property
    def views(self) -> tuple[str, ...]:
        return *super().views, "unknown"

    def init(self, settings: Settings, mdp: MDP) -> float:
        return _first_bound(settings) * _horizon(_first_bound(settings), mdp)


M = Setting[int](
    "m", "Known after m", "The tries after which it trusts its model of an action.", 20, int, 1, MOST, basic=True
)
R_MAX = Setting[float | None](
    "r_max",
    "Best reward Rmax",
    "What an unknown action is taken to pay at every move. Its guess is 1, then ten times any reward that beats it.",
    None,
    float,
    -1e100,
    1e100,
    unset="its own guess",
    basic=True,
)
ALGORITHMS = [
    Optimistic(
        name="r-max",
        title="R-max",
        place=11,
        help="Takes every action that it has seldom tried for the best there could be, and plans its way to them.",
        rule="Q(s, a) ← Σ p̂(s′)·[r̂ + γ·maxₐ Q(s′, a)]",
        variant=lambda update: "Q(s, a) ← Rmax / (1 − γ),  while N(s, a) < m" if update["table"] == HOPED else None,
        settings=(M, R_MAX, *(setting for setting in EXPERIENCE if setting is not INIT)),
        kernel=r_max,
        learner=_Hoping,
        tables={"model": MODEL, "plan": Table(_fresh, adapt=_adapt)},
        counts_tries=True,
        waits="The move is counted. It plans once an action has {m:,} tries, and whenever their number has doubled.",
        updates=lambda settings, states: 4,
    ),
]
