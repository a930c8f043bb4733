"""GridLab: a laboratory for tabular reinforcement learning.

Each name is imported on first use, so that `import gridlab` loads neither Qt nor Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridlab.api import Stepper, algorithm_names, evaluate, run, save, solve, start, to_arrays, to_gym
    from gridlab.errors import Error
    from gridlab.experiments import Comparison, Setup, compare, load_setup, save_setup
    from gridlab.explain.explanation import Explanation
    from gridlab.formats.sources import load
    from gridlab.gui.figures import animate, picture
    from gridlab.gui.launch import show
    from gridlab.mdp.model import MDP
    from gridlab.problems.grid.tile import Tile
    from gridlab.problems.grid.world import World
    from gridlab.result import ExactResult, Result, RunResult

__version__ = "0.2.0"
__all__ = [
    "MDP",
    "Comparison",
    "Error",
    "ExactResult",
    "Explanation",
    "Result",
    "RunResult",
    "Setup",
    "Stepper",
    "Tile",
    "World",
    "algorithm_names",
    "animate",
    "compare",
    "evaluate",
    "load",
    "load_setup",
    "picture",
    "run",
    "save",
    "save_setup",
    "show",
    "solve",
    "start",
    "to_arrays",
    "to_gym",
]

_HOMES = {
    "Comparison": "experiments",
    "ExactResult": "result",
    "Explanation": "explain.explanation",
    "MDP": "mdp.model",
    "Result": "result",
    "RunResult": "result",
    "Error": "errors",
    "Setup": "experiments",
    "Tile": "problems.grid.tile",
    "World": "problems.grid.world",
    "animate": "gui.figures",
    "compare": "experiments",
    "load": "formats.sources",
    "load_setup": "experiments",
    "picture": "gui.figures",
    "save_setup": "experiments",
    "show": "gui.launch",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gridlab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"gridlab.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
