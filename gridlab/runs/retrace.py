"""Questions about a run's past, answered by a twin that goes over it again. The run itself stores none of it."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import Moment
from gridlab.engine.tape import IMPROVEMENT, TRACED, blank_tape, latest_updates, moves_between
from gridlab.errors import Error
from gridlab.formats.tables import PLAIN, Dialect, number_rows, text_row
from gridlab.formats.transitions import transition_header, transition_rows
from gridlab.runs.run import Run

_STRETCH = 16_384
_MOST_POINTS = 1000
_MOST_TARGETS = 50_000


def moves_of(run: Run) -> Iterator[np.ndarray]:
    """All moves up to the run's current moment, a stretch at a time."""
    if not run.algorithm.learns:
        raise Error(f"{run.algorithm.name} makes no moves, so it has no transitions and no curves by move.")
    twin, until = run.twin(), run.now.step
    tape = twin.process.tape = blank_tape(_STRETCH)
    while (after := twin.now.step) < until and not twin.stopped:
        tape.head["since"] = 0
        twin.advance(Moment(step=min(after + _STRETCH, until)))
        yield moves_between(tape, after, twin.now.step)


def transitions(run: Run, dialect: Dialect = PLAIN) -> Iterator[str]:
    yield transition_header(run.task.mdp, dialect)
    for moves in moves_of(run):
        yield transition_rows(run.task.mdp, moves, dialect)


def measured_further(run: Run) -> Run:
    """The run itself if it has measured its further curves, or else a twin that has, up to the same moment."""
    if run.further or not run.algorithm.learns:
        return run
    twin = run.twin()
    twin.advance(Moment(step=run.now.step + bool(run.stopped)))  # a student's code may end on a picture without moves
    twin.process.close()
    return twin


def names_by_move(run: Run) -> tuple[str, ...]:
    return "reward", "total_reward", *(() if run.algorithm.predicts else ("regret", "optimal_actions"))


def curves_by_move(run: Run) -> Iterator[np.ndarray]:
    """[move, curve], a stretch at a time."""
    sums = np.zeros((1, 2))
    for moves in moves_of(run):
        sums = np.vstack([sums[-1:], np.column_stack([moves["reward"], moves["regret"]])]).cumsum(0)
        yield np.column_stack([moves["reward"], sums[1:], moves["regret"] == 0])[:, : len(names_by_move(run))]


def rows_by_move(run: Run, dialect: Dialect = PLAIN) -> Iterator[str]:
    yield text_row(["move", *names_by_move(run)], dialect)
    done = 0
    for table in curves_by_move(run):
        yield from number_rows(table, dialect, [done + 1 + np.arange(len(table))])
        done += len(table)


def origin(run: Run, state: int, value: float, before: np.void) -> int | None:
    """The step of the update that gave a state the value which a later update read. None if none has changed it."""
    if isinstance(run.process, LinearLearner):
        return _latest_sharing(run, run.process, state, before)
    twin = run.twin()
    tape = twin.process.tape = blank_tape(_STRETCH)
    tape.head["watch"] = state
    try:
        while not twin.advance(Moment(step=int(before["step"])), 0.1):
            run.task.check()
    finally:
        twin.process.close()
    updates = latest_updates(tape)
    updates = updates[(updates["new"] != updates["old"]) & (updates["form"] != IMPROVEMENT)]
    exact, earlier = updates[updates["new"] == value], updates[updates["step"] < before["step"]]
    # A mean of action values was made by no single update, so the state's latest stands for it.
    at_start = not len(exact) and (updates["old"] == value).any()
    found = exact if len(exact) or at_start else earlier
    return int(found["step"][-1]) if len(found) else None


def _latest_sharing(run: Run, process: LinearLearner, state: int, before: np.void) -> int | None:
    """With features, a state's value was last changed by an update of any state that shares one."""
    X, twin, found, until = abs(process.basis.x.matrix()), run.twin(), None, int(before["step"]) - 1
    sharing = X @ X[[state]].toarray()[0] > 0
    action = before["next_action"] if state == before["next"] else before["action"]
    tape = twin.process.tape = blank_tape(4 * _STRETCH)
    tape.head["since"] = 0
    while twin.now.step < until and not twin.stopped:
        run.task.check()
        seen = int(tape.head["updates"])
        twin.advance(Moment(step=min(twin.now.step + _STRETCH, until)))
        made = latest_updates(tape, seen)
        made = made[sharing[made["state"]] & (made["new"] != made["old"]) & ((made["action"] == action) | (action < 0))]
        found = int(made["step"][-1]) if len(made) else found
    return found


