"""Marking a table that was worked out by hand: values, action values or arrows."""

import itertools
import os
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.classroom.marking_arrows import mark_arrows
from gridlab.classroom.mistakes import SWAPPED
from gridlab.classroom.reference import Reference
from gridlab.classroom.typed_actions import read_action_values, read_unheaded
from gridlab.classroom.typed_arrows import read_policy
from gridlab.classroom.typed_lists import read_values
from gridlab.classroom.verdict import Verdict, aligned, numbers
from gridlab.engine.task import Task
from gridlab.errors import Error, counted
from gridlab.formats.contents import table_text
from gridlab.formats.sources import Source, load
from gridlab.formats.typed_tables import Typed, read_typed
from gridlab.wording import figure

MOST_CELLS = 2500


def check_table(path_or_text: disk.FilePath, world: Source, algorithm: str | None = None, **settings: Any) -> Verdict:
    """Mark values, action values or arrows against what a built-in algorithm reaches with these settings.

    Without an algorithm, against the exact values: the optimum, or those of the setting `policy`. With keys or coins
    a table holds one `layer`, which is by default the first.
    """
    task = Task(load(world), settings.pop("gamma", None))
    mdp, layer = task.mdp, settings.pop("layer", None) or 0
    layer = mdp.space.read_layer(layer) if isinstance(layer, str) else mdp.space.find_layer(layer)
    if mdp.states > MOST_CELLS:
        raise Error(f"A table can be marked only on a problem of up to {MOST_CELLS:,} {mdp.space.noun}s.")
    right = Reference(task, algorithm, {name: value for name, value in settings.items() if value is not None}, layer)
    mdp, text = right.mdp, _text(path_or_text)
    if len(text) > 20_000 + 200 * mdp.states * len(mdp.actions):  # room for notes, and for working beside each number
        raise Error("This is far too long for a table that was worked out by hand.")
    if typed := read_action_values(text, mdp):
        return _mark_by_action(typed, right)
    if (chosen := read_policy(text, mdp)) is not None:
        return mark_arrows(chosen, right)
    try:
        typed = read_values(text, mdp)
    except Error:
        if turned := _read_turned(text, right):
            return _Numbers(turned, right).verdict(turned=True)
        if typed := read_unheaded(text, mdp):
            return _mark_by_action(typed, right)
        raise
    return _Numbers(typed, right).verdict()


def _text(source: disk.FilePath) -> str:
    """A path, unless it reads like a table."""
    if isinstance(source, str) and not os.path.exists(source):
        stem, suffix = os.path.splitext(source)
        if "\n" in source or not source.strip() or not (suffix[1:].isalpha() or stem.isalpha()):
            return source
    return table_text(source)


def _read_turned(text: str, right: Reference) -> Typed | None:
    """A grid that fits the world only with its rows as columns."""
    try:
        typed = read_typed(text, ~right.mdp.present.reshape(right.mdp.shape).T) if right.grid else None
    except Error:
        return None
    return typed and Typed(typed.values.T.ravel(), typed.decimals.T.ravel())


def _mark_by_action(typed: Typed, right: Reference) -> Verdict:
    """An exported policy looks like action values, but each state's add up to 1."""
    table, deciding = np.nan_to_num(typed.values), right.mdp.deciding
    if (table[deciding] < 0).any() or not np.allclose(table[deciding].sum(1), 1, atol=0.021):
        return _Numbers(typed, right).verdict()
    if right.predicts and np.allclose(
        table[deciding], right.task.policy(right.settings["policy"])[right.states][deciding]
    ):
        return Verdict(True, "Passed: these are the chances of the policy that is evaluated.")
    as_values = _Numbers(typed, right)
    return as_values.verdict() if len(right.mdp.actions) == 1 or as_values.fits() else mark_arrows(table > 0, right)


