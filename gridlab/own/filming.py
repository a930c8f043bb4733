"""Following a call: in pictures for a run, or in one attempt for the check."""

import pickle
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.own.answers import Table, Unreadable
from gridlab.own.calling import Call, Enough
from gridlab.own.env import FIELDS
from gridlab.own.messages import Attempt, Picture, Pictures, Try
from gridlab.own.names import POLICY

_MOST_YIELDS = 20_000


class Camera:
    """`wait` gives the number of pictures that is wanted next, and may raise `Enough`."""

    def __init__(self, call: Call, closely: bool, wait: Callable[[], int], send: Callable[[Pictures], None]) -> None:
        self._call, self._closely, self._wait, self._send = call, closely, wait, send
        self.unsent: list[bytes] = []
        self._taken, self._wanted, self._sent_at = 0, 0, time.perf_counter()
        self._start: list[Table] | None = None
        self._changes: list[tuple[int, int, int, float]] = []
        self._followed: tuple[Any, np.ndarray] | None = None
        self._recent: deque[int] = deque(maxlen=12 if "n-step" in call.program.algorithm else 2)
        call.stage.before_move, call.before_sweep = self._before_move, self._before_sweep

    def play(self) -> None:
        call, previous = self._call, None
        self._wanted = self._wait()
        for result in call.results():
            tables = call.answer(result)
            if call.reader.stray:
                raise Error(call.reader.stray)
            shown = [(table.form, table.numbers.tobytes()) for table in tables]
            if call.yields:
                self._take(tables)
                self._rest()
            elif shown != previous or call.stage.moves:  # returning what was yielded last is no further iteration
                call.stage.close_episode()
                self._take(tables)
            previous = shown

    def _seen(self) -> list[Table]:
        self._call.watcher.look()
        return self._call.watcher.best()

    def _before_sweep(self) -> None:
        if self._start is None:
            self._start = self._seen()
        elif not self._call.yields and (tables := self._seen()):
            self._take(tables)
            self._rest()

    def _before_move(self) -> None:
        """An episode's picture is taken only now, since its last update may follow the reset."""
        stage = self._call.stage
        if self._start is None or (not stage.age and (self._closely or not self._call.yields)):
            tables = self._seen()
            if self._start is None:
                self._start = tables
            elif not self._call.yields:
                self._take(tables)
                self._rest()
            elif stage.moves:
                self._note_changes(tables)
            alone = self._closely and len(tables) == 1 and tables[0].form != POLICY
            thing = self._call.watcher.held.get(tables[0].name) if alone else None
            self._followed = None if thing is None else (thing, tables[0].numbers.copy())
        elif stage.moves:
            self._note_changes([])
        self._recent.append(stage.state)

    def _note_changes(self, tables: list[Table]) -> None:
        """In the whole table if it is given, or else in the states that the agent has just been in."""
        if not self._followed:
            return
        (thing, known), stage = self._followed, self._call.stage
        move = len(stage.moves) // len(FIELDS) - 1
        if tables and tables[0].numbers.shape == known.shape:
            for place in map(tuple, np.argwhere(tables[0].numbers != known).tolist()):
                self._changes.append((move, *(*place, -1)[:2], tables[0].numbers[place]))  # type: ignore[arg-type]
            return
        try:
            for state in {*self._recent, stage.state}:
                for action, number in self._call.reader.row(thing, state):
                    if known[place := (state, action) if action >= 0 else (state,)] != number:
                        known[place] = number
                        self._changes.append((move, state, action, number))
        except (Unreadable, LookupError, TypeError, ValueError):  # the next picture has all of it
            self._followed = None

    def _take(self, tables: list[Table]) -> None:
        start = [] if self._taken else self._start or []
        picture = Picture(tables, self._call.stage.take_moves(), np.reshape(self._changes, (-1, 4)), start)
        self.unsent.append(pickle.dumps(picture))
        self._taken, self._changes = self._taken + 1, []
        if self._followed and len(tables) == 1 and tables[0].numbers.shape == self._followed[1].shape:
            self._followed[1][:] = tables[0].numbers

    def _rest(self) -> None:
        """A yield is sent at once, since the code after it may never come back."""
        now, waits = time.perf_counter(), self._taken >= self._wanted
        if waits or self._closely or now > self._sent_at + 0.02:
            self._send(Pictures(self.unsent))
            self.unsent, self._sent_at = [], now
        while self._taken >= self._wanted:
            self._wanted = self._wait()


def attempt(call: Call, order: Try) -> Attempt:
    stage, watcher, film, chances = call.stage, call.watcher, [], []
    latest: list[Any] = []
    moves: list[np.ndarray] = []

    def frame() -> list[Table]:
        try:
            yielded = call.reader.answer(latest[0], call.program.results) if latest and call.yields else []
        except Unreadable:
            yielded = []
        return [*watcher.tables(), *(one._replace(name=f"yielded {one.name}") for one in yielded)]

    def before_move() -> None:
        if not stage.age and not moves:
            over = stage.episodes >= order.episodes
            if order.filmed or over or not stage.episodes:
                watcher.look()
                film.append(frame())
            if over:
                moves.append(stage.take_moves())
        if moves and order.parking is None:
            raise Enough
        if moves:
            del stage.moves[:]
        elif order.filmed and call.program.algorithm == "expected-sarsa":
            chances.append(watcher.chances())
        if not stage.age and stage.episodes + 1 >= order.episodes:
            stage.start = order.parking

    if call.program.learns:
        stage.before_move, stage.start = before_move, None if order.episodes else order.parking
    try:
        for count, result in enumerate(call.results()):
            latest[:] = [result]
            if not count:  # a wrong form is worth saying at once
                call.answer(result)
            if call.program.learns and (moves or count > _MOST_YIELDS):
                break
    except Enough:
        latest.clear()
    if not moves:
        stage.close_episode()
        moves.append(stage.take_moves())
        film.append(frame())
    answer = call.answer(latest[0]) if latest else []
    stray, swapped = call.reader.stray, call.answer(latest[0], swap=True) if latest and call.cells else []
    return Attempt(answer, swapped, stray, moves[0], film, chances, stage.overruns)
