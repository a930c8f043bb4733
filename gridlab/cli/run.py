from typing import Any

import click

from gridlab.algorithms import catalogue
from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.settings import (
    FILE_SETTINGS,
    WithSettings,
    flag,
    given_rules,
    given_settings,
    rule_options,
    ruled,
    setting_options,
)
from gridlab.engine.actor.learner import PolicyGradient
from gridlab.errors import Error, unknown
from gridlab.runs.features import ACTOR_ONLY, has_features, values_have_features
from gridlab.runs.run import Run


def _algorithms() -> str:
    rows = []
    for one in catalogue().values():
        main = (setting for setting in one.settings if setting.basic and setting.applies(one.resolve({})))
        rows.append(f"{one.name:22} {' '.join(map(flag, main))}")
    return "\b\nAlgorithms, with their main settings:\n  " + "\n  ".join(rows)


@click.command("run", cls=WithSettings, epilog=_algorithms())
@click.argument("world")
@click.argument("algorithm")
@terminal.result_options
@terminal.file_option("--curves", "Write the curves as CSV, regret too, a line for each sweep or episode.")
@terminal.file_option("--curves-by-move", "Write the reward, the total reward and the regret after each move as CSV.")
@terminal.file_option("--transitions", "Write every move as CSV, for --replay.")
@terminal.file_option("--weights", "Write the weights of a run with features as CSV.")
@terminal.file_option("--actor-weights", "Write the θ of an actor with features as CSV.")
@terminal.file_option("--plot", "Draw the error curve, or an actor's policy value: .png, .svg or .pdf.")
@click.option("--plot-curve", metavar="NAME", help="Another curve for --plot, like regret or return.")
@terminal.file_option("--gif", "Draw the whole run as an animation.")
@terminal.file_option("--html", "Write a web page that plays the run and explains its updates.")
@terminal.file_option("--backup", "Draw the backup diagram of the last update.")
@click.option("--strip", metavar="N,N,...", help="The sweeps or episodes that --picture draws, like 0,1,2,last.")
@click.option("--explain", is_flag=True, help="Show the last update with its numbers.")
@rule_options("X")
@setting_options
def command(world: str, algorithm: str, **options: Any) -> None:
    """Print the values that an algorithm reaches.

    ALGORITHM is a name, or your own FILE.py, FILE.ipynb or FILE.py:FUNCTION, whose parameters are options too.
    """
    from gridlab import api

    declared, settings = api.choose(algorithm), given_settings(options)
    rules = given_rules(options)
    settings |= {
        one.name: rules.pop(one.name) for one in declared.settings if one.name in rules
    }  # of one's own function
    given = {declared.setting(name).name for name in settings}
    settings = {name: value for name, value in declared.resolve(settings).items() if name in given}
    if (options["transitions"] or options["curves_by_move"]) and not declared.learns:
        raise Error(f"{declared.name} makes no moves, so it has no transitions and no curves by move.")
    earned = ["policy_value"] * isinstance(declared, PolicyGradient)
    curves = [*earned, *declared.curves[1:], *declared.further_curves]
    curve = options["plot_curve"] or curves[0]
    if options["plot_curve"] and not options["plot"]:
        raise Error("--plot-curve says what --plot draws. Give --plot FILE too.")
    if curve not in curves:
        raise Error(unknown("curve", curve, curves))
    terminal.check_pictures(options)
    outputs = Outputs(terminal.destinations(options), [world, algorithm, *map(options.get, FILE_SETTINGS)])
    source = ruled(terminal.open_world(world, options["legend"], options["layer"]), rules)
    if options["actor_weights"] and not earned:
        raise Error(f"{declared.name} has no actor.")
    if (options["weights"] or options["actor_weights"]) and not has_features(declared, settings, source):
        raise Error("Only a run with features has weights. Give --features.")
    if options["weights"] and not values_have_features(declared, settings, source):
        raise Error(f"{ACTOR_ONLY} --actor-weights writes its θ.")
    with terminal.progress_bar(declared.title) as show:
        further = bool(options["curves"]) or curve in declared.further_curves
        result = api.run_through(source, declared, settings, lambda run: show(*_progress(run)), further)
    if any(map(options.get, ("plot", "backup", "gif", "html"))):
        from gridlab.gui import figures

        style = terminal.style(options)
        if options["plot"]:
            outputs.write(options["plot"], lambda path: figures.picture(result.chart(curve), path, **style))
        if options["backup"]:
            outputs.write(options["backup"], lambda path: figures.picture(result, path, "backup", **style))
        shown = terminal.in_layer(result, options)
        for name in filter(options.get, ("gif", "html")):
            outputs.write(options[name], lambda path: figures.animate(shown, path, options["view"], **style))
    terminal.report(result, options, outputs)
    if options["explain"]:
        terminal.say(str(api.start(source, declared, **settings).finish().explain()))
    outputs.finish()


def _progress(run: Run) -> tuple[float | None, str]:
    return run.share_done or None, f"{run.units[1]} {run.now.iteration:,}"
