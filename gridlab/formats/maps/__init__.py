"""Other people's maps: file → table of symbols → legend → world."""

from collections.abc import Mapping
from typing import Any

from gridlab import disk
from gridlab.errors import Error
from gridlab.formats.contents import Content, read_content, refuse_other_text
from gridlab.formats.maps.conventions import moving_ai_table, pacman_table
from gridlab.formats.maps.drawn import drawn_table
from gridlab.formats.maps.guess import guessed
from gridlab.formats.maps.legend import MEANINGS, Meaning, parse_legend
from gridlab.formats.maps.picture import Picture
from gridlab.formats.maps.reading import Reading
from gridlab.formats.maps.table import Table
from gridlab.formats.maps.text import plain, text_table

__all__ = ["MEANINGS", "Meaning", "Reading", "map_of", "parse_legend", "read_map", "read_map_text"]

FORMATS = (moving_ai_table, drawn_table, pacman_table)
"""Each gives a table with its own legend, or None for text of another kind. What none of them knows is guessed."""


def read_map(path: disk.FilePath, legend: Mapping[str, Meaning] | None = None, grid: Any = None) -> Reading:
    """A picture, a workbook, or text of any layout that `read_map_text` knows. `grid` corrects a picture's."""
    return map_of(read_content(path, lambda head: False), legend, grid)


def map_of(content: Content, legend: Mapping[str, Meaning] | None = None, grid: Any = None) -> Reading:
    file = content.path
    refuse_other_text(content.text, file.name, file.suffix.lower())
    try:
        picture = None if content.picture is None else Picture(content.picture)
        table = picture.table(grid) if picture else _table(content.text, content.sheet).noting(*content.notes)
        return Reading(file.stem, table, picture).with_legend({} if legend is None else legend)
    except Error as problem:
        raise Error(" ".join([f"{file.name}: {problem}", *content.notes])) from None


def read_map_text(text: str, name: str = "Untitled", legend: Mapping[str, Meaning] | None = None) -> Reading:
    """A maze of characters or of lines, a sheet, a Moving AI map, Pacman's layout or a list copied from code."""
    refuse_other_text(text)
    return Reading(name, _table(text)).with_legend({} if legend is None else legend)


def _table(text: str, sheet: bool = False) -> Table:
    text = plain(text)
    if sheet and "\t" in text:
        return guessed(text_table(text, sheet=True))
    return next(filter(None, (read(text) for read in FORMATS)), None) or guessed(text_table(text))
