"""The runs behind the window, and the transport that moves them. It lives on the worker thread and knows no widget."""

import copy
import dataclasses
import math
import time
from collections import deque
from collections.abc import Callable, Sequence

from gridlab.classroom.beside import Difference, Mirror
from gridlab.engine.process import Moment
from gridlab.engine.solver import solver
from gridlab.engine.tape import NEVER
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.gui.engine.frame import Look
from gridlab.gui.engine.own_code import silence
from gridlab.mdp.model import Problem
from gridlab.mdp.space import Space
from gridlab.problems.grid.world import World
from gridlab.problems.table import Table
from gridlab.runs import changing
from gridlab.runs.choice import Choice
from gridlab.runs.diagnoses import Diagnosis, of_refusal
from gridlab.runs.eager import EagerRun
from gridlab.runs.retrace import CellWatcher
from gridlab.runs.run import Run

SLICE = 0.012
"""Seconds of work between looks at the window's commands."""
_POLL = 0.03
"""Seconds between looks at a solve on the other thread."""


class Lab:
    def __init__(self, check: Callable[[], None]) -> None:
        self.check = check
        self.look = Look()
        self.source: Problem | None = None
        self.task: Task | None = None
        """While the source is unfinished, that of its last version which was not."""
        self.unfinished = False
        self._outdated = False
        self._space: Space | None = None
        """The names and places of a diagram's states. All versions in a run share it, and so follow a renaming."""
        self.runs: list[Run] = []
        self.refusal: Diagnosis | None = None
        self.watchers: dict[Run, CellWatcher] = {}
        self._watched: object = None
        self.playing = self.changed = self._awaited = False
        self.choices: Sequence[Choice] = ()
        self.schedule: changing.Schedule | None = None
        """The changes of the world that an open set-up makes."""
        self._stale = self._restart = self._resume = self._finishing = self._watching = False
        self.slice = SLICE
        """The same for the next turn, which ends sooner if a frame is due."""
        self._catching_up = False
        self._orders: deque[Callable[[], None]] = deque()
        self._rate, self._due = 2.0, 0.0
        self._target: tuple[int, int] | None = None
        """A level and an index to reach."""
        self.mirror: Mirror | None = None
        """Set while the second run is the built-in that mirrors the first, a student's."""
        self._stops: tuple[Moment, ...] = ()
        """For each run, the moment of a wrong update that lies ahead."""

    # What to run

    def set_world(self, source: Problem, afresh: bool) -> None:
        self._notice("changed")
        earlier, self.source = self.source, source
        kept = self._share_space(source, afresh)
        if afresh or self.unfinished or not (kept and alike(earlier, source)):
            self._outdated = self._stale = True
            self.task = self.task if source.view == "diagram" else None
        if afresh:
            self.task = self.schedule = None
            self.reset()

    def set_schedule(self, schedule: changing.Schedule | None) -> None:
        self.schedule = schedule
        self.reset()

    def _share_space(self, source: Problem, afresh: bool) -> bool:
        """Whether the runs' space still serves."""
        old, new = self._space, source.space
        if source.view != "diagram" or not isinstance(source, Table):
            self._space = None
        elif old and not afresh and (type(old), old.shape) == (type(new), new.shape):
            old.__dict__ = dict(vars(new))  # in one step, since the window's thread reads it
        else:
            self._space = copy.copy(new)
        return self._space is old

    def set_choices(self, choices: Sequence[Choice], mirror: Mirror | None = None) -> None:
        self._notice("changed")
        same = [run.algorithm for run in self.runs] == [choice.algorithm for choice in choices]
        same &= mirror is None or mirror is self.mirror
        self.choices, self.mirror, self._stops = choices, mirror, ()
        if not (same and all(run.extend(choice.settings) for run, choice in zip(self.runs, choices, strict=True))):
            self.reset()

    def set_look(self, look: Look) -> None:
        if look.active != self.look.active:
            self._notice("changed")
        self.look = look

    def _notice(self, event: str) -> None:
        """For practice: the set-up has 'changed', or the runs are 'reset' or 'moved' by hand."""

    def reset(self) -> None:
        self._notice("reset")
        self._stop_playing()
        self._orders.clear()
        self._target, self._stale, self._restart = None, True, True

    def sync(self) -> None:
        """Bring the runs in line with the world and the choices. `check` may break it off; it is then done again."""
        if self._stale and self.source is not None:
            self._follow(self.source)
        while self._orders:
            order = self._orders.popleft()
            if self.runs and self.refusal is None:
                order()

    def _follow(self, source: Problem) -> None:
        if isinstance(source, Table) and self._space:
            source = dataclasses.replace(source, space=self._space)
        try:
            if self._outdated or self.task is None:
                solver.break_off()
                self.task = Task(source, check=self.check)
        except Error as problem:
            return self._hold(problem)
        self._outdated = self.unfinished = False
        self._fit_runs(self.task)

    def _hold(self, problem: Error) -> None:
        """The source does not compile. The last good runs stay in sight, and go on once it does."""
        if self.task is None:
            self.close()
        elif self._restart:
            self._fit_runs(self.task)
        self._resume |= self.playing
        self.refusal = Diagnosis(str(problem) + " The numbers shown are those from before." * bool(self.runs))
        self.playing = self._finishing = self._stale = self._restart = False
        self._target, self.unfinished, self.changed = None, True, True

    def _fit_runs(self, task: Task) -> None:
        try:
            if self._restart or not self.runs or not all(run.fits(task) for run in self.runs):
                self.close()
                kind = Run if self.mirror else EagerRun
                self.runs = [changing.begin(self.schedule, task, *choice, kind) for choice in self.choices]
                if self.mirror:
                    self.runs[0].process.follow(self.mirror.process)
                self._target = None
            else:
                for run in self.runs:
                    run.edit(task)
                    self.playing |= self._resume and not run.stopped
            self.refusal = None
        except Error as problem:
            self.refusal = of_refusal(problem, task.problem)
            self.playing = self._finishing = False
            self._target = None
        self._stale = self._restart = False
        self.changed = True

    def abandon(self) -> None:
        """After a bug: stop, and start afresh at the next command."""
        self._notice("moved")
        self._stop_playing()
        self.close()
        self._orders.clear()
        self._target, self._stale, self.changed = None, False, False

    def close(self) -> None:
        self._forget_watchers()
        runs, self.runs = self.runs, []
        for run in runs:
            run.process.close()

    @property
    def leading(self) -> list[Run]:
        """A student's learner is led move by move by its mirror, and so goes no further than was compared."""
        return self.runs[1:] if self.mirror and self.mirror.choice.algorithm.learns else self.runs

    @property
    def active(self) -> Run | None:
        return self.runs[min(self.look.active, len(self.runs) - 1)] if self.runs else None

    # The transport

    def set_rate(self, per_second: float) -> None:
        self._rate, self._due = per_second, time.perf_counter()

    def play(self, to_end: bool = False) -> None:
        self.playing, self._finishing, self._due = True, to_end, time.perf_counter()
        wrong = self.mirror and self.mirror.difference
        self._stops = wrong.moments if wrong and not self._past(wrong.moments) else ()

    def toggle(self) -> None:
        self.pause() if self.playing else self.play()

    def pause(self) -> None:
        """A planner at rest has nothing to pause, so it still goes on when the world is painted."""
        resting = self._resume and not self.playing
        if self.playing and self.runs:  # runs side by side may be at different points: let them meet
            self._target = self._target and (self._target[0], self.position(self._target[0]))
            if len(self.runs) > 1:
                self._target = self.look.level, self.position(self.look.level)
        elif self._target and self._target[1] > self.position(self._target[0]) + 1:
            self._target = None
        self._stop_playing()
        self._resume = resting

    def halt(self) -> None:
        """Stop where the runs are, and let go of all that can be worked out again."""
        self._notice("moved")
        self.pause()
        self._forget_watchers()
        self._orders.clear()
        self._target, self.changed = None, True

    def step(self, by: int) -> None:
        """One unit forward, or with -1 back."""
        level, was_playing = self.look.level, self.playing
        self._stop_playing()
        if self._target and self._target[0] == level and not was_playing:
            index = self._target[1] + by
        elif by > 0:
            index = self.position(level) + 1
        else:
            index = max(run.position(unit := run.unit_at(level), run.previous(unit)) for run in self.leading)
        self._head_for(level, index, rewinding=by < 0)
        self._advance(3 * SLICE)

    def seek(self, index: int) -> None:
        self._stop_playing()
        self._head_for(self.look.level, index, rewinding=True)

    def go_to_step(self, step: int) -> None:
        """Whatever the unit of a step is."""
        self._stop_playing()
        self._head_for(0, step, rewinding=True)

    def seek_difference(self) -> None:
        self._stop_playing()
        if self.mirror and self.mirror.difference:
            self._forget_watchers()
            self._target, self._stops = (-1, NEVER), self.mirror.difference.moments
            for run, moment in zip(self.runs, self._stops, strict=True):
                run.aim(moment)

    @property
    def difference(self) -> Difference | None:
        """The student's wrong update, while the runs stand at it."""
        wrong = self.mirror.difference if self.mirror and len(self.runs) == 2 else None
        if wrong is None or not self._past(wrong.moments):
            return None
        now, there = self.runs[0].now, wrong.moments[0]
        return wrong if now.step <= there.step and now.iteration <= there.iteration else None

    def _past(self, moments: Sequence[Moment]) -> bool:
        return all(run.now.reaches(it) or run.stopped for run, it in zip(self.runs, moments, strict=False))

    def stop_code(self) -> None:
        """End the students' processes. What they have shown is kept, and Play starts them again."""
        self.halt()
        self._target = None
        for run in self.runs:
            run.process.close()

    def steer(self, action: str | None) -> None:
        """With None, only let each run take the action that it is already bound to."""
        self.playing, self._target = False, None
        for run in self.runs:
            if run.process.agent is not None and (action or run.process.committed):
                run.steer(action)

    def position(self, level: int) -> int:
        return max((run.position(run.unit_at(level)) for run in self.leading), default=0)

    def order(self, method: Callable[..., None], *arguments: object) -> None:
        """Call one of the transport's methods once the runs are ready. If a solve is broken off, the order waits."""
        self._notice("moved")
        self._orders.append(lambda: method(self, *arguments))
        self._stale |= not self.runs
        self.sync()

    def _stop_playing(self) -> None:
        self.playing = self._finishing = self._resume = False
        if self._stops:
            self._target, self._stops = None, ()

    def _head_for(self, level: int, index: int, rewinding: bool) -> None:
        self._target = level, max(index, 0)
        if rewinding:
            self._forget_watchers()
            for run in self.leading:
                run.aim(run.goal(run.unit_at(level), index))

    # Working

    @property
    def working(self) -> bool:
        return self.playing or self._stale or self._watching or self._target is not None

    @property
    def flat_out(self) -> bool:
        return self.playing and (self._finishing or self._rate == math.inf)

    @property
    def blind(self) -> list[Run]:
        """The runs that the truth has yet to join."""
        return [run for run in self.runs if run.blind]

    def rest(self) -> float:
        """How many seconds may pass before there is work."""
        return min(self._rest(), 0 if self._catching_up else _POLL if self.blind else math.inf)

    def _rest(self) -> float:
        if self.playing and not (self.flat_out or self._target or self._stale or self._watching):
            return max(self._due - time.perf_counter(), 0)
        return 0 if self.working and self.source is not None else 0.5 if self._awaits else math.inf

    @property
    def _awaits(self) -> bool:
        """Whether a student's code is still at work, as it may be during a pause."""
        return any(map(silence, self.runs))

    def work(self) -> None:
        self.sync()
        now = time.perf_counter()
        if self.playing and not self.flat_out and not self._target and now >= self._due:
            count = 1 + int(min(now - self._due, 0.1) * self._rate)
            self._due = max(self._due, now - 0.1) + count / self._rate
            self._target = self.look.level, self.position(self.look.level) + count
        if self._target or self.flat_out:
            self._advance(self.slice / (5 if self._catching_up else 1))  # or it would never be caught
        self._catch_up()
        self._watch()
        awaited, self._awaited = self._awaited, self._awaits
        self.changed |= awaited

    def _catch_up(self) -> None:
        """One run at a time, since each may need another solve."""
        self._catching_up = False
        if not self.blind:
            return solver.break_off()
        run = self.blind[0]
        self._catching_up = run.catch_up(self.slice)
        if not run.blind:
            self._joined()

    def join(self) -> None:
        """Wait for the truth, as all work must whose results leave the window."""
        for run in self.blind:
            run.join()
            self._joined()

    def _joined(self) -> None:
        self._forget_watchers()
        self._watching = self.changed = True

    def _advance(self, seconds: float) -> None:
        arrived = True
        for place, run in enumerate(self.leading):
            goal = run.goal(run.unit_at(self._target[0]), self._target[1]) if self._target else Moment()
            goal = Moment(*map(min, goal, self._stops[place - len(self.leading)])) if self._stops else goal
            arrived &= run.advance(goal, seconds / len(self.runs))
        for run in self.runs[: -len(self.leading)]:
            if run.now.step > (goal := Moment(self.leading[0].now.step)).step:
                run.aim(goal)
            arrived &= run.advance(goal, seconds)
        self.changed = True
        if arrived:
            self._target = None
        if self._stops and self._past(self._stops):
            self._stop_playing()
        if self.playing and arrived and all(run.stopped for run in self.leading):
            # A planner that has come to rest goes on when the world is painted.
            self.playing, self._finishing, self._resume = False, False, True

    def _watch(self) -> None:
        state = self.look.state
        runs = [run for run in self.runs if run.algorithm.recorded]
        if not runs or state is None or state >= runs[0].task.mdp.states:
            return self._forget_watchers()
        if (watched := (state, [(run, run.first_task) for run in runs])) != self._watched:
            self.watchers, self._watched = {run: CellWatcher(run, state) for run in runs}, watched
        done = [watcher.catch_up(SLICE / len(runs)) for watcher in self.watchers.values()]
        was, self._watching = self._watching, not all(done)
        self.changed |= was

    def _forget_watchers(self) -> None:
        self.watchers, self._watched, self._watching = {}, None, False


def alike(one: Problem | None, other: Problem | None) -> bool:
    """Whether a run would see no difference. A new name is no edit, nor is a state's new name or place."""
    if isinstance(one, Table) and isinstance(other, Table) and one.shape == other.shape:
        one = one.replace(name=other.name, space=other.space)
    if isinstance(one, World) and isinstance(other, World) and one.name != other.name:
        one = one.replace(name=other.name)
    return one == other
