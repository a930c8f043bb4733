"""The opening of a student's run, and what its source says of its numbers."""

import ast
import threading
from typing import Any

import numpy as np

from gridlab.algorithms import find
from gridlab.classroom.beside.mirror import Difference, Mirror
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.formats.state_tables import ValueTable
from gridlab.own.env import terminal_values
from gridlab.own.messages import Picture
from gridlab.own.names import role_of
from gridlab.own.outline import Outline, name_of
from gridlab.own.playback import StudentProcess
from gridlab.runs.choice import Choice
from gridlab.runs.run import Run

MOST_MOVES, _MOST_PICTURES, _MOST_NUMBERS = 50_000, 5000, 4_000_000
_PATIENCE = 15.0
"""Seconds to wait for one picture."""


class Footage:
    def __init__(self, task: Task, choice: Choice, cancel: threading.Event) -> None:
        process = Run(task, *choice).process
        assert isinstance(process, StudentProcess)
        self.process, self.program, self.mdp, self.cancel = process, process.program, process.mdp, cancel
        self.built_in = find(self.program.algorithm)
        self.pictures: list[Picture] = []
        self.whole = False
        """Whether the function came to its end within them."""
        self._outline = outline = Outline(self.program.source.tree())
        self._root = outline.functions.get(self.program.function, outline.tree)
        self._parts = [part for node in outline.uses(self._root).nodes for part in ast.walk(node)]
        try:
            self._record()
        finally:
            process.recording.stop()

    def _record(self) -> None:
        recording, pictures, moves = self.process.recording, self.pictures, 0
        room = max(_MOST_NUMBERS // (self.mdp.states * len(self.mdp.actions)), 3)
        most = min(_MOST_PICTURES, room, self.process.last.iteration)
        while len(pictures) < most and moves < MOST_MOVES and recording.silence < _PATIENCE:
            self.heed()
            recording.ask(min(len(pictures) // 50 * 50 + 100, most))
            if recording.wait(len(pictures), 0.05):
                pictures.append(recording[len(pictures)])
                moves += len(pictures[-1].moves)
            elif recording.ended:
                self.whole = not recording.ended.failure
                break
        if not pictures:
            failure = recording.ended.failure if recording.ended else ""
            raise Error(failure or f"{self.program.title} gave no table to compare. Does it ever finish an iteration?")

    def heed(self) -> None:
        if self.cancel.is_set():
            raise Error("The comparison was cancelled.")

    # Its numbers

    def declared(self, role: str) -> list[float]:
        """What it is given or calls by such a name."""
        if isinstance(given := self.process.settings.get(role), int | float) and self.program.parameter(role):
            return [given]
        if role == "alpha" and not any(role_of(name_of(part)) == role for part in self._parts):  # it is another's
            return []
        return list(dict.fromkeys(it.value for it in self._outline.named_numbers(role, self.program.learns)))  # type: ignore[misc]

    def fractions(self) -> list[float]:
        """Every number between 0 and 1 that is written in it or that it is given."""
        written = [it.value for it in ast.walk(self._outline.tree) if isinstance(it, ast.Constant)]
        found = (it for it in (*self.process.settings.values(), *written) if isinstance(it, float) and 0 < it < 1)
        return list(dict.fromkeys(found))[:8]

    def steady(self, role: str) -> bool:
        return self._outline.steady(role, self._root)

    def may_schedule(self) -> bool:
        """Whether its step size may be something other than a constant or 1/n."""
        declared = bool(self.declared("alpha"))
        for part in self._parts:
            if isinstance(part, ast.Assign | ast.AugAssign | ast.Return):
                inner = list(ast.walk(part))
                named = any(role_of(name_of(it)) == "alpha" for it in inner)
                if role_of(name_of(_target(part))) == "epsilon" or (declared and not named):
                    continue
                if any(_shrinks(it, declared) for it in inner if isinstance(it, ast.BinOp)):
                    return True
        if declared:
            return not self.steady("alpha")
        averages = "mc" in self.built_in.name and any(name_of(it) in ("mean", "average", "sum") for it in self._parts)
        return not (averages or self._factors() or any(isinstance(it.op, ast.Div) for it in self._arithmetic()))

    def step_sizes(self) -> list[float | str]:
        """Those that it may use, the likeliest first."""
        named: list[float | str] = [alpha for alpha in self.declared("alpha") or self._factors() if 0 < alpha <= 1]
        return named or (
            ["1/n", *self.fractions()] if self.built_in.name.startswith("mc") else [*self.fractions(), "1/n"]
        )

    def _arithmetic(self) -> list[ast.BinOp]:
        """Of the statements that store an entry."""
        stores = (it for it in self._parts if isinstance(it, ast.Assign | ast.AugAssign))
        parts = (part for it in stores if isinstance(_target(it), ast.Subscript) for part in ast.walk(it))
        return [part for part in parts if isinstance(part, ast.BinOp)]

    def _factors(self) -> list[float]:
        """The numbers that are written in front of a bracket there."""
        products = (it for it in self._arithmetic() if isinstance(it.op, ast.Mult) and isinstance(it.right, ast.BinOp))
        return [number for it in products if isinstance(number := getattr(it.left, "value", None), float)]

    # The built-in

    def start_setting(self, start: np.ndarray) -> dict[str, Any]:
        """The student's env folds an exit into the move before it, so the built-in knows its pay from the start."""
        deciding, paid = self.mdp.deciding, terminal_values(self.mdp)
        table = np.where(deciding, np.nan_to_num(start.T, posinf=0, neginf=0), paid).T
        if len(same := np.unique(table[self.mdp.live])) == 1:
            return {"init": float(same[0])}
        return {"init": ValueTable(self.mdp.as_setting(table), "init", "yours")}

    def mirror(self, own: dict[str, Any], headline: str, *remarks: str, at: Difference | None = None) -> Mirror:
        """`own` are the built-in's settings, beyond those of the task."""
        theirs, algorithm = self.process.settings, self.built_in
        shared = {name: theirs[name] for name in ("gamma", "policy", "starts") if name in theirs}
        shared |= {"features": "table"} if self.mdp.features else {}  # as the student's code has
        known = {one.name: one for one in algorithm.settings}
        given = {name: it for name, it in (shared | own).items() if name in known and it != known[name].default}
        return Mirror(Choice(algorithm, given), self.process, headline, remarks, at)


def _target(part: ast.stmt) -> ast.AST:
    return part.targets[0] if isinstance(part, ast.Assign) else getattr(part, "target", part)


def _shrinks(part: ast.BinOp, declared: bool) -> bool:
    if isinstance(part.op, ast.Mult):  # α·something·(target − old)
        inner = part.left
        factors = (inner.left, inner.right) if isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Mult) else ()
        roles = {role_of(name_of(it)) for it in factors}
        return "alpha" in roles and "gamma" not in roles
    if isinstance(part.op, ast.Pow):
        return role_of(name_of(part.left)) != "gamma"
    counts = isinstance(part.right, ast.Subscript) or name_of(getattr(part.right, "func", part)) == "len"
    plain = counts or (isinstance(part.right, ast.Name) and part.right.id.lower() in ("n", "count", "visits"))
    return isinstance(part.op, ast.Div) and (declared or not plain)
