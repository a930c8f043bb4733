"""From "td0 alpha=0.05,0.1" to one variant for each combination of settings."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NoReturn

from gridlab.algorithms import catalogue, find
from gridlab.engine.process import Algorithm, Label
from gridlab.errors import Error, listing, quote, unknown
from gridlab.experiments.world_rules import GRID_RULES, WORLD, rule_called, rules_of
from gridlab.numbers import read_number
from gridlab.runs.choice import caption
from gridlab.setting import Setting, setting_name, written

MOST_VARIANTS = 2000


@dataclass(frozen=True)
class Variant:
    algorithm: Algorithm
    settings: dict[str, Any]
    """Those that were given, checked: its own and the shared ones."""
    named: tuple[str, ...] = ()
    """The settings that tell it from the others."""
    rules: dict[str, Any] = field(default_factory=dict)
    """Those of its world that were given, checked. Among several worlds, `world` says which."""
    named_rules: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        own = self.algorithm.label(self.settings, self.named)
        label = Label(" ".join([own, *(f"{name}={written(self.rules[name])}" for name in self.named_rules)]))
        label.tables = own.tables  # type: ignore[attr-defined]
        return label

    def caption(self, without: str = "") -> str:
        """For people to read. Functions of one's own may share a title, so they keep their names."""
        held = {name: value for name, value in self.settings.items() if name != without}
        lead = self.algorithm.title_with(held) if self.algorithm.recorded else self.algorithm.name
        own = caption(self.algorithm, self.settings, (name for name in self.named if name != without), lead)
        return ", ".join(filter(None, [own, self.world_caption(without)]))

    def world_caption(self, without: str = "") -> str:
        """Like 'cliff, slip = 0.1'."""
        values = {name: written(self.rules[name]) for name in self.named_rules if name != without}
        return ", ".join(
            text if name == WORLD else f"{name.replace('_', ' ')} = {re.sub('^-', '−', text)}"
            for name, text in values.items()
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, algorithm=find(state["algorithm"]))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"algorithm": self.algorithm.name} if self.algorithm.recorded else {})

    def seeded(self, k: int) -> dict[str, Any]:
        """The settings of seed k, as `gridlab.run` takes them."""
        return self.settings | {"seed": self.settings.get("seed", 0) + k}


def expand(
    runs: Sequence[str],
    shared: Mapping[str, Any],
    tables: Mapping[str, Any] = {},
    mine: Mapping[str, Algorithm] = {},
    worlds: Mapping[str, Any] = {},
) -> list[Variant]:
    """A run's own setting replaces a shared one. A variant that is named twice counts once.

    `tables`, one's own algorithms, `mine`, and `worlds` are by name. A rule goes to each world that has it.
    """
    having = {word: rules_of(world) for word, world in worlds.items()}
    rules = {name: rule for known in reversed(having.values()) for name, rule in known.items()}
    common_rules: dict[str, list[Any]] = {}
    if len(worlds) > 1:
        rules[WORLD], common_rules[WORLD] = Setting(WORLD, "World", "", words=tuple(worlds)), list(worlds)
    parsed = [_parse(run, tables, mine, rules) for run in runs]
    algorithms = [algorithm for algorithm, *_ in parsed]
    for name, value in shared.items():
        if not any(_taken(algorithm, name) for algorithm in algorithms):
            rule = rule_called(name, rules) or _refuse(name, algorithms, rules)
            common_rules[rule.name] = _values(rule, value, {})
    variants: dict[str, Variant] = {}
    idle: list[tuple[Algorithm, dict[str, Any]]] = []
    for algorithm, own, own_rules in parsed:
        given = {setting.name: value for name, value in shared.items() if (setting := _taken(algorithm, name))}
        common = {s.name: _values(s, given[s.name], tables) for s in algorithm.settings if s.name in given.keys() - own}
        lists = own | common
        named = (*own, *(name for name, values in common.items() if len(values) > 1))
        swept = common_rules | own_rules
        telling = [name for name, values in swept.items() if name in own_rules or len(values) > 1]
        if len(variants) + math.prod(map(len, [*lists.values(), *swept.values()])) > MOST_VARIANTS:
            raise Error(f"The lists multiply out to more than {MOST_VARIANTS:,} variants. Make them shorter.")
        used: set[str] = set()
        for values in itertools.product(*lists.values()):
            settings = algorithm.in_use(dict(zip(lists, values, strict=True)))
            for ruled in _combinations(swept, having):
                told = tuple(name for name in telling if name in ruled)
                variant = Variant(algorithm, settings, tuple(name for name in named if name in settings), ruled, told)
                variants.setdefault(variant.label, variant)
            used.update(settings)
        for name in lists.keys() - used:
            for value in lists[name]:
                if name in own:
                    algorithm.refuse_idle({name: value}, used)
                idle.append((algorithm, {name: value}))
    used = {name for variant in variants.values() for name in variant.settings}
    for algorithm, one in idle:  # a shared setting needs only one variant that has a use for it
        algorithm.refuse_idle(one, used)
    return list(variants.values())


