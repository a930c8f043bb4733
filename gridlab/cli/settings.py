"""The settings of the built-in algorithms as options."""

from typing import Any

import click

from gridlab.algorithms import catalogue
from gridlab.cli.own_options import PREFIX
from gridlab.setting import Setting

_SETTINGS = {setting.name: setting for algorithm in reversed(catalogue().values()) for setting in algorithm.settings}
FILE_SETTINGS = [name for name, setting in _SETTINGS.items() if setting.read or setting.table]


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
