"""Marking a table of values that was worked out by hand."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.algorithms import find
from gridlab.classroom import mistakes
from gridlab.classroom.mistakes import SWAPPED, Mistake
from gridlab.classroom.typed_lists import read_list
from gridlab.classroom.verdict import Verdict, aligned, numbers
from gridlab.engine.task import Task
from gridlab.errors import Error, counted, unknown
from gridlab.formats.sources import Source, load
from gridlab.formats.typed_tables import Typed, read_typed
from gridlab.mdp.model import MDP
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run
from gridlab.wording import figure

MOST_CELLS = 2500


def check_table(path_or_text: disk.FilePath, world: Source, algorithm: str | None = None, **settings: Any) -> Verdict:
    """Mark a table against what a built-in algorithm reaches with these settings.

    Without an algorithm, against the exact values: the optimum, or those of the setting `policy`.
    """
    task = Task(load(world), settings.pop("gamma", None))
    mdp, grid = task.mdp, task.problem if isinstance(task.problem, World) else None
    if mdp.states > MOST_CELLS:
        raise Error(f"A table can be marked only on a problem of up to {MOST_CELLS:,} {mdp.space.noun}s.")
    settings = {name: value for name, value in settings.items() if value is not None}
    if algorithm is None:
        for name in settings.keys() - {"policy"}:
            raise Error(unknown("setting", name, ["gamma", "policy"]) + " Other settings need an algorithm.")
        policy = settings.get("policy", "optimal")
        expected, predicts = task.truth(policy).values, policy != "optimal"
        against = f"the exact values of the {policy} policy"
    else:
        run = Run(task, find(algorithm), settings, rewindable=False)
        run.finish()
        algorithm, settings, predicts = run.algorithm.name, dict(run.settings), run.algorithm.predicts
        changed = (one.name for one in run.algorithm.settings if settings[one.name] != one.default)
        expected, against = run.process.values, run.algorithm.label(settings, changed)

    text = _text(path_or_text)
    typed, turned = _read(text, mdp) if grid else (read_list(text, mdp), False)
    wrong = _differs(typed, expected, mdp)
    if not wrong.any() and not turned:
        return Verdict(True, f"Passed: all {counted(int(mdp.deciding.sum()), 'value')} agree with {against}.")
    if turned or (grid and _is_transposed(typed, expected, mdp)):
        cause = SWAPPED if not (turned and wrong.any()) else ""
        if turned and cause:
            return Verdict(False, f"Failed: {cause}", grid, cause=cause)
    else:
        tried = (
            (one, one.tables(task, one.believed(task), algorithm, settings)) for one in _mistakes(settings, predicts)
        )
        cause = next((one.cause for one, tables in tried if tables and not _differs(typed, tables.V, mdp).any()), "")

    # The first wrong cell in the order of working is most often where the trouble began.
    state, values = int(wrong.argmax()), typed.values.ravel()
    has = "has no number" if np.isnan(values[state]) else f"has {figure(values[state])}"
    words = numbers(typed.values.reshape(mdp.space.sides), wrong.reshape(mdp.space.sides), "·")
    if not grid:
        words = [[mdp.space.name(state)[:40], *words[state]] for state in np.flatnonzero(wrong)[:20].tolist()]
    parts = [
        f"Failed: {mdp.label(state)} should be {figure(expected[state])}, but the table {has}.",
        f"Likely cause: {cause}" if cause else "",
        "The table was read with its rows as columns, since only so does it fit the world." * turned,
        aligned(f"Against {against}, wrong in {counted(int(wrong.sum()), mdp.space.noun)}", words),
    ]
    found = mdp.space.coordinates(state) if grid else None, float(expected[state]), float(values[state])
    return Verdict(False, "\n\n".join(filter(None, parts)), grid, *found, cause)


def _text(source: disk.FilePath) -> str:
    """A path, unless it reads like a table."""
    if isinstance(source, str) and not os.path.exists(source):
        stem, suffix = os.path.splitext(source)
        if "\n" in source or not source.strip() or not (suffix[1:].isalpha() or stem.isalpha()):
            return source
    data = disk.read_bytes(source)
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", errors="replace")


def _read(text: str, mdp: MDP) -> tuple[Typed, bool]:
    """The table in the world's shape, and whether it had to be turned to fit."""
    absent = ~mdp.present.reshape(mdp.shape)
    try:
        return read_typed(text, absent), False
    except Error as problem:
        for optional, turned in ((~mdp.deciding.reshape(mdp.shape), False), (absent.T, True)):
            try:
                typed = read_typed(text, optional)
            except Error:
                continue
            return (Typed(typed.values.T, typed.decimals.T) if turned else typed), turned
        raise problem


def _is_transposed(typed: Typed, expected: np.ndarray, mdp: MDP) -> bool:
    return mdp.shape[0] == mdp.shape[1] and not _differs(Typed(typed.values.T, typed.decimals.T), expected, mdp).any()


@np.errstate(all="ignore")
def _differs(typed: Typed, expected: np.ndarray, mdp: MDP) -> np.ndarray:
    """A mask of the cells that do not round to what is written. On a grid, where people write a terminal's
    reward in it, terminals count only if they have a value to find.
    """
    values, decimals = typed.values.ravel(), typed.decimals.ravel()
    # Beside 0.81, a 1 or a 0.9 is a number whose zeros were dropped, and not a rough one.
    usual = min(decimals[np.isfinite(decimals)].max(initial=0), 2)
    decimals = np.where(np.abs(values) * 10**decimals < 9.5, np.maximum(decimals, usual), decimals)
    # Nor can rounding excuse a table so rough that it says nothing.
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    room = np.minimum(0.5 * 10**-decimals, 0.1 * scale) + 1e-6 * scale
    counts = mdp.deciding | ((mdp.live | (len(mdp.shape) == 1)) & ~np.isnan(values))
    return counts & ~((values == expected) | (np.abs(values - expected) <= room))


def _mistakes(settings: dict[str, Any], predicts: bool) -> Iterator[Mistake]:
    yield from mistakes.planning_mistakes(predicts)
    if settings.get("order") == "in-place":
        cause = "These are synchronous sweeps. In place, each new value is used at once, in the order of the table."
        yield Mistake(cause, settings={"order": "synchronous"})
    elif "order" in settings:
        cause = "These are sweeps in place. A synchronous sweep reads only the table of the sweep before."
        yield Mistake(cause, settings={"order": "in-place"})
    if sweeps := settings.get("sweeps"):
        for other in (sweeps - 1, sweeps + 1):
            yield Mistake(f"This is the table after {counted(other, 'sweep')}.", settings={"sweeps": other})
    for pay, where in (("leave", "begins"), ("enter", "ends")):
        cause = f"A move is paid the reward of the cell where it {where}, which is not this world's rule."
        yield Mistake(cause, remodel=mistakes.under(pay=pay))
    if settings.get("replay") is not None:
        yield mistakes.CUT_AS_END