def _combinations(swept: dict[str, list[Any]], having: dict[str, dict[str, Setting]]) -> Iterable[dict[str, Any]]:
    """Of the rules' values, each without the rules that its world lacks."""
    for values in itertools.product(*swept.values()):
        ruled = dict(zip(swept, values, strict=True))
        yield {name: value for name, value in ruled.items() if name == WORLD or name in having[ruled.get(WORLD, "")]}


def _taken(algorithm: Algorithm, name: str) -> Setting | None:
    """A function of one's own may have another word for a setting."""
    if algorithm.recorded:
        return next((setting for setting in algorithm.settings if setting.name == name), None)
    with contextlib.suppress(Error):
        return algorithm.setting(name)
    return None


def _parse(
    run: str, tables: Mapping[str, Any], mine: Mapping[str, Algorithm], rules: Mapping[str, Setting]
) -> tuple[Algorithm, dict[str, list[Any]], dict[str, list[Any]]]:
    """The algorithm, and the values of its settings and of the world's rules."""
    text = " ".join(run.split())
    name = max((name for name in mine if f"{text} ".startswith(f"{name} ")), key=len, default="")
    pairs = re.sub(r" ?([=,:]) ?", r"\1", text[len(name) :]).split()
    if not name and (file := re.match(r"(?i)[^=]*\.(py|ipynb)\b", text)):
        raise Error(f"The Python file {quote(file[0])} is not loaded, and a set-up loads no code.")
    algorithm = mine[name] if name else find(pairs.pop(0) if pairs else "")
    own: dict[str, list[Any]] = {}
    own_rules: dict[str, list[Any]] = {}
    for pair in pairs:
        key, equals, values = pair.partition("=")
        if not equals:
            raise Error(f'{quote(pair)} in {quote(run)} is no setting. A run reads like "td0 alpha=0.05,0.1".')
        rule = None if _taken(algorithm, setting_name(key)) else rule_called(setting_name(key), rules)
        setting, given = (rule, own_rules) if rule else (algorithm.setting(key), own)
        if setting.read:
            raise Error(f"{setting.name} is shared by all runs. Give it among the settings.")
        if setting.name in given:
            raise Error(f"{setting.name} is given twice in {quote(run)}. Put a comma between its values.")
        given[setting.name] = _values(setting, values, tables)
    return algorithm, own, own_rules


def _refuse(name: str, algorithms: list[Algorithm], rules: Iterable[str]) -> NoReturn:
    if any(setting.name == name for algorithm in catalogue().values() for setting in algorithm.settings):
        names = list(dict.fromkeys(algorithm.name for algorithm in algorithms))
        raise Error(f"The setting {name} does not apply to {listing(names)}.")
    if any(rule.name == name for rule in GRID_RULES):
        raise Error(f"Only a grid has the rule {name}.")
    raise Error(
        unknown("setting", name, [*(one.name for algorithm in algorithms for one in algorithm.settings), *rules])
    )


def _values(setting: Setting, given: Any, tables: Mapping[str, Any]) -> list[Any]:
    """The checked values of one value, a list, or text with commas and ranges."""
    if setting.read:
        return [given]
    items = given.split(",") if isinstance(given, str) else given if isinstance(given, list) else [given]
    if not items:
        raise Error(f"{setting.name} has no values.")
    values: list[Any] = []
    plain = setting.but(table=None)  # so that no file is read here
    for item in items:
        if setting.table and isinstance(item, str) and item.strip() in tables:
            values.append(setting.check(tables[item.strip()]))
            continue
        if isinstance(item, str) and len(items) > 1 and re.fullmatch(r"0\d+", item):
            raise Error(f"In {setting.name}={quote(given)} a comma separates values. Write numbers without commas.")
        values += map(plain.check, _range(setting, item) if isinstance(item, str) and ":" in item else [item])
        if len(values) > MOST_VARIANTS:
            raise Error(f"{setting.name} has more than {MOST_VARIANTS:,} values.")
    return values


def _range(setting: Setting, text: str) -> list[str]:
    """'first:last' or 'first:last:step', both ends included. Fractions keep 0.1 + 0.2 at 0.3."""
    try:
        first, last, *rest = (Fraction(read_number(part).plain) for part in text.split(":"))
        (step,) = rest or [Fraction(1)]
        if (rest or setting.number is int) and 0 <= (last - first) / step < MOST_VARIANTS:
            values = (first + k * step for k in range(int((last - first) / step) + 1))
            return [str(value if value.denominator == 1 else float(value)) for value in values]
    except (ArithmeticError, ValueError):
        pass
    raise Error(
        f"{setting.name}={quote(text)} is no range. Write first:last:step, like 0.1:0.5:0.1, "
        f"with at most {MOST_VARIANTS:,} values."
    )
