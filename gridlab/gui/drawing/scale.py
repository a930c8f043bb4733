"""What each view shows in a cell, and how its numbers become colours and labels."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from gridlab.gui.theme import Theme
from gridlab.runs.approximation import FEATURE_VIEWS, tab_of
from gridlab.runs.snapshot import EXTRAS, Snapshot
from gridlab.wording import halves_away

_MEANINGS = {"error": "estimate − truth", "visits": "visits", "traces": "trace", "action-values": "action value"}
_MEANINGS |= {"features": "feature", "best-fit": "best fit", "fixed-point": "fixed point"}
_MEANINGS["unknown"] = "unknown actions"
_STEPS = 127


@np.errstate(invalid="ignore", over="ignore")
def field(shot: Snapshot, view: str) -> np.ndarray | None:
    """The number of each state in this view, if the snapshot has it."""
    if view == "error":
        if shot.values is None or shot.truth is None:
            return None
        return np.where(shot.values == shot.truth, 0, shot.values - shot.truth)
    if tab_of(view) in FEATURE_VIEWS:
        return shot.approximation.numbers(view) if shot.approximation else None
    return shot.extras.get(view) if view in EXTRAS else shot.values


@dataclass(frozen=True)
class Scale:
    """Zero is always neutral, and equal sizes above and below it are equally strong."""

    low: float = 0.0
    high: float = 1.0
    meaning: str = "value"
    open_ends: bool = False
    """Whether some numbers lie beyond it."""
    decimals: int | None = None
    """What a figure asks for, in place of as many as fit."""

    @classmethod
    def of(cls, shots: Sequence[Snapshot], view: str, quick: bool = False) -> "Scale":
        """It spans the truth too, so that colours do not shift while a run approaches it. `quick` looks at a sample."""
        low = high = 0.0
        for shot in shots:
            shown = field(shot, view)
            tables = [shown] if tab_of(view) in ("error", "features", *EXTRAS) else [shown, shot.truth]
            for table in (table for table in tables if table is not None and shot.mdp):
                assert shot.mdp is not None
                every = len(table) // 16_000 | 1 if quick else 1
                ends = _finite_ends(table[::every], shot.mdp.live[::every])
                low, high = min(low, ends[0]), max(high, ends[1])
        open_ends, room = False, 1.5 * max(-low, high) or math.inf
        for shot in shots if view == "action-values" and not quick else ():
            if shot.q is not None and shot.mdp:  # one step off a cliff must not wash out all other colours
                ends = _finite_ends(shot.q, shot.mdp.live[:, None])
                low, high = min(low, max(ends[0], -room)), max(high, min(ends[1], room))
                open_ends |= max(-ends[0], ends[1]) > room
        return cls(low, high if high > low else 1.0, _MEANINGS.get(tab_of(view), "value"), open_ends)

    @property
    def reach(self) -> float:
        return max(-self.low, self.high)

    @np.errstate(invalid="ignore", over="ignore")
    def colours(self, numbers: np.ndarray, theme: Theme) -> np.ndarray:
        """0xAARRGGBB for each number."""
        places = np.multiply(numbers, _STEPS / max(self.reach, 1e-300), dtype=np.float64).astype(np.float32)
        places += _STEPS + 0.5
        np.clip(places, 0, 2 * _STEPS, out=places)
        places[np.isnan(places)] = _STEPS
        return _ramp(theme.ramp).take(places.astype(np.uint8))

    def label(self, number: float, digits: int) -> str:
        """A cell's number in about `digits` digits. One that is not 0 never reads as 0."""
        if not math.isfinite(number):
            return "?" if math.isnan(number) else "∞" if number > 0 else "−∞"
        is_whole, short = number == round(number), abs(number) < 1e12 / 10 ** (self.decimals or 0)
        size = abs(number := halves_away(number) if short else number)
        if self.decimals is not None and size < 1e9:
            return f"{number:z.{self.decimals}f}".replace("-", "−")
        terse = digits < 3 and size < 0.995  # .81 says more than 0.8 in the same room
        whole = int(float(f"{min(size, 1e9):.{digits}g}"))  # 9.8 has one digit before the point, and 9.999 has two
        decimals = max(digits + terse - len(str(whole)), 0)
        if 0 < size < 0.0005 <= self.reach / 20 and digits < 4:
            return "≈0"
        if 0.0005 <= size < 0.5 * 10**-decimals:
            decimals, terse = 3, True
        if size >= 1e5 or 0 < size < 0.5 * 10**-decimals:
            mantissa, power = f"{number:.{int(digits > 3)}e}".split("e")
            text = f"{mantissa.removesuffix('.0')}e{int(power)}"
        else:
            text = f"{number + 0.0:.{0 if is_whole else decimals}f}"
        return (text.replace("0.", ".", 1) if terse else text).replace("-", "−")


def _finite_ends(table: np.ndarray, live: np.ndarray) -> tuple[float, float]:
    with np.errstate(invalid="ignore"):
        table = table * live
    low, high = float(table.min()), float(table.max())
    if not math.isfinite(low + high):
        table = table[np.isfinite(table)]
        low, high = float(table.min(initial=0)), float(table.max(initial=0))
    return low, high


@functools.cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    channels = np.array([QColor(stop).getRgb() for stop in stops]).T[:3]
    places = np.linspace(0, len(stops) - 1, 2 * _STEPS + 1)
    red, green, blue = (np.interp(places, range(len(stops)), channel).round().astype(np.uint32) for channel in channels)
    return 0xFF000000 | red << 16 | green << 8 | blue


@functools.lru_cache(1024)
def ink_on(colour: int) -> QColor:
    """Near black or white, whichever stands out more."""
    light = 0.299 * (colour >> 16 & 255) + 0.587 * (colour >> 8 & 255) + 0.114 * (colour & 255)
    return QColor("#141a24" if light > 138 else "#ffffff")
