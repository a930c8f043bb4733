"""Numbers as people read them."""

import math


def figure(value: float) -> str:
    """Up to four decimals, with a true minus sign."""
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    plain = value == 0 or 1e-3 <= abs(value) < 1e7
    text = f"{value + 0.0:.4f}".rstrip("0").rstrip(".") if plain else f"{value:.3g}".replace("e+", "e")
    return text.replace("e-0", "e-").replace("e0", "e").replace("-", "−")


def factor(value: float) -> str:
    """The same, in brackets if negative, to stand after an operator."""
    return f"({figure(value)})" if value < 0 else figure(value)
