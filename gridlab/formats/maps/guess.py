"""A legend from the whole set of symbols. One symbol alone says little: 1 is a wall, a floor, a code or a reward."""

from dataclasses import dataclass, field

from gridlab.formats.maps.legend import MEANINGS, Meaning
from gridlab.formats.maps.table import EMPTY, Table, may_be_thousands, number_in
from gridlab.worlds.regions import flood

_USUAL: dict[str, str] = {
    **dict.fromkeys([*"#xw@%█■▓⬛", "dark", "obstacle", "block", "blocked"], "wall"),
    **dict.fromkeys([*"._-0·□⬜", EMPTY, "light", "free", "open"], "floor"),
    **dict.fromkeys("sa", "start"),
    **dict.fromkeys(["g", "finish", "end", "exit"], "goal"),
    **{meaning: meaning for meaning in MEANINGS},
}
_PERHAPS: dict[str, str] = {
    **dict.fromkeys([*"|=", "grey"], "wall"),
    **dict.fromkeys(["p", "green"], "start"),
    **dict.fromkeys([*"befd+$", "red"], "goal"),
    **dict.fromkeys([*"*!tlc", "pit", "lava", "fire"], "trap"),
    "h": "hole",
}
_LAKE = {"s": "start", "f": "floor", "h": "hole", "g": "goal"}
_MOVING_AI = {**dict.fromkeys(".gs", "floor"), **dict.fromkeys("@otw", "wall")}
_CODES = {"1": "wall", "2": "goal", "3": "trap"}

WORDS = frozenset(word for word in (*_USUAL, *_PERHAPS) if len(word) > 1)
"""Words that are cells, and so no sign of a title."""


@dataclass
class Guess:
    legend: dict[str, Meaning] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)
    lake: bool = False

    def having(self, meaning: str) -> list[str]:
        """The symbols that have this meaning beyond doubt."""
        return [symbol for symbol, known in self.legend.items() if known == meaning and symbol not in self.doubts]

    def put(self, symbol: str, meaning: Meaning, *, sure: bool) -> None:
        self.legend[symbol] = meaning
        (self.doubts.discard if sure else self.doubts.add)(symbol)


def guess_legend(table: Table) -> Guess:
    letters = {symbol.lower() for symbol in table.symbols}
    guess = Guess(lake=table.kind != "moving-ai" and {"f"} < letters <= set(_LAKE) and letters != {"s", "f"})
    known = _MOVING_AI if table.kind == "moving-ai" else _LAKE if guess.lake else _USUAL
    for symbol in table.symbols:
        guess.put(
            symbol, known.get(symbol.lower(), _PERHAPS.get(symbol.lower(), "floor")), sure=symbol.lower() in known
        )
    if known is _USUAL and table.kind != "picture":
        _drawn_walls(table, guess)
        _rivals(table, guess)
        _starts_and_goals(table, guess)
        _numbers(table, guess)
    guess.doubts |= table.suspects
    return guess


def _drawn_walls(table: Table, guess: Guess) -> None:
    """Mazes drawn with lines, and mazes of stars."""
    for symbol in table.symbols:
        if len(symbol) == 1 and "─" <= symbol <= "╿":
            guess.put(symbol, "wall", sure=True)
    if table.kind == "characters" and {*"+-|"} <= {*table.symbols}:
        for symbol in "+-|":
            guess.put(symbol, "wall", sure=True)
    if "*" in table.symbols and not guess.having("wall"):
        guess.put("*", "wall", sure=False)


def _rivals(table: Table, guess: Guess) -> None:
    """Nobody uses two symbols for one thing: beside #, an X is more likely a trap."""
    for meaning, otherwise in (("wall", "trap"), ("floor", "floor"), ("start", "floor"), ("goal", "goal")):
        rivals = [symbol for symbol in guess.having(meaning) if symbol.lower() in _USUAL]
        if table.kind == "sheet":
            rivals = [symbol for symbol in rivals if symbol != EMPTY]
        if not rivals:
            continue
        first = max(rivals, key=lambda symbol: (symbol.lower() in ("#", "s", EMPTY), table.counts[symbol]))
        for symbol in rivals:
            same_letter = symbol.lower() == first.lower() and meaning == "wall" and table.kind == "sheet"
            if symbol != first and len(symbol) == 1 and not same_letter and guess.legend[symbol] == meaning:
                drawn = symbol == "-" and meaning == "wall"
                guess.put(symbol, meaning if drawn else otherwise, sure=drawn)


def _starts_and_goals(table: Table, guess: Guess) -> None:
    for symbol in guess.having("start"):
        if len(symbol) == 1 and table.counts[symbol] > 1:  # S for swamp
            guess.doubts.add(symbol)
    for symbol in guess.having("goal"):
        if len(symbol) == 1 and _covers(table, table.counts[symbol], 1 / 4):  # G for ground
            guess.put(symbol, "floor", sure=False)
    if guess.having("goal"):
        return
    pairs = {("a", "b"), ("s", "e"), ("s", "f")}
    single = [symbol for symbol in table.symbols if table.counts[symbol] == 1]
    ends = [end for end in single for start in guess.having("start") if (start.lower(), end.lower()) in pairs]
    if len(ends) == 1:
        guess.put(ends[0], "goal", sure=True)
    elif guess.having("start") and not any(map(number_in, table.symbols)):
        for symbol in {"x", "X"}.intersection(single):  # X marks the spot
            guess.put(symbol, "goal", sure=False)


def _numbers(table: Table, guess: Guess) -> None:
    """Numbers other than 0 are terminals' rewards, unless they could be walls, codes or the cost of a step."""
    numbers = {symbol: value for symbol in table.symbols if (value := number_in(symbol))}
    walled = bool(guess.having("wall"))
    if list(numbers) == ["1"] and not walled:
        guess.put("1", "wall", sure="0" in table.symbols)
        if "0" in table.symbols and _joined(table, guess, "1") and not _joined(table, guess, "0"):
            guess.put("1", "floor", sure=False)
            guess.put("0", "wall", sure=False)
        return
    digits = [symbol for symbol in numbers if len(symbol) == 1]
    if walled:
        coded = table.kind == "characters" or {"1", "2"} <= {*digits}
    else:
        coded = sum(table.counts[digit] for digit in digits) > 1 or min(numbers.values(), default=0) > 0
    crowded = _covers(table, sum(table.counts[symbol] for symbol in numbers), 1 / 2)
    for symbol, value in numbers.items():
        count = table.counts[symbol]
        if coded and symbol in digits:
            guess.put(symbol, value if walled else _CODES.get(symbol, value), sure=False)
        elif _covers(table, count, 1 / 4):
            guess.put(symbol, "floor" if walled or value < 0 else "wall", sure=False)
        else:
            like_wall = not walled and (count > 2 or (symbol == "-1" and count > 1))
            guess.put(symbol, value, sure=not (crowded or like_wall or may_be_thousands(symbol)))


def _covers(table: Table, cells: int, share: float) -> bool:
    return cells > max(3, share * table.codes.size)


def _joined(table: Table, guess: Guess, floor: str) -> bool:
    """Whether a start leads to a goal over this symbol."""
    starts, goals = guess.having("start"), guess.having("goal")
    if not (starts and goals):
        return False
    start = divmod(int(table.where(starts).argmax()), table.codes.shape[1])
    return bool((flood(table.where([floor, *starts, *goals]), start) & table.where(goals)).any())
