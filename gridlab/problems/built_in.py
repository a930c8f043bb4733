"""How a built-in problem that is no grid says what it is."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.model import MDP
from gridlab.setting import Setting, setting_name, written


class BuiltIn(NamedTuple):
    title: str
    make: Callable[..., MDP]
    """It takes each parameter by name."""
    parameters: tuple[Setting, ...] = ()
    preview: Mapping[str, Any] = {}
    """Parameters that make it small enough for a picture in the gallery, if it is slow to build."""

    def made(self, name: str, given: Mapping[str, Any]) -> MDP:
        """Its `origin` names the parameters that are not at their defaults."""
        known = {setting.name: setting for setting in self.parameters}
        values = {key: setting.default for key, setting in known.items()}
        for key, value in given.items():
            if setting_name(key) not in known:
                raise Error(
                    unknown(f"{name} parameter", key, known) if known else f"{name} has no parameter {quote(key)}."
                )
            values[setting_name(key)] = known[setting_name(key)].check(value)
        words = (f"{key}={written(value)}" for key, value in values.items() if value != known[key].default)
        return dataclasses.replace(self.make(**values), name=self.title, origin=" ".join([name, *words]))
