"""Asking for a file."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

from gridlab import disk
from gridlab.formats import tables
from gridlab.gui.messages import agrees
from gridlab.gui.preferences import preferences
from gridlab.kinds import Kind


class FileKind(NamedTuple):
    title: str
    ending: str
    dialect: tables.Dialect = tables.PLAIN


class Target(NamedTuple):
    path: Path
    kind: FileKind


WORLD, SETUP = FileKind("GridLab world", ".toml"), FileKind("GridLab set-up", ".toml")
WITH_ALGORITHMS = FileKind("GridLab set-up: the world with its algorithms", ".toml")
PDF = FileKind("PDF document", ".pdf")
PICTURES = [FileKind("PNG picture", ".png"), FileKind("SVG drawing", ".svg"), PDF]
TABLES = [FileKind("CSV", ".csv"), FileKind("CSV for Excel, with semicolons and decimal commas", ".csv", tables.EXCEL)]


def to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), f"{kinds};;All files (*)")[0])


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_folder())))


def to_write(
    parent: QWidget, title: str, name: str, kinds: list[FileKind], content: Kind | None = None
) -> Target | None:
    """A path with one of the endings in `kinds`, and the kind that was chosen. No file but `content` is there."""
    filters = {f"{kind.title} (*{kind.ending})": kind for kind in kinds}
    stem = "".join(mark if mark.isalnum() else " " for mark in name.lower().replace("×", "x")).split()
    proposal = _folder() / ("-".join(stem)[:60] + kinds[0].ending)
    chosen, used = QFileDialog.getSaveFileName(parent, title, str(proposal), ";;".join(filters))
    path, kind = _remembered(chosen), filters.get(used, kinds[0])
    if path is None:
        return None
    if path.suffix.lower() not in [one.ending for one in kinds]:  # the dialog has only asked about the name as typed
        path = path.with_name(path.name + kind.ending)
        if path.exists() and not agrees(parent, f"Replace {path.name}?"):
            return None
    disk.check_writable(path, content)
    return Target(path, kind)


def _folder() -> Path:
    folder = Path(str(preferences().value("folder", "")))
    return folder if folder.is_absolute() and folder.is_dir() else Path.cwd()


def _remembered(chosen: str) -> Path | None:
    if chosen:
        preferences().setValue("folder", str(Path(chosen).absolute().parent))
    return Path(chosen).absolute() if chosen else None