class _Numbers:
    """Values or action values, as [state, column] either way."""

    def __init__(self, typed: Typed, right: Reference) -> None:
        mdp, self.right, self.by_action = right.mdp, right, typed.values.ndim == 2
        self.values, decimals = (part.reshape(mdp.states, -1) for part in typed)
        self.expected = right.action_values() if self.by_action else right.values[:, None]
        self.expected = np.where(mdp.live[:, None], self.expected, 0)
        self.asked = mdp.deciding[:, None] & ~np.isnan(self.expected)
        self.asked &= ~(right.optional[:, None] & np.isnan(self.values))
        if self.by_action and right.start and right.start[1] is not None:
            # What a learner never updated may be left out.
            self.values = np.where(np.isnan(self.values) & self.asked, right.start[1], self.values)
            self.blank = np.isnan(typed.values)
        else:
            self.blank = np.isnan(self.values)
        # Beside 0.81, a 1 or a 0.9 is a number whose zeros were dropped, and not a rough one.
        self.decimals = int(decimals[np.isfinite(decimals)].max(initial=0))
        usual = min(self.decimals, 2)
        with np.errstate(all="ignore"):
            decimals = np.where(np.abs(self.values) * 10**decimals < 9.5, np.maximum(decimals, usual), decimals)
            # Nor can rounding excuse a table so rough that it says nothing.
            self.scale = np.abs(self.expected[np.isfinite(self.expected)]).max(initial=0)
            self.room = np.minimum(0.5 * 10**-decimals, 0.1 * self.scale)

    def fits(self) -> bool:
        return not self._differs(self.expected).any()

    @np.errstate(invalid="ignore")
    def _differs(self, table: np.ndarray, exactly: bool = False) -> np.ndarray:
        """A mask of the entries that do not round to what is written. A terminal may show its reward instead."""
        room = self.room * (not exactly) + 1e-6 * self.scale

        def near(other: np.ndarray) -> np.ndarray:
            return (self.values == other) | (np.abs(self.values - other) <= room)

        mdp, labelled = self.right.mdp, near(self.right.labels[:, None])
        return (self.asked | ((mdp.terminal & mdp.present)[:, None] & ~self.blank & ~labelled)) & ~near(table)

    def _excused(self) -> np.ndarray:
        """A mask of the entries that are off only as rounded results were carried on, and by little."""
        carried = self.right.carried(self.decimals, self.by_action) if 2 <= self.decimals <= 6 else None
        if carried is None:
            return np.zeros_like(self.asked)
        with np.errstate(invalid="ignore"):
            return ~self._differs(carried) & (np.abs(carried - self.expected) <= 0.05 * self.scale)

    def _mistaken(self) -> list[tuple[str, np.ndarray]]:
        """The known mistakes that round to what is written, less those that give the right numbers here."""
        tables = ((cause, q if self.by_action else values[:, None]) for cause, values, q in self.right.mistaken())
        counts = self.asked | (self.right.mdp.exits[:, None] & ~self.blank)
        fitting = [
            (cause, table)
            for cause, table in tables
            if not self._differs(table).any()
            and not np.allclose(table[counts], self.expected[counts], rtol=1e-6, atol=1e-4 * min(self.scale, 1))
        ]

        # First those that explain the numbers on the terminals too.
        return sorted(fitting, key=lambda one: (~self.blank & ~self.asked & (self.values != one[1])).any())

    def _incomplete(self, wrong: np.ndarray) -> str:
        given, missing = int((self.asked & ~self.blank).sum()), int(wrong.sum())
        if not given or (wrong & ~self.blank).any():
            return ""
        return (
            f"The table is not complete. All that it gives is right: {counted(given, 'number')} of {given + missing}."
        )

    def _rearranged(self) -> str:
        mdp, count = self.right.mdp, self.values.shape[1]
        if self.right.grid and mdp.shape[0] == mdp.shape[1]:
            turned = np.arange(mdp.states).reshape(mdp.shape).T.ravel()
            there = Typed(self.values[turned], np.full(self.values.shape, np.inf))
            other = _Numbers(there if self.by_action else Typed(*(part[:, 0] for part in there)), self.right)
            other.room = self.room[turned]
            if other.fits():
                return SWAPPED
        for order in itertools.permutations(range(count)) if 1 < count <= 5 else ():
            if not self._differs(self.expected[:, order]).any():
                return f"The columns are in another order: they hold {', '.join(mdp.actions[one] for one in order)}."
        return ""

    def verdict(self, turned: bool = False) -> Verdict:
        right, off = self.right, self._differs(self.expected)
        wrong = off & ~self._excused() if off.any() else off
        inexact = self._differs(self.expected, exactly=True)
        if turned and not wrong.any():
            return Verdict(False, f"Failed: {SWAPPED}", right.grid, cause=SWAPPED)
        mistaken = self._mistaken() if inexact.any() else []
        exact = next((cause for cause, table in mistaken if not self._differs(table, exactly=True).any()), "")
        if wrong.any():
            cause = self._incomplete(wrong) or self._rearranged() or exact or next((one for one, _ in mistaken), "")
            early = (one for one, table in right.on_the_way(self.by_action) if not self._differs(table).any())
            return self._failed(wrong, cause or next(early, ""), turned)
        if exact:
            return self._failed(inexact, exact)
        if mistaken:
            cause, table = mistaken[0]
            with np.errstate(invalid="ignore"):
                gaps = np.nan_to_num(np.abs(table - self.expected)) * self.asked
            state, column = divmod(int(gaps.argmax()), gaps.shape[1])
            digits = counted(max(int(np.ceil(-np.log10(max(gaps.max(), 1e-9)))) + 1, 1), "decimal")
            text = (
                f"Not passed: write more digits, at least {digits}.\n\nAs rounded, it fits the right answer, but "
                f"also a known mistake, which differs most at {self._name(state, column)}. The mistake: {cause}"
            )
            return Verdict(False, text, right.grid)
        count = counted(int((self.asked & ~self.blank).sum()), "action value" if self.by_action else "value")
        remark = " Last digits differ only since rounded results were carried on." * bool(off.any())
        return Verdict(True, f"Passed: all {count} agree with {right.name}.{remark}")

    def _name(self, state: int, column: int) -> str:
        mdp = self.right.mdp
        return (
            f"Q({mdp.space.argument(state)}, {mdp.action_name(state, column)})" if self.by_action else mdp.label(state)
        )

    def _failed(self, wrong: np.ndarray, cause: str, turned: bool = False) -> Verdict:
        """The first wrong entry in the order of working is most often where the trouble began."""
        mdp, grid = self.right.mdp, self.right.grid
        written = np.where(self.blank, np.nan, self.values)
        state, column = divmod(int(wrong.argmax()), wrong.shape[1])
        expected, actual = float(self.expected[state, column]), float(written[state, column])
        if grid and not self.by_action:
            words = numbers(written.reshape(mdp.shape), wrong.reshape(mdp.shape), "·")
        else:
            states = np.flatnonzero(wrong.any(1))[:20]
            rows = zip(states.tolist(), numbers(written[states], wrong[states], "·"), strict=True)
            words = [["", *mdp.actions]] * self.by_action + [[mdp.space.name(one)[:40], *row] for one, row in rows]
        if not cause and not mdp.live[wrong.any(1)].any():
            cause = "A terminal is worth 0, since nothing follows it. Leave it blank, or write 0 or its own reward."
        has = "has no number" if np.isnan(actual) else f"has {figure(actual)}"
        parts = [
            f"Failed: {self._name(state, column)} should be {figure(expected)}, but the table {has}.",
            f"Likely cause: {cause}" if cause else "",
            "The table was read with its rows as columns, since only so does it fit the world." * turned,
            aligned(f"Against {self.right.name}, wrong in {counted(int(wrong.any(1).sum()), mdp.space.noun)}", words),
        ]
        cell = mdp.space.coordinates(state) if grid else None
        return Verdict(False, "\n\n".join(filter(None, parts)), grid, cell, expected, actual, cause)
