import re
import sys
from typing import Any

import click

from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.settings import WithSettings, given_rules, given_settings, rule_options, setting_options
from gridlab.errors import Error, quote
from gridlab.experiments import METRICS, PLOTS, Experiment, is_setup, lessons, setup_for, shipped_setups, write_setup
from gridlab.experiments.world_rules import rule_name
from gridlab.kinds import Kind
from gridlab.setting import setting_name


def _list(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        for name, entry in (shipped_setups() | lessons()).items():
            click.echo(f"{name:24} {entry.title}")
        context.exit()


def _names(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


def _one_metric(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> str | None:
    if len(set(names)) > 1:
        raise Error("The chart and the summary show one --metric. To add others to the table, name them in --also.")
    return names[0] if names else None


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in text.replace(",", " ").strip("()[]").split()]
    except ValueError:
        raise Error(f"--{option.name} takes whole numbers with commas between them, not {quote(text)}.") from None


def _place(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | str | None:
    """A cell, or else a label or the name of a state."""
    found = re.fullmatch(r"[(\[]?\s*(-?\d+)[,\s]+(-?\d+)\s*[)\]]?", text or "")
    return [int(found[1]), int(found[2])] if found else text


def _shares(context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(word) for word in text.split(",")]
    except ValueError:
        raise Error(f"--quantiles takes two numbers, like 0.1,0.9, not {quote(text)}.") from None


def _given_rules(options: dict[str, Any]) -> dict[str, str]:
    rules = given_rules(options)
    for text in options["rule"]:
        name, equals, values = text.partition("=")
        if not equals:
            raise Error(f"--rule reads like heads=0.25,0.4, not {quote(text)}.")
        rules[rule_name(setting_name(name))] = values
    return rules


@click.command("compare", cls=WithSettings)
@click.argument("world", metavar="WORLD|SETUP")
@click.argument("runs", nargs=-1)
@click.option("--list", is_flag=True, is_eager=True, expose_value=False, callback=_list, help="List built-in set-ups.")
@click.option("--seeds", metavar="N", help="How often each variant runs, with seeds from --seed on. Default 30.")
@click.option("--cores", metavar="N", help="How many to use. Default all. The results do not depend on it.")
@terminal.file_option("--csv", "Write the table: run,metric,unit,index,mean,low,high, and what varies.")
@terminal.file_option("--seeds-csv", "Write rows for each seed: run,metric,unit,index,seed,value, and what varies.")
@terminal.file_option("--plot", "Draw the chart: .png, .svg or .pdf.")
@terminal.file_option("--save", "Write the set-up as .toml, to run again or to open in the window.")
@click.option("--chart", metavar="KIND", help=f"What --plot draws: {', '.join(PLOTS)}.")
@click.option(
    "--metric",
    metavar="NAME",
    multiple=True,
    callback=_one_metric,
    help=f"What the chart and the summary show: {', '.join(METRICS)}.",
)
@click.option("--against", metavar="SETTING", help="The x axis of a study.")
@click.option("--score", metavar="mean|last", help="What a study takes from each curve.")
@click.option("--at", metavar="N,N,...", callback=_numbers, help="The episodes after which estimates are shown.")
@click.option("--cell", metavar="ROW,COL", callback=_place, help="The cell of estimate and squared_error.")
@click.option("--first-actions", metavar="A,A,...", callback=_names, help="The actions that first_action counts.")
@click.option("--redraw", is_flag=True, default=None, help="Give each seed a bandit with arms of its own.")
@click.option("--also", metavar="NAME,...", callback=_names, help="Costly metrics or charts to add to the table.")
@click.option("--average", metavar="mean|median", help="What the chart and the summary show of the seeds.")
@click.option("--quantiles", metavar="LOW,HIGH", callback=_shares, help="The band around a median. Default 0.25,0.75.")
@click.option("--world", "worlds", metavar="WORLD", multiple=True, help="A further world to run on. May be repeated.")
@rule_options("X,X,...")
@click.option("--rule", metavar="NAME=X,X", multiple=True, help="Values for a built-in problem's parameter.")
@click.option("--change", metavar="WORDS", multiple=True, help='Change the world on the way, like "move=1000 3,8=#".')
@click.option("--start-in", metavar="STATE", callback=_place, help="The cell or state where every episode starts.")
@terminal.figure_options
@terminal.excel_option
@terminal.legend_option
@setting_options
def command(world: str, runs: tuple[str, ...], **options: Any) -> None:
    """Compare algorithms over many seeds. Each of RUNS reads like "td0 alpha=0.05,0.1" or "mc alpha=0.1:0.5:0.1".

    A run may be your own function too, like "mine.py c=1,2".
    A rule of the world can stand in a run as a setting does, like "sarsa slip=0,0.1".
    Without RUNS it runs a set-up: a file that --save wrote, or a built-in one. Options replace what the set-up says.
    The table goes to --csv, or else into a pipe.
    """
    terminal.check_pictures(options)
    files = [(options["csv"], Kind.COMPARISON), (options["plot"], Kind.PICTURE), (options["save"], Kind.SETUP)]
    files.append((options["seeds_csv"], Kind.COMPARISON))
    read = None if is_setup(world) else world  # a set-up may be saved over itself
    names = "seeds", "redraw", "metric", "against", "score", "at", "cell", "first_actions", "also"
    keys = {key: options[key] for key in (*names, "quantiles", "start_in")} | _given_rules(options)
    keys["average"] = options["average"] or ("median" if options["quantiles"] else None)
    keys["worlds"] = [terminal.open_world(one, options["legend"]) for one in options["worlds"]] or None
    keys |= {"changes": options["change"] or None, "each_seed": bool(options["seeds_csv"]) or None}
    found = terminal.open_world(world, options["legend"]) if runs and not is_setup(world) else None
    setup = setup_for(found or world, runs, keys | {"plot": options["chart"]} | given_settings(options))
    outputs = Outputs(
        files, [read, *options["worlds"], options["replay"], *(table.path for table in setup.tables.values())]
    )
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
    if options["seeds_csv"]:
        outputs.write(options["seeds_csv"], lambda path: comparison.to_csv(path, options["excel"], each_seed=True))
    if options["csv"]:
        outputs.write(options["csv"], lambda path: comparison.to_csv(path, options["excel"]))
    elif not sys.stdout.isatty():
        sys.stdout.writelines(comparison.lines())
        sys.stdout.flush()
    terminal.say(comparison.summary)
    outputs.finish()
