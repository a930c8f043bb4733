"""What a cell of a painted policy holds: arrows that are chosen evenly, or arrows with chances of their own."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gridlab.errors import Error, quote
from gridlab.mdp.lines import SLACK
from gridlab.numbers import read_number
from gridlab.problems.grid.directions import ARROWS, BITS, read_arrows, write_arrows

Mix = tuple[float, ...]
"""A chance for each of the nine directions."""
EVEN = 2 ** len(BITS)
"""A cell's code below this is the sum of its arrows' bits. From here on it is a place among the mixes."""
_ARROW = re.compile(f"([{''.join(ARROWS.values())}])")


class Palette:
    """Gives each choice of actions a code, and learns the uneven ones as they come."""

    def __init__(self, mixes: Iterable[Mix] = ()) -> None:
        self.mixes = list(mixes)
        self._codes = {mix: code for code, mix in enumerate(self.mixes, EVEN)}

    def code(self, weights: Sequence[float]) -> int:
        taken = [weight for weight in weights if weight]
        if not taken or math.isclose(min(taken), max(taken), rel_tol=1e-12):
            return sum(bit for bit, weight in zip(BITS.values(), weights, strict=True) if weight)
        total = sum(taken) if abs(sum(taken) - 1) > 1e-13 else 1
        mix = tuple(float(weight / total) for weight in weights)
        if mix not in self._codes:
            if EVEN + len(self.mixes) >= 2**16:
                raise Error("There are too many different uneven cells to paint. Give the policy as a table.")
            self._codes[mix] = EVEN + len(self.mixes)
            self.mixes.append(mix)
        return self._codes[mix]

    def weights(self) -> np.ndarray:
        """[code, direction], in proportion to the chances. Code 0 has none."""
        even = np.arange(EVEN)[:, None] & list(BITS.values()) != 0
        return np.vstack([even, np.reshape(self.mixes, (-1, len(BITS)))])

    def recoded(
        self, table: np.ndarray, source: "Palette", change: Callable[[np.ndarray], np.ndarray] = lambda weights: weights
    ) -> np.ndarray:
        """A table of another palette's codes in this one's, after a change to the weights."""
        weights = change(source.weights())
        codes = np.zeros(len(weights), np.uint16)
        for code in np.flatnonzero(np.bincount(table.ravel())):
            codes[code] = self.code(weights[code].tolist())
        return codes[table]

    def read(self, word: str) -> int:
        """'↓→', '→0.8↓0.2', or '→0.7↑↓←' in which the arrows without a number share what is left."""
        if not re.search(r"\d", word):
            return read_arrows(word)
        before, *parts = _ARROW.split(word.replace("\N{VARIATION SELECTOR-16}", ""))
        typed = {arrow: text.strip() for arrow, text in zip(parts[::2], parts[1::2], strict=True)}
        chances = {arrow: read_number(text).value for arrow, text in typed.items() if text}
        if before or 2 * len(typed) < len(parts) or not all(0 <= chance <= 1 for chance in chances.values()):
            raise Error(f"{quote(word)} is not a choice of actions. Put each chance after its arrow, like →0.8↓0.2.")
        total, others = sum(chances.values()), len(typed) - len(chances)
        if total > 1 + SLACK or (total < 1 - SLACK and not others):
            raise Error(f"The chances in {quote(word)} add up to {total:.9g}, not 1.")
        share = float(f"{(1 - total) / others:.15g}") if others and total < 1 - 1e-13 else 0
        return self.code([chances.get(arrow, share * (arrow in typed)) for arrow in ARROWS.values()])

    def write(self, code: int) -> str:
        if code < EVEN:
            return write_arrows(code)
        mix = zip(ARROWS.values(), self.mixes[code - EVEN], strict=True)
        return "".join(f"{arrow}{chance!r}" for arrow, chance in mix if chance)


def among(actions: Iterable[str]) -> Callable[[np.ndarray], np.ndarray]:
    """For `recoded`: the arrows of other actions go, and those that are left share their chances."""
    kept = np.isin(list(BITS), list(actions))
    return lambda weights: weights * kept
