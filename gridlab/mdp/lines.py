"""An MDP as a list of its outcomes. Every way in but the grid and the puzzle comes through here.

It needs no kernel, so that opening a problem never waits for the compiler.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, quote
from gridlab.mdp.dynamics import ENDED, EVERY_ACTION, LIVE, Dynamics, Starts, real, statuses, widths
from gridlab.mdp.space import Space

LINE = np.dtype(
    [(name, "<i4") for name in ("state", "action", "next")]
    + [(name, "<f8") for name in ("chance", "reward", "noise")]
    + [("ends", "?")]
)
"""With `ends` the episode is over wherever the move leads, as with Gymnasium's `terminated`."""
MOST_STATES, MOST_PAIRS, MOST_LINES = 2**22, 2**26, 2**26
SLACK = 1e-6
"""By how much chances may miss 1. They are then scaled to add up."""


class Rows(NamedTuple):
    """The columns of the lines, in the order of states and actions. `compiled` takes these arrays over."""

    sizes: np.ndarray  # [state, action]: its number of outcomes
    has: np.ndarray  # bool [state, action]
    next: np.ndarray  # int32
    chance: np.ndarray
    reward: np.ndarray  # [outcome] or [state, action]
    noise: np.ndarray = np.empty(0)  # empty if there is none
    ends: np.ndarray = np.empty(0, bool)  # empty if none does

    @classmethod
    def of(cls, lines: np.ndarray, states: int, actions: int) -> "Rows":
        check_size(states, actions, len(lines))
        pair = lines["state"] * np.int64(actions) + lines["action"]
        if (pair[1:] < pair[:-1]).any():
            lines = lines.take(np.argsort(pair, kind="stable"))
        sizes = np.bincount(pair, minlength=states * actions).reshape(states, actions)
        usual = (lines[name].copy() for name in ("next", "chance", "reward"))
        rare = (lines[name][: None if lines[name].any() else 0].copy() for name in ("noise", "ends"))
        return cls(sizes, sizes > 0, *usual, *rare)

    def begin(self) -> np.ndarray:
        """Where the outcomes of each state × action begin, and the last ones end."""
        return np.append(0, self.sizes.cumsum())

    def possible(self) -> "Rows":
        """Without the outcomes whose chance is 0."""
        if self.chance.min(initial=1) > 0:
            return self
        kept = np.flatnonzero(self.chance)
        columns = (it[kept] if it.shape == self.chance.shape else it for it in self[2:])
        return Rows(np.diff(kept.searchsorted(self.begin())).reshape(self.has.shape), self.has, *columns)


class Fault(NamedTuple):
    state: int
    action: int
    text: str


def lines_of(state: Any, action: Any, next: Any, chance: Any, reward: Any, noise: Any = 0, ends: Any = False) -> Any:
    """From columns."""
    lines = np.empty(len(state), LINE)
    for name, column in zip(LINE.names or (), (state, action, next, chance, reward, noise, ends), strict=True):
        lines[name] = column
    return lines


def check_size(states: int, actions: int, lines: int) -> None:
    for count, most, what in (
        (states, MOST_STATES, "states"),
        (states * actions, MOST_PAIRS, f"pairs of a state and one of {actions:,} actions"),
        (lines, MOST_LINES, "outcomes"),
    ):
        if count > most:
            raise Error(f"This MDP has {count:,} {what}, and the limit is {most:,}.")


def faults(rows: Rows, space: Space, actions: Sequence[str], most: int = 1) -> list[Fault]:
    """The first few places where the numbers make no MDP."""
    return _faults(rows, _sums(rows), space, actions, most)


@np.errstate(all="ignore")
def _sums(rows: Rows) -> np.ndarray:
    sums, filled = np.zeros(rows.sizes.size), rows.sizes.ravel() > 0
    sums[filled] = np.add.reduceat(rows.chance, rows.begin()[:-1][filled])
    return sums


def _faults(rows: Rows, sums: np.ndarray, space: Space, actions: Sequence[str], most: int) -> list[Fault]:
    found: dict[int, str] = {}
    begin, chance, has = rows.begin(), rows.chance, rows.has.ravel()
    for column, least, text in (
        (chance, 0, "a probability is {:g}"),
        (rows.reward, -np.finfo(float).max, "a reward is {:g}"),
        (rows.noise, 0, "a reward's noise is {:g}"),
    ):
        if column.min(initial=0) >= least and column.max(initial=0) < np.inf:
            continue
        wrong = ~((column >= least) & (column < np.inf))
        if column is rows.reward:
            wrong &= chance != 0 if column.ndim == 1 else rows.sizes > 0
        for at in np.flatnonzero(wrong)[:most]:
            pair = begin.searchsorted(at, "right") - 1 if column.ndim == 1 else at
            found.setdefault(int(pair), text.format(column.flat[at]))
    for pair in np.flatnonzero(has & (abs(sums - 1) > SLACK))[:most].tolist():
        rounded = abs(sums[pair] - 1) < 0.011 and chance[begin[pair] : begin[pair + 1]].min() > 0.1
        hint = " (write a third as 1/3)" * bool(rounded)
        found.setdefault(pair, f"the probabilities add up to {sums[pair]:.7g}, not 1{hint}")
    where = (divmod(pair, len(actions)) for pair in found)
    return [
        Fault(state, action, f"In {space.title(state)[:80]}, action {quote(actions[action])}: {text}.")
        for (state, action), text in zip(where, found.values(), strict=True)
    ][:most]


