"""Modules that a file imports for its plots, its progress bars and its own environment. Here they do nothing."""

import dis
import importlib.abc
import importlib.machinery
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridlab.own.gym_env import Discrete

_REPLACED = ("gym", "gymnasium", "matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "ipywidgets",
             "tqdm", "pygame", "imageio", "wandb")  # fmt: skip
_RETIRED = {"int": int, "float": float, "object": object, "Inf": np.inf, "NINF": -np.inf, "NaN": np.nan,
            "infty": np.inf, "float_": np.float64, "bool8": np.bool_}  # fmt: skip
"""What NumPy had when the older exercises were written."""


class StandIn(types.ModuleType):
    """Whatever is asked of it gives another. `make` gives the environment, and a progress bar its items."""

    env: Any = None

    def __init__(self, name: str, items: Any = None) -> None:
        super().__init__(name)
        vars(self).update(__path__=[], __all__=[])
        self._items = items

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        return Discrete if name == "Discrete" else "1.0.0" if name == "__version__" else StandIn(name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        first = arguments[0] if arguments else keywords.get("iterable")
        if self.__name__ == "make" or self.__name__.endswith("Env") or (arguments and first is StandIn.env):
            return StandIn.env
        if self.__name__ == "trange":
            return StandIn("tqdm", range(*arguments))
        return StandIn(self.__name__, first if self.__name__.startswith("tqdm") else None)

    def __iter__(self) -> Iterator[Any]:
        if self._items is not None:
            return iter(self._items)
        caller = sys._getframe(1)  # as many axes as `fig, (left, right) = …` asks for
        step, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * count * (dis.opname[step] == "UNPACK_SEQUENCE"))

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()

    def __format__(self, form: str) -> str:
        return "?"

    def __exit__(self, *problem: Any) -> None:
        pass

    def _itself(self, *others: Any) -> "StandIn":
        return self

    __enter__ = __getitem__ = __setitem__ = __add__ = __radd__ = __sub__ = __mul__ = __truediv__ = _itself


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if name.split(".")[0] in _REPLACED else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType:
        return StandIn(spec.name.rpartition(".")[2])

    def exec_module(self, module: types.ModuleType) -> None:
        pass


_FINDER = _Finder()


def install() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
        vars(np).update(_RETIRED)
