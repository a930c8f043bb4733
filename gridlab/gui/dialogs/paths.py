"""Asking for a file, and for consent."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from gridlab import disk
from gridlab.kinds import Kind

Answer = QMessageBox.StandardButton
PICTURES = {"PNG picture": ".png", "SVG drawing": ".svg", "PDF document": ".pdf"}


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gridlab", "window")


def ask(parent: QWidget, question: str, answers: Answer, default: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.Question, "GridLab", question, answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), f"{kinds};;All files (*)")[0])


def to_write(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], content: Kind | None = None
) -> tuple[Path, str] | None:
    """A path with one of the endings in `kinds`, and the kind that was chosen. No file but `content` is there."""
    filters = {f"{kind} (*{ending})": kind for kind, ending in kinds.items()}
    stem = "".join(mark if mark.isalnum() else " " for mark in name.lower().replace("×", "x")).split()
    proposal = _folder() / ("-".join(stem)[:60] + next(iter(kinds.values())))
    chosen, used = QFileDialog.getSaveFileName(parent, title, str(proposal), ";;".join(filters))
    path, kind = _remembered(chosen), filters.get(used, next(iter(kinds)))
    if path is None:
        return None
    if path.suffix.lower() not in kinds.values():  # the dialog has only asked about the name as it was typed
        path = path.with_name(path.name + kinds[kind])
        if path.exists() and ask(parent, f"Replace {path.name}?", Answer.Yes | Answer.No, Answer.No) != Answer.Yes:
            return None
    disk.check_writable(path, content)
    return path, kind


def _folder() -> Path:
    folder = Path(str(preferences().value("folder", "")))
    return folder if folder.is_absolute() and folder.is_dir() else Path.cwd()


def _remembered(chosen: str) -> Path | None:
    if chosen:
        preferences().setValue("folder", str(Path(chosen).absolute().parent))
    return Path(chosen).absolute() if chosen else None
