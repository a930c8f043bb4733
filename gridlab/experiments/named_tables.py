"""The tables of a set-up's policies, start values and features. Its runs and settings call them by name."""

import itertools
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab.engine.features.kinds import FEATURES
from gridlab.engine.settings import BEHAVIOUR, INIT, POLICY
from gridlab.errors import Error, quote
from gridlab.formats.state_tables import StateTable, is_path
from gridlab.setting import Setting, setting_name

TAKING_TABLES: dict[str, Setting] = {setting.name: setting for setting in (POLICY, BEHAVIOUR, INIT, FEATURES)}
_IN_A_RUN = re.compile(rf"(?<=\s)({'|'.join(TAKING_TABLES)})\s*=\s*((?:[^\s,]+\s*,\s*)*[^\s,]+)", re.IGNORECASE)


class NamedTables:
    """Puts a name in the place of each table, and keeps the table in `used`. Without `files`, a path is refused."""

    def __init__(self, known: Any, shape: tuple[int, ...] = (), files: bool = True) -> None:
        if not isinstance(known, Mapping):
            raise Error(f"tables must be names, each with its table, not {quote(known)}.")
        self._known, self._shape, self._files = known, shape, files
        self.used: dict[str, StateTable] = {}

    def run(self, run: str, own: Mapping[str, StateTable] = {}) -> str:
        def named(found: re.Match[str]) -> str:
            items = re.split(r"\s*,\s*", found[2])
            names = [self._name(TAKING_TABLES[found[1].lower()], own.get(item, item)) for item in items]
            return found[0] if names == items else f"{found[1]}={','.join(names)}"

        return _IN_A_RUN.sub(named, run)

    def shared(self, name: str, value: Any) -> Any:
        """A flat list stands for several variants, as it does in any setting. An array like the values is a table."""
        if (setting := TAKING_TABLES.get(name)) is None:
            return value
        if isinstance(value, str) and "\n" not in value and not (self._files and os.path.isfile(value)):
            items = [item.strip() for item in value.split(",")]
            names = [self._name(setting, item) for item in items]
            return value if names == items else ",".join(names)
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.shape != self._shape:
            value = value.tolist()
        if isinstance(value, list | tuple) and value:
            nested = isinstance(value[0], list | tuple) or (setting is not INIT and isinstance(value[0], int))
            if not nested:
                return [self._name(setting, item) for item in value]
        return self._name(setting, value) if not isinstance(value, list | tuple) or value else value

    def _name(self, setting: Setting, item: Any) -> Any:
        if isinstance(item, str) and item.lower() in setting.words:
            return item
        known = isinstance(item, str) and item in self._known
        source = self._known[item] if known else item
        if not self._files and is_path(source):
            raise Error(
                f"{setting.name} names {quote(source)}, but a set-up names no other file. "
                "Put the table itself under [tables], between ''' marks."
            )
        assert setting.table is not None
        if (table := setting.table(source, setting.name)) is None:
            if known:
                raise Error(f"tables: {item} must be a table, not {quote(source)}.")
            return item
        first = item if known else table.name
        names = itertools.chain([first], (f"{first}-{n}" for n in itertools.count(2)))
        free = (name for name in names if name not in setting.words and (known or name not in self._known))
        name = next(name for name in free if self.used.get(name, table) == table)
        self.used[name] = table.but(name=name)
        return name


def check_names_no_file(runs: Any, settings: Any, tables: Any) -> None:
    """Of what a set-up's file says, before anything is read on its word."""
    named = NamedTables(tables, files=False)
    for run in runs if isinstance(runs, list | tuple) else ():
        named.run(str(run))
    for name, value in settings.items() if isinstance(settings, dict) else ():
        named.shared(setting_name(name), value)
        if setting_name(name) == "replay" and "\n" not in str(value):
            raise Error("replay must be the table itself, between ''' marks. A set-up names no other file.")
