from typing import Any

import click

from gridlab import disk
from gridlab.cli import terminal
from gridlab.cli.run import given_settings, setting_options
from gridlab.errors import Error


@click.command("worksheet")
@click.argument("world")
@click.argument("algorithm")
@click.argument("out", metavar="OUT.pdf|OUT.md")
@click.option("--count", type=int, metavar="K", help="How many sweeps or updates to work out.")
@terminal.legend_option
@setting_options
def command(world: str, algorithm: str, out: str, count: int | None, **options: Any) -> None:
    """Write a printable exercise and, beside it, its answer key."""
    from gridlab import api
    from gridlab.algorithms.task import Task
    from gridlab.classroom import worksheet
    from gridlab.runs.run import Run

    terminal.check_destinations([out], [world, options["replay"]])
    file = disk.located(out)
    if (key := file.with_stem(f"{file.stem}-key")).exists() and not file.exists():
        raise Error(f"{key} exists and is not the key of {out}. Move it, or choose another name.")
    task = Task(terminal.open_world(world, options["legend"]))
    sheet = worksheet(Run(task, api.choose(algorithm), given_settings(options), rewindable=False), count)
    if out.lower().endswith(".pdf"):
        from gridlab.gui.launch import application

        application(window=False)  # it says what is missing, where the next import would only fail
        from gridlab.gui.pdf import write_worksheet

        written = write_worksheet(sheet, out)
    else:  # Markdown needs no Qt
        written = sheet.write(out)
    terminal.say("Wrote {} and {}.".format(*written))
    if sheet.advice:
        terminal.say(sheet.advice)
