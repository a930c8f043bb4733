"""Holding a learner's own tables, episode by episode, against an update rule.

Its step sizes need not be known. An update fits if it moves the right entry toward the rule's target, by a share of
the way that is at most 1 and that never grows for that entry. Rewards vary from move to move, so under any other
target that share jumps about. Start values are read from the table, and the actions from the moves.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from gridlab.classroom.rules import LOOKS, WHOLE, Rule
from gridlab.mdp.dynamics import FINISHED

_ROUNDING = 2e-6
"""Room for tables of 32-bit numbers."""
Entry = tuple[int, int]
"""A row and a column. In Double Q-learning the second table's rows follow the first's."""
Range = tuple[float, float]
StepSize = float | Literal["1/n"]
Bounds = Callable[[tuple[int, int], Entry, int], Range]
"""The step sizes that an update may have, given its episode and move, its entry, and n for that entry's nth update."""


class Episode(NamedTuple):
    number: int
    first_move: int
    states: list[int]
    """With the one that the last move led to."""
    actions: list[int]
    rewards: list[float]
    finished: bool
    before: list[list[float]]
    after: list[list[float]]
    changed: set[Entry]


class Film:
    """`frames` is [episode, table, state, action or 1], with NaN for what is not known."""

    judged: int | None = None
    """Of two tables, the only one whose updates are looked at."""

    @np.errstate(invalid="ignore")
    def __init__(self, frames: np.ndarray, moves: np.ndarray, gamma: float, policy: np.ndarray) -> None:
        self.tables, self.rows, self.width = frames.shape[1], frames.shape[2] + 1, frames.shape[3]
        self.gamma, self.policy, self.frames = gamma, policy.tolist(), frames
        grains = (10.0**-k for k in range(2, 7) if np.array_equal(frames.round(k), frames, equal_nan=True))
        self.grain = next(grains, 0.0)
        """The last decimal place that it keeps, if it rounds what it stores."""
        flat = np.pad(frames, ((0, 0), (0, 0), (0, 1), (0, 0))).reshape(len(frames), -1, self.width)  # with the end
        tables, changed = flat.tolist(), defaultdict(set)
        for number, row, column in np.argwhere(abs(flat[1:] - flat[:-1]) > 1e-9 * abs(flat[1:])).tolist():
            changed[number].add((row, column))
        state, action, ahead = (moves[name].astype(int).tolist() for name in ("state", "action", "next"))
        rewards, ends = (moves["reward"] + gamma * moves["exit"]).tolist(), moves["end"].tolist()
        bounds = itertools.pairwise([*np.flatnonzero(moves["t"] == 0).tolist(), len(moves)])
        self.episodes = [
            Episode(k, a, [*state[a:b], ahead[b - 1]], action[a:b], rewards[a:b], ends[b - 1] == FINISHED,
                    tables[k], tables[k + 1], changed[k])
            for k, (a, b) in zip(range(len(frames) - 1), bounds, strict=False)
        ]  # fmt: skip

    def greedy(self, episode: Episode) -> list[bool | None]:
        """For each move, whether it took the best action. None where that cannot be said."""
        found: list[bool | None] = []
        for t, (s, a) in enumerate(zip(episode.states, episode.actions, strict=False)):
            row = [sum(column) for column in zip(*episode.before[s :: self.rows], strict=True)]
            known = s not in episode.states[:t] and not math.isnan(sum(row)) and row.count(max(row)) == 1
            found.append(row[a] == max(row) if known else None)
        return found


class Wrong(NamedTuple):
    """An update that does not fit. `kind` is 'stray', 'missing', 'number', 'size' or 'value'."""

    kind: str
    episode: Episode
    t: int
    entry: Entry
    old: float
    new: float
    target: Range = (math.nan, math.nan)
    step: float = math.nan
    """The step size that it should have, if that is known."""
    updates: int = 1
    """The entry's updates in this episode, of which this is the last. `old` is from before them all."""
    latest: float = math.nan
    """What the others should have left, if `step` is known."""


