"""The command line. Tables go to standard output and all else to standard error."""

import importlib
import os
import sys
from typing import Any

import click

from gridlab import __version__
from gridlab.cli import memory
from gridlab.errors import Error, printable, unknown

COMMANDS = ("solve", "run", "compare", "convert", "check", "worksheet")
"""Each is the function `command` in the file of its name."""
_NO_MEMORY = (
    "There is not enough memory. Try a smaller problem, close other programs, or raise a limit such as ulimit -v."
)


class _Program(click.Group):
    """Imports only the command that is asked for. Without one, it opens the window."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return importlib.import_module(f"gridlab.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as problem:  # Click repeats a stray argument as it is
            problem.message = printable(problem.message)  # type: ignore[misc]
            raise

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in COMMANDS:
            return super().resolve_command(ctx, args)
        if len(args) > 1:
            raise Error(unknown("command", args[0], COMMANDS))
        return "", _window, args


@click.command()
@click.argument("world", required=False)
def _window(world: str | None) -> None:
    from gridlab.gui.launch import show

    show(world)


@click.group(
    cls=_Program,
    invoke_without_command=True,
    subcommand_metavar="[WORLD | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="GridLab")
@click.pass_context
def program(ctx: click.Context) -> None:
    """A laboratory for tabular reinforcement learning. Without a command it opens the window.

    WORLD is a path, a built-in name such as cliff, a lesson such as rewards, or gym:ID.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(_window)


def main(arguments: list[str] | None = None) -> Any:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a Windows pipe cannot write γ otherwise
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Sparse solves gain nothing from BLAS threads, and starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if memory.too_little():
            raise MemoryError
        program(arguments, prog_name="gridlab")
    except Exception as problem:
        if not (starved := memory.ran_out(problem)) and not isinstance(problem, Error):
            raise
        message = _NO_MEMORY if starved else printable(str(problem))
    # Outside the handler, whose traceback holds on to the memory that ran out.
    click.echo(f"gridlab: {message}", err=True)
    sys.exit(2)
