"""A Python file or a notebook as one text of Python. Nothing is run here."""

import ast
import bisect
import json
import os
import re
import warnings
from importlib.util import decode_source
from typing import NamedTuple

from gridlab import disk
from gridlab.errors import Error

_MOST_BYTES = 2**20
_TIMING = r"%%?(time|timeit|capture|prun)\b"


class Source(NamedTuple):
    path: str
    text: str
    cells: tuple[int, ...] = ()
    """In a notebook, the line before each cell of code."""
    fault: str = ""
    """What is wrong with the first cell that was left out because Python cannot read it."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def place(self, line: int | None) -> str:
        """Like 'mine.py, line 7' or 'mine.ipynb, code cell 2, line 1'."""
        if not line or not self.cells:
            return self.name + f", line {line}" * bool(line)
        cell = bisect.bisect_left(self.cells, line)
        return f"{self.name}, code cell {cell}, line {line - self.cells[cell - 1]}"

    def tree(self) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text, self.path)


def read_source(path: disk.FilePath) -> Source:
    data, source = disk.read_bytes(path), Source(str(disk.located(path).absolute()), "")
    try:
        if source.name.lower().endswith(".ipynb"):
            return _notebook(source, data)
        _check_size(source, len(data))
        return source._replace(text=_python(source, decode_source(data), 0))
    except (UnicodeError, SyntaxError, LookupError):
        raise Error(f"{source.name} is not UTF-8 text. Save it as UTF-8 and try again.") from None


def _check_size(source: Source, size: int) -> None:
    if size > _MOST_BYTES:
        raise Error(f"{source.name} is larger than the limit of 1 MiB for a program.")


def _notebook(source: Source, data: bytes) -> Source:
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(data)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Error(f"{source.name} is no Jupyter notebook. Save it again from Jupyter or Colab.") from None
    _check_size(source, sum(map(len, cells)))
    lines: list[str] = []
    for cell in cells:
        source = source._replace(cells=(*source.cells, len(lines)))
        try:
            other_language = cell.lstrip().startswith("%%") and not re.match(_TIMING, cell.lstrip())
            cell = "" if other_language else _python(source, re.sub("\r\n?", "\n", cell), len(lines))
        except Error as problem:
            if re.search(r"(?m)^\s*(def|class) |\.step\(", cell):  # a scrap may be left out, but not the work
                raise
            source, cell = source._replace(fault=source.fault or str(problem)), ""
        lines += cell.split("\n")
    return source._replace(text="\n".join(lines))


def _python(source: Source, text: str, above: int) -> str:
    """The text or, if that is what makes it Python, the text without Jupyter's magics."""
    plain = re.sub(rf"(?m)^([ \t]*){_TIMING} *(-.*|\w+$)?", r"\1", text)
    plain = re.sub(r"(?m)^([ \t]*)([%!][\w%].*|! .*|pip install .*|[\w.]+\?+ *)$", r"\1pass", plain)
    for version in dict.fromkeys([text, plain]):
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(version, source.name, "exec")
            return version
        except SyntaxError as problem:
            fault = (
                f"{source.place(problem.lineno and above + problem.lineno)}: {type(problem).__name__}: {problem.msg}"
            )
        except ValueError:
            fault = f"{source.name} is not UTF-8 text. Save it as UTF-8 and try again"
        except (RecursionError, MemoryError):
            fault = f"{source.name} is nested too deeply for Python to read"
    raise Error(fault if fault.endswith("?") else fault + ".")
