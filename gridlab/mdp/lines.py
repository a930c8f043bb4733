"""An MDP as a list with a line for each outcome. Every way in but the grid and the puzzle comes through here."""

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


def faults(lines: np.ndarray, space: Space, actions: Sequence[str], most: int = 1) -> list[Fault]:
    """The first few places where the numbers make no MDP."""
    found: dict[int, str] = {}
    pair, chance = lines["state"] * np.int64(len(actions)) + lines["action"], lines["chance"]
    for wrong, column, text in (
        (~np.isfinite(chance) | (chance < 0), "chance", "a probability is {:g}"),
        (~np.isfinite(lines["reward"]) & (chance != 0), "reward", "a reward is {:g}"),
        (~np.isfinite(lines["noise"]) | (lines["noise"] < 0), "noise", "a reward's noise is {:g}"),
    ):
        for line in np.flatnonzero(wrong)[:most]:
            found.setdefault(pair[line], text.format(lines[column][line]))
    sums = np.bincount(pair, chance)
    for place in np.flatnonzero((np.bincount(pair) > 0) & (abs(sums - 1) > SLACK))[:most]:
        hint = " (write a third as 1/3)" * bool(abs(sums[place] - 1) < 0.011 and chance[pair == place].min() > 0.1)
        found.setdefault(place, f"the probabilities add up to {sums[place]:.7g}, not 1{hint}")
    where = (divmod(int(place), len(actions)) for place in found)
    return [
        Fault(state, action, f"In {space.title(state)[:80]}, action {quote(actions[action])}: {text}.")
        for (state, action), text in zip(where, found.values(), strict=True)
    ][:most]


def compiled(
    lines: np.ndarray, space: Space, actions: Sequence[str], start: Any, idle: np.ndarray | None = None
) -> tuple[Dynamics, np.ndarray | None]:
    """The dynamics, and where moves land if any ends on its own. States without a line, or `idle`, are terminals."""
    n, count = space.shape[0], len(actions)
    check_size(n, count, len(lines))
    if not len(lines):
        raise Error("No state has an action yet.")
    for fault in faults(lines, space, actions):
        raise Error(fault.text)
    pair, chance = lines["state"] * np.int64(count) + lines["action"], lines["chance"]
    sums, sizes = np.bincount(pair, chance, n * count), np.bincount(pair[chance > 0], minlength=n * count)
    # Where an action has many outcomes the likeliest come first, for sampling and for Explain.
    order = np.argsort(pair + np.where(sizes[pair] > 8, (1 - chance) / 2, 0), kind="stable")
    order = order[chance[order] > 0]
    state, ahead, reward, noise, ends = (lines[name][order] for name in ("state", "next", "reward", "noise", "ends"))
    own = sizes.reshape(n, count).sum(1)
    terminal = own == 0 if idle is None else (own == 0) | idle
    slot = np.arange(len(order)) - (own.cumsum() - own)[state]
    empty = own.cumsum()[own == 0]  # each of these gets an outcome that no action has
    has = sizes.reshape(n, count) > 0
    dynamics = Dynamics(
        first=np.append(0, np.maximum(own, 1).cumsum()).astype(np.uint32),
        next=np.insert(np.where(ends | terminal[state], np.int32(n), ahead), empty, n),
        reward=np.insert(reward, empty, 0),
        noise=np.insert(noise, empty, 0) if noise.any() else np.empty(0),
        actions=count,
        begin=np.append(0, sizes.cumsum()).astype(np.uint32),
        slot=slot.astype(np.uint32),
        chance=chance[order] / np.where(abs(sums - 1) > 1e-13, sums, 1)[pair[order]],
        mix=np.arange(n, dtype=np.int32),
        status=statuses(np.where(terminal, ENDED, LIVE)),
        starts=_starts(start, terminal, space),
        choices=EVERY_ACTION if has.all() else has | terminal[:, None],
    )
    return dynamics, np.insert(ahead, empty, n) if ends.any() else None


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
