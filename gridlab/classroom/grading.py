"""One student's marks: for each algorithm, the best of their files."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from gridlab.classroom.assignment import Assignment
from gridlab.classroom.checking import CHECKED
from gridlab.classroom.marks import Mark
from gridlab.classroom.submissions import ARCHIVES, MOST_FILES, File, Submission, text_of
from gridlab.classroom.verdict import Verdict
from gridlab.errors import Error, OwnFault, listing
from gridlab.own.names import algorithm_named

T = TypeVar("T")
Check = Callable[[str], Verdict]
NOT_THE_STUDENT = "Not marked: GridLab itself failed, which says nothing about this work."


class _Found(NamedTuple):
    mark: Mark
    file: File
    meant: bool
    """Whether the file is an attempt at this algorithm, and not just one that lies beside it."""
    named: bool
    """Whether a function in it is named after the algorithm."""

    @property
    def rank(self) -> tuple[Any, ...]:
        mark = self.mark
        # Short of a pass, a file that GridLab could not judge may be the student's best.
        result = mark.verdict == "pass", mark.points is None, mark.points or 0
        return *result, self.named, self.meant, not self.file.imported


def twice(judge: Callable[[Any], T], work: object) -> T:
    """A fault of GridLab's own may be a passing one, such as a process that could not start."""
    try:
        return judge(work)
    except OwnFault:
        return judge(work)


def grade(submission: Submission, assignment: Assignment, check: Check | None = None) -> list[Mark]:
    student, asked = submission.student, [*assignment.terms.points]
    if len(submission.files) > MOST_FILES:
        why = f"Not marked: there are more than {MOST_FILES} files to check. Remove those that are not the student's."
        return unmarked(submission, assignment, why)
    found = [one for file in submission.files for one in _tried(student, file, assignment, check or assignment.check)]
    if submission.loose and not any(one.named or one.mark.points != 0 for one in found):
        return []
    packed = [name.rpartition("/")[2] for name in submission.others if name.lower().endswith(ARCHIVES)]
    if packed and not any(one.meant for one in found):  # 0 points would be a guess
        return unmarked(submission, assignment, f"Not marked: unpack {listing(packed)}, and mark again.")
    if not found:
        others = listing([name.rpartition("/")[2] for name in submission.others], most=4)
        why = f"There is nothing to check, only {others}." if others else "Nothing was handed in."
        return [_without_verdict(student, "", name, assignment, "error", why) for name in asked or [""]]
    counting = [one.mark.algorithm for one in found if one.meant or one.mark.points is None]
    names = asked or [*dict.fromkeys(counting)] or [max(found, key=lambda one: one.rank).mark.algorithm]
    return [_best([one for one in found if one.mark.algorithm == name]) for name in names]


def unmarked(submission: Submission, assignment: Assignment, why: str) -> list[Mark]:
    file = submission.files[0].name if len(submission.files) == 1 else ""
    names = [*assignment.terms.points] or [""]
    return [_without_verdict(submission.student, file, name, assignment, "unmarked", why) for name in names]


def _best(found: list[_Found]) -> Mark:
    best = max(found, key=lambda one: one.rank)
    rivals = [one.file.name.rpartition("/")[2] for one in found if one.meant and one is not best]
    if not rivals or best.mark.points is None:
        return best.mark
    note = f"It is also in {listing(rivals)}. The best counts."
    return best.mark._replace(feedback=f"{best.mark.feedback} {note}", text=f"{best.mark.text}\n\n{note}")


def _tried(student: str, file: File, assignment: Assignment, check: Check) -> list[_Found]:
    """One for each algorithm that is asked for, or else for each that the file holds."""
    asked, written = [*assignment.terms.points], _written(file.path)
    try:
        verdict = twice(check, file.path)
    except Error as problem:
        ours = isinstance(problem, OwnFault)
        word, why = ("unmarked", f"{NOT_THE_STUDENT} {problem}") if ours else ("error", str(problem))
        marks = (_without_verdict(student, file.name, name, assignment, word, why) for name in asked or written or [""])
        return [_Found(mark, file, mark.algorithm in written, mark.algorithm in written) for mark in marks]
    found, parts = [], verdict.parts or (verdict,)
    for name in asked or dict.fromkeys(part.algorithm for part in parts):
        # A file passes only if all its functions for an algorithm do, as in the student's own check.
        own = [part for part in parts if part.algorithm == name] or [verdict]
        part = min(own, key=lambda part: (part.passed, assignment.earned(name, part)))
        tried = bool(part.passed or part.function or part.convention or part.world or not asked)
        found.append(_Found(_mark(student, file.name, name, part, assignment), file, tried, name in written))
    return found


def _written(path: str) -> list[str]:
    """The algorithms that functions are named after. It reads a file that cannot be loaded, too."""
    named = set(map(algorithm_named, re.findall(r"\bdef +(\w+)", text_of(path))))
    return [name for name in CHECKED if name in named]


def _mark(student: str, file: str, algorithm: str, part: Verdict, assignment: Assignment) -> Mark:
    account = assignment.account(part)
    cause = f"Likely cause: {part.cause}" if part.cause and part.cause not in part.headline else ""
    row, col = part.cell if isinstance(part.cell, tuple) and len(part.cell) == 2 else (None, None)
    return Mark(
        student,
        algorithm,
        "pass" if part.passed else "fail",
        assignment.earned(algorithm, part),
        assignment.worth(algorithm),
        _line(part.headline, cause, account, *part.remarks),
        file,
        part.headline,
        "\n\n".join(filter(None, [part.text, account])),
        part.function,
        part.world.name if part.world else None,
        row,
        col,
        part.expected,
        part.actual,
        part.cause,
    )


def _without_verdict(student: str, file: str, algorithm: str, assignment: Assignment, word: str, why: str) -> Mark:
    points, line = None if word == "unmarked" else 0.0, _line(why.partition("\n")[0])
    return Mark(student, algorithm, word, points, assignment.worth(algorithm), line, file, line, why)


def _line(*sentences: str) -> str:
    return " ".join(" ".join(sentences).split())
