"""Numbers as people type them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gridlab.errors import Error, quote

_PLAIN = str.maketrans(dict.fromkeys("−‐‑‒–—", "-") | {"∞": "inf"})
_DECIMAL = re.compile(r"[-+]?(?=\.?\d)\d{0,40}+(?:_\d{3})*(?:\.(\d{0,400}+))?(?:e([-+]?\d{1,4}))?", re.ASCII)
_FRACTION = re.compile(r"([-+]?\d{1,40})/([1-9]\d{0,40})", re.ASCII)
_THOUSANDS = re.compile(r"[-+−‐‑‒–—]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


class Number(NamedTuple):
    value: float
    decimals: float
    """How many were written; infinite for a fraction."""
    plain: str = ""
    """The spelling that `Fraction` reads, for where a float would lose digits."""


def read_number(text: str, decimal: str = ".", infinite: bool = False) -> Number:
    """NaN if the text is no number. Either mark is read as the decimal one, unless it may mark thousands."""
    text = text.strip()
    plain = (text if text.isascii() else text.translate(_PLAIN)).lower().replace(",", ".")
    if (found := _DECIMAL.fullmatch(plain)) and math.isfinite(value := float(plain)):
        decimals = len(found[1] or "")
        if decimals == 3 and may_be_thousands(text, decimal):
            either = f"{plain.replace('.', '')} or {value:g}".replace(".", decimal)
            raise Error(f"{quote(text)} could be thousands or decimals. Write {either}.")
        return Number(value, decimals - int(found[2]) if found[2] else decimals, plain)
    if found := _FRACTION.fullmatch(plain):
        return Number(int(found[1]) / int(found[2]), math.inf, plain)
    return Number(float(plain) if infinite and re.fullmatch(r"[-+]?inf(inity)?", plain) else math.nan, math.inf)


def number_in(text: str) -> float | None:
    """For telling numbers from words. One such as 1,000 counts, although its size is in doubt."""
    value = read_number(text.replace(",", ".")).value
    return value + 0.0 if abs(value) < 1e308 else None


def may_be_thousands(text: str, decimal: str) -> bool:
    """Such as 1,000 where the decimal mark is a point, 1.000 where it is a comma, and both where it is ''."""
    return bool((found := _THOUSANDS.fullmatch(text)) and found[1] != decimal)


def decimal_mark(separator: str, cells: Iterable[str] = ()) -> str:
    """The mark that cells such as 0,5 agree on. Failing that, semicolons are there to free the decimal comma."""
    sure = (cell for cell in cells if not _THOUSANDS.fullmatch(cell) and math.isfinite(read_number(cell).value))
    shown = {mark for cell in sure for mark in re.findall(r"[.,](?=\d)", cell)}
    return shown.pop() if len(shown) == 1 else "," if separator == ";" else "."
