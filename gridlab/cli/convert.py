import click

from gridlab.cli import terminal
from gridlab.cli.outputs import Outputs
from gridlab.kinds import Kind


@click.command("convert")
@click.argument("file")
@click.argument("out", metavar="OUT.toml")
@terminal.legend_option
def command(file: str, out: str, legend: str | None) -> None:
    """Turn another tool's map, a picture of a maze or a transition table into a world file."""
    from gridlab import api

    Outputs([(out, Kind.WORLD)], [file])
    world = terminal.open_world(file, legend)
    api.save(world, out)
    terminal.say(f"Wrote {out}: {'×'.join(map(str, world.shape))}{' states' * (len(world.shape) == 1)}.")
