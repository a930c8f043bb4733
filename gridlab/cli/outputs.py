"""A command's files: refused before the work if they would do harm, and never lost after it."""

import itertools
import os
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Iterable

import click

from gridlab import disk
from gridlab.errors import Error
from gridlab.kinds import Kind


class Outputs:
    def __init__(self, outputs: Iterable[tuple[str | None, Kind]], inputs: Iterable[str | None]) -> None:
        self._faults: list[str] = []
        taken = {_identity(path): "is read here" for path in inputs if path and os.path.isfile(disk.located(path))}
        for path, kind in outputs:
            if path:
                if _identity(path) in taken:
                    raise Error(f"{path} {taken[_identity(path)]}, and writing to it would overwrite it.")
                taken[_identity(path)] = "is given for two outputs"
                disk.check_writable(path, kind)
        self._taken = set(taken)

    def write(self, path: str, write: Callable[[str], object]) -> None:
        """If `path` fails, take a free name beside it, or else in the home or the temporary folder."""
        try:
            write(path)
        except disk.WriteError as problem:
            self._faults.append(f"{problem} {self._rescue(path, write)}")
        except Error as problem:
            self._faults.append(str(problem))

    def finish(self) -> None:
        """A script must not take an older file for the new one, so a fault still fails the command."""
        for fault in self._faults:
            click.echo(f"gridlab: {fault}", err=True)
        if self._faults:
            sys.exit(2)

    def _rescue(self, path: str, write: Callable[[str], object]) -> str:
        file = disk.located(path)
        for folder in (file.parent, os.path.expanduser("~"), tempfile.gettempdir()):
            names = (os.path.join(folder, f"{file.stem}-{n}{file.suffix}") for n in itertools.count(2))
            free = next(name for name in names if not os.path.lexists(name) and _identity(name) not in self._taken)
            try:
                write(free)
            except Error:
                continue
            return f"It is in {os.path.abspath(free)} instead."
        return "No other folder could take it."


def _identity(path: str) -> str:
    """Windows and macOS take a.csv and A.CSV for one file. A script should do the same on every system."""
    return unicodedata.normalize("NFC", os.path.realpath(disk.located(path))).casefold()
