"""Two tables of action values. The agent acts on their mean, which is the Q that is shown."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.agent import Agent, actions, can
from gridlab.engine.tables import Table
from gridlab.engine.tape import OTHER_TABLE, SAMPLED, add_term
from gridlab.engine.updates import counted_step, read, record, store, watched
from gridlab.jit import inline
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.sampling import index, uniform


class TwoTables(NamedTuple):
    Q: np.ndarray  # [table, state, action]
    counts: np.ndarray


def _fresh(process: Any) -> TwoTables:
    Q = np.stack([process.first_table(len(process.mdp.actions))] * 2)
    return TwoTables(Q, np.zeros_like(Q[:, : len(Q[0]) * process.counting]))


def _fit(two: TwoTables, learner: Any) -> None:
    for table in two.Q:
        learner.fit(table)


TWO_TABLES = Table(_fresh, adapt=_fit)


@inline
def argmax(agent: Agent, row: np.ndarray) -> int:
    """Ties are broken at random. A literal number of actions lets the compiler unroll the loops."""
    return index(_argmax(agent, row, 4) if len(row) == 4 else _argmax(agent, row, len(row)))


@inline
def _argmax(agent: Agent, row: np.ndarray, count: int) -> int:
    top, best, ties = -np.inf, 0, 0
    for a in range(count):
        top = row[a] if row[a] > top else top
    for a in range(count):
        best, ties = (a if row[a] == top else best), ties + (row[a] == top)
    if ties > 1:
        skip = int(uniform(agent.random) * ties)
        for a in range(count):
            best, skip = (a if (row[a] == top) & (skip == 0) else best), skip - (row[a] == top)
    return best


@inline
def q_in(agent: Agent, two: TwoTables, table: int, s: int, a: int) -> float:
    return read(agent, two.Q[table, s, a], s, OTHER_TABLE, a)


@inline
def learn_in(agent: Agent, two: TwoTables, table: int, s: int, a: int, target: float) -> None:
    own, s2, alpha = two.Q[table], agent.clock.read_state, counted_step(agent, two.counts[table], s, a)
    new = own[s, a] + alpha * (target - own[s, a])
    if watched(agent, s):
        u = record(agent, SAMPLED, s, a, own[s, a], new, target, alpha)
        u.table = table + 1
        for a2 in range(actions(agent) if agent.env.d.status[s2] != ENDED else 0):
            if can(agent, s2, a2):
                add_term(agent.tape, u, a2, s2, a2 == u.next_action, 0.0, own[s2, a2])
    own[s, a] = new
    store(agent, s, a, (new + two.Q[table ^ 1, s, a]) / 2)
