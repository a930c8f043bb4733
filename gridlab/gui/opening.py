"""What a name or a path turns out to be. It needs no Qt, so a wrong one is refused before any window opens."""

import os
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.experiments.setup import Setup
from gridlab.experiments.setup_file import is_setup, read_setup
from gridlab.experiments.shelf import lessons
from gridlab.formats.maps import Reading
from gridlab.formats.sources import look_up
from gridlab.mdp.model import Problem

Found = Problem | Reading | Setup


def find(source: Any) -> Found:
    if isinstance(source, Setup):
        return source
    if isinstance(source, str) and source.lower() in lessons() and file_of(source) is None:
        return read_setup(source)
    return read_setup(source) if isinstance(source, str | os.PathLike) and is_setup(source) else look_up(source)


def file_of(source: Any) -> Path | None:
    """The file that a name stands for, if it is one."""
    named = isinstance(source, str | os.PathLike) and os.path.isfile(disk.located(source))
    return disk.located(source).absolute() if named else None
