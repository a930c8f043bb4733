"""Marking a class on all cores."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Sequence
from typing import Any

import psutil

from gridlab import disk
from gridlab.classroom.assignment import Assignment
from gridlab.classroom.checking import SECONDS
from gridlab.classroom.grading import NOT_THE_STUDENT, Check, grade, twice, unmarked
from gridlab.classroom.markers import Marker
from gridlab.classroom.marks import Mark, Marks
from gridlab.classroom.submissions import Submission, gather
from gridlab.errors import Error
from gridlab.experiments.experiment import usable_cores

Progress = Callable[[int, int], object]
_MEMORY_EACH = 300 * 2**20
"""About what a marker and a student's process take together."""


def mark(
    submissions: disk.FilePath | Sequence[disk.FilePath],
    assignment: Any = None,
    *,
    algorithm: str | Sequence[str] | None = None,
    function: str | None = None,
    seconds: float = SECONDS,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Marks:
    """Mark a folder, or a list of files, against an assignment (a set-up or its file) or an algorithm.

    This runs the students' code with your rights: it is no sandbox. `progress` gets the number of students done and of
    all. After `cancel` or Ctrl-C, the marks so far are returned, and the other students are 'unmarked'.
    """
    paths = [submissions] if isinstance(submissions, str | os.PathLike) else list(submissions)
    for path in paths:
        if not os.path.exists(disk.located(path)):
            raise Error(f"There is no file or folder {path}.")
    return Marking(gather(paths), Assignment.of(assignment, algorithm, function, seconds)).run(progress, cancel)


class Marking:
    """`by_hand` gives the check of a submission that is no program. Those take no time, and need no process."""

    def __init__(
        self,
        submissions: Sequence[Submission],
        assignment: Assignment,
        by_hand: Callable[[Submission], Check | None] = lambda submission: None,
    ) -> None:
        self.submissions, self._assignment, self._by_hand = submissions, assignment, by_hand
        self._done: dict[int, list[Mark]] = {}

    @property
    def done(self) -> int:
        return len(self._done)

    def so_far(self) -> Marks:
        """Any thread may ask."""
        return Marks(mark for _, marks in sorted(self._done.copy().items()) for mark in marks)

    def run(self, progress: Progress | None = None, cancel: threading.Event | None = None) -> Marks:
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        results: queue.SimpleQueue[tuple[int, list[Mark]]] = queue.SimpleQueue()
        checks = [self._by_hand(submission) for submission in self.submissions]
        here = [(place, check) for place, check in enumerate(checks) if check][::-1]
        for place in (place for place, check in enumerate(checks) if not check):
            waiting.put(place)
        markers = [Marker(self._assignment) for _ in range(min(_at_once(), waiting.qsize()))]
        try:
            for marker in markers:
                threading.Thread(target=self._work, args=(marker, waiting, results), daemon=True).start()
            while self.done < len(checks) and not (cancel and cancel.is_set()):
                with contextlib.suppress(queue.Empty):
                    if here:
                        place, check = here.pop()
                        results.put((place, grade(self.submissions[place], self._assignment, check)))
                    place, marks = results.get(timeout=0.05)
                    self._done[place] = marks
                    if progress:
                        progress(self.done, len(checks))
        except KeyboardInterrupt:
            pass
        finally:
            # What comes in from here on may have been cut short, and is not counted.
            for marker in markers:
                marker.close()
        why = "Not marked: the marking was stopped."
        every = (self._done.get(at, unmarked(one, self._assignment, why)) for at, one in enumerate(self.submissions))
        all_marks = Marks(mark for marks in every for mark in marks)
        all_marks.stopped = self.done < len(checks)
        return all_marks

    def _work(self, marker: Marker, waiting: "queue.SimpleQueue[int]", results: "queue.SimpleQueue[Any]") -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                submission = self.submissions[place := waiting.get_nowait()]
                try:
                    marks = twice(marker.grade, submission)
                except Exception as problem:  # whatever it is, `run` waits for this student
                    marks = unmarked(submission, self._assignment, f"{NOT_THE_STUDENT} {problem}")
                results.put((place, marks))


def _at_once() -> int:
    """No more than there are cores, or waiting for one would count against a student's time limit."""
    return max(min(usable_cores(), int(psutil.virtual_memory().available) // _MEMORY_EACH), 1)
