"""The kinds of problem. A file here that has a dict called `PROBLEMS` adds built-in ones, and is found by itself."""

import functools
import importlib
import pkgutil
from collections.abc import Callable

from gridlab.mdp.model import MDP


@functools.cache
def built_in_problems() -> dict[str, Callable[[], MDP]]:
    """By name, what makes each."""
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {name: make for module in modules for name, make in getattr(module, "PROBLEMS", {}).items()}
