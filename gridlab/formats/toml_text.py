"""Reading TOML, checking its keys and values, and writing it."""

import itertools
import json
import re
import tomllib
from collections.abc import Iterable
from typing import Any

import msgspec

from gridlab.errors import Error, quote, unknown


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as problem:
        raise Error(f"Not valid TOML: {str(problem)[:200]}.") from None


def known_keys(kind: str, table: Any, keys: Iterable[str]) -> dict[str, Any]:
    """A TOML table with its keys in lower case, all of them among `keys`."""
    if not isinstance(table, dict):
        raise Error(f"Expected keys and values in braces, not {quote(table)}.")
    clean = {}
    for key, value in table.items():
        if key.lower() not in keys:
            raise Error(unknown(kind, key, keys))
        if key.lower() in clean:
            raise Error(f"The {kind} {quote(key.lower())} is given twice.")
        clean[key.lower()] = value
    return clean


def typed(key: str, value: Any, form: Any, expected: str) -> Any:
    """A key's value in the type `form`, which `expected` says in words."""
    try:
        return msgspec.convert(value, form)
    except msgspec.ValidationError:
        raise Error(f"{key} must be {expected}, not {quote(value)}.") from None


def check_format(table: dict[str, Any], newest: int) -> None:
    """Comes before the check of keys, since a newer format may have new ones."""
    version = next((value for key, value in table.items() if key.lower() == "format"), 1)
    if type(version) is not int or version < 1:
        raise Error(f"format must be a whole number from 1, not {quote(version)}.")
    if version > newest:
        raise Error(f"This file has format {version}, and this GridLab reads up to {newest}. Use a newer GridLab.")


def entry(key: str, value: Any) -> str:
    """`key = value`, on one line unless it is text of several."""

    def written(value: Any) -> str:
        if isinstance(value, dict):
            return f"{{ {', '.join(itertools.starmap(entry, value.items()))} }}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(written, value))}]"
        if isinstance(value, str) and "\n" in value and "'''" not in value and value.replace("\n", "").isprintable():
            return f"'''\n{value}'''"
        if isinstance(value, str):
            return _quoted(value)
        if not isinstance(value, int | float):
            raise TypeError(value)
        return str(value).lower()

    return f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _quoted(key)} = {written(value)}"


def _quoted(text: str) -> str:
    """JSON's strings are TOML's, but for one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