@dataclass(frozen=True, eq=False)
class CellStory:
    """A cell's estimate over time, and the targets that it was moved toward."""

    state: int
    action: int
    """Whose targets these are: the best action's, or -1 for the state's own."""
    steps: np.ndarray
    estimates: np.ndarray
    truth: float
    targets: np.ndarray
    """All of them or, past 50,000, an even sample. `count`, `mean` and `spread` cover all."""
    count: int
    mean: float
    spread: float
    complete: bool
    tied: bool = False
    """Whether another action is as good as `action`."""


class CellWatcher:
    """Follows a run forward. After a rewind, make a new one."""

    def __init__(self, run: Run, state: int) -> None:
        self.state = state
        self._run, self.twin = run, run.twin()
        self._tape = self.twin.process.tape = blank_tape(2 * _STRETCH)
        self._tape.head["watch"] = state
        self._series = [(0, float(self.twin.process.values[state]))]
        self._gap = 1
        self._targets: dict[int, _Targets] = {}

    def catch_up(self, seconds: float = math.inf) -> bool:
        deadline, twin = time.perf_counter() + seconds, self.twin
        twin.process.settings = self._run.settings
        most_updates = len(twin.task.mdp.actions) + int(
            twin.algorithm.effort(twin.settings, 1)
        )  # of one state in a step
        stretch = max(_STRETCH // most_updates, 1)
        self._gap = max(self._gap, self._run.now.step // _MOST_POINTS)
        while twin.now.step < self._run.now.step and not twin.stopped:
            seen, due = int(self._tape.head["updates"]), self._series[-1][0] + self._gap
            twin.advance(Moment(step=min(twin.now.step + stretch, due, self._run.now.step)), seconds)
            self._gather(latest_updates(self._tape, seen))
            if twin.now.step >= due:
                self._series.append((twin.now.step, float(twin.process.values[self.state])))
            if len(self._series) > 2 * _MOST_POINTS:
                self._series, self._gap = self._series[::2], 2 * self._gap
            if time.perf_counter() > deadline:
                return False
        return True

    def _gather(self, updates: np.ndarray) -> None:
        if not len(updates):
            return
        # A trace passes on another cell's error, and a return of weight 0 moves nothing: neither is a target here.
        borrowed = (updates["form"] == TRACED) & (updates["table"] > 0)
        updates = updates[(updates["form"] != IMPROVEMENT) & ~borrowed & (updates["alpha"] > 0)]
        for action in set(updates["action"].tolist()):
            self._targets.setdefault(action, _Targets()).add(updates["target"][updates["action"] == action])

    def story(self) -> CellStory:
        process, twin = self._run.process, self.twin
        q = None if "values" in process.algorithm.estimates else process.q_of(self.state)
        action = -1 if q is None else int(np.nan_to_num(q, nan=-np.inf).argmax())
        targets = self._targets.get(action, _Targets())
        steps, estimates = np.array([*self._series, (twin.now.step, twin.process.values[self.state])]).T
        mean, spread = (targets.mean, math.sqrt(targets.squares / targets.count)) if targets.count else (math.nan,) * 2
        summary = targets.sample, targets.count, mean, spread
        complete = twin.now.step >= self._run.now.step
        truth, tied = float(process.truth[self.state]), q is not None and int((q == q[action]).sum()) > 1
        return CellStory(self.state, action, steps, estimates, truth, *summary, complete, tied)


class _Targets:
    def __init__(self) -> None:
        self.count, self.mean, self.squares = 0, 0.0, 0.0
        self.sample, self._every = np.empty(0), 1

    @np.errstate(all="ignore")
    def add(self, targets: np.ndarray) -> None:
        self.sample = np.append(self.sample, targets[-self.count % self._every :: self._every])
        if len(self.sample) > _MOST_TARGETS:
            self.sample, self._every = self.sample[::2], 2 * self._every
        total, shift = self.count + len(targets), targets.mean() - self.mean
        self.squares += float(len(targets) * (targets.var() + shift * shift * self.count / total))
        self.count, self.mean = total, self.mean + float(shift * len(targets) / total)
