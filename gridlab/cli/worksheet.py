from typing import Any

import click

from gridlab.cli import terminal
from gridlab.cli.settings import given_settings, setting_options


@click.command("worksheet")
@click.argument("world")
@click.argument("algorithm")
@click.argument("out", metavar="OUT.pdf|OUT.md")
@click.option("--count", type=int, metavar="K", help="How many sweeps or updates to work out.")
@click.option("--students", metavar="N|FILE", help="A variant for each of so many students, or each name in a file.")
@terminal.legend_option
@setting_options
def command(world: str, algorithm: str, out: str, count: int | None, students: str | None, **options: Any) -> None:
    """Write a printable exercise and, beside it, its answer key."""
    from gridlab import api
    from gridlab.classroom import class_set, worksheet
    from gridlab.classroom.worksheets import worksheet_paths
    from gridlab.engine.task import Task
    from gridlab.runs.run import Run

    worksheet_paths(out)  # refuses them before the work
    problem, chosen = terminal.open_world(world, options["legend"]), api.choose(algorithm)
    settings = given_settings(options)
    sheet = (
        worksheet(Run(Task(problem), chosen, settings, rewindable=False), count, keep_start="init" in settings)
        if students is None
        else class_set(problem, chosen, students, count, **settings)
    )
    if out.lower().endswith(".pdf"):
        from gridlab.gui.qt import application

        application(window=False)  # it says what is missing, where the next import would only fail
        from gridlab.gui.pdf import write_worksheet

        written = write_worksheet(sheet, out)
    else:  # Markdown needs no Qt
        written = sheet.write(out)
    terminal.say("Wrote {} and {}.".format(*written))
    if sheet.advice:
        terminal.say(sheet.advice)
