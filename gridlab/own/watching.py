"""Looking at the tables of a function while it runs, so that code which only returns at its end can be followed."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.own.answers import Reader, Table, Unreadable, attributes_of, is_pandas
from gridlab.own.names import ACTION_VALUES, OTHER, POLICY, VALUES, table_named
from gridlab.own.program import Program

OURS = str(Path(__file__).parents[1]) + os.sep
_SPARE = re.compile(r"(?i)old|prev|last|copy|init|true|optimal|star|best|next")


class Watcher:
    """Variables go by their names, an agent's by such as `agent.Q`. Of two with one name, the outer counts."""

    def __init__(self, program: Program, reader: Reader) -> None:
        self._program, self._reader = program, reader
        self.held: dict[str, Any] = {}
        """What was last seen that may be a table."""
        self._kinds: dict[str, str] = {}
        self._refused: set[str] = set()

    def variables(self) -> Iterator[tuple[str, Any]]:
        """Those of the student's running functions and of their top level, the outermost last."""
        frame, spaces, top = sys._getframe(), [], {}
        while frame := frame.f_back:  # type: ignore[assignment]
            if frame.f_back and not frame.f_code.co_filename.startswith(OURS):  # the outermost launches the child
                spaces.append(frame.f_locals)
                top = frame.f_globals
        for space in (top, *spaces):
            yield from self.opened(space)

    def opened(self, space: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, thing in list(space.items()):
            if not name.startswith("__"):
                yield name, thing
                yield from ((f"{name}.{part}", it) for part, it in attributes_of(thing))

    def look(self, variables: Iterator[tuple[str, Any]] | None = None) -> None:
        """Take hold of what may be a table. Being the same objects, they can be read after the function has ended."""
        self.held = {}
        for name, thing in variables or self.variables():
            if (isinstance(thing, dict | np.ndarray | list) or is_pandas(thing)) and name not in self._refused:
                if name not in self._kinds:
                    self._kinds[name] = table_named(name)
                if self._kinds[name] != OTHER or name in self._program.results:
                    self.held[name] = thing

    def tables(self, named: bool = False) -> list[Table]:
        """The likeliest first. With `named`, only those that are returned or that are named like a table."""
        found, seen = [], set()
        for name in sorted(self.held, key=self._rank):
            if named and (self._rank(name)[:2] == (True, True) or id(self.held[name]) in seen):
                continue
            seen.add(id(self.held[name]))
            try:
                found += self._reader.tables(self.held[name], name)
            except Unreadable:
                if isinstance(self.held[name], dict):
                    self._refused.add(name)
        return found

    def _rank(self, name: str) -> tuple[bool, bool, bool, int]:
        returned = name.rpartition(".")[2] in self._program.results and self._kinds[name] != OTHER
        return not returned, self._kinds[name] in ("", OTHER), bool(_SPARE.search(name)), list(self._kinds).index(name)

    def best(self) -> list[Table]:
        """What it is learning or working out: a table of each form at most, or the two of Double Q-learning."""
        program, tables = self._program, self.tables(named=True)
        values, q, policy = ([it for it in tables if it.form == form] for form in (VALUES, ACTION_VALUES, POLICY))
        if program.learns and q and not (program.predicts and values):
            return q[: 1 + (program.algorithm == "double-q")]
        return [*(values or q)[:1], *policy[: not (program.predicts or program.learns)]]

    def stir(self) -> None:
        """Add a little to each entry of what it is learning, as far as that can be written to."""
        for table in self.best():
            with contextlib.suppress(LookupError, TypeError, ValueError):
                self._reader.stir(self.held[table.name], table.form) if table.form != POLICY else None

    def chances(self) -> dict[str, float]:
        """The numbers that may be its ε or its temperature now."""
        found = ((name, it) for name, it in self.variables() if isinstance(it, float | int))
        return {name: float(it) for name, it in found if re.search(r"(?i)eps(?!ode)|ε|explor|tau|temp", name)}
