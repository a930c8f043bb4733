"""How an algorithm declares itself. The window's form, the command line's options and validation all come from here."""

import dataclasses
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from gridlab.errors import Error, quote, unknown
from gridlab.numbers import read_number

if TYPE_CHECKING:
    from gridlab.engine.process import Process
    from gridlab.engine.task import Task

KINDS = ("planning", "prediction", "control")
Settings = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    """A number within a range, or one of some words, or either. A default of None means "not given"."""

    name: str
    label: str
    help: str
    default: Any = None
    number: type[int] | type[float] | None = None
    low: float = -math.inf
    high: float = math.inf
    above: bool = False
    """Whether `low` itself is excluded."""
    words: tuple[str, ...] = ()
    unset: str = ""
    """What happens while it is not given, in a few words."""
    basic: bool = False
    """Whether the window shows it from the start."""

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def check(self, value: Any) -> Any:
        """The value in its own type, from that type or from text as a person types it."""
        if value is None:
            return self.default
        if not self.number and not self.words:
            return value
        if isinstance(value, str) and value.strip().lower() in self.words:
            return value.strip().lower()
        if not self.number:
            raise Error(unknown(self.name, value, self.words))
        try:
            number: Any = read_number(value).value if isinstance(value, str) else float(value)
        except Error as problem:
            raise Error(f"{self.name} {problem}") from None
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        fits = math.isfinite(number) and self.low <= number <= self.high and not (self.above and number == self.low)
        if self.number is int and isinstance(value, str) and fits:  # 1,0 is a list, and a float would lose digits
            number = math.nan if "," in value else Fraction(read_number(value).plain)
        if not fits or isinstance(value, bool) or (self.number is int and number % 1):
            raise Error(f"{self.name} must be {self.allowed}, not {quote(value)}.")
        return self.number(value if isinstance(value, numbers.Integral) else number)

    @property
    def allowed(self) -> str:
        if not self.number:
            return " or ".join(self.words)
        text = "a whole number" if self.number is int else "a number"
        low, high = (f"{end:,.0f}" if abs(end) >= 1 else f"{end:g}" for end in (self.low, self.high))
        if self.low > -math.inf:
            text += f" above {low}" if self.above else f" from {low}"
        if self.high < math.inf:
            text += f" and up to {high}" if self.above else f" to {high}"
        return ", or ".join([text, *self.words])


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    kind: str
    """'planning', 'prediction' or 'control'."""
    place: int
    """Where it stands among its kind."""
    help: str
    rule: str
    """The update, as the textbook writes it."""
    settings: tuple[Setting, ...]
    process: Callable[["Task", Settings], "Process"]

    @property
    def has_q(self) -> bool:
        return self.kind != "prediction" or self.name == "off-policy-mc"

    def setting(self, name: str) -> Setting:
        known = {setting.name: setting for setting in self.settings}
        plain = name.strip().lower().replace("-", "_")
        if plain not in known:
            raise Error(unknown(f"{self.name} setting", name, known))
        return known[plain]

    def resolve(self, given: Mapping[str, Any]) -> Settings:
        """Every setting, checked, with defaults for those that are not given."""
        settings = {setting.name: setting.default for setting in self.settings}
        for name, value in given.items():
            setting = self.setting(name)
            settings[setting.name] = setting.check(value)
        return settings

    def describe(self, settings: Mapping[str, Any]) -> str:
        """Like 'td0 alpha=0.05': the name, then the settings that differ from their defaults."""
        changed = (s for s in self.settings if s.name != "replay" and settings.get(s.name, s.default) != s.default)
        return " ".join([self.name, *(f"{setting.name}={settings[setting.name]}" for setting in changed)])
