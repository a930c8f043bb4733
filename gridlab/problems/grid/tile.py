"""What a cell can be."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, cast

from gridlab.errors import Error, quote

FLOOR, WALL, START = ".", "#", "S"
WALL_CODE = 1


@dataclass(frozen=True)
class Tile:
    """A kind of cell. With no `reward` of its own it pays the world's step reward.

    `noise` is the standard deviation of a normal draw that is added to the reward.
    """

    reward: float | None = None
    noise: float = 0.0
    terminal: bool = False
    start: bool = False
    restart: bool = False
    jump: tuple[int, int] | None = None
    wind: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        clean = vars(self)
        clean["noise"] = number("noise", self.noise, low=0)
        clean["wind"] = _pair("wind", self.wind, "[rows, columns]")
        if self.reward is not None:
            clean["reward"] = number("reward", self.reward)
        if self.jump is not None:
            clean["jump"] = _pair("jump", self.jump, "[row, column]")
        for key in ("terminal", "start", "restart"):
            if clean[key] not in (True, False):
                raise Error(f"{key} must be true or false, not {quote(clean[key])}.")
            clean[key] = bool(clean[key])
        for one, other in (("terminal", "start"), ("terminal", "restart"), ("start", "restart"), ("jump", "restart")):
            if clean[one] and clean[other]:
                raise Error(f"A tile cannot have both {one} and {other}.")

    def describe(self) -> str:
        """A few plain words, such as 'terminal, reward +1'."""
        words = [
            word for word, on in (("start", self.start), ("terminal", self.terminal), ("cliff", self.restart)) if on
        ]
        if self.jump:
            words.append(f"jump to {self.jump}")
        if any(self.wind):
            down, right = self.wind
            ways = (("up", -down), ("down", down), ("left", -right), ("right", right))
            words.append("wind " + " and ".join(f"{cells} {way}" for way, cells in ways if cells > 0))
        if self.reward is not None:
            words.append(f"reward {self.reward:+g}".replace("-", "−"))
        if self.noise:
            words.append(f"noise {self.noise:g}")
        return ", ".join(words) or "floor"


def number(key: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float within its range, or an error that names `key`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not abs(cast(float, value)) < 1.79e308:
        raise Error(f"{key} must be a finite number, not {quote(value)}.")
    if not low <= float(value) <= high:
        span = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise Error(f"{key} must be {span}, not {value}.")
    return float(value)


def _pair(key: str, value: Any, form: str) -> tuple[int, int]:
    match value:
        case [numbers.Integral() as first, numbers.Integral() as second] if bool not in (type(first), type(second)):
            if max(abs(int(first)), abs(int(second))) < 2**30:
                return int(first), int(second)
    raise Error(f"{key} must be two whole numbers, {form}, not {quote(value)}.")


GOAL, TRAP, HOLE = Tile(reward=1, terminal=True), Tile(reward=-1, terminal=True), Tile(reward=0, terminal=True)
