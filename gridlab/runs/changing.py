"""A run whose world changes at moments that are set beforehand. Each change is an edit like any other."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gridlab.engine.process import Algorithm, Moment
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.mdp.dynamics import Starts
from gridlab.runs.history import Event
from gridlab.runs.run import Run


class Schedule(NamedTuple):
    moments: tuple[Moment, ...]
    """In order."""
    after: Callable[[Task, int], Task]
    """A task as it is after so many of the changes."""


class Era(NamedTuple):
    """The time from one change to the next."""

    began: Moment
    starts: Starts
    truth: np.ndarray


class ChangingRun(Run):
    """A change is made as the run leaves its moment, so what is measured up to then belongs to the world before."""

    def __init__(
        self, schedule: Schedule, task: Task, algorithm: Algorithm, settings: Mapping[str, Any], **keeping: bool
    ) -> None:
        self._moments, self._after = schedule
        super().__init__(task, algorithm, settings, **keeping)

    def _begin(self, task: Task, settings: Any) -> None:
        super()._begin(task, settings)
        self._edits = {-1: (task, [self._era()])}
        """By the place of each edit among the events: the task without any change, and the eras up to then."""

    @property
    def _latest(self) -> tuple[Task, list[Era]]:
        return self._edits[max(place for place in self._edits if place < self._applied)]

    @property
    def eras(self) -> list[Era]:
        """The first, and one for each change that has been made by now."""
        return self._latest[1]

    @property
    def changed_at(self) -> tuple[Moment, ...]:  # type: ignore[override]
        return tuple(era.began for era in self.eras[1:])

    @property
    def news(self) -> str:
        """The latest change and the next, in words."""
        made = len(self.changed_at)
        told = [("changed", moment) for moment in self._moments[:made][-1:]]
        told += [("will change", moment) for moment in self._moments[made : made + 1]]
        parts = [f"{verb} after {self.units[at.index(min(at))]} {min(at):,}" for verb, at in told]
        return f"The world {' and '.join(parts)}." if parts else ""

    def edit(self, task: Task) -> None:
        """`task` is without the changes. Those that were made are made in it too."""
        self._edit(task, len(self.changed_at))

    def steer(self, action: str | None) -> None:
        if not self.process.stopped:
            self._change()
        super().steer(action)

    def _work(self, goal: Moment, deadline: float) -> None:
        if not self._change():
            coming = self._moments[len(self.changed_at) :]
            super()._work(Moment(*map(min, goal, coming[0])) if coming else goal, deadline)

    def _change(self) -> bool:
        """Make the changes that are due, if there are any. If one is refused, the run can go on without the rest."""
        made, due = len(self.changed_at), sum(map(self.now.reaches, self._moments))
        if due > made:
            try:
                self._edit(self._latest[0], due)
            except Error as problem:
                self._moments = self._moments[:made]
                raise Error(f"The world cannot change after {self.units[0]} {self.now.step:,}. {problem}") from None
        return due > made

    def _edit(self, task: Task, changes: int) -> None:
        eras = self.eras
        super().edit(self._after(task, changes) if changes else task)
        if self.now.step:
            self._edits[self._applied - 1] = task, eras + [self._era()] * (changes + 1 - len(eras))

    def _add(self, event: Event) -> None:
        self._edits = {place: edit for place, edit in self._edits.items() if place < self._applied}
        super()._add(event)

    def _era(self) -> Era:
        return Era(self.now, self.process.starts, self.process.truth)


def begin(
    schedule: Schedule | None,
    task: Task,
    algorithm: Algorithm,
    settings: Mapping[str, Any],
    plain: type[Run] = Run,
    **keeping: bool,
) -> Run:
    """Another person's code starts afresh at every edit, so it stays in the first world, in a `plain` run."""
    if schedule and algorithm.recorded:
        return ChangingRun(schedule, task, algorithm, settings, **keeping)
    return plain(task, algorithm, settings, **keeping)
