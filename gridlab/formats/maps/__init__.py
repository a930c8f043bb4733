"""Other people's maps: file → table of symbols → legend → world."""

from collections.abc import Mapping
from pathlib import Path

from gridlab import disk
from gridlab.errors import Error
from gridlab.formats.maps.guess import evident_legend
from gridlab.formats.maps.legend import MEANINGS, Meaning, parse_legend
from gridlab.formats.maps.picture import picture_table
from gridlab.formats.maps.reading import Reading
from gridlab.formats.maps.text import text_table

__all__ = ["MEANINGS", "Meaning", "Reading", "parse_legend", "read_map", "read_map_text"]


def read_map(path: disk.FilePath, legend: Mapping[str, Meaning] | None = None) -> Reading:
    """A PNG picture, or a text file of any layout that `read_map_text` knows."""
    file = Path(path)
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise Error(f"{file.name} is a workbook. Save the sheet as CSV in UTF-8, or paste its cells into the window.")
    content = disk.read_bytes(path) if file.suffix.lower() == ".png" else disk.read_text(path)
    try:
        return _reading(content, file.stem, legend)
    except Error as problem:
        raise Error(f"{file.name}: {problem}") from None


def read_map_text(text: str, name: str = "Untitled", legend: Mapping[str, Meaning] | None = None) -> Reading:
    """A maze of characters, a sheet, a Moving AI map or a list copied from code."""
    return _reading(text, name, legend)


def _reading(content: str | bytes, name: str, legend: Mapping[str, Meaning] | None) -> Reading:
    table = picture_table(content) if isinstance(content, bytes) else text_table(content)
    return Reading(name, table, evident_legend(table)).with_legend({} if legend is None else legend)
