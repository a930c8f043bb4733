from typing import Any

import click

from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.cli.settings import given_rules, rule_options, ruled
from gridlab.engine.settings import GAMMA, POLICY


@click.command("solve")
@click.argument("world")
@click.option("--gamma", metavar="NUMBER", help=GAMMA.help)
@click.option(
    "--policy", metavar="|".join([*POLICY.words, "FILE"]), default="optimal", help="Evaluate this policy instead."
)
@rule_options("X")
@terminal.result_options
def command(world: str, gamma: Any, policy: str, **options: Any) -> None:
    """Print the exact optimal values."""
    from gridlab import api

    terminal.check_pictures(options)
    outputs = Outputs(terminal.destinations(options), [world, policy])
    source = ruled(terminal.open_world(world, options["legend"], options["layer"]), given_rules(options))
    with terminal.progress_bar("Solving"):
        result = api.evaluate(source, policy, gamma)
    terminal.report(result, options, outputs)
    outputs.finish()
