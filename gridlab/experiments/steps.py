"""A lesson's step as data: its words, its scene, and what it waits for. docs/lessons.md describes each key."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from gridlab.engine.settings import MOST
from gridlab.errors import Error, listing, quote, unknown
from gridlab.experiments.setup_keys import TEXT, Count, Finite
from gridlab.formats.toml_text import entry, known_keys
from gridlab.problems.grid.tile import FLOOR, GOAL, START, TRAP, WALL, Tile

MOST_STEPS = 200
SCENE = (
    *("world", "rules", "runs", "settings", "view", "unit", "moment", "cell", "layer", "drive", "exact", "plot"),
    "experiment",
)
WAITS = ("paint", "set", "reach", "select", "arrive", "predict", "number", "choices")
PLOTS = ("curves", "row", "cell", "weights", "gradient", "features")
EXPERIMENT = (
    *("runs", "settings", "seeds", "plot", "metric", "also", "against", "score", "at", "cell", "first_actions"),
    *("y_range", "log_x", "log_y", "levels"),
)
PAINTS: dict[str, Tile | str] = {
    "wall": WALL,
    "eraser": FLOOR,
    "goal": GOAL,
    "trap": TRAP,
    "start": START,
}
"""The brushes that a step can hand out, with what each paints."""

_Positive = Annotated[int, msgspec.Meta(ge=1, le=MOST)]
_Cell = tuple[Count, Count] | str
_CELL, _MOMENT = "[row, column] or the name of a state", 'a whole number or "end"'
_FORMS: dict[str, tuple[Any, str]] = {
    "world": (str | dict[str, Any], "a built-in name, or a section [step.world]"),
    "rules": (dict[str, Finite], "rules with numbers, like { slip = 0.2 }"),
    "runs": (tuple[str, ...], 'a list of runs, like ["td0", "mc"]'),
    "settings": (dict[str, Any], "names with values, like { episodes = 100 }"),
    "moment": (Count | str, _MOMENT),
    "cell": (_Cell, _CELL),
    "drive": (bool, "true or false"),
    "exact": (bool, "true or false"),
    "experiment": (dict[str, Any], "keys of a set-up, like { seeds = 100 }"),
    "paint": (tuple[Count, Count], "[row, column]"),
    "set": (dict[str, int | Finite | str], "rules or settings with values, like { slip = 0.2 }"),
    "reach": (_Positive | str, 'a whole number from 1, or "end"'),
    "select": (tuple[_Cell, ...], "a list of cells or states, like [[0, 3]]"),
    "arrive": (_Cell, _CELL),
    "earn": (Finite, "a number"),
    "predict": (_Positive, "a whole number from 1"),
    "number": (Finite, "a number"),
    "within": (Annotated[float, msgspec.Meta(ge=0, le=1e308)], "a number from 0"),
    "choices": (Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=8)], "a list of 2 to 8 texts"),
    "right": (_Positive, "the place of the right choice, from 1"),
    "wrong": (dict[str, str], 'answers with what to say to them, like { "0.9" = "Count again." }'),
    "then_at": (Count | str, _MOMENT),
}
_NEEDS = {"earn": "arrive", "within": "number", "right": "choices", "choices": "right", "paint": "brush"}


@dataclass(frozen=True)
class Step:
    """What it does not say of the world, the runs, the settings, the view and the unit is as in its set-up."""

    text: str = ""
    world: Any = None
    """As the file has it: a name, or the keys of a world."""
    rules: dict[str, float] = field(default_factory=dict)
    runs: tuple[str, ...] = ()
    settings: dict[str, Any] | None = None
    view: str = ""
    unit: str = ""
    moment: int | str = 0
    cell: Any = None
    layer: str = ""
    brush: str = ""
    drive: bool = False
    exact: bool = False
    plot: str = ""
    experiment: dict[str, Any] | None = None
    paint: tuple[int, int] | None = None
    set: dict[str, Any] = field(default_factory=dict)
    reach: int | str | None = None
    select: tuple[Any, ...] = ()
    arrive: Any = None
    earn: float | None = None
    predict: int = 0
    number: float | None = None
    within: float | None = None
    choices: tuple[str, ...] = ()
    right: int = 0
    wrong: dict[str, str] = field(default_factory=dict)
    hint: str = ""
    then: str = ""
    """What is said once the step is done."""
    then_at: int | str | None = None
    """Where the run goes then."""

    @classmethod
    def of(cls, table: Any) -> "Step":
        """From a file's keys, checked as far as they can be without the world."""
        keys = table.keys() if isinstance(table, Step) else known_keys("key", table, _BLANK)
        step = cls(**{key: _converted(key, value) for key, value in keys.items()})
        step._check()
        return step

    def keys(self) -> dict[str, Any]:
        """Those that a file has to give."""
        return {key: value for key, value in vars(self).items() if value != _BLANK[key]}

    def replace(self, **changes: Any) -> "Step":
        return dataclasses.replace(self, **changes)

    @property
    def waits(self) -> tuple[str, ...]:
        return tuple(key for key in WAITS if getattr(self, key) != _BLANK[key])

    def _check(self) -> None:
        given, waits = self.keys(), self.waits
        if not self.text.strip():
            raise Error("It has no text.")
        if len(waits) > 1 and waits not in (("paint", "reach"), ("set", "reach")):
            raise Error(f"It waits for {listing(waits)}. Give each a step of its own.")
        for key, needed in _NEEDS.items():
            if key in given and needed not in given:
                raise Error(f"{key} needs the key {needed} beside it.")
        for key, words in (("brush", PAINTS), ("plot", PLOTS)):
            if key in given and given[key] not in words:
                raise Error(unknown(key, given[key], words))
        for key in ("moment", "reach", "then_at"):
            if isinstance(given.get(key), str) and given[key] != "end":
                raise Error(f"{key} must be {_FORMS[key][1]}, not {quote(given[key])}.")
        if self.right > len(self.choices):
            raise Error(f"right is {self.right}, but there are {len(self.choices)} choices.")
        if self.wrong and not (self.select or self.choices or self.number is not None):
            raise Error("wrong needs a question beside it: number, choices or select.")
        there = isinstance(self.reach, int) and isinstance(self.moment, int) and self.reach <= self.moment
        if waits == ("reach",) and (there or self.moment == "end"):
            raise Error("Its run is already at the moment to reach. Let it begin earlier.")
        if self.experiment:
            known_keys("key of an experiment", self.experiment, EXPERIMENT)


_BLANK = vars(Step())


def _converted(key: str, value: Any) -> Any:
    form, expected = _FORMS.get(key, TEXT)
    listed = isinstance(value, list | tuple) and not all(isinstance(item, int) for item in value)
    try:
        return msgspec.convert([value] if key in ("runs", "select") and not listed else value, form)
    except msgspec.ValidationError:
        raise Error(f"{key} must be {expected}, not {quote(value)}.") from None


def steps_text(steps: Iterable[Step]) -> str:
    lines = []
    for step in steps:
        keys = step.keys()
        sections = {key: keys.pop(key) for key in ("world", "wrong") if isinstance(keys.get(key), dict)}
        lines += ["", "[[step]]", *(entry(*item) for item in keys.items())]
        for key, table in sections.items():
            lines += _section(f"step.{key}", table)
    return "".join(f"{line}\n" for line in lines)


def _section(name: str, table: Mapping[str, Any]) -> list[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, dict) and key.isalpha() and key.isascii()}
    lines = ["", f"[{name}]", *(entry(key, value) for key, value in table.items() if key not in inner)]
    for key, part in inner.items():
        lines += ["", f"[{name}.{key}]", *(entry(*item) for item in part.items())]
    return lines
