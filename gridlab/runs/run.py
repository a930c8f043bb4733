"""A run: an algorithm on a task, which can be stepped, played, edited and rewound, always to the same result."""

import copy
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import numpy as np

from gridlab import jit
from gridlab.algorithms import find
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import JUDGED, Algorithm, Moment, copied
from gridlab.engine.settings import GAMMA, LIMITS
from gridlab.engine.tape import NEVER, blank_tape, erase, erase_updates
from gridlab.engine.task import Task
from gridlab.errors import Error, unknown
from gridlab.runs.curves import Curves
from gridlab.runs.earnings import MOST_WATCHED, Earnings
from gridlab.runs.history import Checkpoint, Event, History
from gridlab.runs.weight_course import MOST_WEIGHTS, WeightCourse
from gridlab.setting import Settings

T = TypeVar("T")
TAPE = 4096
"""How many of the latest updates and moves can be explained."""
_SLICE = 0.005
"""Seconds for one call of a kernel, so that a pause or Ctrl-C is prompt."""


class Run:
    """With `rewindable` off it keeps no checkpoints and records nothing, which suits a run straight to its end.

    Nor does it then measure the `further` curves, such as regret, unless it is asked to.
    """

    changed_at: tuple[Moment, ...] = ()
    """When its world has changed by a schedule, up to now."""
    blind = False
    """Whether it goes without the truth for now. Then its errors are NaN."""
    _origin: "Run | None" = None
    """The run that a twin is led along behind."""

    def __init__(
        self,
        task: Task,
        algorithm: str | Algorithm,
        settings: Mapping[str, Any] = {},
        rewindable: bool = True,
        further: bool = False,
        blind: bool = False,
    ) -> None:
        self.algorithm, self.blind = find(algorithm), blind
        checked = settings if isinstance(settings, Settings) else self.algorithm.resolve(settings)
        if checked is not settings:
            self.algorithm.refuse_idle(checked, self.algorithm.in_use(checked))
        self.rewindable, self.further = rewindable, rewindable or further
        self._begin(task.discounted(checked[GAMMA]), checked)

    def _begin(self, task: Task, settings: Settings) -> None:
        self.process = self.algorithm.begin(self._seen(task, settings), settings)
        if self.further:
            self.process.measure_further()
        self.curves = Curves(self.process.curves, [0, self.process.error()[0]])
        watched = self.rewindable and isinstance(self.process, ActorLearner) and task.mdp.states <= MOST_WATCHED
        self.earnings = Earnings(self.process, dense=100) if watched else None
        self.history = History()
        self.horizon = self.now
        """The furthest moment so far."""
        self.first_task = task
        self._applied, self._in_force = 0, -1
        self._tasks = {-1: task}
        self._known: tuple[object, dict[str, Any]] = None, {}
        self._unedited: Checkpoint | None = None
        self.batch = max(int(256 / self.algorithm.effort(settings, task.mdp.states)), 1)
        """The steps for one call of the kernel. It follows how long those take."""
        self._worked = 0.0
        weights = self.process.weights if self.rewindable and isinstance(self.process, LinearLearner) else None
        self.weight_course = WeightCourse(weights) if weights is not None and weights.size <= MOST_WEIGHTS else None
        if self.rewindable:
            self.process.tape = blank_tape(TAPE)
            self.history.keep(self._checkpoint())

    def _seen(self, task: Task, settings: Settings) -> Task:
        """A task as its process is given it."""
        return task.blinded() if self.blind else task

    # Where it stands

    @property
    def task(self) -> Task:
        """The task at the current moment, which after rewinding may be an earlier one."""
        return self.process.task

    @property
    def now(self) -> Moment:
        return self.process.now

    @property
    def units(self) -> tuple[str, ...]:
        return self.algorithm.units

    @property
    def settings(self) -> Settings:
        return self.process.settings

    def unit_at(self, level: int) -> str:
        """By its place among the units; past the last, the last. Runs side by side step by the same level."""
        return self.units[min(level, len(self.units) - 1)]

    @property
    def stopped(self) -> str:
        """Why it can go no further, or ''."""
        return "" if self._next_event() == self.now.step else self.process.stopped

    @property
    def share_done(self) -> float:
        """Of what its limits allow, or 0 if it has none."""
        now, last = self.now, self.process.last
        return max(done / max(most, 1) * (most < NEVER) for done, most in zip(now, last, strict=True))

    def policy_value(self) -> float:
        """What its policy truly earns now."""
        return self.once("policy value", self.process.policy_value)

    def once(self, name: str, work: Callable[[], T]) -> T:
        """The result of slow work on the present moment, kept until the run moves on."""
        moment = self.now, self.task, self.stopped, self.history.events[: self._applied][-1:]
        if self._known[0] != moment:
            self._known = moment, {}
        if name not in self._known[1]:
            self._known[1][name] = work()
        return self._known[1][name]

    def goal(self, unit: str, index: int) -> Moment:
        """The moment at which `index` backups, moves, sweeps, episodes or rounds are complete."""
        if unit not in self.units:
            raise Error(unknown("unit", unit, self.units))
        return Moment(*(max(index, 0) if name == unit else NEVER for name in self.units))

    def position(self, unit: str, moment: Moment | None = None) -> int:
        return (moment or self.now)[self.goal(unit, 0).index(0)]

    def previous(self, unit: str) -> Moment:
        """Where Step Back leads: to the start of the unit in progress, or else of the one before."""
        index = self.position(unit)
        return self.goal(unit, index if self.process.progress()[self.units.index(unit)] else index - 1)

    # Moving through time

    def advance(self, goal: Moment = Moment(), seconds: float = math.inf) -> bool:  # noqa: B008
        """Work toward a later moment for about `seconds`. Returns whether it is there, or at its end."""
        deadline = time.perf_counter() + seconds
        while not self.now.reaches(goal):
            self._apply_events()
            if self.process.stopped:
                break
            self._work(goal, deadline)
            if time.perf_counter() > deadline and not (self.now.reaches(goal) or self.stopped):
                return False
        if self.now.step == self.horizon.step:  # at the very end, show the world as it was last edited
            self._apply_events()
        return True

    def aim(self, goal: Moment) -> None:
        """Restore the checkpoint from which `advance` reaches any moment, earlier or later, soonest."""
        if not self.rewindable:
            raise Error("This run keeps no history.")
        # Leave room to replay the last stretch, so that it is on the tape.
        point = self.history.before(
            Moment(goal.step - TAPE, goal.iteration - _iterations_on_tape(self.horizon), goal.round)
        )
        if self.now.reaches(goal) or point.moment.step > self.now.step:
            self._restore(point)
            erase(self.process.tape)
            self._unedited = None

    def finish(self, progress: Callable[["Run"], None] = lambda run: None) -> None:
        while not self.advance(seconds=0.1):
            progress(self)

    def catch_up(self, seconds: float) -> bool:
        """Only an `EagerRun` has anything to catch up with."""
        return False

    def join(self, progress: Callable[["Run"], None] = lambda run: None) -> None:
        """Wait until the truth has joined it."""

    def _work(self, goal: Moment, deadline: float) -> None:
        """One bounded call of the kernel. Only the last stretch before a halt is recorded."""
        now, last, started = self.now, self.process.last, time.perf_counter()
        step = min(goal.step, now.step + self.batch, self._next_event())
        step = min(step, self.weight_course.due) if self.weight_course else step
        iteration = min(goal.iteration, last.iteration, self.earnings.due if self.earnings else NEVER)
        if self.rewindable:
            last_stretch = iteration - _iterations_on_tape(now)
            final = now.iteration >= last_stretch or self.process.may_end_any_iteration
            since = min(step, last.step) - 64 if started + 2 * _SLICE > deadline else NEVER
            since = min(since, min(goal.step, last.step) - TAPE, self.process.iteration_end - TAPE if final else NEVER)
            self.process.tape.head["since"] = since
            iteration = iteration if final else last_stretch
            if since > now.step + 1:  # what is on the tape would pass for the latest
                erase_updates(self.process.tape)
        points = self.process.advance(Moment(step, iteration, goal.round))
        done, seconds = self.now, time.perf_counter() - started
        if self.blind:
            points[:, [name in JUDGED for name in self.curves.names]] = np.nan
        self.curves.extend(points, done.iteration)
        self.process.amend(self.curves)
        if self.weight_course and done.step == self.weight_course.due and isinstance(self.process, LinearLearner):
            self.weight_course.add(self.process.weights)
        self._unedited = None
        if done.step >= self.horizon.step:
            self.horizon = done
        if seconds > 2 * _SLICE:
            self.batch = max(self.batch // 2, 1)
        elif seconds < _SLICE and done.step - now.step >= self.batch:
            self.batch *= max(min(int(_SLICE / (seconds or 1e-9)), 16), 2)
        self._worked += seconds
        if self._worked > _SLICE and self._worked > jit.LOADING * self.share_done > 0 and not jit.pace.watched:
            jit.hurry()
        if self.rewindable and self.history.due(done, seconds):
            self.history.keep(self._checkpoint())
        if self.earnings:
            self.earnings.note(self.process, done.iteration)

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.now, self._applied, copied(self.process.memory))

    def _restore(self, point: Checkpoint) -> None:
        edits = (place for place in range(point.applied - 1, -1, -1) if self.history.events[place].packed)
        self._attach(next(edits, -1))
        self.process.restore(point.memory)
        self._applied = point.applied

    # What people do on the way

    def fits(self, task: Task) -> bool:
        """Whether its tables suit another task, so that it can go on there."""
        new, old = task.problem, self.task.problem
        renamed = not new.editable and getattr(new.space, "names", ()) != getattr(old.space, "names", ())
        return not renamed and (new.shape, new.space.items, new.actions) == (old.shape, old.space.items, old.actions)

    def edit(self, task: Task) -> None:
        """Go on in a changed world, with the values learned so far. The future that was rewound is forgotten."""
        if not self.fits(task):
            raise Error(
                "A run cannot go on in a world of another size or with other actions, keys or coins. Start a new one."
            )
        task = task.discounted(self.settings[GAMMA])
        if self.now.step == 0:
            previous = self.process
            self._begin(task, self.settings)
            return previous.close()
        self.process.attach(self._seen(task, self.settings))  # it may refuse, and then nothing has changed
        if self._unedited:  # edits at the same moment count as one
            self.process.restore(self._unedited.memory)
            self._applied = self._unedited.applied
        self._unedited = self._unedited or self._checkpoint()
        self._add(Event.edit(self.now.step, task.problem))
        self._in_force = self._applied - 1
        self._tasks = {-1: self.first_task, self._in_force: task}
        self.process.adapt()

    def steer(self, action: str | None) -> None:
        """Make a move with this action. With None, only hand over: take the action that is chosen already.

        If a target counts on an action already, as in SARSA, that move is made first.
        """
        if action is not None:
            self.task.mdp.action(action)  # a wrong name is refused before any move is made
        if action is not None and self.process.committed:
            self.steer(None)
        if not self.process.stopped:
            self.process.steer(action)
            self._add(Event(self.now.step, action=action))
            self.advance(Moment(step=self.now.step + 1))

    def extend(self, settings: Mapping[str, Any]) -> bool:
        """Take new settings if they change nothing but when to stop, and that moment is not behind it."""
        new, old, process = self.algorithm.resolve(settings), self.settings, self.process
        if any(new[name] != old[name] for name in old if name not in LIMITS) or not process.same_past(new):
            return False
        process.settings = new
        if process.last.step < self.horizon.step or process.last.iteration < self.horizon.iteration:
            process.settings = old
        return process.settings is new

    def twin(self) -> "Run":
        """The same run at its start, to be led along behind this one: it meets the same edits and steered moves."""
        twin = Run(self.first_task, self.algorithm, self.settings, rewindable=False, further=True, blind=self.blind)
        twin._follow(self)
        twin.horizon = Moment()
        return twin

    def _follow(self, origin: "Run") -> None:
        self.process.follow(origin.process)
        self.history.events, self._origin = origin.history.events, origin

    def frozen(self) -> Self:
        """A copy that stays where it is while this one goes on. Only the tape is shared."""
        other = copy.copy(self)
        other.process, other.history = copy.copy(self.process), copy.copy(self.history)
        other.process.restore(self.process.memory)
        other.curves, other.earnings, other.weight_course = copy.deepcopy(
            (self.curves, self.earnings, self.weight_course)
        )
        return other

    def fork(self) -> "Run":
        """A twin at the present moment, to look ahead with."""
        twin = self.twin()
        twin._tasks, twin.curves = dict(self._tasks), copy.deepcopy(self.curves)
        twin._restore(Checkpoint(self.now, self._applied, self.process.memory))
        return twin

    def _add(self, event: Event) -> None:
        self._forget(self.now, self._applied)
        self.history.events.append(event)
        self._applied += 1

    def _forget(self, moment: Moment, applied: int) -> None:
        """All that came after a moment, and after so many events."""
        self.history.branch(moment.step, applied)
        self._tasks = {edit: task for edit, task in self._tasks.items() if edit < applied}
        self.curves.truncate(moment.iteration)
        if self.earnings:
            self.earnings.truncate(moment.iteration)
        if self.weight_course:
            self.weight_course.truncate(moment.step)
        self.horizon = min(self.horizon, moment)

    def _next_event(self) -> int:
        events = self.history.events
        return events[self._applied].step if self._applied < len(events) else NEVER

    def _apply_events(self) -> None:
        while self._next_event() == self.now.step:
            self._apply(self.history.events[self._applied])

    def _apply(self, event: Event) -> None:
        if event.packed:
            self._attach(self._applied)
            self.process.adapt()
        else:
            self.process.steer(event.action)
        self._applied += 1

    def _attach(self, edit: int) -> None:
        """Put the world of an edit in force; -1 is the first world."""
        if edit == self._in_force:
            return
        if edit not in self._tasks:
            kept = {place: task for place, task in self._tasks.items() if place in (-1, self._in_force)}
            self._tasks = kept | {edit: self._task_of(edit)}
        self.process.attach(self._seen(self._tasks[edit], self.settings))
        self._in_force = edit

    def _task_of(self, edit: int) -> Task:
        """A twin takes its origin's if that has it at hand, which spares a solve."""
        origin = self._origin
        if origin and origin.history.events is self.history.events and edit in origin._tasks:
            return origin._tasks[edit]
        return Task(self.history.events[edit].problem(), self.settings[GAMMA], self.first_task.check)


def _iterations_on_tape(moment: Moment) -> int:
    """About how many iterations fill the tape, judging by those up to a moment."""
    return max(TAPE * (moment.iteration + 1) // (moment.step + 1), 1)
