"""Checking every algorithm in another person's file, and putting the findings into a verdict."""

import dataclasses
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing

from gridlab import disk
from gridlab.algorithms import find
from gridlab.classroom.examiner import Cancelled, Examiner, Failed
from gridlab.classroom.fairness import require_fair
from gridlab.classroom.learners import Learning
from gridlab.classroom.planners import Planning
from gridlab.classroom.rules import ANOTHER_ALGORITHM
from gridlab.classroom.trials import Trial
from gridlab.classroom.verdict import Verdict
from gridlab.engine.task import Task
from gridlab.errors import Error, listing
from gridlab.formats.sources import Source, load
from gridlab.own.loading import programs_in
from gridlab.own.program import Program
from gridlab.own.source import read_source

SECONDS = 20.0
CHECKED = ("policy-evaluation", "policy-iteration", "value-iteration", "mc", "td0", "n-step-td", "mc-control", "sarsa",
           "expected-sarsa", "n-step-sarsa", "q-learning", "double-q")  # fmt: skip


def check_file(
    path: disk.FilePath,
    seconds: float = SECONDS,
    cancel: threading.Event | None = None,
    *,
    algorithm: str | Sequence[str] | None = None,
    function: str | None = None,
    worlds: Iterable[Source] = (),
    cuts: bool = False,
) -> Verdict:
    """Try each function that is named after an algorithm, for at most `seconds` on each world.

    `algorithm` says what the code should be, and `function` which one is meant. It must be right on `worlds` too, and
    with `cuts` on episodes that are cut short. A file that cannot be loaded raises `Error`, and so does a world on
    which right code could fail.
    """
    wanted = checked_request(algorithm, seconds)
    source, added = read_source(path), [Trial(Task(load(world))) for world in worlds]
    found: list[Program | Verdict] = []
    for name in wanted or [None]:  # type: ignore[list-item]
        try:
            found += programs_in(source, name, function)
        except Error as problem:
            if len(wanted) < 2:
                raise
            found.append(
                Verdict(False, f"Failed: {problem}", topic="error", algorithm=name, worlds=(False,) * len(added))
            )
    if not any(one.algorithm for one in found):
        cure = "Name the file or its function after one, such as q_learning or value_iteration."
        raise Error(f"{source.name} does not say which algorithm it is. {cure}")
    checked = [one for one in found if one.algorithm in CHECKED]
    _require_checks([] if checked else [one.algorithm for one in found])
    for trial in added:
        require_fair(trial.world, [*dict.fromkeys(one.algorithm for one in checked if isinstance(one, Program))])
    with closing(Examiner(seconds, cancel or threading.Event())) as examiner:
        try:
            parts = [one if isinstance(one, Verdict) else _check(examiner, one, added, cuts) for one in checked]
        except Cancelled:
            return Verdict(False, "The check was cancelled.")
    return _joined(
        _best_of_loops(parts), [f"There is no check for {one.function}." for one in found if one not in checked]
    )


def check_program(program: Program, cancel: threading.Event) -> Verdict:
    """One function as it was loaded, whatever its file holds by now."""
    with closing(Examiner(SECONDS, cancel)) as examiner:
        try:
            return _check(examiner, program, [], False)
        except Cancelled:
            raise Error("The comparison was cancelled.") from None


def checked_request(algorithm: str | Sequence[str] | None, seconds: float) -> list[str]:
    """The names of the algorithms that are asked for. Raises unless each has a check, and there is time for it."""
    if not seconds > 0:
        raise Error(f"The time limit must be above 0 seconds, not {seconds}.")
    wanted = [find(name).name for name in ([algorithm] if isinstance(algorithm, str) else algorithm or ())]
    _require_checks(wanted)
    return wanted


def _require_checks(names: Sequence[str]) -> None:
    for name in names:
        if name not in CHECKED:
            raise Error(f"There is no check for {name}, only for {listing(CHECKED, most=20)}.")


def _check(examiner: Examiner, program: Program, added: list[Trial], cuts: bool) -> Verdict:
    failures: list[Failed] = []
    shown, convention, right = "", "", [False] * len(added)
    judge: Learning | Planning | None = None
    try:
        examiner.meet(program)
        convention = program.in_words(examiner.convention)
        judge = Learning(examiner, cuts) if program.learns else Planning(examiner)
        shown = judge.examine()
    except Failed as failure:
        failures.append(failure)
    for place, trial in enumerate(added if judge and (shown or failures[0].topic != "time") else ()):
        try:
            judge.examine_on(trial)  # type: ignore[union-attr]
            right[place] = True
        except Failed as failure:
            failures.append(failure)
    remarks = tuple(judge.remarks if judge else ())
    about = f"It was checked as {find(program.algorithm).title}" + f", and called with {convention}" * bool(convention)
    names = [f"“{trial.world.name}”" for trial, fine in zip(added, right, strict=True) if fine]
    about += f". It is right on {listing(names)}" + " too" * bool(shown) if names else ""
    notes = "\n".join([about + ".", *(f"Remark: {remark}" for remark in remarks)])
    verdict = _failed(failures[0], notes) if failures else Verdict(True, f"Passed: {program.title} {shown}.\n{notes}")
    return dataclasses.replace(
        verdict,
        algorithm=program.algorithm,
        function=program.function,
        convention=convention,
        remarks=remarks,
        core=bool(shown),
        worlds=tuple(right),
    )


def _best_of_loops(parts: list[Verdict]) -> list[Verdict]:
    """Of a script's loops, the one that comes nearest to an algorithm is taken to be it."""
    best: dict[tuple[str, str], Verdict] = {}
    for part in parts:
        best[part.algorithm, part.function] = max(
            best.get((part.algorithm, part.function), part),
            part,
            key=lambda one: (one.passed, one.core, not one.cause.startswith(ANOTHER_ALGORITHM), sum(one.worlds)),
        )
    return list(best.values())


def _failed(failure: Failed, notes: str) -> Verdict:
    world = failure.trial.world if failure.trial else None
    cell = world.space.coordinates(failure.state) if world and failure.state is not None else None
    opening = f"Failed: {failure.headline}" + f"\nLikely cause: {failure.cause}" * (
        failure.cause not in failure.headline
    )
    text = "\n\n".join(filter(None, [opening, failure.details, notes]))
    return Verdict(False, text, world, cell, failure.expected, failure.actual, failure.cause, failure.topic)


def _joined(parts: list[Verdict], unchecked: list[str]) -> Verdict:
    """Those that fail come first."""
    ordered = sorted(parts, key=lambda part: part.passed)
    return dataclasses.replace(
        ordered[0],
        text="\n\n".join([*(part.text for part in ordered), *unchecked]),
        parts=tuple(parts),
        core=all(part.core for part in parts),
        worlds=tuple(map(all, zip(*(part.worlds for part in parts), strict=True))),
    )
