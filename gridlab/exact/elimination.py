"""A policy's values by Gaussian elimination, one front at a time, without subtraction.

The usual elimination finds the chance of leaving a node as 1 minus that of coming back, which rounds to nothing when
episodes are very long. This one (Grassmann, Taksar and Heyman's) adds up the ways to leave instead. So its error
follows the number of nodes and not the length of the episodes, and tiny values keep their digits.

A front is a dense table with a row for each member. Its columns are the members, and then the *sides*: the chance of
ending, the reward, the moves and the reward's size. What its pivots leave behind is added to its parent's table.
"""

from typing import NamedTuple

import numpy as np

from gridlab.exact.bounds import ROUNDING
from gridlab.exact.choices import Choices
from gridlab.exact.dissection import Fronts
from gridlab.exact.loops import Check
from gridlab.jit import inline, kernel

_SIDES = 4
_PANEL = 32
"""This many pivots' rows fit in the processor's cache while all other rows pass by."""


class Evaluation(NamedTuple):
    values: np.ndarray
    lengths: np.ndarray
    """The expected, discounted numbers of moves."""
    rounding: float = np.inf
    """At γ = 1, a bound on the values' error that follows from how they were found."""


class _Tables(NamedTuple):
    fronts: np.ndarray  # the tables of a front and its ancestors, and zeros after them
    front_at: np.ndarray  # int64 [front]
    rows: np.ndarray  # each pivot's row when it was eliminated, from the next column on
    rows_at: np.ndarray  # int64 [front + 1]
    column: np.ndarray  # uint32 [node]: its place in the front at hand
    above: np.ndarray  # uint32 [column]: its place in the parent
    head: np.ndarray  # int32 [front]: the first of the entries that it takes in, or −1
    link: np.ndarray  # int32 [entry]: the next one
    source: np.ndarray  # uint32 [entry]


