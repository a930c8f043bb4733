"""Run a solution on one of the oracle's worlds, in this process, and read its tables."""

import contextlib
import inspect
import io
import random
import signal
import sys
import warnings
from typing import Any
from unittest.mock import MagicMock

import numpy as np

from benchmarks.mutants.samples import Sample
from benchmarks.mutants.worlds import ACTIONS, Hang, World, as_gridlab

_ABSENT = ("matplotlib", "matplotlib.pyplot", "lib", "lib.envs", "lib.envs.gridworld", "riverswim", "gym", "gymnasium")
_MODULES = (*_ABSENT, "tqdm", "tqdm.notebook")
_STAND_IN = MagicMock(tqdm=lambda items, **_: items, trange=range)


def run(sample: Sample, world: World, episodes: int, seconds: float) -> tuple[list[np.ndarray], float]:
    """Its tables, and the discount that they are for. It raises what the code raises, or `Hang`."""

    def hang(*_: object) -> None:
        raise Hang

    world.old = sample.convention == "britz" or "oldgym" in sample.name
    # A file that is given a function's arguments only by its own top level is run as a script.
    script = sample.convention == "script" or "table-argument" in sample.name
    _STAND_IN.make = _STAND_IN.GridworldEnv = lambda *_, **__: world if script else World(0, 4, 0.3, 0, world.old)
    kept = {name: sys.modules[name] for name in _MODULES if name in sys.modules}
    sys.modules.update(dict.fromkeys(_MODULES, _STAND_IN))
    random.seed(0)
    np.random.seed(0)
    signal.signal(signal.SIGVTALRM, hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            names: dict[str, Any] = {"__name__": "sample"}
            exec(sample.python, names)
            if not script:
                return _tables(_call(sample, names, world, episodes), world), world.gamma
            if agent := names.get("agent"):
                return _tables(agent.q_values, world), agent.gamma
            return _tables(names.get("Q", names.get("V")), world), names["gamma"]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        for name in _MODULES:
            del sys.modules[name]
        sys.modules.update(kept)


def _call(sample: Sample, names: dict[str, Any], world: World, episodes: int) -> Any:
    """A sample's algorithm is its last function."""
    function = [value for value in names.values() if inspect.isfunction(value) and value.__module__ == "sample"][-1]
    policy: Any = world.pi
    if sample.convention == "cs234":
        policy = world.pi.argmax(1)
        world.pi = np.eye(4)[policy]
    elif sample.algorithm in ("mc", "td0") and "policy(state)" in sample.python:
        policy = lambda s: random.choices(range(4), world.pi[s])[0]  # noqa: E731
    offered = {name: getattr(world, name) for name in ("P", "nS", "nA", "R", "T")}
    offered |= {"env": as_gridlab(world) if sample.convention == "gridlab" else world, "policy": policy}
    offered |= dict.fromkeys(("gamma", "discount", "discount_factor"), world.gamma)
    offered |= dict.fromkeys(("episodes", "n_episodes", "num_episodes"), episodes)
    result = function(**{name: offered[name] for name in inspect.signature(function).parameters if name in offered})
    return [None, *result][-1] if inspect.isgenerator(result) else result


def _tables(result: Any, world: World) -> list[np.ndarray]:
    if isinstance(result, tuple):
        return [table for part in result for table in _tables(part, world)]
    if isinstance(result, np.ndarray):
        return [result.astype(float)]
    if not isinstance(result, dict) or not result:
        return []
    entries = {}
    for key, value in result.items():
        paired = isinstance(key, tuple) and isinstance(key[0], tuple)
        place = (key[0][0], ACTIONS.index(key[1])) if paired else (key[0] if isinstance(key, tuple) else key,)
        value = ACTIONS.index(value) if isinstance(value, str) else value
        entries[place] = list(value.values()) if isinstance(value, dict) else value
    table = np.zeros((world.nS, 4) if paired or np.ndim(entries[place]) else world.nS)
    for place, value in entries.items():
        table[place] = value
    return [table]
