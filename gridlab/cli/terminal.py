"""What the commands share: opening a world, showing progress, and writing results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from gridlab.cli.outputs import Outputs
from gridlab.errors import printable
from gridlab.kinds import Kind
from gridlab.runs.snapshot import NO_Q, VIEWS

if TYPE_CHECKING:
    from gridlab.result import Result

TABLES = ("values", "q", "policy_table", "curves", "curves_by_move", "transitions")
_PICTURES = ("picture", "plot", "gif")
legend_option = click.option("--legend", help='What the symbols of another tool\'s map mean, like "1=wall,F=goal".')
excel_option = click.option("--excel", is_flag=True, help="Write tables with semicolons and decimal commas.")


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def file_option(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, metavar="FILE", help=help)


def result_options(command: Any) -> Any:
    for option in (
        legend_option,
        excel_option,
        click.option("--view", type=click.Choice(list(VIEWS)), default="values", help="What the picture shows."),
        file_option("--picture", "Draw the problem: .png, .svg or .pdf."),
        file_option("--policy-table", "Write the policy's chances as CSV."),
        file_option("--q", "Write the action values as CSV."),
        file_option("--values", "Write the values as CSV."),
    ):
        command = option(command)
    return command


def open_world(source: str, legend: str | None) -> Any:
    """A world, after saying how it was read if it is another tool's file."""
    from gridlab.formats.sources import finished, look_up

    world = finished(found := look_up(source, legend), source)
    if notes := getattr(found, "notes", ()):
        say(" ".join(notes))
    return world


def check_pictures(options: dict[str, Any]) -> None:
    for name in filter(options.get, _PICTURES):
        from gridlab.gui.figures import check_ending

        check_ending(options[name], (".gif",)) if name == "gif" else check_ending(options[name])


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float | None, str], None]]:
    """A function that takes the share done, if known, and a note. The bar shows in a terminal only."""
    if not sys.stderr.isatty():
        yield lambda share, note: None
        return
    from rich import progress
    from rich.console import Console

    title = printable(title)
    words = progress.TextColumn("{task.description}", markup=False)
    columns = words, progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share, note: bar.update(
            task, total=None if share is None else 1, completed=share or 0, description=f"{title} {note}"
        )


def destinations(options: dict[str, Any]) -> list[tuple[str | None, Kind]]:
    """The files that `solve` or `run` is asked to write."""
    from gridlab.formats.tables import KINDS

    kinds = {table: KINDS[table.removesuffix("_table")] for table in TABLES} | dict.fromkeys(_PICTURES, Kind.PICTURE)
    return [(options.get(name), kind) for name, kind in kinds.items()]


def report(result: "Result", options: dict[str, Any], outputs: Outputs) -> None:
    """Write the files that were asked for, then print the values and the summary."""
    from gridlab.formats import tables

    for table in filter(options.get, TABLES):
        outputs.write(
            options[table], partial(result.to_csv, table=table.removesuffix("_table"), excel=options["excel"])
        )
    if options["picture"]:
        from gridlab.gui.figures import picture

        outputs.write(options["picture"], partial(picture, result, view=options["view"]))
    if sys.stdout.isatty():
        click.echo(_aligned(result))
    else:
        sys.stdout.writelines(result.rows("values", tables.PLAIN))
    sys.stdout.flush()
    say(result.summary)
    if options["q"] and result.snapshot.q is None:
        say(f"{NO_Q} Its table of them is empty.")


def _aligned(result: "Result") -> str:
    """For a person's eyes: rounded, and only the corner of a large table."""
    from gridlab.wording import figure

    table = result.values.reshape(len(result.values), -1)
    cells = [[figure(value).replace("?", "#") for value in row] for row in table[:40, :16].tolist()]
    width = max(len(cell) for row in cells for cell in row)
    lines = ["  ".join(cell.rjust(width) for cell in row) for row in cells]
    if result.mdp.space.named:
        names = [printable(result.mdp.space.name(state))[:40].replace("\n", " ") for state in range(len(lines))]
        lines = [f"{name:{max(map(len, names))}}  {line}" for name, line in zip(names, lines, strict=True)]
    if len(cells) * len(cells[0]) < table.size:
        lines.append("… the first part only. Use --values FILE or a pipe for the whole table.")
    return "\n".join(lines)
