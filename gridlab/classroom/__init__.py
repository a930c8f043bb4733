"""The classroom: a student's own algorithm, its check, and worksheets.

Each name is imported on first use, since the child process that runs a student's code must start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridlab.classroom.checking import check_file
    from gridlab.classroom.exercises import STARTERS, starter
    from gridlab.classroom.loading import StudentAlgorithm, load_algorithm
    from gridlab.classroom.marking import check_table
    from gridlab.classroom.playback import StudentProcess
    from gridlab.classroom.verdict import Verdict
    from gridlab.classroom.worksheets import Worksheet, worksheet

__all__ = [
    "STARTERS",
    "StudentAlgorithm",
    "StudentProcess",
    "Verdict",
    "Worksheet",
    "check_file",
    "check_table",
    "load_algorithm",
    "starter",
    "worksheet",
]

_HOMES = {
    "STARTERS": "exercises",
    "StudentAlgorithm": "loading",
    "StudentProcess": "playback",
    "Verdict": "verdict",
    "Worksheet": "worksheets",
    "check_file": "checking",
    "check_table": "marking",
    "load_algorithm": "loading",
    "starter": "exercises",
    "worksheet": "worksheets",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
