"""What the commands share: opening a world, showing progress, and writing results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from gridlab.cli.outputs import Outputs
from gridlab.errors import Error, listing, printable
from gridlab.kinds import Kind
from gridlab.runs.snapshot import NO_Q, VIEWS, view_title

if TYPE_CHECKING:
    from gridlab.result import Result

TABLES = ("values", "q", "policy_table", "curves", "curves_by_move", "transitions", "weights", "actor_weights")
_PICTURES = ("picture", "plot", "gif", "backup")
_VIEWS = f"What the picture shows: {', '.join(VIEWS)}, or one feature, like feature-3."
excel_option = click.option("--excel", is_flag=True, help="Write tables with semicolons and decimal commas.")
layer_option = click.option("--layer", metavar="KEY,...", help='The keys and coins that are held, like "red,(0,2)".')


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def legend_option(command: Any) -> Any:
    """With --grid, which goes straight to `open_world`."""
    legend = click.option("--legend", help='What the symbols of another tool\'s map mean, like "1=wall,F=goal".')
    grid = click.option(
        "--grid",
        expose_value=False,
        callback=lambda context, _, value: context.meta.update(grid=value),
        help='The rows and columns in a picture of a maze, like "21x21" or "10x15 thin", or "pixels".',
    )
    return legend(grid(command))


def file_option(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, metavar="FILE", help=help)


def figure_options(command: Any) -> Any:
    command = click.option("--size", metavar="W|WxH", help="The size of figures in pixels, like 1920x1080.")(command)
    return click.option("--title", metavar="TEXT", help="The title of figures.")(command)


def style(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.get(name) for name in ("title", "size", "digits")}


def result_options(command: Any) -> Any:
    for option in (
        legend_option,
        excel_option,
        click.option("--digits", metavar="N", help="The decimals of the numbers in a picture."),
        figure_options,
        layer_option,
        click.option("--view", metavar="NAME", default="values", help=_VIEWS),
        file_option("--picture", "Draw the problem: .png, .svg or .pdf."),
        file_option("--policy-table", "Write the policy's chances as CSV."),
        file_option("--q", "Write the action values as CSV."),
        file_option("--values", "Write the values as CSV."),
    ):
        command = option(command)
    return command


def open_world(source: str, legend: str | None, layer: str | None = None) -> Any:
    """A world, after saying how it was read if it is another tool's file."""
    from gridlab.formats.sources import finished, look_up
    from gridlab.problems.table import NO_GAMMA

    context = click.get_current_context()
    world = finished(found := look_up(source, legend, context.meta.get("grid")), source)
    if notes := [note for note in getattr(found, "notes", ()) if note != NO_GAMMA or not context.params.get("gamma")]:
        say(" ".join(notes))
    world.space.read_layer(layer or "")  # a wrong one is refused before the work
    return world


def check_pictures(options: dict[str, Any]) -> None:
    view_title(options.get("view", "values"))
    if options.get("strip") and not options["picture"]:
        raise Error("--strip says what --picture draws. Give --picture FILE too.")
    drawn = [name for name in (*_PICTURES, "html") if options.get(name)]
    for name, value in style(options).items():
        if value is not None and not drawn:
            raise Error(f"--{name} is for figures, and none is asked for.")
    for name in drawn:
        from gridlab.gui import figures

        endings = {"gif": (".gif",), "html": figures.PAGE_ENDINGS}.get(name, figures.PICTURE_ENDINGS)
        figures.check_ending(options[name], endings)
        figures.check_size(options["size"])
        figures.check_digits(options.get("digits"))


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

    kinds = {table: KINDS[table.removesuffix("_table").removeprefix("actor_")] for table in TABLES} | dict.fromkeys(
        _PICTURES, Kind.PICTURE
    )
    return [(options.get(name), kind) for name, kind in (kinds | {"html": Kind.PAGE}).items()]


def in_layer(result: Any, options: dict[str, Any]) -> Any:
    return result if options["layer"] is None else result.layer(result.mdp.space.read_layer(options["layer"]))


def report(result: "Result", options: dict[str, Any], outputs: Outputs) -> None:
    """Write the files that were asked for, then print the values and the summary."""
    from gridlab.formats import tables

    space = result.mdp.space
    result = in_layer(result, options)
    for table in filter(options.get, TABLES):
        outputs.write(
            options[table], partial(result.to_csv, table=table.removesuffix("_table"), excel=options["excel"])
        )
    if options["picture"]:
        from gridlab.gui.figures import picture

        draw = partial(picture, result, view=options["view"], strip=options.get("strip"), **style(options))
        outputs.write(options["picture"], draw)
    if sys.stdout.isatty():
        click.echo(_aligned(result))
    else:
        sys.stdout.writelines(result.rows("values", tables.PLAIN))
    sys.stdout.flush()
    say(result.summary)
    if space.items and options["layer"] is None:
        say(f"These are the values with nothing collected. --layer shows those with {listing(space.items)}.")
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
