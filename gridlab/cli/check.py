import os
import sys
from pathlib import Path
from typing import Any

import click

from gridlab import disk
from gridlab.classroom.assignment import Assignment, added
from gridlab.classroom.checking import SECONDS
from gridlab.classroom.grading import NOT_THE_STUDENT, Check, grade, twice
from gridlab.classroom.marking import check_table
from gridlab.classroom.marks import Marks
from gridlab.classroom.submissions import PROGRAMS, TABLES, Submission, gather
from gridlab.classroom.verdict import Verdict
from gridlab.classroom.whole_class import Marking
from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.settings import given_settings, setting_options
from gridlab.errors import Error, OwnFault
from gridlab.formats import tables
from gridlab.kinds import Kind
from gridlab.wording import exactly


@click.command("check")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--algorithm", metavar="NAME", help="What the code should be, or what a table is marked against.")
@click.option("--function", metavar="NAME", help="The function to check, if it is not named after its algorithm.")
@terminal.file_option("--assignment", "A set-up that names the algorithms, and may add worlds and points.")
@terminal.file_option("--csv", "Write the marks as CSV, or as a workbook if FILE ends in .xlsx.")
@click.option("--seconds", type=float, default=SECONDS, show_default=True, help="The time limit on each world.")
@click.option("--world", metavar="WORLD", help="The world of a table.")
@terminal.legend_option
@terminal.layer_option
@terminal.excel_option
@setting_options
def command(files: tuple[str, ...], **options: Any) -> None:
    """Check a student's .py or .ipynb file, a table of values worked out by hand, or a folder with a whole class's.

    Several give a table of marks. The exit status is 1 if any fails. Checking code runs it, with your rights: this is
    not a sandbox.
    """
    settings, folders = given_settings(options), [file for file in files if disk.located(file).is_dir()]
    if options["world"] and options["assignment"]:
        raise Error("An assignment has its own worlds. --world is for tables.")
    if all(map(_is_program, files)) if options["world"] else settings and (folders or all(map(_is_program, files))):
        raise Error("Code is tried on the check's own worlds and an assignment's. --world and settings are for tables.")
    if not options["seconds"] > 0:
        raise Error("--seconds must be above 0.")
    submissions = gather(files, TABLES if options["world"] else PROGRAMS)
    paths = [file.path for one in submissions for file in one.files]
    algorithm = options["algorithm"] if any(map(_is_program, paths)) or not options["world"] else None
    assignment = Assignment.of(options["assignment"], algorithm, options["function"], options["seconds"])
    inputs = [*paths, options["world"], options["replay"], options["assignment"]]
    outputs = Outputs([(options["csv"], Kind.MARKS)], inputs)
    world = terminal.open_world(options["world"], options["legend"], options["layer"]) if options["world"] else None

    def table(path: str) -> Verdict:
        if world is None:
            name = os.path.basename(path)
            if not os.path.exists(path):
                raise Error(f"There is no file or folder {name}.")
            raise Error(f"{name} is no Python file or notebook. To mark it as a table, name its world with --world.")
        return check_table(Path(path), world, options["algorithm"], layer=options["layer"], **settings)

    def by_hand(submission: Submission) -> Check | None:
        return None if any(_is_program(file.path) for file in submission.files) else table

    alone = len(files) == 1 and not folders
    if alone:
        marks = _check_one(submissions[0], assignment, by_hand(submissions[0]), bool(options["assignment"]))
    else:
        with terminal.progress_bar("Marking") as show:
            show(0, f"0 of {len(submissions):,}")
            marking = Marking(submissions, assignment, by_hand)
            marks = marking.run(lambda done, total: show(done / total, f"{done:,} of {total:,}"))
        for mark in marks:
            if not (marks.stopped and mark.points is None) and (not folders or mark.verdict != "pass"):
                terminal.say(f"{mark.student}: {mark.message}")
        terminal.say(marks.summary)

    dialect = tables.dialect_for(options["excel"])
    for_people = (folders or options["assignment"]) and not options["excel"]
    if options["csv"]:
        outputs.write(options["csv"], lambda path: marks.save(path, None if for_people else dialect))
    elif not alone:
        click.echo("".join(marks.lines(dialect)), nl=False)
    outputs.finish()
    if marks.stopped:
        sys.exit(130)
    if not all(map(os.path.isfile, paths)) or None in marks.totals.values():
        sys.exit(2)
    sys.exit(int(any(mark.verdict != "pass" for mark in marks)))


def _is_program(file: str) -> bool:
    return file.lower().endswith(PROGRAMS)


def _check_one(submission: Submission, assignment: Assignment, table: Check | None, points: bool) -> Marks:
    try:
        verdict = twice(table or assignment.check, submission.files[0].name)
    except OwnFault as problem:
        raise Error(f"{NOT_THE_STUDENT} {problem}") from None
    marks = Marks(grade(submission, assignment, lambda path: verdict))
    click.echo(verdict.text)
    if points:
        earned, worth = added([mark.points or 0 for mark in marks]), added([mark.out_of for mark in marks])
        click.echo(f"\nPoints: {exactly(earned)} of {exactly(worth)}.")
    return marks
