"""Arithmetic as data. It is written with as many digits as it takes to add up as printed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gridlab.wording import exactly, figure, raised

_DUST = 1e-13
"""A number this much smaller than the others in its line is what rounding has left of 0."""


@dataclass(frozen=True)
class Number:
    value: float
    role: str
    """'reward', 'discount', 'next value', 'chance', 'step size', 'estimate', 'target', 'weight' or the like."""
    state: int | None = None
    """The state whose value or reward it is."""
    power: int = 1


@dataclass(frozen=True)
class Omitted:
    """Terms that are too many to write, or a number that was not recorded."""

    text: str


@dataclass(frozen=True)
class Sum:
    terms: tuple["Formula", ...]
    less: Number | None = None
    brackets: str = "[]"
    """What stands around it within a product."""


@dataclass(frozen=True)
class Product:
    factors: tuple["Formula", ...]


Formula = Number | Omitted | Sum | Product


def plus(*terms: Formula, less: Number | None = None, brackets: str = "[]") -> Formula:
    flat = tuple(part for term in terms for part in (term.terms if isinstance(term, Sum) else [term]))
    return flat[0] if len(flat) == 1 and less is None else Sum(flat, less, brackets)


def times(*factors: Formula) -> Product:
    return Product(factors)


def _unmarked(number: Number, digits: str) -> str:
    return digits


@dataclass(frozen=True)
class Step:
    """`symbol ← formula = result`, or with `=` where it only names a part."""

    symbol: str
    formula: Formula
    result: Number | None
    assigns: bool = False

    def numbers(self) -> Iterator[Number]:
        yield from _numbers(self.formula)
        yield from filter(None, [self.result])

    def __str__(self) -> str:
        return self.written(_unmarked)

    def written(self, mark: Callable[[Number, str], str]) -> str:
        """`mark` may put something around each number's digits."""
        plain = Pen.for_step(self)
        parts = [self.formula, *([self.result] if self.result else [])]
        if self.symbol and not self.assigns and plain.write(parts[0]) == plain.write(parts[-1]):
            del parts[1:]
        sides = list(map(replace(plain, mark=mark).write, parts))
        sum_ = " = ".join(sides)
        return f"{self.symbol} {'←' if self.assigns else '='} {sum_}" if self.symbol else " = ".join(sides)


@dataclass(frozen=True)
class Pen:
    """Writes numbers with `more` digits than usual, and those below `dust` as 0."""

    more: int = 0
    dust: float = 0.0
    mark: Callable[[Number, str], str] = _unmarked

    @classmethod
    def for_step(cls, step: Step) -> "Pen":
        amounts = [abs(one.value) for one in step.numbers() if one.role not in _FACTORS and math.isfinite(one.value)]
        dust = _DUST * max(amounts, default=0)
        for pen in (cls(more, level) for level in (dust, 0.0) for more in range(13)):
            if step.result is None or pen._adds_up(step.formula, step.result):
                return pen
        return cls(0, dust)

    def number(self, number: Number) -> str:
        given = number.role in _GIVEN and float(f"{number.value:.9g}") == number.value
        if given or number.role == "discount":
            return exactly(number.value)
        dusty = abs(number.value) < self.dust and number.role not in _FACTORS
        return figure(0.0 if dusty else number.value, 0 if number.role == "result" else self.more)

    def write(self, formula: Formula, after_operator: bool = False) -> str:
        match formula:
            case Omitted():
                return formula.text
            case Number():
                text = self.number(formula) + raised(formula.power) * (formula.power > 1)
                text = "−" * text.startswith("−") + self.mark(formula, text.removeprefix("−"))
                return f"({text})" if after_operator and text.startswith("−") else text
            case Product():
                return "·".join(self._factor(part, place > 0) for place, part in enumerate(formula.factors))
        text = " + ".join(map(self.write, formula.terms)).replace("+ −", "− ")
        return f"{text} − {self.write(formula.less, True)}" if formula.less else text

    def _factor(self, part: Formula, after_operator: bool) -> str:
        return self.write(part).join(part.brackets) if isinstance(part, Sum) else self.write(part, after_operator)

    def _read(self, formula: Formula) -> float:
        """What a person gets from the printed numbers."""
        match formula:
            case Omitted():
                return math.nan
            case Number():
                text = self.number(formula).replace("−", "-").replace("∞", "inf").replace("?", "nan")
                return float(text) ** formula.power
            case Product():
                return math.prod(map(self._read, formula.factors))
        return sum(map(self._read, formula.terms)) - (self._read(formula.less) if formula.less else 0)

    def _adds_up(self, formula: Formula, result: Number) -> bool:
        """To within the last printed digit of the result."""
        printed = self._read(result)
        digit = 1e-4 if printed == 0 or 1e-3 <= abs(printed) < 1e7 else abs(printed) * 1e-3
        return not abs(self._read(formula) - printed) > digit


_FACTORS = ("discount", "chance", "step size", "weight", "feature", "trace")
_GIVEN = ("reward", "chance", "step size")
"""The roles of numbers that a person may have typed."""


def _numbers(formula: Formula) -> Iterator[Number]:
    if isinstance(formula, Number):
        yield formula
    elif not isinstance(formula, Omitted):
        for part in formula.factors if isinstance(formula, Product) else filter(None, (*formula.terms, formula.less)):
            yield from _numbers(part)
