"""Who handed in what, in a folder as Moodle, Canvas or GitHub Classroom unpacks it. Nothing is run here."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gridlab import disk
from gridlab.errors import Error
from gridlab.kinds import Kind

PROGRAMS, TABLES = (".py", ".ipynb"), (".csv", ".tsv", ".txt", ".xlsx")
MOST_FILES = 100
"""Of one student. More are a library that came along, and would hold up the class."""
ARCHIVES = (".zip", ".rar", ".7z", ".gz", ".tar")
_HANDED_IN = (*ARCHIVES, ".pdf", ".doc", ".docx")
"""Even with no name of a student on it, such a file is more likely somebody's work than the lecturer's."""
_LITTER = ("__macosx", "__pycache__", "site-packages", "node_modules", "desktop.ini", "thumbs.db")
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
_CANVAS = re.compile(r"([^\W\d_]+(?:-[^\W\d_]+)*)_(?:(?:LATE|late)_)?(\d{3,})_\d{4,}_")
_IMPORT = re.compile(r"""(?:^|")[ \t]*(?:from +\.*(\w+)[\w.]* +import|import +([\w., ]+))""", re.MULTILINE)


class File(NamedTuple):
    name: str
    """As the table of marks shows it."""
    path: str
    imported: bool = False
    """Whether other code in the folder imports it."""


class Submission(NamedTuple):
    student: str
    files: tuple[File, ...]
    others: tuple[str, ...] = ()
    """The names of the files that cannot be checked."""
    loose: bool = False
    """Whether it is only a module that others import, and so no student's work unless it holds an algorithm."""


def gather(paths: Sequence[disk.FilePath], endings: tuple[str, ...] = PROGRAMS) -> list[Submission]:
    """A file is one student's, and a folder holds a class. They stay in the order given, each class by name."""
    found: dict[str, Submission] = {}
    for given in paths:
        path, name = disk.located(given).absolute(), os.fspath(given)
        if not path.is_dir():
            found[name] = Submission(name, (File(name, str(path)),))
            continue
        try:
            students = _class(path, endings)
        except OSError as problem:
            raise Error(f"Cannot read {problem.filename}: {str(problem.strerror).lower()}.") from None
        for one in students:
            if len(paths) > 1:  # two groups may each have a student of one name
                files = tuple(file._replace(name=Path(name, file.name).as_posix()) for file in one.files)
                one = one._replace(student=Path(name, one.student).as_posix(), files=files)
            found[one.student] = one
    if not found:
        raise Error(f"There is nothing to mark: no subfolder, and no file that ends in {' or '.join(endings)}.")
    return list(found.values())


def text_of(path: str | Path) -> str:
    """Enough of a program or a notebook to search it for a name."""
    try:
        return disk.decode(disk.read_bytes(path), path)[0]
    except Error:
        return ""


def _class(root: Path, endings: tuple[str, ...]) -> list[Submission]:
    if _MOODLE.match(root.name):
        return [_submission(_student(root, False), [*_files(root)], root, endings)]
    entries = _entries(root)
    while len(entries) == 1 and _wraps_a_class(entries[0], endings):
        entries = _entries(entries[0])
    # hw_2027_1001_ann.py only looks like Canvas, where the first parts differ from student to student.
    like_canvas = [found.groups() for entry in entries if (found := _CANVAS.match(entry.name))]
    canvas = len(set(like_canvas)) > 1 or len(like_canvas) == 1
    groups: dict[str, list[Path]] = {}
    for entry in entries:
        signed = _MOODLE.match(entry.name) or (canvas and _CANVAS.match(entry.name))
        if entry.is_dir() or signed or entry.suffix.lower() in _HANDED_IN or _checkable(entry, endings):
            groups.setdefault(_student(entry, canvas), []).extend(_files(entry) if entry.is_dir() else [entry])
    shared = _imports([entry for entry in entries if entry.is_file()])
    flat = {entry.stem for entry in entries if entry.is_file()}
    inner = _imports([file for files in groups.values() for file in files]) if flat else set()
    return [
        _submission(name, groups[name], root, endings)._replace(loose=name in shared or name in inner & flat)
        for name in sorted(groups, key=_order)
    ]


def _submission(student: str, paths: list[Path], root: Path, endings: tuple[str, ...]) -> Submission:
    paths = sorted(paths, key=lambda path: (len(path.parts), _order(path.as_posix())))
    imported, files, others = _imports(paths), [], []
    for path in paths:
        name = unicodedata.normalize("NFC", path.relative_to(root).as_posix())
        if _checkable(path, endings):
            files.append(File(name, str(path), path.stem in imported))
        else:
            others.append(name)
    return Submission(student, tuple(files), tuple(others))


def _checkable(path: Path, endings: tuple[str, ...]) -> bool:
    """The marks of an earlier round may lie among the tables."""
    ending = path.suffix.lower()
    return ending in endings and (ending in PROGRAMS or disk.kind_of(path) is not Kind.MARKS)


def _student(entry: Path, canvas: bool) -> str:
    """With the number that tells two of one name apart. macOS stores an accent apart from its letter."""
    name = unicodedata.normalize("NFC", entry.name)
    if signed := _MOODLE.match(name) or (_CANVAS.match(name) if canvas else None):
        return f"{signed[1]} ({signed[2]})"
    return name if entry.is_dir() else Path(name).stem


def _wraps_a_class(entry: Path, endings: tuple[str, ...]) -> bool:
    """Unpacking often puts everything into one more folder. It could also be the only student's."""
    if not entry.is_dir() or entry.is_symlink() or _MOODLE.match(entry.name) or (entry / ".git").exists():
        return False
    inside = _entries(entry)
    loose = [one for one in inside if one.suffix.lower() in endings and one.is_file()]
    signed = any(_MOODLE.match(one.name) or _CANVAS.match(one.name) for one in inside)
    return signed or len(loose) > 5 or sum(one.is_dir() for one in inside) > len(loose) + 1


def _entries(folder: Path) -> list[Path]:
    def wanted(entry: Path) -> bool:
        environment = os.path.exists(entry / "pyvenv.cfg") or os.path.exists(entry / "conda-meta")
        litter = entry.name.startswith((".", "~$")) or entry.name.lower() in _LITTER or environment
        return not litter and (os.path.isfile(entry) or os.path.isdir(entry))

    return sorted(filter(wanted, folder.iterdir()))


def _files(folder: Path) -> Iterator[Path]:
    """A link may lead in a circle, or to another student's work."""
    for entry in _entries(folder):
        if not entry.is_symlink():
            yield from _files(entry) if entry.is_dir() else [entry]


def _imports(paths: list[Path]) -> set[str]:
    """Read as text, so that a notebook or a file with a syntax error counts too."""
    lines = (line for path in paths if path.suffix.lower() in PROGRAMS for line in _IMPORT.findall(text_of(path)))
    return {name for line in lines for name in re.findall(r"(?:^|,) *(\w+)", "".join(line))}


def _order(name: str) -> tuple[Any, ...]:
    """É beside E, and 2 before 10, on every system alike."""
    bare = "".join(mark for mark in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(mark))
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", bare))], name