def compiled(
    rows: Rows, space: Space, actions: Sequence[str], start: Any, idle: np.ndarray | None = None
) -> tuple[Dynamics, np.ndarray | None]:
    """The dynamics, and where moves land if any ends on its own. States without a line, or `idle`, are terminals."""
    n, has, sums = len(rows.has), rows.has, _sums(rows)
    if not has.any():
        raise Error("No state has an action yet.")
    for fault in _faults(rows, sums, space, actions, 1):
        raise Error(fault.text)
    rows = rows.possible()
    begin, sizes, chance = rows.begin(), rows.sizes.ravel(), rows.chance
    if (inexact := has.ravel() & (abs(sums - 1) > 1e-13)).any():
        chance /= np.where(inexact, sums, 1).repeat(sizes)
    first = begin[:: len(actions)]
    own = np.diff(first)
    terminal = own == 0 if idle is None else (own == 0) | idle
    slot = np.arange(len(chance), dtype=np.uint32)
    slot -= first[:-1].astype(np.uint32).repeat(own)
    ahead = np.where(rows.ends, np.int32(n), rows.next) if rows.ends.any() else rows.next
    if idle is not None:
        ahead = np.where(terminal.repeat(own), np.int32(n), ahead)

    def padded(column: np.ndarray, value: int) -> np.ndarray:
        """A state without outcomes gets one that no action has."""
        return column if own.all() else np.insert(column, first[:-1][own == 0], value)

    dynamics = Dynamics(
        first=np.append(0, np.maximum(own, 1).cumsum()).astype(np.uint32),
        next=padded(ahead, n),
        reward=padded(rows.reward if rows.reward.ndim == 1 else rows.reward.repeat(sizes), 0),
        noise=padded(rows.noise, 0) if rows.noise.any() else np.empty(0),
        actions=len(actions),
        begin=begin.astype(np.uint32),
        slot=slot,
        chance=chance,
        mix=np.arange(n, dtype=np.int32),
        status=statuses(np.where(terminal, ENDED, LIVE)),
        starts=_starts(start, terminal, space),
        choices=EVERY_ACTION if has.all() else has | terminal[:, None],
    )
    return dynamics, padded(rows.next, n) if rows.ends.any() else None


def _starts(start: Any, terminal: np.ndarray, space: Space) -> Starts:
    if start is None:
        return Starts.of(np.flatnonzero(~terminal))
    if start.shape != terminal.shape:
        raise Error(f"start needs a chance for each of the {len(terminal):,} states, not the shape {start.shape}.")
    for state in np.flatnonzero(~(start >= 0))[:1]:
        raise Error(f"The chance of starting in {space.title(state)} is {start[state]:g}.")
    if not abs(start.sum() - 1) <= SLACK:
        raise Error(f"The chances of starting add up to {start.sum():.7g}, not 1.")
    if not len(states := np.flatnonzero((start > 0) & ~terminal)):
        raise Error(f"No episode can begin: {space.labels(start > 0)} has no action.")
    return Starts.of(states, start[states], 1 - start[terminal].sum())


def listed(d: Dynamics, landing: np.ndarray | None) -> np.ndarray:
    """The inverse of `compiled`, for any dynamics. "Back to a start" is spelled out."""
    n, sizes = len(d.mix), widths(d).astype(int)[d.mix] * (real(d.status) == LIVE)[:, None]
    pair = np.arange(sizes.size).repeat(sizes.ravel())
    state, action = np.divmod(pair, d.actions)
    entry = d.begin[d.mix[state] * d.actions + action] + np.arange(len(pair)) - (sizes.cumsum() - sizes.ravel())[pair]
    k = d.first[state] + d.slot[entry]
    ahead, ends = d.next[k], d.next[k] == n
    ahead = np.where(ends, state if landing is None else landing[k], ahead)
    lines = lines_of(state, action, ahead, d.chance[entry], d.reward[k], d.noise[k] if len(d.noise) else 0, ends)
    if restarts := int(np.count_nonzero(ahead > n)):
        check_size(n, d.actions, len(lines) + restarts * (len(d.starts.states) - 1))
        lines = lines.repeat(np.where(ahead > n, len(d.starts.states), 1))
        again = lines["next"] > n
        lines["next"][again] = np.tile(d.starts.states, restarts)
        lines["chance"][again] *= np.tile(d.starts.chances, restarts)
    return lines
