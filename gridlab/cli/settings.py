"""The settings of the built-in algorithms as options."""

from collections.abc import Callable
from typing import Any

import click

from gridlab.algorithms import catalogue
from gridlab.cli.own_options import PREFIX, WithOwnOptions
from gridlab.errors import Error
from gridlab.experiments.world_rules import GRID_RULES, rules_of, with_rules
from gridlab.setting import Setting, by_letter

_SETTINGS = {setting.name: setting for algorithm in reversed(catalogue().values()) for setting in algorithm.settings}
FILE_SETTINGS = [name for name, setting in _SETTINGS.items() if setting.read or setting.table]


class WithSettings(WithOwnOptions):
    """It points from a letter's name, like --tau, to the setting's option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as problem:
            if meant := by_letter(problem.option_name, _SETTINGS.values()):
                problem.possibilities = [flag(meant)]  # type: ignore[misc]
            raise


def rule_options(metavar: str) -> Callable[[Any], Any]:
    """An option for each rule of a grid."""

    def add(command: Any) -> Any:
        for rule in reversed(GRID_RULES):
            command = click.option(flag(rule), metavar=metavar, help=rule.help)(command)
        return command

    return add


def ruled(world: Any, rules: dict[str, str]) -> Any:
    known = rules_of(world)
    for name in rules.keys() - known.keys():
        raise Error(f"Only a grid has the rule {name}.")
    return with_rules(world, {name: known[name].check(value) for name, value in rules.items()})


def given_rules(options: dict[str, Any]) -> dict[str, str]:
    return {rule.name: options[rule.name] for rule in GRID_RULES if options[rule.name] is not None}


def setting_options(command: Any) -> Any:
    """An option for every setting that any algorithm declares."""
    for name in sorted(_SETTINGS, reverse=True):
        setting = _SETTINGS[name]
        command = click.option(flag(setting), name, metavar=_metavar(setting), help=setting.help)(command)
    return command


def given_settings(options: dict[str, Any]) -> dict[str, Any]:
    names = (*_SETTINGS, *(name for name in options if name.startswith(PREFIX)))
    return {name.removeprefix(PREFIX): options[name] for name in names if options[name] is not None}


def flag(setting: Setting) -> str:
    return "--" + setting.name.replace("_", "-")


def _metavar(setting: Setting) -> str:
    number = ["N" if setting.number is int else "X"] if setting.number else []
    return "|".join([*number, *setting.words, *["FILE"] * bool(setting.table)]) or "FILE"
