"""What kind of file some bytes are, so that an output replaces only a file of its own kind."""

import codecs
import contextlib
import re
import zlib
from enum import Enum


class Kind(Enum):
    """Each value is what a message calls it."""

    WORLD = "a world"
    SETUP = "a set-up"
    VALUES = "an exported table of values"
    ACTIONS = "an exported table by action"
    CURVES = "a table of curves"
    TRANSITIONS = "a table of transitions"
    WEIGHTS = "a table of weights"
    COMPARISON = "a comparison's table"
    MARKS = "a table of verdicts"
    PICTURE = "a picture by GridLab"
    PAGE = "a web page by GridLab"
    WORKSHEET = "a worksheet"
    KEY = "a worksheet's key"


HEAD = 2**16
"""The bytes that tell the kind of any file but TOML, whose keys may come in any order."""
PICTURE_ENDINGS = (".png", ".svg", ".pdf", ".gif")
TOML_TEXT = r"""'''(?:[^']++|'(?!''))*+'{3,5}|\"\"\"(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}"""
"""A string of many lines, in which nothing is a key or a comment."""

_FIRST_KEY = re.compile(
    rf"""{TOML_TEXT}|#.*|^[ \t]*(?:["']?(map|runs|world|transitions|packed)["']?[ \t]*="""
    r"""|\[[ \t]*(world|tiles)\b)|"(?:[^"\\\n]++|\\.)*+["]""".encode(),
    re.I | re.M,
)
_PDF = r"%PDF-.{0,2000}?/Creator \("
_OPENINGS = {
    Kind.TRANSITIONS: r"(episode[,;]step[,;])?row[,;]col[,;]action[,;]|episode[,;]step[,;]state[,;]action[,;]",
    Kind.ACTIONS: r"row[,;]col[,;](?!value)",
    Kind.CURVES: r"(sweep|episode)[,;]rms_error\b|move[,;]reward[,;]total_reward\b",
    Kind.WEIGHTS: r"feature[,;]name[,;]",
    Kind.COMPARISON: r"run[,;]metric[,;]unit[,;]",
    Kind.MARKS: r"file[,;]verdict[,;]|\xff\xfe" + r"\x00".join("student\talgorithm\tverdict\t"),
    Kind.KEY: r"# [^\n]*\s+Answer key\. |%PDF-.{0,2000}?\0 \0\xb7\0 \0k\0e\0y\)\n/Creator \(\xfe\xff\0G\0r\0i\0d\0L",
    Kind.WORKSHEET: rf"# [^\n]*\s+Name(: [^\n]* \xc2\xb7 Date)? \xe2\x80\xa6|{_PDF}\xfe\xff\0G\0r\0i\0d\0L",
    Kind.PAGE: r'<!doctype html>.{0,60}<meta name="generator" content="GridLab">',
    # As Qt and Pillow write them for GridLab. Any other PNG may be a map, and any other PDF a paper.
    Kind.PICTURE: r"\x89PNG.{8}IHDR.{21}(sBIT.{11,12})?pHYs.{17}IDAT|<\?xml.{0,999}<title>GridLab figure<"
    rf"|{_PDF}\).{{0,99}}/Producer \((\xfe\xff\0Q\0t|Qt)|GIF89a.{{0,999}}NETSCAPE",
}
_VALUE = re.compile(r"""-?(\d+[.,]\d+|\d([.,]\d+)?e[-+]?[1-9]\d*|inf)|−?∞|""|""")


def toml_kind(data: bytes) -> Kind | None:
    """Even of a faulty file. Parsing a large world only to learn its kind would double the time to open it."""
    keys = (found[1] or found[2] for found in _FIRST_KEY.finditer(data.removeprefix(codecs.BOM_UTF8)))
    first = next(filter(None, keys), b"").lower()
    return Kind.SETUP if first in (b"runs", b"world") else Kind.WORLD if first else None


def _is_workbook_of_marks(head: bytes) -> bool:
    """As GridLab wrote it. One that was saved since names its editor, and may hold the lecturer's work."""
    for found in re.finditer(rb"docProps/core\.xml", head[:2000]):
        with contextlib.suppress(zlib.error):
            about = zlib.decompressobj(-zlib.MAX_WBITS).decompress(head[found.end() :], 4000)
            return b">GridLab<" in about and b">Marks<" in about and b"lastModifiedBy" not in about
    return False


def kind_of(head: bytes) -> Kind | None:
    """None for all that GridLab does not write: code, notes, maps, and tables that were worked by hand."""
    bare = head[:HEAD].removeprefix(codecs.BOM_UTF8)
    if head.startswith(b"PK\3\4"):
        return Kind.MARKS if _is_workbook_of_marks(head) else None
    for kind, opening in _OPENINGS.items():
        if re.match(opening.encode(), bare, re.DOTALL):
            return kind
    separator = ";" if head.startswith(codecs.BOM_UTF8) else ","
    header, *lines = bare.decode(errors="replace").split("\n")
    if re.match(r"state[,;](?!.*\b(?:reward|next))", header, re.IGNORECASE):
        exported = all(_VALUE.fullmatch(line.rpartition(separator)[2]) for line in lines[:-1])
        return (Kind.VALUES if header[6:] == "value" else Kind.ACTIONS) if exported else None
    cells = re.split(rf"[{separator}\r\n]", bare.decode(errors="replace"))
    # An exported number always has a decimal mark or an exponent. Maps and tables that people type have a bare 0 or 1.
    return Kind.VALUES if all(map(_VALUE.fullmatch, cells[:-1] or cells)) else None
