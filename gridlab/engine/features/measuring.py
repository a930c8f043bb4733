"""The error after each episode, at a cost that the features bound and the number of states does not."""

import numpy as np

from gridlab.engine.acting import go_on
from gridlab.engine.features.agent import LinearAgent, Yardstick, refresh
from gridlab.jit import inline, kernel
from gridlab.mdp.features import Features, active
from gridlab.mdp.model import MDP

MOST_GROUPS, GROUPS_A_MOVE = 4096, 8
"""A max is not linear, so a control method measures again each group that an update has reached. Where one feature
reaches more than this many, it waits until its moves have paid for them, and its curve has gaps."""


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
    G = (weighted @ X / scale).tocsr() if of_v else weighted
    rows = Features(G.indptr.astype(np.uint32), G.indices.astype(np.uint32), G.data.astype(float), x.total)
    within = float(((truth - means[group]) ** 2).sum())
    widest = 0 if of_v else int(np.diff(G.indptr).max())
    return Yardstick(states[first], members.astype(float), means, within, rows, weighted @ means, widest)


@inline
def _squares(agent: LinearAgent, group: int) -> float:
    stick = agent.linear.yardstick
    refresh(agent, stick.member[group])
    gap = agent.V[stick.member[group]] / agent.clock.scale - stick.truth[group]
    return stick.members[group] * gap * gap


@inline
def sum_squares(agent: LinearAgent) -> None:
    c, linear = agent.clock, agent.linear
    stick, squares = linear.yardstick, linear.yardstick.within
    for group in range(len(stick.member)):
        own = _squares(agent, group)
        squares += own
        if len(agent.Q):
            linear.measured[group] = own
    for i in range(0 if len(agent.Q) else len(linear.w)):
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
def _follow_groups(agent: LinearAgent, i: int) -> None:
    """Measure again each group that has this feature, unless that was done since the latest update."""
    c, linear, stick = agent.clock, agent.linear, agent.linear.yardstick
    if linear.marks[i] != linear.tally.updates:
        linear.marks[i] = linear.tally.updates
        for j in active(stick.G, i):
            group = stick.G.which[j]
            if linear.marks[len(linear.w) + group] != linear.tally.updates:
                linear.marks[len(linear.w) + group], before = linear.tally.updates, linear.measured[group]
                linear.measured[group] = _squares(agent, group)
                c.squares += linear.measured[group] - before
                c.peak = c.squares if c.squares > c.peak else c.peak


@inline
def go_on_with_q(agent: LinearAgent, s2: int, end: int) -> None:
    linear, tally = agent.linear, agent.linear.tally
    if end and _due(agent):
        if tally.updates - tally.measured > len(linear.updated):
            sum_squares(agent)
        for update in range(tally.measured, tally.updates):
            for j in active(linear.x, linear.updated[update & (len(linear.updated) - 1)]):
                _follow_groups(agent, linear.x.which[j])
        tally.measured = tally.updates
    go_on(agent, s2, end)
    if end and tally.measured != tally.updates:
        agent.judge.points[agent.clock.points - 1, 1] = np.nan


@inline
def _due(agent: LinearAgent) -> bool:
    widest, tally = agent.linear.yardstick.widest, agent.linear.tally
    return widest <= MOST_GROUPS or GROUPS_A_MOVE * (tally.updates - tally.measured) >= widest


@kernel
def tabulate(agent: LinearAgent, afresh: bool) -> None:
    """Work out the whole tables, for someone who looks."""
    for s in range(len(agent.V)):
        refresh(agent, s)
    agent.linear.tally.tabulated = agent.linear.tally.updates
    if afresh:
        sum_squares(agent)