@dataclass
class Fit:
    wrong: Wrong | None = None
    steps: dict[tuple[int, int], tuple[Entry, float, float]] = field(default_factory=dict)
    """By episode and move: the entry, and the least and the most that its step size was."""
    tested: int = 0
    """The updates that could have been found wrong."""
    averages: bool = True
    """Whether each of `steps` was 1/n."""

    @property
    def held(self) -> tuple[int, float]:
        """How far the rule held, to compare with other rules."""
        return self.tested, self.wrong.episode.number if self.wrong else math.inf

    @property
    def common(self) -> Range | None:
        """The step sizes that fit every update, if there are any."""
        low = max((low for _, low, _ in self.steps.values()), default=1)
        high = min((high for _, _, high in self.steps.values()), default=0)
        return (low, high) if low <= high else None

    @property
    def constant(self) -> float | None:
        """The step size, if it was always the same."""
        return sum(common) / 2 if (common := self.common) else None

    @property
    def size(self) -> StepSize | None:
        """The step size that later updates should have too. It takes two updates of one entry to show that."""
        if len(self.steps) == len({entry for entry, _, _ in self.steps.values()}):
            return None
        return "1/n" if self.averages else self.constant if (self.constant or 1) < 0.999 else None


def follow(
    film: Film,
    rule: Rule,
    cuts: bool = False,
    alpha: StepSize | None = None,
    only: bool | None = None,
    loops: bool = False,
) -> Fit:
    """Cut episodes are passed over, unless `cuts`. `only` picks updates by whether their target ends the episode.

    A first pass measures the step sizes of single updates. They bound the others', which a second pass then tests.
    A world with `loops` may have too few single updates to tell a schedule by, so it gets no second pass.
    """
    if alpha == "1/n" or rule.recounts:
        return _Pass(film, rule, cuts, only, lambda key, entry, n: (1 / n, 1 / n)).run()
    fit = _Pass(film, rule, cuts, only, lambda key, entry, n: (alpha, alpha) if alpha else (0, 1)).run()
    if fit.wrong or alpha or loops:
        return fit
    second = _Pass(film, rule, cuts, only, _bounds(fit)).run()
    return Fit(second.wrong, fit.steps, second.tested, fit.averages)


def _bounds(fit: Fit) -> Bounds:
    """A step size lies between those before and after it: of all entries if they shrink together, or of its own."""
    if common := fit.common:
        return lambda key, entry, n: (common[0] * (1 - 1e-4), common[1] * (1 + 1e-4))
    ceilings = itertools.accumulate((high for _, _, high in fit.steps.values()), min)
    together = all(low <= ceiling for (_, low, _), ceiling in zip(fit.steps.values(), ceilings, strict=True))
    measured = defaultdict(list)
    for (episode, _), (entry, low, high) in fit.steps.items():
        measured[None if together else entry].append((episode, low, high))

    def bounds(key: tuple[int, int], entry: Entry, n: int) -> Range:
        own = measured[None if together else entry]
        low = next((low for episode, low, _ in own if episode > key[0]), 0.0)
        return max(low, 0), min(next((high for episode, _, high in own[::-1] if episode < key[0]), 1.0), 1)

    return bounds


