"""What a file holds, as text or as a picture, read once. A kind that GridLab does not read is named."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gridlab import disk
from gridlab.errors import Error, prefixed
from gridlab.formats.workbooks import read_sheet

PICTURES, WORKBOOKS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"), (".xlsx", ".xlsm")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP", re.S)
_HEAD = 4000


class _Other(NamedTuple):
    what: str
    endings: str = ""
    opening: str = "(?!)"
    """A pattern for the first characters. Those of a binary file are its bytes."""
    cure: str = ""


_ARRAYS = "Load it in Python, and pass the arrays to gridlab.MDP.from_arrays."
_AS_PNG = "If it shows a maze, save it as PNG."
_KINDS = (
    _Other("a PDF", "pdf", "%PDF-", _AS_PNG),
    _Other("a picture in another format", "svg tif tiff heic eps pgm pbm ppm", r"(<\?xml.*)?<svg\b", _AS_PNG),
    _Other("a file of NumPy's", "npy npz", r"\x93NUMPY|PK\x03\x04.{26}\w+\.npy", _ARRAYS),
    _Other("a file of saved arrays or objects", "pkl pickle pt pth mat h5 hdf5 parquet", r"\x80[\x02-\x05]", _ARRAYS),
    _Other("a workbook in another format", "xls xlsb ods numbers", cure="Save it as .xlsx or CSV."),
    _Other("a document", "doc docx odt rtf pptx", r"\{\\rtf", "Copy the map or the table, and paste it."),
    _Other("an old or encrypted Office file", "", r"\xd0\xcf\x11\xe0", "Save it as .xlsx, without a password."),
    _Other("an archive", "zip gz tar 7z rar bz2 xz", r"\x1f\x8b", "Unpack it first."),
    _Other("a POMDP", "pomdp pomdpx", r"(.*\n)?observations *:", "In an MDP the agent sees its state."),
    _Other("an MDP in Cassandra's format", "", r"(.*\n)?values *: *(reward|cost)\b", "Write a transition table."),
    _Other("a model in a planning language", "pddl ppddl rddl prism nm jani", r"\s*\(define\b"),
    _Other("a Moving AI scenario", "scen", r"version \S+\s+\d+\s+\S+\.map\s", "Open the .map file that it names."),
    _Other("a notebook", "ipynb", r'\s*\{\s*"cells"\s*:\s*\[\s*\{', "To check its code, use gridlab check."),
    _Other("HTML or XML", "html htm xml tmx", r"\s*<(\?xml|!(DOCTYPE|doctype)|html)\b"),
)
_PROSE = (
    _Other("JSON with named fields", "", r'[\s\[]*+\{\s*+"[^"\n]*+"\s*+:', "The JSON of an MDP has the key P."),
    _Other("YAML", "yaml yml", r"(---\n)?(#.*?\n|\n)*+([a-z_]+:[^\n]*\n)*?[a-z_]+: *[|>]?\n( +[a-z_]+:| *- [\w\[\"'])"),
    _Other("TOML", "", r"(.*\n)?(map *= *'''|\[tiles\b)", "A world file's name ends in .toml."),
    _Other(
        "source code",
        "py c h cc cpp hpp java js ts m r jl rs go cs sh tex",
        r"(.*\n)?(import [a-z]|from [\w.]+ import |def \w+\(|class \w+[(:]|#include\b|#!/|function \w*\(|\\begin\{)",
        "If there is a map in it, paste only that.",
    ),
)
"""Kinds of text in which a table or a map may still be found, so they are asked for after those."""


class Content(NamedTuple):
    path: Path
    text: str = ""
    notes: tuple[str, ...] = ()
    """The encoding if it is not UTF-8, or which sheet was read."""
    picture: bytes | None = None
    sheet: bool = False


def read_content(path: disk.FilePath, wanted: Callable[[str], object] | None = None) -> Content:
    """Given `wanted`, it may be a map: of a workbook, a sheet that begins as wanted comes first, and fills count."""
    file, data = Path(path), disk.read_bytes(path)
    ending = file.suffix.lower()
    if ending in PICTURES or _PICTURE.match(data):
        return Content(file, picture=data)
    _refuse(_KINDS, file.name, data[:_HEAD].decode("latin-1"), ending)
    if ending in WORKBOOKS or data.startswith(b"PK\3\4"):
        with prefixed(f"{file.name}:"):
            return Content(file, *read_sheet(data, wanted), sheet=True)
    return Content(file, *disk.decode(data, file.name))


def read_table(path: disk.FilePath) -> Content:
    """From text in any encoding, or from a workbook."""
    content = read_content(path)
    if content.picture is not None:
        raise Error(f"{content.path.name} is a picture. A table is text, or a workbook.")
    return content


def table_text(path: disk.FilePath) -> str:
    """For a reader that has no notes of its own."""
    content = read_table(path)
    disk.mention(path, content.notes)
    return content.text


def refuse_other_text(text: str, name: str = "This", ending: str = "") -> None:
    _refuse((*_KINDS, *_PROSE), name, text[:_HEAD].replace("\r\n", "\n"), ending)


def _refuse(kinds: tuple[_Other, ...], name: str, head: str, ending: str) -> None:
    by_ending = [kind for kind in kinds if ending[1:] in kind.endings.split()]
    for kind in by_ending or [kind for kind in kinds if re.match(kind.opening, head, re.S)]:
        raise Error(f"{name} is {kind.what}, which GridLab does not read. {kind.cure}".strip())
