"""A learner's moves worked through by the textbook, and held against the numbers that its own table took on."""

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.classroom.beside.footage import MOST_MOVES, Footage
from gridlab.classroom.beside.mirror import ROUNDING
from gridlab.classroom.following import Entry
from gridlab.classroom.rules import LOOKS, WHOLE
from gridlab.mdp.dynamics import CUT, FINISHED
from gridlab.own.answers import Table
from gridlab.own.names import ACTION_VALUES, VALUES

ORDERS = ("as it goes", "forward", "backward", "held", "summed")
"""All but the first wait for the episode's end. The last two take every target from the table before it."""


class Reading(NamedTuple):
    """One right way to do the algorithm. `look` is what a target ends on, as in a `Rule`."""

    look: str
    alpha: float | str
    decay: float = 1.0
    n: int = 1
    visits: str = "every"
    order: str = ORDERS[0]
    epsilon: float = 0.0


class Update(NamedTuple):
    move: int
    old: float
    target: float
    alpha: float
    new: float


class Slip(NamedTuple):
    """An entry that is not as it should be after a move. Without an `update`, it should have stayed at `textbook`."""

    move: int
    entry: Entry
    theirs: float
    textbook: float
    update: Update | None


class Trace:
    """`changes` are by move. The table is known after each move that is in `seen`."""

    def __init__(self, footage: Footage) -> None:
        mdp, pictures, self._by_action = footage.mdp, footage.pictures, not footage.program.predicts
        moves = np.concatenate([picture.moves for picture in pictures])
        ends = np.flatnonzero(moves["end"][:MOST_MOVES])
        self.moves = moves = moves[: ends[-1] + 1 if len(ends) else MOST_MOVES]
        self.gamma, self._deciding = mdp.gamma, mdp.deciding.tolist()
        self.episodes = list(itertools.pairwise([*np.flatnonzero(moves["t"] == 0).tolist(), len(moves)]))
        self._columns = [moves[name].astype(int).tolist() for name in ("state", "action", "next", "end")]
        self._rewards = (moves["reward"] + mdp.gamma * moves["exit"]).tolist()
        first = self.tables(pictures[0].start)
        shape = mdp.states, len(mdp.actions) if self._by_action else 1
        self.start = np.mean([it.numbers for it in first], 0).reshape(shape) if first else np.zeros(shape)
        self.changes: dict[int, dict[Entry, float]] = defaultdict(dict)
        self.seen: list[int] = []
        self._gather(footage)
        self._fill_blanks(first[0].given.reshape(shape) if first else np.zeros(shape, bool))

    @property
    def often(self) -> bool:
        """Whether the table is known after every episode."""
        return {end - 1 for _, end in self.episodes} <= set(self.seen)

    def tables(self, tables: list[Table]) -> list[Table]:
        return [table for table in tables if table.form == (ACTION_VALUES if self._by_action else VALUES)]

    def _gather(self, footage: Footage) -> None:
        now, done, seen = self.start.copy(), 0, set()
        closely = len(self.tables(footage.pictures[0].start)) == 1
        for picture in footage.pictures:
            for move, state, action, number in picture.changes.tolist() if closely else ():
                entry = int(state), max(int(action), 0)
                now[entry] = self.changes[done + int(move)][entry] = number
            done += len(picture.moves)
            if (tables := self.tables(picture.tables)) and done:
                table = np.mean([it.numbers for it in tables], 0).reshape(now.shape)
                self.changes[done - 1] |= {(s, a): table[s, a].item() for s, a in np.argwhere(table != now).tolist()}
                now = table
                seen.add(done - 1)
        closely &= any(len(it.changes) for it in footage.pictures) or not any(self.changes.values())
        self.seen = [move for move in range(len(self.moves)) if closely or move in seen]

    def _fill_blanks(self, given: np.ndarray) -> None:
        """A dict's default shows when an entry appears that no move has been made from."""
        (states, actions, *_), used = self._columns, set()
        for move in range(len(self.moves) * (not given.all())):
            used.add((states[move], actions[move] * self._by_action))
            blanks = [it for entry, it in self.changes.get(move, {}).items() if entry not in used and not given[entry]]
            if len(blanks) > 1 and len(set(blanks)) == 1:
                self.start[~given] = blanks[0]
            if blanks:
                return

    def frames(self, episodes: int) -> np.ndarray:
        """The table before the first episode, and after each."""
        found = [self.start.copy()]
        for first, end in self.episodes[:episodes]:
            found.append(found[-1].copy())
            for move in range(first, end):
                for entry, number in self.changes.get(move, {}).items():
                    found[-1][entry] = number
        return np.array(found)

    # The textbook

    def updates(self, reading: Reading) -> Iterator[tuple[Entry, Update, bool]]:
        """Each with whether a cut has made it. The textbook has no cuts, so there the student's number stands."""
        (states, actions, ahead, ends), rewards, gamma = self._columns, self._rewards, self.gamma
        table, counts, n = self.start.tolist(), Counter[Entry](), reading.n
        for number, (first, end) in enumerate(self.episodes):
            entries = {t: (states[t], actions[t] * self._by_action) for t in range(first, end)}
            firsts = {entry: t for t, entry in reversed(entries.items())}
            held = {s: table[s].copy() for s in {*states[first:end], *ahead[first:end]} if s < len(table)}
            read = held if reading.order in ORDERS[3:] else table
            returns = [*itertools.accumulate(rewards[first:end][::-1], lambda G, r: r + gamma * G)][::-1]
            for t in reversed(entries) if reading.order == "backward" else entries:
                (s, a), last = entries[t], min(t + n, end) - 1
                if (reading.visits == "first" and firsts[s, a] != t) or (last == end - 1 and not ends[last]):
                    continue
                window = () if n == WHOLE else enumerate(rewards[t : last + 1])
                target = returns[t - first] if n == WHOLE else sum(gamma**k * reward for k, reward in window)
                if ends[last] != FINISHED:
                    row, taken = read[ahead[last]], reading.look == "taken"
                    look = LOOKS["max" if taken else reading.look]
                    tail = row[actions[last + 1]] if taken and not ends[last] else look(row, reading.epsilon)
                    target += gamma ** (last + 1 - t) * tail
                counts[s, a] += 1
                alpha = 1 / counts[s, a] if isinstance(reading.alpha, str) else reading.alpha * reading.decay**number
                old, move = table[s][a], last if reading.order == ORDERS[0] else end - 1
                table[s][a] = new = old + alpha * (target - (held[s][a] if reading.order == "summed" else old))
                if cut := ends[last] == CUT:
                    table[s][a] = new = self.changes.get(last, {}).get((s, a), old)
                yield (s, a), Update(move, old, target, alpha, new), cut

    def first_slip(self, reading: Reading) -> Slip | None:
        """Each entry must take on the textbook's numbers in turn. It may do so late, or pass over some."""
        due: dict[Entry, dict[int, Update]] = defaultdict(dict)
        sizes = np.full(len(self.moves), 1e-9)
        for entry, update, _ in self.updates(reading):
            if (place := bisect.bisect_left(self.seen, update.move)) < len(self.seen):
                due[entry][self.seen[place]] = update
            sizes[update.move] = max(sizes[update.move], abs(update.new) if math.isfinite(update.new) else 0)
        rooms = (ROUNDING * np.maximum.accumulate(sizes)).tolist()
        made: dict[Entry, list[tuple[int, float]]] = defaultdict(list)
        for move in sorted(self.changes):
            for entry, number in self.changes[move].items() if move < len(self.moves) else ():
                made[entry].append((move, number))
        entries = (entry for entry in sorted({*due, *made}) if self._deciding[entry[0]])
        slips = (self._slip(entry, [*due[entry].items()], made[entry], rooms) for entry in entries)
        return min(filter(None, slips), key=lambda slip: (slip.move, slip.update is None), default=None)

    def _slip(
        self, entry: Entry, due: list[tuple[int, Update]], made: list[tuple[int, float]], rooms: list[float]
    ) -> Slip | None:
        """`held` is the latest of its numbers that fitted, and `place` that of the update after the one it fitted."""
        held, place = float(self.start[entry]), 0

        def after(move: int) -> float:
            count = bisect.bisect_right(made, move, key=lambda one: one[0])
            return made[count - 1][1] if count else float(self.start[entry])

        def unmet(at: int, update: Update) -> bool:
            """Neither on time nor since. The room grows, so `held` may be too far from an update that was met."""
            return not any(abs(update.new - number) <= rooms[at] for number in (held, after(at)))

        for move, number in made:
            room = rooms[move]
            ripe = range(place, bisect.bisect_right(due, move, key=lambda one: one[0]))
            if (fit := next((k for k in ripe if abs(due[k][1].new - number) <= room), None)) is not None:
                held, place = number, fit + 1
            elif not abs(number - held) <= room:
                missed = next((k for k in ripe if due[k][0] == move or unmet(*due[k])), None)
                if missed is None:
                    return Slip(move, entry, number, held, None)
                at, update = due[missed]
                at = move if move == at + 1 and missed == ripe[-1] else at  # it makes its updates a move late
                return Slip(at, entry, after(at), update.new, update)
        owed = self.episodes[-1][0] or len(self.moves)  # the last episode's may be yet to come
        left = (Slip(at, entry, after(at), it.new, it) for at, it in due[place:] if at < owed and unmet(at, it))
        return next(left, None)
