"""A function from memory as bytes, with the globals that it reads, from which each run makes it afresh."""

import io
import marshal
import os
import pickle
import random
import sys
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from gridlab.own import stand_ins


def sent(function: Callable[..., Any], module: ModuleType | None) -> bytes:
    """Its own module goes by value: the child may be unable to import that, or would run its top level."""
    data = io.BytesIO()
    foreign = module and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    if foreign:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(data).dump(function)
    finally:
        if foreign:
            cloudpickle.unregister_pickle_by_value(module)
    return pickle.dumps(([os.path.abspath(folder) for folder in sys.path], data.getvalue()))


def received(data: bytes, env: Any) -> Callable[..., Any]:
    folders, function = pickle.loads(data)
    sys.path += [folder for folder in folders if folder not in sys.path]
    stand_ins.install()
    stand_ins.StandIn.env = env
    return pickle.loads(function)


class _Pickler(cloudpickle.Pickler):
    """A copy of a generator would draw the same in every seed, and one of an environment would be another world."""

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) in (random.Random, np.random.RandomState, np.random.Generator):
            return _seeded, (type(thing),)
        if isinstance(thing, CodeType):  # cloudpickle would drop the file's name, by which an error finds its line
            return marshal.loads, (marshal.dumps(thing),)
        if thing is np.random.default_rng:
            return getattr, (np.random, "default_rng")
        if any(kind.__module__ in ("gym.core", "gymnasium.core") for kind in type(thing).__mro__):
            return getattr, (stand_ins.StandIn, "env")
        return super().reducer_override(thing)


def _seeded(kind: type) -> Any:
    if kind is np.random.Generator:
        return np.random.default_rng()
    return (random.random if kind is random.Random else np.random.rand).__self__  # type: ignore[attr-defined]
