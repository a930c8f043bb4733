"""A set-up's section [assignment]. The set-up keeps it as it was typed, so that saving changes nothing in it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gridlab.algorithms import find
from gridlab.errors import Error, prefixed, quote
from gridlab.experiments.written_worlds import spelled_out, world_of
from gridlab.formats.toml_text import entry, known_keys
from gridlab.mdp.model import Problem

_KEYS = ("points", "world_points", "try_world", "cuts", "worlds")
MOST_POINTS, _MOST_WORLDS = 10**6, 50
_SECTION = "[[assignment.worlds]]"


class Terms(NamedTuple):
    points: dict[str, float]
    """By algorithm, in the order of the runs."""
    worlds: tuple[Any, ...] = ()
    world_points: tuple[float, ...] = ()
    """What each algorithm earns on each of `worlds`. One without points is a condition of the algorithm's own."""
    cuts: bool = False


def as_data(section: Any) -> dict[str, Any]:
    """With each problem that Python code has put into it written out, as a file would hold it."""

    def data(item: Any) -> Any:
        if isinstance(item, Problem):
            item = {"world": item}
        if isinstance(item, dict) and isinstance(world := item.get("world"), Problem):
            keys = {"world": found} if isinstance(found := spelled_out(world), str) else found
            return keys | {key: value for key, value in item.items() if key != "world"}
        return item

    keys = known_keys("key", section, _KEYS)
    if "worlds" in keys:
        if not isinstance(keys["worlds"], list | tuple) or len(keys["worlds"]) > _MOST_WORLDS:
            raise Error(f'worlds must be up to {_MOST_WORLDS} names, like ["cliff"], or sections {_SECTION}.')
        keys["worlds"] = list(map(data, keys["worlds"]))
    return keys


def read_terms(section: dict[str, Any], algorithms: Sequence[str], world: Any) -> Terms:
    """`section` comes from `as_data`, and `world` is the set-up's own."""
    for key in ("try_world", "cuts"):
        if not isinstance(section.get(key, False), bool):
            raise Error(f"{key} must be true or false, not {quote(section[key])}.")
    own = world, _points(section.get("world_points", 0), "world_points")
    added = [own] if section.get("try_world", True) else []
    if own[1] and not added:
        raise Error("world_points are for the set-up's own world, but it is not tried.")
    for place, item in enumerate(section.get("worlds", ()), 1):
        with prefixed(f"world {place}:"):
            added.append(_added(item, place))
    worlds, points = tuple(one[0] for one in added), tuple(one[1] for one in added)
    return Terms(_by_algorithm(section.get("points", 1), algorithms), worlds, points, section.get("cuts", False))


def _points(value: Any, name: str = "points") -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MOST_POINTS:
        raise Error(f"{name} must be a number from 0 to {MOST_POINTS:,}, not {quote(value)}.")
    return float(value)


def _by_algorithm(given: Any, algorithms: Sequence[str]) -> dict[str, float]:
    if not isinstance(given, dict):
        return dict.fromkeys(algorithms, _points(given))
    points = {find(name).name: _points(value) for name, value in given.items()}
    for name in (*points, *algorithms):
        if name not in algorithms:
            raise Error(f"points names {name}, but runs does not.")
        if name not in points:
            raise Error(f"points has no number for {name}.")
    return {name: points[name] for name in algorithms}


def _added(item: Any, place: int) -> tuple[Any, float]:
    if not isinstance(item, dict):
        return world_of(item, _SECTION), 0.0
    keys = {key.lower(): value for key, value in item.items()}
    points = _points(keys.pop("points", 0))
    if "world" in keys:
        return world_of(known_keys("key", keys, ("world", "points"))["world"], _SECTION), points
    return world_of({"name": f"World {place}"} | keys), points


def section_text(section: dict[str, Any]) -> str:
    worlds = section.get("worlds", [])
    apart = worlds if all(isinstance(item, dict) for item in worlds) else []
    lines = ["", "[assignment]", *(entry(*item) for item in section.items() if not (apart and item[0] == "worlds"))]
    for keys in apart:
        lines += ["", _SECTION, *(entry(*item) for item in keys.items())]
    return "\n".join(lines) + "\n"
