"""The kinds of problem. A file here that has a dict called `PROBLEMS` adds built-in ones, and is found by itself."""

import functools
import importlib
import pkgutil

from gridlab.problems.built_in import BuiltIn


@functools.cache
def built_in_problems() -> dict[str, BuiltIn]:
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {name: make for module in modules for name, make in getattr(module, "PROBLEMS", {}).items()}
