"""A variant of a worksheet for each student, to be printed in one go."""

import itertools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.classroom.drafts import again
from gridlab.classroom.worksheets import Pdf, Worksheet, worksheet, write_sheets
from gridlab.engine.process import Algorithm
from gridlab.engine.settings import MOST
from gridlab.engine.task import Task
from gridlab.errors import Error, counted, quote
from gridlab.formats.contents import table_text
from gridlab.formats.separators import separators, split
from gridlab.formats.sources import Source, load
from gridlab.runs.run import Run

MOST_STUDENTS, _MOST_ALIKE = 500, 50
_HEADING = re.compile(r"((first|last|given|family|full|student|sur|fore)[ _]?)?names?|students?", re.IGNORECASE)


@dataclass(frozen=True)
class ClassSet:
    sheets: list[Worksheet]

    @property
    def advice(self) -> str:
        return next((sheet.advice for sheet in self.sheets if sheet.advice), "")

    def write(self, path: disk.FilePath, pdf: Pdf | None = None) -> list[Path]:
        """All the exercises in one file, and all the keys in another."""
        return write_sheets(self.sheets, path, pdf)


def class_set(
    world: Source,
    algorithm: str | Algorithm,
    students: int | disk.FilePath | Iterable[str],
    count: int | None = None,
    check: Callable[[], object] = lambda: None,
    **settings: Any,
) -> ClassSet:
    """`students` is their number, their names or a file of names. No two sheets have the same answers.

    `check` is called before each sheet, and may raise to cancel.
    """
    names = _names(students)
    run = Run(Task(load(world)), algorithm, settings, rewindable=False)
    seeds = itertools.count(run.settings["seed"] * 1000 % (MOST // 10) + 1)
    sheets: dict[tuple[str, ...], Worksheet] = {}
    for name in names:
        for seed in itertools.islice(seeds, _MOST_ALIKE):
            check()
            sheet = worksheet(again(run, seed=seed), count, "init" in settings, name)
            if sheets.setdefault(sheet.results, sheet) is sheet:
                break
        else:
            hint = "Leave the start values to the seed." if "init" in settings else "Ask for more sweeps or updates."
            raise Error(f"These settings give only {counted(len(sheets), 'different sheet')}. {hint}")
    return ClassSet(list(sheets.values()))


def _names(students: int | disk.FilePath | Iterable[str]) -> list[str]:
    if isinstance(students, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,18}\s*", students):
        students = int(students)
    if isinstance(students, str | os.PathLike):
        students = _read_names(students)
    if not isinstance(students, int | Iterable):
        raise Error(f"The students are a whole number, a list of names or a file of names, not {quote(students)}.")
    names = None if isinstance(students, int) else [" ".join(str(name).split())[:60] for name in students]
    number = students if isinstance(students, int) else len(names or ())
    if not 1 <= number <= MOST_STUDENTS:
        raise Error(f"A class has from 1 to {MOST_STUDENTS} students, not {number:,}.")
    return names or [""] * number


def _read_names(path: disk.FilePath) -> list[str]:
    """One a line. Of a table with a header, only the columns of names are taken."""
    text = table_text(path)
    lines = [line for line in text.splitlines() if line.strip(" \t,;") and not line.startswith("sep=")]
    mark = next(one for one in separators(lines[:100]) if one != " ")
    titles = split(lines[0], mark) if lines else []
    columns = [place for place, title in enumerate(titles) if _HEADING.fullmatch(title.strip())]
    if not columns:
        return [re.sub(r'["\t;]', " ", line).strip(" ,") for line in lines]
    return [" ".join(cell for place, cell in enumerate(split(line, mark)) if place in columns) for line in lines[1:]]
