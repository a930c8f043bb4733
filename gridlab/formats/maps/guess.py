"""A legend from the whole set of symbols. One symbol alone says little: 1 is a wall, a floor, a code or a reward."""

from collections.abc import Iterator
from dataclasses import replace

from gridlab.formats.maps.legend import MEANINGS, Meaning
from gridlab.formats.maps.table import EMPTY, Table
from gridlab.numbers import number_in
from gridlab.problems.grid.regions import flood

Legend = dict[str, Meaning]

_USUAL: dict[str, str] = {
    **dict.fromkeys([*"#xw@%█■▓⬛", "dark", "obstacle", "block", "blocked"], "wall"),
    **dict.fromkeys([*"._-0·□⬜", EMPTY, "light", "free", "open"], "floor"),
    **dict.fromkeys("sa", "start"),
    **dict.fromkeys(["g", "finish", "end", "exit"], "goal"),
    **{meaning: meaning for meaning in MEANINGS},
}
_LAKE = {"s": "start", "f": "floor", "h": "hole", "g": "goal"}

WORDS = frozenset(word for word in _USUAL if len(word) > 1) | {"grey", "green", "red", "pit", "lava", "fire"}
"""Words that are cells, and so no sign of a title."""


def guessed(table: Table) -> Table:
    """With the meanings that are beyond doubt. Any other symbol is left out."""
    letters = {symbol.lower() for symbol in table.symbols}
    if {"f"} < letters <= set(_LAKE) and letters != {"s", "f"}:
        return replace(table, slip=2 / 3).meaning({symbol: _LAKE[symbol.lower()] for symbol in table.symbols})
    legend: Legend = {symbol: _USUAL[symbol.lower()] for symbol in table.symbols if symbol.lower() in _USUAL}
    drawn = _drawn_walls(table)
    walled = bool(drawn or _having(legend, "wall"))
    legend = _without(legend, *drawn)
    legend = _without(legend, *_rivals(table, legend), *_misfits(table, legend)) | drawn
    return table.meaning(_numbers(table, legend | _paired_goal(table, legend), walled))


def _having(legend: Legend, meaning: str) -> list[str]:
    return [symbol for symbol, known in legend.items() if known == meaning]


def _without(legend: Legend, *doubts: str) -> Legend:
    return {symbol: meaning for symbol, meaning in legend.items() if symbol not in doubts}


def _drawn_walls(table: Table) -> Legend:
    lines = [symbol for symbol in table.symbols if len(symbol) == 1 and "─" <= symbol <= "╿"]
    if table.kind == "characters" and {*"+-|"} <= {*table.symbols}:
        lines += "+-|"
    return dict.fromkeys(lines, "wall")


def _rivals(table: Table, legend: Legend) -> Iterator[str]:
    """Nobody uses two symbols for one thing: beside #, an X may be a trap."""
    sheet = table.kind == "sheet"
    for meaning in ("wall", "floor", "start", "goal"):
        rivals = [symbol for symbol in _having(legend, meaning) if not (sheet and symbol == EMPTY)]
        if len({symbol.lower() if sheet and meaning == "wall" else symbol for symbol in rivals}) > 1:
            yield from (symbol for symbol in rivals if len(symbol) == 1 and symbol not in "#S")


def _misfits(table: Table, legend: Legend) -> Iterator[str]:
    """Symbols whose usual meaning does not suit this map."""
    counts = {symbol: count for symbol, count in table.counts.items() if len(symbol) == 1}
    starts, goals = _having(legend, "start"), _having(legend, "goal")
    yield from (symbol for symbol in starts if counts.get(symbol, 0) > 1)  # S for swamp
    yield from (symbol for symbol in goals if _covers(table, counts.get(symbol, 0), 1 / 4))  # G for ground
    if {"%", "P"} <= {*counts}:  # a ghost, in a layout of Pacman's that is not quite one
        yield "G"
    if "|" in counts:  # beside bars, these may be walls too
        yield from "-_"
    if starts and not (goals or _paired_goal(table, legend) or any(map(number_in, table.symbols))):
        yield from (symbol for symbol in "xX" if counts.get(symbol) == 1)  # X marks the spot


def _paired_goal(table: Table, legend: Legend) -> Legend:
    """From A to B, or from S to E or F, in a map that has no other goal."""
    if any(_USUAL.get(symbol.lower()) == "goal" for symbol in table.symbols):
        return {}
    single = [symbol for symbol in table.symbols if table.counts[symbol] == 1]
    ends = [end for end in single for start in _having(legend, "start") if (start + end).lower() in ("ab", "se", "sf")]
    return {ends[0]: "goal"} if len(ends) == 1 else {}


def _numbers(table: Table, legend: Legend, walled: bool) -> Legend:
    """Numbers other than 0 are terminals' rewards, unless they could be walls, codes or the cost of a step."""
    numbers = {symbol: value for symbol in table.symbols if (value := number_in(symbol))}
    if list(numbers) == ["1"] and not walled:
        if "0" not in table.symbols or (_joined(table, legend, "1") and not _joined(table, legend, "0")):
            return _without(legend, "0")
        return legend | {"1": "wall"}
    crowded = _covers(table, sum(table.counts[symbol] for symbol in numbers), 1 / 2)
    digits = [symbol for symbol in numbers if len(symbol) == 1]
    if walled:
        coded = table.kind == "characters" or {"1", "2"} <= {*digits}
    else:
        coded = sum(table.counts[digit] for digit in digits) > 1 or min(numbers.values(), default=0) > 0

    def in_doubt(symbol: str) -> bool:
        count = table.counts[symbol]
        like_wall = not walled and (count > 2 or (symbol == "-1" and count > 1))
        # Where the floor has a sign of its own, as on a ledge between cliffs, a large number is no cost of a step.
        stands_out = {"_", "."} & {*_having(legend, "floor")} and (
            numbers[symbol] < -1 or (walled and numbers[symbol] > 1)
        )
        return (coded and symbol in digits) or (
            not stands_out and (crowded or like_wall or _covers(table, count, 1 / 4))
        )

    return legend | {symbol: value for symbol, value in numbers.items() if not in_doubt(symbol)}


def _covers(table: Table, cells: int, share: float) -> bool:
    return cells > max(3, share * table.codes.size)


def _joined(table: Table, legend: Legend, floor: str) -> bool:
    """Whether a start leads to a goal over this symbol."""
    starts, goals = _having(legend, "start"), _having(legend, "goal")
    if not (starts and goals):
        return False
    start = divmod(int(table.where(starts).argmax()), table.codes.shape[1])
    return bool((flood(table.where([floor, *starts, *goals]), start) & table.where(goals)).any())
