"""Checks of the numbers that a world is made of."""

import math
import numbers
from typing import Any, cast

from gridlab.errors import Error, quote


def number(key: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float within its range, or an error that names `key`."""
    real = type(value) is float or (isinstance(value, numbers.Real) and not isinstance(value, bool))
    if not real or not abs(cast(float, value)) < 1.79e308:
        raise Error(f"{key} must be a finite number, not {quote(value)}.")
    if not low <= float(value) <= high:
        span = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise Error(f"{key} must be {span}, not {value}.")
    return float(value)


def pair(key: str, value: Any, form: str) -> tuple[int, int]:
    match value:
        case [numbers.Integral() as first, numbers.Integral() as second] if bool not in (type(first), type(second)):
            if max(abs(int(first)), abs(int(second))) < 2**30:
                return int(first), int(second)
    raise Error(f"{key} must be two whole numbers, {form}, not {quote(value)}.")