def eliminate(chain: Choices, f: Fronts, check: Check) -> Evaluation:
    """Where each node has one choice, whose links are among those that were dissected. Not finite if singular."""
    size, members, pivots = len(chain.reward), np.diff(f.first), f.pivots.astype(np.int64)
    areas, front_at = members * (members + _SIDES), np.zeros(len(members), np.int64)
    rows_at = np.append(1, pivots * (members + _SIDES) - pivots * (pivots + 1) // 2).cumsum()
    head, link = np.full(len(members), -1, np.int32), np.empty(len(chain.to), np.int32)
    source = np.repeat(np.arange(size, dtype=np.uint32), np.diff(chain.start))
    _prepare(chain, f, areas, front_at, head, link)
    column, above = np.empty((2, size + _SIDES), np.uint32)
    room = np.zeros((front_at + areas).max())
    tables = _Tables(room, front_at, np.empty(rows_at[-1]), rows_at, column, above, head, link, source)
    t, done = len(members) - 1, 0
    while t >= 0:
        check()
        t, done = _eliminate(chain, f, tables, t, done)
    rows = tables.rows
    del tables, room, link, source  # this is where memory peaks
    found = np.zeros((size, _SIDES - 1))
    _substitute(f, rows, rows_at, found)
    # Each pivot rounds the rows of its front, and each such row moves a value by as small a share.
    return Evaluation(found[:, 0].copy(), found[:, 1].copy(), 4 * ROUNDING * float(rows_at[-1] * found[:, 2].max()))


@kernel
def _prepare(
    chain: Choices, f: Fronts, areas: np.ndarray, front_at: np.ndarray, head: np.ndarray, link: np.ndarray
) -> None:
    """Put each table after its parent's, and give each entry to the front that eliminates one of its ends first."""
    for t in range(1, len(areas)):
        front_at[t] = front_at[f.parent[t]] + areas[f.parent[t]]
    for i in range(len(chain.reward)):
        for entry in range(chain.start[i], chain.start[i + 1]):
            if chain.to[entry]:
                t = max(f.owner[i], f.owner[chain.to[entry]])
                link[entry], head[t] = head[t], entry


@kernel
def _eliminate(chain: Choices, f: Fronts, x: _Tables, t: int, done: int) -> tuple[int, int]:
    """Go on for a while from front t, of which some pivots are done, and return where that ends."""
    work = 0
    while t >= 0 and work < 100 * len(f.owner):
        members, pivots = f.first[t + 1] - f.first[t], f.pivots[t]
        width, last = members + _SIDES, min(done + _PANEL, pivots)
        if not done:
            _take_in(chain, f, x, t)
        for i in range(done, members):
            row = x.front_at[t] + i * width
            _pass_on(x, row, x.rows_at[t], done, min(i, last), width)
            if i < last:
                leaving, kept = 0.0, _row(x.rows_at[t], i, width)
                for j in range(np.uint64(row + i + 1), np.uint64(row + members + 1)):
                    leaving += x.fronts[j]
                for j in range(np.uint64(i + 1), np.uint64(width)):
                    x.rows[np.uint64(kept) + j] = x.fronts[np.uint64(row) + j] / leaving
        work += (last - done + 8) * members * width + f.first[f.parent[t] + 1] - f.first[f.parent[t]]
        done = last
        if done == pivots:
            _hand_up(f, x, t)
            t, done = t - 1, 0
    return t, done


@inline
def _row(first: int, pivot: int, width: int) -> int:
    """Where a pivot's kept row would have its column 0."""
    return first + pivot * width - ((pivot + 1) * (pivot + 2) >> 1)


@inline
def _number(f: Fronts, x: _Tables, t: int) -> int:
    for place in range(np.uint64(f.first[t]), np.uint64(f.first[t + 1])):
        x.column[f.members[place]] = np.int64(place) - f.first[t]
    return f.first[t + 1] - f.first[t]


@inline
def _take_in(chain: Choices, f: Fronts, x: _Tables, t: int) -> None:
    members = _number(f, x, t)
    width, entry = members + _SIDES, x.head[t]
    while entry >= 0:
        row = x.front_at[t] + x.column[x.source[entry]] * width
        x.fronts[row + x.column[chain.to[entry]]] += chain.weight[entry]
        entry = x.link[entry]
    for pivot in range(f.pivots[t]):
        i, sides = f.members[f.first[t] + pivot], x.front_at[t] + pivot * width + members
        ending, discounted, rounding = 0.0, 1.0, ROUNDING
        for k in range(chain.start[i], chain.start[i + 1]):
            ending += chain.weight[k] * (chain.to[k] == 0)
            discounted -= chain.weight[k]
            rounding += ROUNDING
        x.fronts[sides] += ending + discounted * (discounted > rounding)
        x.fronts[sides + 1] += chain.reward[i]
        x.fronts[sides + 2] += i > 0
        x.fronts[sides + 3] += abs(chain.reward[i])


@inline
def _pass_on(x: _Tables, row: int, first: int, k: int, last: int, width: int) -> None:
    """Send a row's chances of pivots k to `last` straight on to where those lead. Four at once run twice as fast."""
    F, U = x.fronts, x.rows
    while k + 4 <= last:
        at, u0 = np.uint64(row + k), np.uint64(_row(first, k, width) + k)
        u1, u2 = np.uint64(_row(first, k + 1, width) + k), np.uint64(_row(first, k + 2, width) + k)
        u3, one, two, three = np.uint64(_row(first, k + 3, width) + k), np.uint64(1), np.uint64(2), np.uint64(3)
        a = F[at]
        b = F[at + one] + a * U[u0 + one]
        c = F[at + two] + a * U[u0 + two] + b * U[u1 + two]
        d = F[at + three] + a * U[u0 + three] + b * U[u1 + three] + c * U[u2 + three]
        if a + b + c + d > 0:
            for j in range(np.uint64(4), np.uint64(width - k)):
                F[at + j] += (a * U[u0 + j] + b * U[u1 + j]) + (c * U[u2 + j] + d * U[u3 + j])
        k += 4
    while k < last:
        at, u0 = np.uint64(row + k), np.uint64(_row(first, k, width) + k)
        a = F[at]
        if a > 0:
            for j in range(np.uint64(1), np.uint64(width - k)):
                F[at + j] += a * U[u0 + j]
        k += 1


@inline
def _hand_up(f: Fronts, x: _Tables, t: int) -> None:
    members, pivots, parent = f.first[t + 1] - f.first[t], f.pivots[t], f.parent[t]
    width, theirs = members + _SIDES, _number(f, x, parent)
    for j in range(pivots, width):
        x.above[j] = x.column[f.members[f.first[t] + j]] if j < members else theirs + j - members
    for i in range(pivots, members):
        row, to = np.uint64(x.front_at[t] + i * width), np.uint64(x.front_at[parent] + x.above[i] * (theirs + _SIDES))
        for j in range(np.uint64(pivots), np.uint64(width)):
            x.fronts[to + x.above[j]] += x.fronts[row + j]
    for j in range(np.uint64(x.front_at[t]), np.uint64(x.front_at[t] + members * width)):
        x.fronts[j] = 0


@kernel
def _substitute(f: Fronts, rows: np.ndarray, rows_at: np.ndarray, found: np.ndarray) -> None:
    for t in range(len(f.pivots)):
        members, first = f.first[t + 1] - f.first[t], np.uint64(f.first[t])
        for pivot in range(f.pivots[t] - 1, -1, -1):
            row = _row(rows_at[t], pivot, members + _SIDES)
            value, moves, size = rows[row + members + 1], rows[row + members + 2], rows[row + members + 3]
            for j in range(np.uint64(pivot + 1), np.uint64(members)):
                chance, to = rows[np.uint64(row) + j], f.members[first + j]
                value += chance * found[to, 0]
                moves += chance * found[to, 1]
                size += chance * found[to, 2]
            i = f.members[f.first[t] + pivot]
            found[i, 0], found[i, 1], found[i, 2] = value, moves, size
