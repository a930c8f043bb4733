"""The algorithms. A file here that has a list called `ALGORITHMS` is a family, and is found by itself."""

import functools
import importlib
import pkgutil

from gridlab.engine.declaration import KINDS, Algorithm
from gridlab.errors import Error, unknown


@functools.cache
def catalogue() -> dict[str, Algorithm]:
    """All algorithms by name, in the order of a course."""
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = [algorithm for module in modules for algorithm in getattr(module, "ALGORITHMS", ())]
    return {one.name: one for one in sorted(found, key=lambda one: (KINDS.index(one.kind), one.place))}


def is_built_in(algorithm: Algorithm) -> bool:
    """False for a student's own, whose updates are not recorded."""
    return algorithm in catalogue().values()


def find(name: str | Algorithm) -> Algorithm:
    if isinstance(name, Algorithm):
        return name
    plain = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if plain not in catalogue():
        raise Error(unknown("algorithm", name, catalogue()))
    return catalogue()[plain]
