"""How a setting is declared. The window's form, the command line's options and validation all come from that."""

import ast
import contextlib
import dataclasses
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, Self, TypeVar, overload

from gridlab.errors import Error, quote, unknown
from gridlab.numbers import read_number

T = TypeVar("T")
_POWER = re.compile(r"(2|10)\^(-?[0-9]{1,2})")
_TRUTHS = {"true": "True", "false": "False"}


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A number within a range, or one of some words, or either. A default of None means "not given"."""

    name: str
    label: str
    help: str
    default: Any = None
    number: Callable[[Any], T] | None = None
    """`int` or `float`."""
    low: float = -math.inf
    high: float = math.inf
    above: bool = False
    """Whether `low` itself is excluded."""
    words: tuple[str, ...] = ()
    unset: str = ""
    """What happens while it is not given, in a few words."""
    basic: bool = False
    """Whether the window shows it from the start."""
    read: Callable[[Any], Any] | None = None
    """For one that is no number or word, and so takes no list: what makes its value from what is given."""
    table: Callable[[Any, str], Any] | None = None
    """For one that may also be a table: what makes that from what is given and the setting's name, or gives None."""
    free: bool = False
    """Whether it takes any value. Text that spells one of Python's numbers, tuples or truth values stands for that."""
    when: tuple[str, ...] = ()
    """Another setting's name and then its values, if this one has a use only with those."""

    def applies(self, settings: Mapping[str, Any]) -> bool:
        """`settings` are all of an algorithm's."""
        return not self.when or settings[self.when[0]] in self.when[1:]

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def check(self, value: Any) -> Any:
        """The value in its own type, from that type or from text as a person types it."""
        if value is None:
            return self.default
        if self.free:
            with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                return ast.literal_eval(_TRUTHS.get(value.lower(), value)) if isinstance(value, str) else value
            return value
        if self.read:
            return self.read(value)
        if isinstance(value, str) and value.strip().lower() in self.words:
            return value.strip().lower()
        if self.table and (table := self.table(value, self.name)):
            return table
        if not self.number:
            tables = " Or give a table: a file, an array or a dict." * bool(self.table and callable(value))
            raise Error(unknown(self.name, value, self.words) + tables)
        if isinstance(value, str) and (power := _POWER.fullmatch(value.strip().replace("−", "-"))):
            value = float(power[1]) ** int(power[2])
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


class Settings(Mapping[str, Any]):
    """All of an algorithm's settings, checked. `settings[ALPHA]` has the type that `ALPHA` declares."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    @overload
    def __getitem__(self, setting: Setting[T]) -> T: ...
    @overload
    def __getitem__(self, setting: str) -> Any: ...
    def __getitem__(self, setting: Any) -> Any:
        return self._values[setting if isinstance(setting, str) else setting.name]

    def maybe(self, setting: Setting[T]) -> T | None:
        """None if the algorithm lacks it."""
        return self._values.get(setting.name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def but(self, **changes: Any) -> "Settings":
        return Settings(self._values | changes)


def setting_name(name: object) -> str:
    return str(name).strip().lower().replace("-", "_")


def by_letter(name: object, settings: Iterable[Setting]) -> Setting | None:
    """The setting whose Greek letter this is or spells, as tau does the temperature's."""
    word = setting_name(name).lstrip("_").replace("lambda", "lamda")  # as Unicode has it
    for one in settings:
        letter = one.label[-1:] or " "
        if not letter.isascii() and word in (letter, unicodedata.name(letter, "").lower().rpartition(" ")[2]):
            return one
    return None


def written(value: Any) -> str:
    """As a person would type it."""
    return ",".join(map(written, value)) if isinstance(value, list) else str(value).removesuffix(".0")
