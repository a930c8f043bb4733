"""The settings of one's own function as options. They are known only once its file has been read."""

import contextlib
import itertools
from typing import Any

import click

from gridlab.errors import Error
from gridlab.setting import setting_name

PREFIX = "own__"
_OF_FIGURES = {"--size", "--title", "--digits"}


class WithOwnOptions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {flag for option in self.get_params(ctx) for flag in option.opts}
        flags = {word.partition("=")[0] for word in args if word.startswith("--")}
        if flags - (known - _OF_FIGURES):
            ctx.meta[PREFIX] = _options(args, known, flags)
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(PREFIX, ())]


def _options(args: list[str], known: set[str], flags: set[str]) -> list[click.Option]:
    from gridlab.experiments.own_runs import loaded

    algorithms: list[Any] = []
    for before, word in itertools.pairwise(args):
        with contextlib.suppress(*[Error] * (before in known)):  # an option's value may be any file
            algorithms += loaded([word])[1].values()
    words = (one.name for algorithm in algorithms for one in (*algorithm.settings, *algorithm.program.parameters))
    options = []
    for name in sorted(set(map(setting_name, words)) - {"env"}):
        if (flag := "--" + name.replace("_", "-")) not in known:
            options.append(click.Option([*dict.fromkeys([flag, f"--{name}"]), PREFIX + name]))
        elif flag in _OF_FIGURES:
            if flag in flags and f"--own-{name}" not in flags:
                raise Error(
                    f"{flag} is for figures, but your function has a parameter {name} too. "
                    f"Set yours with --own-{name}. Beside that, {flag} sets the figure's."
                )
            options.append(click.Option([f"--own-{name}", PREFIX + name]))
    return options
