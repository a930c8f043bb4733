"""The classroom: a student's own algorithm, its check, and worksheets.

Each name is imported on first use, since the child process that runs a student's code must start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridlab.classroom.exercises import STARTERS, starter
    from gridlab.classroom.loading import StudentAlgorithm, load_algorithm
    from gridlab.classroom.playback import StudentProcess

__all__ = [
    "STARTERS",
    "StudentAlgorithm",
    "StudentProcess",
    "load_algorithm",
    "starter",
]

_HOMES = {
    "STARTERS": "exercises",
    "StudentAlgorithm": "loading",
    "StudentProcess": "playback",
    "load_algorithm": "loading",
    "starter": "exercises",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
