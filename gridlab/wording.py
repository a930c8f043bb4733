"""Numbers as people read them."""

import math


def figure(value: float, more: int = 0) -> str:
    """Up to four decimals, or so many `more`, with a true minus sign."""
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    value = value if more else halves_away(value)
    plain = value == 0 or 1e-3 <= abs(value) < 1e7
    return _typeset(f"{value + 0.0:.{4 + more}f}".rstrip("0").rstrip(".") if plain else f"{value:.{3 + more}g}")


def halves_away(value: float) -> float:
    """A hair further from 0, so that a half is rounded as on paper, on whichever side of it the float lies."""
    return value * (1 + 2e-15)


def significant(value: float, digits: int = 3) -> str:
    """Rounded to so many digits, whatever its size."""
    return _typeset(f"{value + 0.0:.{digits}g}")


def difference(one: float, other: float) -> float:
    """0 where only rounding tells them apart, and between equal infinities."""
    return 0.0 if math.isclose(one, other, rel_tol=1e-13) else float(one) - float(other)


def exactly(value: float) -> str:
    """A number that a person has set, such as γ, with all its digits: 0.99999 is not 1."""
    return significant(value, 15)


def percent(share: float) -> str:
    """Rounded, but never to 0% or 100% unless it is so."""
    if 0.995 <= share < 1 - 1e-12:
        return "over 99%"
    return (f"{100 * share:,.0f}" if share >= 0.1 else significant(100 * share, 2)) + "%"


def _typeset(text: str) -> str:
    return text.replace("e+", "e").replace("e-0", "e-").replace("e0", "e").replace("-", "−")


def raised(number: int) -> str:
    """As a power."""
    return str(number).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def lowered(number: int) -> str:
    """As a subscript."""
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
