"""States that have names."""

import itertools
import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.space import Axis, Layout, Space

_MOST_PLACES = 2**22


class Named(Space):
    """A key is any hashable value, and its text is the state's name.

    Keys that are tuples of one length are coordinates, and give it axes. A few others, such as "end", may stand aside.
    With one name in `axes`, keys that are numbers lie in a row.
    """

    named = True

    def __init__(self, keys: Iterable[Hashable], axes: Sequence[str] = (), layout: Layout | None = None) -> None:
        self.keys: Any = tuple(map(_plain, keys))
        super().__init__(len(self.keys), layout=layout)
        self.names, self.axis_names = checked_names("state", self.keys), tuple(axes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Named) and all(
            getattr(self, part) == getattr(other, part) for part in ("names", "axis_names", "layout")
        )

    def name(self, state: int) -> str:
        return self.names[state]

    def argument(self, state: int) -> str:
        return self.names[state][1:-1] if isinstance(self.keys[state], tuple) else self.names[state]

    @property
    def states(self) -> Sequence[Any]:
        return self.keys

    def find(self, key: Any) -> int:
        """By its key, or by its name as a person types it."""
        text = str(_plain(tuple(key) if isinstance(key, list) else key))
        if (state := self._by_name.get(text)) is None:
            state = self._by_spelling.get(_spelling(text))
        if state is None and isinstance(key, tuple | int | float) and key in self.keys:  # 1 for True, or 2.0 for 2
            state = self.keys.index(key)
        if state is None:
            raise Error(unknown(self.noun, text, self.names[:5000]))
        return state

    def find_text(self, text: str) -> int:
        return self.find(text)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return dict(zip(self.names, itertools.count()))

    @cached_property
    def _by_spelling(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for state, spelling in enumerate(map(_spelling, self.names)):
            found[spelling] = None if spelling in found else state
        return found

    @property
    def axes(self) -> tuple[Axis, ...]:  # type: ignore[override]
        return self._grid[0]

    @property
    def places(self) -> np.ndarray:
        return self._grid[1]

    @cached_property
    def _grid(self) -> tuple[tuple[Axis, ...], np.ndarray]:
        none: Any = (), np.empty((len(self.keys), 0), int)
        in_a_row = len(self.axis_names) == 1
        keys = [(key,) if in_a_row and isinstance(key, int) else key for key in self.keys]
        placed = [state for state, key in enumerate(keys) if isinstance(key, tuple)]
        sizes = {len(keys[state]) for state in placed}
        if len(sizes) != 1 or sizes == {0} or len(keys) - len(placed) > 8:
            return none
        axes, places, room = [], np.full((len(keys), *sizes), -1), 1
        for axis, column in enumerate(zip(*(keys[state] for state in placed), strict=True)):
            values = sorted(set(column), key=lambda it: (0, it) if isinstance(it, int | float) else (1, str(it)))
            places[placed, axis] = list(map(dict(zip(values, itertools.count())).get, column))
            name = self.axis_names[axis] if axis < len(self.axis_names) else f"part {axis + 1}"
            axes.append(Axis(name, tuple(map(str, values))))
            room *= len(values)
        return (tuple(axes), places) if room <= min(20 * len(keys), _MOST_PLACES) else none


def checked_names(noun: str, keys: Sequence[Any]) -> tuple[str, ...]:
    names = tuple(map(str, keys))
    if not all(map(str.strip, names)):
        raise Error(f"Every {noun} needs a name, and number {[*map(str.strip, names)].index('')} has none.")
    if len(set(map(str.strip, names))) < len(names):
        twice = next(one for one, other in itertools.pairwise(sorted(map(str.strip, names))) if one == other)
        raise Error(f"Two {noun}s have the name {quote(twice)}.")
    return names


def check_near_misses(acting: Sequence[str], terminals: Sequence[str]) -> None:
    """A state with no line is a terminal, so a slip of the pen would make one without a word."""
    doubtful = [name for name in terminals if 4 <= len(name) <= 40][:1000]
    near: dict[str, str] = {}
    for name in doubtful:
        near |= dict.fromkeys(_shortened(name), name)
    sizes = {len(name) + more for name in doubtful for more in (-1, 0, 1)}
    for other in acting:
        if len(other) in sizes:
            for name in filter(None, map(near.get, _shortened(other))):
                raise Error(
                    f"{quote(name)} has no line, which would make it a terminal. Did you mean {quote(other)}? "
                    "If not, list it without any action."
                )


def _shortened(name: str) -> list[str]:
    """Itself, and itself less any one lower-case letter. Digits, capitals and lone letters tell states apart."""
    inner = (
        at
        for at in range(len(name))
        if name[at].islower() and (name[at - 1 : at].isalpha() or name[at + 1 : at + 2].isalpha())
    )
    return [name.casefold(), *((name[:at] + name[at + 1 :]).casefold() for at in inner)]


def _plain(key: Any) -> Any:
    """NumPy's numbers and named tuples would spell out their type."""
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.generic) else key


def _spelling(text: str) -> str:
    """Without case, brackets, quotes, and spaces beside commas."""
    return re.sub(r"\s*,\s*|\s+", ",", re.sub(r"""[()\[\]'"]""", "", text).strip()).casefold()
