"""The digits and the type of a grid's numbers. All have one size, so that none seems to matter more."""

import functools
from collections.abc import Callable, Iterable

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.scale import Scale

_LEGIBLE = 12
"""Pixels of type. Rather than go below it, numbers give up their third digit."""
_ALIKE = str.maketrans("123456789", "0" * 9)


def lettering(scale: Scale, numbers: Iterable[float], cell: float, width: float) -> tuple[Callable[[float], str], int]:
    """How to write these numbers within `width`, in cells of this size, and in how many pixels of type.

    One that is longer than is usual on this scale, such as 1e−167, is left to shrink alone.
    """
    largest, sign = int(max(cell * 0.24, min(cell * 0.28, 15), _LEGIBLE)), -1 if scale.low < 0 else 1

    def fitting(texts: Iterable[str]) -> int:
        shapes = set("\n".join(texts).translate(_ALIKE).split("\n"))
        return min(glyphs.fitting_font(shape, largest, int(width)).pixelSize() for shape in shapes)

    def usual(digits: int) -> int:
        return fitting(scale.label(sign * number, digits) for number in (0.888, max(scale.reach * 0.987, 0.888)))

    digits = 4 if cell >= 76 else 3 if cell >= 54 and usual(3) >= _LEGIBLE else 2
    label = functools.cache(functools.partial(scale.label, digits=digits))
    return label, max(fitting(map(label, numbers)), usual(digits))
