"""What a kernel with features is handed: all that `Agent` has, and `linear`. Tabular kernels never see it."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from gridlab.engine.agent import STATE, Agent, actions, can, rank
from gridlab.engine.features.counting import Counting
from gridlab.jit import Record, inline, record_type
from gridlab.mdp.features import Features, dot

TALLY = record_type("updates measured tabulated")
"""The updates so far, and how many there were when the error, and the whole tables, were last worked out."""


class Yardstick(NamedTuple):
    """What measures the error without a pass over all states. Errors are in the judge's units."""

    # States with the same features and actions have the same estimate, so one stands for each such group.
    member: np.ndarray
    members: np.ndarray  # how many it has
    truth: np.ndarray  # their mean
    within: float  # the squares about those means
    # For state values the squared error is w·G·w − 2·b·w + c. For action values, G lists each feature's groups.
    G: Features
    b: np.ndarray
    widest: int  # the most groups in one of those lists


class Linear(NamedTuple):
    x: Features
    w: np.ndarray  # [feature, action], or one column for V
    seen: np.ndarray  # like `w`: the n of each family of features; no rows if α is a number
    inherited: np.ndarray  # like `w`: the part that it owes to the errors at cuts; no rows unless targets are returns
    tally: Record
    updated: np.ndarray  # a ring of the states of the latest updates; its length is a power of two
    measured: np.ndarray  # when the error was last worked out: the weights of V or, for Q, each group's squares
    marks: np.ndarray  # for Q, by feature and then by group: the number of updates at its last measuring
    yardstick: Yardstick
    counting: Counting


if TYPE_CHECKING:
    LinearAgent: TypeAlias = Any
else:
    LinearAgent = NamedTuple("LinearAgent", [*Agent.__annotations__.items(), ("linear", Linear)])


@inline
def refresh(agent: LinearAgent, s: int) -> None:
    """`V` and `Q` are only a cache. Bring a state's entries up to date with the weights."""
    x, w = agent.linear.x, agent.linear.w
    if len(agent.Q):
        for a in range(actions(agent)):
            if can(agent, s, a):
                agent.Q[s, a] = dot(x, w, s, a)
        rank(agent, s)
    else:
        agent.V[s] = dot(x, w, s, STATE)
