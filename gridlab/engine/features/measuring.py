"""The error after each episode, at a cost that the features bound and the number of states does not."""

import numpy as np

from gridlab.engine.acting import go_on
from gridlab.engine.features.agent import LinearAgent, Yardstick, refresh
from gridlab.jit import inline, kernel
from gridlab.mdp.features import Features, active
from gridlab.mdp.model import MDP

MOST_GROUPS = 2**14
"""A control method's error needs a pass over the groups. With more, it waits until the moves have paid for one."""


def yardstick(mdp: MDP, x: Features, counted: np.ndarray, truth: np.ndarray, scale: float, of_v: bool) -> Yardstick:
    states, random = np.flatnonzero(counted), np.random.default_rng(0)
    X, truth = x.matrix()[states], truth[states] / scale
    # Rows that differ have different random projections. Two, so that no pair of a million agrees by chance.
    longest = np.maximum(abs(X).max(axis=0).toarray().ravel(), 1e-300) if len(states) else np.ones(x.total)
    marks = X @ (random.random((x.total, 2)) / longest[:, None])
    if not of_v and len(mdp.dynamics.choices):
        marks += (mdp.dynamics.choices @ random.random((len(mdp.actions), 2)))[mdp.dynamics.mix[states]]
    _, first, group, members = np.unique(marks @ [1, 1j], True, True, True)
    means = np.bincount(group, truth) / members
    X = X[first]
    weighted = X.T.multiply(members / scale).tocsr()
    G = (weighted @ X / scale).tocsr() if of_v else weighted[:0]
    rows = Features(G.indptr.astype(np.uint32), G.indices.astype(np.uint32), G.data.astype(float), x.total)
    within = float(((truth - means[group]) ** 2).sum())
    return Yardstick(states[first], members.astype(float), means, within, rows, weighted @ means)


@inline
def sum_squares(agent: LinearAgent) -> None:
    c, linear = agent.clock, agent.linear
    stick, squares = linear.yardstick, linear.yardstick.within
    for group in range(len(stick.member)):
        refresh(agent, stick.member[group])
        gap = agent.V[stick.member[group]] / c.scale - stick.truth[group]
        squares += stick.members[group] * gap * gap
    for i in range(len(linear.measured)):
        linear.measured[i] = linear.w[i, 0]
    c.squares, c.peak, c.summed_at, linear.tally.measured = squares, squares, c.step, linear.tally.updates


@inline
def _follow(agent: LinearAgent, i: int) -> None:
    """Add what the change of one weight has done to the squared error."""
    c, linear, G = agent.clock, agent.linear, agent.linear.yardstick.G
    change = linear.w[i, 0] - linear.measured[i]
    if change:
        slope = -linear.yardstick.b[i]
        for j in active(G, i):
            slope += G.size[j] * (linear.measured[G.which[j]] + (change / 2 if G.which[j] == i else 0.0))
        linear.measured[i] = linear.w[i, 0]
        c.squares += 2 * change * slope
        c.peak = c.squares if c.squares > c.peak else c.peak


@inline
def go_on_with_v(agent: LinearAgent, s2: int, end: int) -> None:
    if end:
        linear, tally = agent.linear, agent.linear.tally
        if 16 * (tally.updates - tally.measured) >= len(linear.w):
            for i in range(len(linear.w)):
                _follow(agent, i)
        else:
            for update in range(tally.measured, tally.updates):
                for j in active(linear.x, linear.updated[update & (len(linear.updated) - 1)]):
                    _follow(agent, linear.x.which[j])
        tally.measured = tally.updates
    go_on(agent, s2, end)


@inline
def go_on_with_q(agent: LinearAgent, s2: int, end: int) -> None:
    c, groups = agent.clock, len(agent.linear.yardstick.member)
    if end and (groups <= MOST_GROUPS or 16 * (c.step - c.summed_at) >= groups):
        sum_squares(agent)
    go_on(agent, s2, end)
    if end and c.summed_at != c.step:
        agent.judge.points[c.points - 1, 1] = np.nan


@kernel
def tabulate(agent: LinearAgent, afresh: bool) -> None:
    """Work out the whole tables, for someone who looks."""
    for s in range(len(agent.V)):
        refresh(agent, s)
    agent.linear.tally.tabulated = agent.linear.tally.updates
    if afresh:
        sum_squares(agent)