class _Pass:
    """An entry that is updated twice in an episode is known only within a range in between."""

    def __init__(self, film: Film, rule: Rule, cuts: bool, only: bool | None, bounds: Bounds) -> None:
        self._film, self._rule, self._cuts, self._only, self._bounds = film, rule, cuts, only, bounds
        self._gamma, self._fit = rule.discount(film.gamma), Fit()
        self._ceilings: dict[Entry, float] = {}
        self._counts = Counter[Entry]()
        self._now: dict[Entry, Range] = {}
        self._carried = 0.0
        """What G holds when an episode begins, if it is never set back to 0."""

    def run(self) -> Fit:
        for episode in self._film.episodes:
            if self._rule.recounts:
                self._counts, self._ceilings = Counter(), {}
            tried_out = self._film.width > 1 and not episode.changed and False not in self._film.greedy(episode)
            if (episode.finished or self._cuts) and not tried_out:
                self._fit.wrong = next(self._wrong_in(episode), None)
                if self._fit.wrong:
                    break
            for reward in episode.rewards[::-1] if self._rule.returns == "carried" else ():
                self._carried = reward + self._gamma * self._carried
        return self._fit

    def _planned(self, episode: Episode) -> list[tuple[int, Entry]]:
        """The moves that are learned from, in order, each with its entry."""
        film, rule, count = self._film, self._rule, len(episode.actions)
        states = {"own": episode.states, "next": episode.states[1:], "first": episode.states[:1] * count}[rule.updates]
        planned = [(t, (states[t], episode.actions[t] if film.width > 1 else 0)) for t in range(count)]
        if rule.skips:
            planned = planned[: max(count - (rule.n + rule.skips - 2 if rule.skips > 0 else 1), 0)]
        if rule.visits != "every":
            kept = {entry: t for t, entry in planned[:: -1 if rule.visits == "first" else 1]}
            planned = [(t, entry) for t, entry in planned if kept[entry] == t]
        if film.tables > 1:
            planned = [(t, (s + film.rows * ((s + film.rows, a) in episode.changed), a)) for t, (s, a) in planned]
        return planned[::-1] if rule.backward else planned

    def _wrong_in(self, episode: Episode) -> Iterator[Wrong]:
        film, planned, self._now = self._film, self._planned(episode), {}
        updates = Counter(entry for _, entry in planned)
        left = updates.copy()
        for row, column in (entry for entry, count in left.items() if count > 1 and film.tables > 1):
            for either in (row % film.rows, row % film.rows + film.rows):  # which update went to which is not known
                self._now[either, column] = (math.nan, math.nan)
        for row, column in sorted(episode.changed - left.keys() - self._now.keys()):
            if row % film.rows != episode.states[-1] or not episode.finished:  # a terminal may be set to anything
                yield Wrong("stray", episode, 0, (row, column), episode.before[row][column], episode.after[row][column])
        for t, entry in planned:
            left[entry] -= 1
            self._counts[entry] += 1
            new, (old, most_old) = episode.after[entry[0]][entry[1]], self._read(episode, entry)
            target, most_target = self._target(episode, t, entry[0] >= film.rows)
            ends = episode.finished and t + self._rule.n >= len(episode.actions)
            judged = self._only in (None, ends) and film.judged in (None, entry[0] // film.rows)
            judged = judged and not self._idle_in_second(episode, t, entry)
            if math.isnan(old + most_old + target + most_target + new) or not judged:
                self._now[entry] = (math.nan, math.nan) if left[entry] else (new, new)
                continue
            low, high = self._bounds((episode.number, t), entry, self._counts[entry])
            corners = [
                self._rule.step(one, two, film.gamma) for one in {old, most_old} for two in {target, most_target}
            ]
            reach = [base + alpha * direction for base, direction in corners for alpha in (low, high)]
            self._now[entry] = (min(reach), max(reach)) if left[entry] else (new, new)
            if left[entry]:
                continue
            noise = _ROUNDING * max(abs(old), abs(new), abs(target), 1)
            room = noise + 2 * film.grain
            ceiling = self._ceilings.get(entry, math.nan)
            first, step = episode.before[entry[0]][entry[1]], low if low == high and len(corners) == 1 else math.nan
            wrong = Wrong("value", episode, t, entry, first, new, (target, most_target), step, updates[entry], old)
            base, direction = corners[0]
            if math.isinf(new):
                yield wrong._replace(kind="number")
            if (
                new == wrong.old
                and base == old  # a step from any other base may well end where the estimate was
                and len(corners) == 1
                and abs(direction) > 0.01 + 100 * film.grain
                and not ceiling < 1e-4
            ):
                yield wrong._replace(kind="missing")
            if not min(reach) - room <= new <= max(reach) + room:
                yield wrong
            self._fit.tested += max(reach) - min(reach) < 0.3 * abs(direction)
            if len(corners) == 1 and abs(direction) > 1e3 * noise + 100 * film.grain:
                share, doubt = (new - base) / direction, 2 * room / abs(direction)
                if share - doubt > ceiling:
                    yield wrong._replace(kind="size")
                self._ceilings[entry] = min(share + doubt, self._ceilings.get(entry, 1))
                self._fit.steps[episode.number, t] = entry, share - doubt, share + doubt
                self._fit.averages &= abs(share - 1 / self._counts[entry]) <= doubt

    def _idle_in_second(self, episode: Episode, t: int, entry: Entry) -> bool:
        """Whether an update that left no mark may have gone to the second table, which was at its target."""
        if self._film.tables == 1 or entry in episode.changed:
            return False
        old, (low, high) = episode.before[entry[0] + self._film.rows][entry[1]], self._target(episode, t, True)
        return not (old < low - 0.01 or old > high + 0.01)

    def _read(self, episode: Episode, entry: Entry) -> Range:
        return self._now.get(entry) or (episode.before[entry[0]][entry[1]],) * 2

    def _target(self, episode: Episode, t: int, second: bool) -> Range:
        rule, gamma, count = self._rule, self._gamma, len(episode.actions)
        t = count - 1 - t if rule.returns == "mirrored" else t
        last = min(t + (1 if rule.returns == "updated" else rule.n), count)
        order = {"past": range(t, -1, -1), "whole": range(count)}.get(rule.returns, range(t, last))
        total, factor = 0.0, gamma**t if rule.returns == "forward" else 1.0
        for k in order:
            total += factor * rule.pay(episode.rewards[k], episode.finished and k == count - 1, self._film.gamma)
            factor *= gamma
        if last == count and episode.finished and rule.ends_at_terminal:
            return (total + factor * self._carried,) * 2
        factor = rule.tail(gamma, last - t) if rule.tail else factor
        low, high = (factor * end + total for end in self._ahead(episode, t, last, second))
        return (low, high) if factor >= 0 else (high, low)

    def _ahead(self, episode: Episode, t: int, last: int, second: bool) -> Range:
        """The estimate that a target ends on."""
        film, rule, look = self._film, self._rule, self._rule.look
        state = episode.states[last + rule.reads]
        own, other = (self._row(episode, state + film.rows * (second != flip) * (film.tables > 1)) for flip in (0, 1))
        if film.width == 1:
            return own[0][0], own[1][0]
        if look == "same" or ((look == "taken" or rule.returns == "updated") and last < len(episode.actions)):
            action = episode.actions[t if look == "same" else last]
            return own[0][action], own[1][action]
        if math.isnan(sum(own[0]) + sum(other[0])):
            return math.nan, math.nan
        if look in ("any", "taken"):
            return min(own[0]), max(own[1])
        if look == "table":
            rows = [self._row(episode, row) for row in range(film.rows - 1)]
            return max(max(low) for low, _ in rows), max(max(high) for _, high in rows)
        if look == "other's max":
            return max(other[0]), max(other[1])
        if look in ("other", "other's pick"):
            picks, values = (own, other) if look == "other" else (other, own)
            best = [action for action, high in enumerate(picks[1]) if high >= max(picks[0])]
            return min(values[0][action] for action in best), max(values[1][action] for action in best)
        if look == "policy":
            chances = film.policy[min(state, len(film.policy) - 1)]
            return tuple(sum(map(float.__mul__, chances, row)) for row in own)  # type: ignore[return-value]
        chance = rule.chances[min(episode.first_move + t, len(rule.chances) - 1)] if rule.chances else 0
        return LOOKS[look](own[0], chance), LOOKS[look](own[1], chance)

    def _row(self, episode: Episode, row: int) -> tuple[list[float], list[float]]:
        found = episode.before[row]
        at_once = self._rule.n == WHOLE and not self._rule.returns  # a return reads its end before any update
        if at_once or not any((row, column) in self._now for column in range(len(found))):
            return found, found
        low, high = zip(*(self._read(episode, (row, column)) for column in range(len(found))), strict=True)
        return list(low), list(high)
