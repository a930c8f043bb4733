"""Where a move may go instead of where it was meant to."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gridlab.errors import Error, listing, quote, unknown
from gridlab.problems.grid.directions import opposite, turns
from gridlab.problems.grid.numbers import number
from gridlab.wording import exactly


class Slip(NamedTuple):
    """Chances relative to the chosen move, as its maker would see them."""

    left: float = 0.0
    right: float = 0.0
    back: float = 0.0
    stay: float = 0.0

    @classmethod
    def of(cls, slip: "float | Slip") -> "Slip":
        """A number is half to each side."""
        return slip if isinstance(slip, Slip) else cls(slip / 2, slip / 2)

    @property
    def straight(self) -> float:
        return 0.0 if abs(1 - sum(self)) < 1e-12 else 1 - sum(self)

    def ways(self, action: str) -> list[tuple[str, float]]:
        """The directions that an action takes, with their chances."""
        directions = action, *turns(action), opposite(action), "stay"
        return [way for way in zip(directions, (self.straight, *self), strict=True) if way[1] > 0]

    def mirrored(self) -> "Slip":
        return self._replace(left=self.right, right=self.left)

    def scaled(self, total: float) -> "Slip":
        """In the same proportions, with this chance in all."""
        return Slip(*(round(chance / sum(self) * total, 13) for chance in self))

    def describe(self) -> str:
        words = {"left": "to its left", "right": "to its right", "back": "backward", "stay": "nowhere"}
        return listing([f"{words[way]} with {exactly(round(it, 10))}" for way, it in self._asdict().items() if it])


def checked_slip(slip: Any) -> float | Slip:
    """From a number or a dict. One that a number can say becomes that number."""
    if not isinstance(slip, Mapping | Slip):
        if isinstance(slip, str | list | tuple):
            raise Error(f"slip must be a number, or chances such as {{ left = 0.1, back = 0.2 }}, not {quote(slip)}.")
        return number("slip", slip, 0, 1)
    given = {str(way).lower(): it for way, it in (slip._asdict() if isinstance(slip, Slip) else slip).items()}
    for way in given.keys() - Slip._fields:
        raise Error(unknown("way to slip", way, Slip._fields))
    chances = Slip(**{way: number(f"slip's {way}", chance, 0, 1) for way, chance in given.items()})
    if chances.straight < 0:
        raise Error(f"The chances of slip add up to {sum(chances):.9g}, which is more than 1.")
    return min(2 * chances.left, 1) if chances == Slip(chances.left, chances.left) else chances


def written_slip(slip: Any) -> Any:
    """As a file has it. Anything else stays as it is."""
    return {way: chance for way, chance in slip._asdict().items() if chance} if isinstance(slip, Slip) else slip
