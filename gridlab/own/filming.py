"""Following a call: in pictures for a run, or in one attempt for the check."""

import sys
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
from gridlab.own.packing import packed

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
        self._yielded: tuple[int, list[Table]] = -1, []
        """A learner's latest yield, and how long `stage.moves` was then."""
        call.stage.before_move, call.before_sweep = self._before_move, self._before_sweep

    def play(self) -> None:
        self._wanted, program = self._wait(), self._call.program
        if program.learns and (program.pickled or ".step" in program.source.text):
            return self._play_episodes()
        sys.settrace(self._tracer(*program.sweep) if program.sweep else None)
        try:
            self._play_yields()
        finally:
            sys.settrace(None)

    def _play_yields(self) -> None:
        call, previous = self._call, None
        for result in call.results():
            tables = self._read(result)
            shown = [(table.form, table.numbers.tobytes()) for table in tables]
            if call.yields:
                self._take(tables)
                self._rest()
            elif shown != previous or call.stage.moves:  # returning what was yielded last is no further iteration
                call.stage.close_episode()
                self._take(tables)
            previous = shown

    def _play_episodes(self) -> None:
        """However often it yields, a picture is an episode, so that its curves can lie beside those of others."""
        call, stage, note, generator = self._call, self._call.stage, "", False
        moved = stage.before_move

        def before_move() -> None:
            nonlocal generator
            generator = call.yields
            moved()

        stage.before_move = before_move
        try:
            for result in call.results():
                if result is None and generator and not call.yields:  # it ended before its first yield
                    break
                watched = [] if call.yields or self._yielded[1] else call.watcher.best()
                tables = self._read(result)
                self._yielded, note = (len(stage.moves), tables), self._mismatch(watched, tables)
        except Exception:
            if self._fresh():
                self._take(self._fresh())
            raise
        stage.close_episode()
        self._take(self._fresh() or call.watcher.best(), note)

    def _read(self, result: Any) -> list[Table]:
        tables = self._call.answer(result)
        if self._call.reader.stray:
            raise Error(self._call.reader.stray)
        return tables

    def _fresh(self) -> list[Table]:
        """What was yielded since the latest move."""
        return self._yielded[1] if self._yielded[0] == len(self._call.stage.moves) else []

    def _mismatch(self, watched: list[Table], given: list[Table]) -> str:
        """Whether the variable that was watched has turned out to be another table than the function's answer."""
        alike = [table.numbers for table in given if watched and table.form == watched[0].form]
        if not alike or not self._taken or watched[0].name in self._call.program.results:
            return ""
        seen = np.mean([table.numbers for table in watched if table.form == watched[0].form], 0)
        options = (np.mean(alike, 0), alike[0], alike[0] / len(watched))
        if any(np.allclose(seen, one, equal_nan=True) for one in options):
            return ""
        return f"{watched[0].name} is not the table that {self._call.program.title} returns"

    def _tracer(self, head: int, first: int, last: int) -> Callable[..., Any]:
        """A function from memory is not compiled here, so its sweeps are told by the lines that it passes."""
        program, armed = self._call.program, False

        def on_line(frame: Any, event: str, argument: Any) -> Any:
            nonlocal armed
            if armed and first <= frame.f_lineno <= last:
                self._before_sweep()
            armed = head <= frame.f_lineno < first
            return on_line

        def on_call(frame: Any, event: str, argument: Any) -> Any:
            own = frame.f_code.co_name == program.function and frame.f_code.co_filename == program.source.path
            return on_line if own else None

        return on_call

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
        if not stage.age:
            yielded = self._fresh()
            tables = self._seen() if self._closely or not yielded or not self._taken else []
            if self._start is None:
                self._start, self._yielded = yielded or tables, (-1, yielded)
            elif stage.moves:
                self._take(yielded or tables)
                self._rest()
            alone = self._closely and len(tables) == 1 and tables[0].form != POLICY
            thing = self._call.watcher.held.get(tables[0].name) if alone else None
            self._followed = None if thing is None else (thing, tables[0].numbers.copy())
        elif self._followed and stage.moves:
            self._note_changes()
        self._recent.append(stage.state)

    def _note_changes(self) -> None:
        """In the states that the agent has just been in."""
        assert self._followed
        (thing, known), stage = self._followed, self._call.stage
        move = len(stage.moves) // len(FIELDS) - 1
        try:
            for state in {*self._recent, stage.state}:
                for action, number in self._call.reader.row(thing, state):
                    if known[place := (state, action) if action >= 0 else (state,)] != number:
                        known[place] = number
                        self._changes.append((move, state, action, number))
        except (Unreadable, LookupError, TypeError, ValueError):  # the next picture has all of it
            self._followed = None

    def _take(self, tables: list[Table], note: str = "") -> None:
        start, changes = [] if self._taken else self._start or [], np.array(self._changes, float)
        self.unsent.append(packed(Picture(tables, self._call.stage.take_moves(), changes, start, note)))
        self._taken, self._changes, self._yielded = self._taken + 1, [], (-1, self._yielded[1])

    def _rest(self) -> None:
        """Someone who is watching gets a picture at once, since the code after it may never come back.

        For others the latest waits, so that the last one always comes together with the news of the end.
        """
        now, at_once = time.perf_counter(), self._closely or self._taken >= self._wanted
        if at_once or now > self._sent_at + 0.02:
            count = len(self.unsent) - (not at_once)
            self._send(Pictures(self.unsent[:count]))
            self.unsent, self._sent_at = self.unsent[count:], now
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
                if order.stirred and not stage.episodes:
                    watcher.stir()
                film.append(frame())
            if over:
                moves.append(stage.take_moves())
        if (moves and order.parking is None) or len(stage.moves) >= order.most_moves * len(FIELDS):
            raise Enough
        if moves:
            del stage.moves[:]
        elif order.filmed and call.program.algorithm == "expected-sarsa":
            chances.append(watcher.chances())
        if not stage.age and stage.episodes + 1 >= order.episodes:
            stage.start = order.parking

    def before_sweep() -> None:
        if order.stirred and not film:
            watcher.look()
            watcher.stir()
            film.append(frame())

    call.before_sweep = before_sweep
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
