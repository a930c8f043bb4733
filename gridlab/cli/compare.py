import sys
from typing import Any

import click

from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.own_options import WithOwnOptions
from gridlab.cli.run import given_settings, setting_options
from gridlab.errors import Error, quote
from gridlab.experiments import METRICS, PLOTS, Experiment, is_setup, lessons, setup_for, shipped_setups, write_setup
from gridlab.kinds import Kind


def _list(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        for name, entry in (shipped_setups() | lessons()).items():
            click.echo(f"{name:24} {entry.title}")
        context.exit()


def _names(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in text.replace(",", " ").strip("()[]").split()]
    except ValueError:
        raise Error(f"--{option.name} takes whole numbers with commas between them, not {quote(text)}.") from None


@click.command("compare", cls=WithOwnOptions)
@click.argument("world", metavar="WORLD|SETUP")
@click.argument("runs", nargs=-1)
@click.option("--list", is_flag=True, is_eager=True, expose_value=False, callback=_list, help="List built-in set-ups.")
@click.option("--seeds", metavar="N", help="How often each variant runs, with seeds from --seed on. Default 30.")
@click.option("--cores", metavar="N", help="How many to use. Default all. The results do not depend on it.")
@terminal.file_option("--csv", "Write the table: run,metric,unit,index,mean,low,high.")
@terminal.file_option("--plot", "Draw the chart: .png, .svg or .pdf.")
@terminal.file_option("--save", "Write the set-up as .toml, to run again or to open in the window.")
@click.option("--chart", metavar="KIND", help=f"What --plot draws: {', '.join(PLOTS)}.")
@click.option("--metric", metavar="NAME", help=f"What the chart and the summary show: {', '.join(METRICS)}.")
@click.option("--against", metavar="SETTING", help="The x axis of a study.")
@click.option("--score", metavar="mean|last", help="What a study takes from each curve.")
@click.option("--at", metavar="N,N,...", callback=_numbers, help="The episodes after which estimates are shown.")
@click.option("--cell", metavar="ROW,COL", callback=_numbers, help="The cell of estimate and squared_error.")
@click.option("--first-actions", metavar="A,A,...", callback=_names, help="The actions that first_action counts.")
@click.option("--redraw", is_flag=True, default=None, help="Give each seed a bandit with arms of its own.")
@click.option("--also", metavar="NAME,...", callback=_names, help="Costly metrics or charts to add to the table.")
@terminal.figure_options
@terminal.excel_option
@terminal.legend_option
@setting_options
def command(world: str, runs: tuple[str, ...], **options: Any) -> None:
    """Compare algorithms over many seeds. Each of RUNS reads like "td0 alpha=0.05,0.1" or "mc alpha=0.1:0.5:0.1".

    A run may be your own function too, like "mine.py c=1,2".
    Without RUNS it runs a set-up: a file that --save wrote, or a built-in one. Options replace what the set-up says.
    The table goes to --csv, or else into a pipe.
    """
    terminal.check_pictures(options)
    files = [(options["csv"], Kind.COMPARISON), (options["plot"], Kind.PICTURE), (options["save"], Kind.SETUP)]
    read = None if is_setup(world) else world  # a set-up may be saved over itself
    names = "seeds", "redraw", "metric", "against", "score", "at", "cell", "first_actions", "also"
    keys = {key: options[key] for key in names}
    found = terminal.open_world(world, options["legend"]) if runs and not is_setup(world) else None
    setup = setup_for(found or world, runs, keys | {"plot": options["chart"]} | given_settings(options))
    outputs = Outputs(files, [read, options["replay"], *(table.path for table in setup.tables.values())])
    experiment = Experiment(setup, options["cores"])
    if options["save"]:
        write_setup(setup, options["save"])
    if experiment.warning:
        terminal.say(f"{experiment.warning} Ctrl-C stops it.")
    with terminal.progress_bar("Comparing") as show:
        comparison = experiment.run(lambda now: show(now.done / now.total, f"{now.done:,} of {now.total:,} runs"))
    if options["plot"]:
        from gridlab.gui import figures

        outputs.write(
            options["plot"], lambda path: figures.picture(comparison.chart(), path, **terminal.style(options))
        )
    if options["csv"]:
        outputs.write(options["csv"], lambda path: comparison.to_csv(path, options["excel"]))
    elif not sys.stdout.isatty():
        sys.stdout.writelines(comparison.lines())
        sys.stdout.flush()
    terminal.say(comparison.summary)
    outputs.finish()
