import os
import sys
from pathlib import Path
from typing import Any

import click

from gridlab.classroom.checking import SECONDS, check_file
from gridlab.classroom.marking import check_table
from gridlab.classroom.verdict import Verdict
from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.run import given_settings, setting_options
from gridlab.errors import Error
from gridlab.formats import tables
from gridlab.kinds import Kind

_COLUMNS = ("file", "verdict", "world", "row", "col", "expected", "actual", "cause", "message")


@click.command("check")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@terminal.file_option("--csv", "Write the verdicts as CSV.")
@click.option("--seconds", type=float, default=SECONDS, show_default=True, help="The time limit on each world.")
@click.option("--world", metavar="WORLD", help="The world of a table.")
@click.option("--algorithm", metavar="NAME", help="Mark a table against this algorithm, not the exact values.")
@terminal.legend_option
@terminal.excel_option
@setting_options
def command(files: tuple[str, ...], **options: Any) -> None:
    """Check a student's FILE.py, or a table of values worked out by hand.

    Several files give a CSV of verdicts. The exit status is 1 if any fails. Checking a Python file runs it, with your
    rights: this is not a sandbox.
    """
    settings, programs = given_settings(options), [file for file in files if file.lower().endswith(".py")]
    if len(programs) == len(files) and (settings or options["world"] or options["algorithm"]):
        raise Error("A Python file is tried on the check's own worlds. --world and the settings are for tables.")
    if not options["seconds"] > 0:
        raise Error("--seconds must be above 0.")
    outputs = Outputs([(options["csv"], Kind.MARKS)], [*files, options["world"], options["replay"]])
    world = terminal.open_world(options["world"], options["legend"]) if options["world"] else None

    def check(file: str) -> Verdict:
        if file in programs:
            return check_file(file, options["seconds"])
        if world is None:
            raise Error(f"{file} is no Python file. To mark it as a table, name its world with --world.")
        return check_table(Path(file), world, options["algorithm"], **settings)

    rows: list[list[Any]] = []
    for file in files:
        try:
            verdict = check(file)
        except Error as problem:
            if len(files) == 1:
                raise
            rows.append(_row(file, "error", Verdict(False, str(problem))))
        else:
            rows.append(_row(file, "pass" if verdict.passed else "fail", verdict))
        if len(files) == 1:
            click.echo(verdict.text)
        else:
            terminal.say(f"{file}: {rows[-1][-1]}")

    dialect = tables.dialect_for(options["excel"])
    lines = [tables.text_row(row, dialect) for row in (_COLUMNS, *rows)]
    if options["csv"]:
        outputs.write(options["csv"], lambda path: tables.write_rows(path, lines, dialect))
    elif len(files) > 1:
        click.echo("".join(lines), nl=False)
    outputs.finish()
    if not all(map(os.path.isfile, files)):
        sys.exit(2)
    sys.exit(int(any(row[1] != "pass" for row in rows)))


def _row(file: str, word: str, verdict: Verdict) -> list[Any]:
    world, cell = verdict.world.name if verdict.world else None, verdict.cell or (None, None)
    return [file, word, world, *cell, verdict.expected, verdict.actual, verdict.cause, verdict.headline]
