"""Reading and writing files, so that a failure has a message and leaves the old file whole."""

import hashlib
import logging
import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gridlab import kinds
from gridlab.errors import Error, printable, quote
from gridlab.kinds import Kind

FilePath = str | os.PathLike[str]
MAX_BYTES = 64 * 2**20
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS += ["cp932", "cp949", "gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1257))]
"""What Excel and Notepad save. With more to choose from, short files are misread."""
_IN_USE = (5, 32)
"""Windows' numbers for the failure to replace a file that is open."""
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0)


class WriteError(Error):
    """The fault is the destination's, so another one may work."""


def located(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise Error(f"Expected the path of a file, not {quote(path)}.")
    return Path(os.path.expanduser(path))


def read_bytes(path: FilePath) -> bytes:
    try:
        with open(located(path), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as problem:
        raise Error(f"Cannot read {path}: {_reason(problem)}.") from None
    if len(data) > MAX_BYTES:
        raise Error(f"{path} is larger than the limit of 64 MiB.")
    return data


def decode(data: bytes, name: FilePath) -> tuple[str, tuple[str, ...]]:
    """The text, and a note that names its encoding unless that is UTF-8."""
    import chardet

    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise Error(f"{name} is not text, nor any other kind of file that GridLab reads.")
    notes = () if found.lower().startswith(("utf-8", "ascii")) else (f"The text is read as {found}.",)
    return data.decode(found, "replace"), notes


def read_text(path: FilePath) -> str:
    text, notes = decode(read_bytes(path), path)
    mention(path, notes)
    return text


def mention(path: FilePath, notes: Iterable[str]) -> None:
    """Say how a file was read. Unless logging is set up otherwise, it goes to standard error."""
    for note in notes:
        logging.getLogger("gridlab").warning("%s: %s", printable(os.path.basename(path)), note)


def fingerprint(path: FilePath) -> bytes | None:
    """It changes when the file's content does. None if there is nothing to read."""
    try:
        with open(located(path), "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None


def kind_of(path: FilePath) -> Kind | None:
    try:
        with open(located(path), "rb") as file:
            if Path(path).suffix.lower() == ".toml":
                with suppress(Error):
                    if kind := kinds.toml_kind(decode(file.read(MAX_BYTES), path)[0].encode()):
                        return kind
            file.seek(0)
            return kinds.kind_of(file.read(kinds.HEAD))
    except (OSError, ValueError):
        return None


def check_writable(path: FilePath, kind: Kind | None = None) -> None:
    """Refuse a destination that is sure to fail or holds a file of another kind, before any long work is spent on it.

    Without `kind`, a picture is known by its ending.
    """
    target = located(path)
    if os.path.isdir(target):
        raise WriteError(f"Cannot write {path}: it is a folder.")
    if os.path.exists(target):
        locked = target.is_file() and not target.stat().st_mode & stat.S_IWUSR  # Windows gives NUL no mode
        if locked or not os.access(target, os.W_OK):
            raise WriteError(f"Cannot write {path}: the file is read-only.")
    elif not os.path.isdir(target.parent):
        raise WriteError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    elif not os.access(target.parent, os.W_OK):
        raise WriteError(f"Cannot write {path}: the folder {target.parent} is read-only.")
    kind = kind or (Kind.PICTURE if target.suffix.lower() in kinds.PICTURE_ENDINGS else None)
    if kind and target.is_file() and target.stat().st_size and (found := kind_of(target)) is not kind:
        what = f"{found.value}, not" if found else "not"
        raise WriteError(f"Will not overwrite {path}: it is {what} {kind.value}. Choose another name, or delete it.")


@contextmanager
def replacing(path: FilePath, kind: Kind | None = None) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once all of it is on the disk."""
    check_writable(path, kind)
    target = located(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            with open(target, "wb") as file:
                yield file
            return
        target = target.resolve()
        draft = target.with_name(f".gridlab-{uuid.uuid4().hex[:12]}.tmp")
        try:
            with open(draft, "xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as problem:
        raise WriteError(f"Cannot write {path}: {_reason(problem)}.") from None


def _replace(draft: Path, target: Path) -> None:
    """Windows replaces no file that is open. A virus scanner soon lets go of it, but Excel does not."""
    for pause in _PAUSES:
        try:
            return os.replace(draft, target)
        except PermissionError as problem:
            if getattr(problem, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    raise OSError("another program has it open")


def write_text(path: FilePath, text: str, kind: Kind | None = None) -> None:
    """For files that GridLab reads again, so the same limit holds."""
    data = text.encode(errors="replace")
    if len(data) > MAX_BYTES:
        raise Error(f"Cannot write {path}: it would pass the limit of 64 MiB.")
    with replacing(path, kind) as file:
        file.write(data)


def _reason(problem: Exception) -> str:
    return (getattr(problem, "strerror", None) or str(problem)).lower().rstrip(".")
