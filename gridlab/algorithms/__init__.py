"""The textbook's boxes. A file here has a list called `ALGORITHMS`, and is found by itself."""

import functools
import importlib
import pkgutil
import re
from dataclasses import replace

from gridlab.engine.process import KINDS, Algorithm
from gridlab.errors import Error, quote, unknown


@functools.cache
def catalogue() -> dict[str, Algorithm]:
    """All algorithms by name, in the order of a course."""
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = [replace(one, others_with=_having) for module in modules for one in module.ALGORITHMS]
    return {one.name: one for one in sorted(found, key=lambda one: (KINDS.index(one.kind), one.place))}


def _having(setting: str) -> list[str]:
    return [name for name, one in catalogue().items() if any(own.name == setting for own in one.settings)]


def find(name: str | Algorithm) -> Algorithm:
    if isinstance(name, Algorithm):
        return name
    plain = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if re.fullmatch(r"\w+=\S+", plain):
        raise Error(f'{quote(name)} is a setting. It goes in quotes with its algorithm, as in "sarsa alpha=0.1".')
    if plain not in catalogue():
        raise Error(unknown("algorithm", name, catalogue()))
    return catalogue()[plain]
