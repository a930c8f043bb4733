"""One's own algorithms among the runs. A set-up holds them by name, and only a script or the window hands them in."""

import dataclasses
import functools
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from gridlab.engine.process import Algorithm
from gridlab.errors import Error, listing
from gridlab.experiments.variants import Variant
from gridlab.own.names import names_code, role_of


def named_apart(algorithms: Iterable[Algorithm], taken: Iterable[str]) -> dict[str, Algorithm]:
    """In their order, each under a name that no other has."""
    own: dict[str, Algorithm] = {}
    taken = set(taken)
    for algorithm in algorithms:
        first = " ".join(algorithm.name.split())
        names = itertools.chain([first], [f"{first} (own)"] * (first in taken))
        names = itertools.chain(names, (f"{first} ({n})" for n in itertools.count(2)))
        name = next(name for name in names if name not in taken and name not in own)
        own[name] = algorithm if name == algorithm.name else dataclasses.replace(algorithm, name=name)
    return own


def loaded(runs: Sequence[Any]) -> tuple[tuple[Any, ...], dict[str, Algorithm]]:
    """The runs with a name in the place of each function or file, and the algorithms of those names."""
    parts = [_split(run) for run in runs]
    codes = {_key(code): code for code, _ in parts if code is not None}
    if not codes:
        return tuple(runs), {}
    from gridlab.own.algorithm import load_algorithm

    built_in = (word for code, run in parts if code is None for word in str(run).split()[:1])
    algorithms = (code if isinstance(code, Algorithm) else load_algorithm(code) for code in codes.values())
    own = named_apart(algorithms, built_in)
    names = dict(zip(codes, own, strict=True))
    return tuple(rest if code is None else names[_key(code)] + rest for code, rest in parts), own


def _key(code: Any) -> object:
    return code if isinstance(code, str) else id(code)


def _split(run: Any) -> tuple[Any, Any]:
    """The code, and the settings that follow it as text. Or None, and the run as it is."""
    if isinstance(run, functools.partial) and not run.args and all(map(_is_setting, run.keywords.items())):
        return run.func, "".join(f" {name}={value!r}" for name, value in run.keywords.items())
    if callable(run) or isinstance(run, Algorithm):
        return run, ""
    if isinstance(run, os.PathLike) and names_code(run):
        return os.fspath(run), ""
    found = isinstance(run, str) and re.fullmatch(r"(?is)\s*(.*\.(?:py|ipynb))(:\w+)?(\s.*)?", run)
    if found and ("=" not in found[1] or os.path.isfile(found[1])):
        return found[1] + (found[2] or ""), found[3] or ""
    return None, run


def _is_setting(keyword: tuple[str, Any]) -> bool:
    return type(keyword[1]) in (int, float, bool) and role_of(keyword[0]) not in ("gamma", "seed", "nS", "nA", "P", "R")


def check_is_data(variants: Iterable[Variant]) -> None:
    if own := list(dict.fromkeys(one.algorithm.name for one in variants if not one.algorithm.recorded)):
        raise Error(
            f"A set-up file holds no code, so it cannot hold {listing(own)}. Take that out of the runs to save."
        )
