import click

from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.kinds import Kind


@click.command("convert")
@click.argument("file")
@click.argument("out", metavar="OUT.toml")
@click.option("--gamma", metavar="NUMBER", help="The discount to write.")
@terminal.legend_option
def command(file: str, out: str, gamma: str | None, legend: str | None) -> None:
    """Turn another tool's map, a picture of a maze or a transition table into a world file."""
    from gridlab import api
    from gridlab.mdp.model import DISCOUNT, MDP
    from gridlab.problems.table import Table

    Outputs([(out, Kind.WORLD)], [file])
    world = terminal.open_world(file, legend)
    if gamma is not None:
        world = (Table.of(world) if isinstance(world, MDP) else world).replace(gamma=DISCOUNT.check(gamma))
    api.save(world, out)
    terminal.say(f"Wrote {out}: {'×'.join(map(str, world.shape))}{' states' * (len(world.shape) == 1)}.")
