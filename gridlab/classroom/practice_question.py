"""One update as a question: what is given, what is right, and what the known mistakes make of it."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from gridlab.explain.arithmetic import Number, Omitted
from gridlab.explain.explanation import Explanation
from gridlab.wording import exactly, figure

MOST_LISTED = 9
"""Actions or outcomes that a person is asked to go through."""


class Given(NamedTuple):
    name: str
    text: str
    role: str = ""


@dataclass(eq=False)
class Question:
    symbol: str
    """Like V(0,2)."""
    old: float
    result: float
    """What the given numbers lead to. They are rounded, so it may be a little off `answer`."""
    mistakes: list[tuple[float, str]]
    """A number or an action, and its cause. Where several fit, the earlier one is named."""
    hint: Explanation
    given: list[Given]
    story: list[str] = field(default_factory=list)
    """What happened, in sentences."""
    table: list[list[Given]] = field(default_factory=list)
    """Rows, whose entries are named after their columns."""
    choices: dict[str, int] = field(default_factory=dict)
    """The actions to pick from, if an action is asked for and no number."""
    best: frozenset[int] = frozenset()
    of_weight: bool = False
    """Whether it asks for a weight, which has no place among the states."""
    answer: float = math.nan
    step: int = 0
    """The run's step that makes the update."""
    worked: Explanation = field(default_factory=lambda: Explanation("", ""))
    asks: str = ""
    """Like 'the chance of left', if it is about a choice and not about an update."""

    @property
    def state(self) -> int:
        return self.worked.state or 0

    def posed(self, hinted: bool = False) -> Explanation:
        """For Explain, with no result in it."""
        told = self.worked
        options, steps = (self.hint.options, self.hint.steps) if hinted else ([], [])
        where: dict[str, Any] = {"state": told.state, "action": told.action, "read": told.read}
        return Explanation(told.heading, told.rule, options, steps, learned=told.learned, **where)


@dataclass(frozen=True)
class Digits:
    """Rounds as Explain does, or with `more` digits. A question is worked out from the numbers as they are shown."""

    more: int

    def text(self, value: float, role: str = "") -> str:
        if role == "discount":
            return exactly(value)
        if role in ("chance", "step size") and round(value, 4) != round(value, 12):
            share = Fraction(value).limit_denominator(1000)
            if math.isclose(share, value, rel_tol=1e-12):
                return str(share)
        return figure(value, self.more)

    def __call__(self, value: float, role: str = "") -> float:
        text = self.text(value, role).replace("−", "-")
        return float(Fraction(text)) if math.isfinite(value) else float(value)

    def given(self, name: str, value: float, role: str = "") -> Given:
        return Given(name, self.text(value, role), role)

    def number(self, value: float, role: str, state: int | None = None) -> Any:
        """For a formula, which would write it with the usual digits."""
        text = self.text(value, role)
        if text == figure(value):
            return Number(self(value, role), role, state)
        return Omitted(f"({text})" if value < 0 or "/" in text else text)
