"""Saving over a TOML file so that its comments and layout stay.

tomlkit is imported only when a file is revised, and never sees a long string: it is slow at both.
"""

import itertools
import re
import tomllib
from typing import Any

from gridlab import disk
from gridlab.errors import Error
from gridlab.formats.toml_text import entry
from gridlab.kinds import TOML_TEXT, Kind
from gridlab.problems.grid import slip, thin_walls

_PARTS = re.compile(rf"""({TOML_TEXT})|'[^'\n]*+'|"(?:[^"\\\n]++|\\.)*+"|(#.*)""")
_LAYOUTS = ("map", "policy", "behaviour", "thin_walls")
_NAMED = dict.fromkeys(("tiles", "points", "start", "layout", "features", "levels", "tables"), 1)
_NAMED |= {"policy": 2, "behaviour": 2}
"""The sections whose keys are a person's own names, and how many levels deep."""
_MEANINGS: dict[str, Any] = {"slip": slip.checked_slip, "thin_walls": thin_walls.places}
"""Of the keys whose value can be spelled in several ways."""
_LONG = 20_000
_MOST_REVISED = 200_000
"""Characters outside long strings. Nobody has typed more, and tomlkit would take many seconds."""


def earlier_text(path: disk.FilePath, kind: Kind) -> str:
    """Of the file that a save is about to replace, if it may."""
    disk.check_writable(path, kind)
    return disk.decode(disk.read_bytes(path), path)[0] if disk.located(path).is_file() else ""


def revised(old: str, new: str, defaults: dict[str, Any]) -> str:
    """Text that means what `new` does, with as much of `old` as is still true. `defaults` may go unsaid in either."""
    if not old:
        return new
    import tomlkit

    revision, crlf = _Revision(), "\r\n" in old[:_LONG]
    old, text = revision.shortened(old.replace("\r\n", "\n") if crlf else old), revision.shortened(new)
    if len(old) + len(text) < _MOST_REVISED:
        try:
            document = tomlkit.parse(old if old.endswith("\n") else old + "\n")
            revision.update(document, tomlkit.parse(text), defaults)
            if tomllib.loads(document.as_string()) == document.unwrap():
                text = document.as_string()
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError):
            pass  # a damaged file gives only its comments
    kept = set(_comments(text))
    text = revision.lengthened(text) + "".join(f"{comment}\n" for comment in _comments(old) if comment not in kept)
    return text.replace("\n", "\r\n") if crlf else text


def _comments(text: str) -> list[str]:
    return [part[2] for part in _PARTS.finditer(text) if part[2] and part[2].expandtabs().isprintable()]


class _Revision:
    def __init__(self) -> None:
        self._long: dict[str, str] = {}
        """Long strings as they are written, by the short ones that stand in for them."""

    def shortened(self, text: str) -> str:
        def short(part: re.Match[str]) -> str:
            if len(part[1] or "") < _LONG:
                return part[0]
            name = f"{id(self)}-{len(self._long)}"
            self._long[name] = part[1]
            return f"'''{name}'''"

        return _PARTS.sub(short, text)

    def lengthened(self, text: str) -> str:
        return re.sub(rf"'''({id(self)}-\d+)'''", lambda name: self._long[name[1]], text)

    def update(self, old: Any, new: Any, defaults: dict[str, Any], names: int = 0) -> None:
        """The keys of so many levels are `names`, whose case and order count."""
        spelled = {key if names else key.lower().replace("-", "_"): key for key in old}
        for key, typed in spelled.items():
            value, within = new.get(key, defaults.get(key)), names - 1 if names else _NAMED.get(key, 0)
            if value is None:
                del old[typed]
            elif key in _MEANINGS and not names and _mean_the_same(key, old[typed], value):
                continue
            elif isinstance(value, dict) and isinstance(old[typed], dict):
                self.update(old[typed], new.get(key, {}), defaults.get(key) or {}, within)
            elif key in _MEANINGS and not names and not isinstance(old[typed], dict | str):
                old[typed] = value
            elif isinstance(value, dict):
                del old[typed]  # a section cannot stand where a key did
                old[key] = value
            elif not self._same(key, old[typed], value):
                old[typed] = self._fitted(key, old[typed], value)
        for key, value in new.items():
            if key not in spelled and (isinstance(value, dict) or _plain(value) != _plain(defaults.get(key))):
                old[key] = value
        if names and [key for key in old if key in new and key != "S"] != [key for key in new if key != "S"]:
            for key in new:
                old[key] = old.pop(key)

    def _same(self, key: str, one: Any, other: Any) -> bool:
        if not (isinstance(one, str) and isinstance(other, str)):
            return bool(_plain(one) == _plain(other))
        if key not in _LAYOUTS:
            return self._whole(one) == self._whole(other)
        if self._long.get(one, one)[:3] == "'''" == self._long.get(other, other)[:3]:  # no escapes to work out
            one, other = self._long.get(one, one)[3:-3], self._long.get(other, other)[3:-3]
        rows = (filter(str.strip, self._whole(text).splitlines()) for text in (one, other))
        return all(a == b or a.split() == b.split() for a, b in itertools.zip_longest(*rows, fillvalue=""))

    def _whole(self, text: str) -> str:
        return tomllib.loads(f"text = {self._long[text]}")["text"] if text in self._long else str(text)

    def _fitted(self, key: str, old: Any, new: Any) -> Any:
        """A map of the same shape keeps its columns where they were typed, if each new word fits."""
        import tomlkit

        if key == "transitions" and isinstance(old, str) and isinstance(new, str) and new not in self._long:
            notes = [line for line in self._whole(old).splitlines() if re.match(r"\s*#[^,']*$", line)]
            return tomlkit.value(entry(key, new + "".join(f"{note}\n" for note in notes)).partition(" = ")[2])
        if key not in _LAYOUTS or not isinstance(old, str) or not isinstance(new, str) or new in self._long:
            return new
        shapes = [[len(line.split()) for line in text.splitlines() if line.strip()] for text in (old, new)]
        slots = list(zip(re.findall(r"\S+ *", old), new.split(), strict=False))
        if shapes[0] != shapes[1] or any(slot.endswith(" ") and len(word) >= len(slot) for slot, word in slots):
            return new
        words = (word.ljust(len(slot)) if slot.endswith(" ") else word for slot, word in slots)
        return tomlkit.value("'''\n" + re.sub(r"\S+ *", lambda _: next(words), old) + "'''")


def _mean_the_same(key: str, one: Any, other: Any) -> bool:
    try:
        return bool(_MEANINGS[key](one) == _MEANINGS[key](other))
    except (Error, TypeError, ValueError):
        return False


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else value
