"""Numbers as people read them."""

import math


def figure(value: float, more: int = 0) -> str:
    """Up to four decimals, or so many `more`, with a true minus sign."""
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    plain = value == 0 or 1e-3 <= abs(value) < 1e7
    return _typeset(f"{value + 0.0:.{4 + more}f}".rstrip("0").rstrip(".") if plain else f"{value:.{3 + more}g}")


def difference(one: float, other: float) -> float:
    """0 where only rounding tells them apart, and between equal infinities."""
    return 0.0 if math.isclose(one, other, rel_tol=1e-13) else float(one) - float(other)


def exactly(value: float) -> str:
    """A number that a person has set, such as γ, with all its digits: 0.99999 is not 1."""
    return _typeset(f"{value + 0.0:.15g}")


def percent(share: float) -> str:
    """Rounded, but never to 0% or 100% unless it is so."""
    if 0.995 <= share < 1 - 1e-12:
        return "over 99%"
    return (f"{100 * share:,.0f}" if share >= 0.1 else _typeset(f"{100 * share:.2g}")) + "%"


def _typeset(text: str) -> str:
    return text.replace("e+", "e").replace("e-0", "e-").replace("e0", "e").replace("-", "−")


def raised(number: int) -> str:
    """As a power."""
    return str(number).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def lowered(number: int) -> str:
    """As a subscript."""
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
