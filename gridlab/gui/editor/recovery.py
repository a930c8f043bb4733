"""A copy of unsaved work, so that it outlives a crash. Each window keeps its own, under a lock that dies with it."""

import contextlib
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from gridlab import disk
from gridlab.errors import Error


def _folder() -> Path:
    return platformdirs.user_state_path("gridlab", appauthor=False) / "unsaved"


class Copy:
    """A file of unsaved work, and the claim on it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # only the death of its process frees a lock, never its age

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()
        self.release()


def orphans(suffix: str = ".toml") -> list[Copy]:
    """The copies whose windows are gone, newest first. They are claimed, so that no other window offers them too."""
    try:
        paths = sorted(_folder().glob(f"*{suffix}"), key=lambda path: -path.stat().st_mtime)
    except OSError:
        return []
    return [copy for copy in map(Copy, paths) if copy.claim()]


class Recovery(QObject):
    """`unsaved` gives the work, or None if it is all saved. Another thread then writes it as `text`."""

    reported = Signal(str)
    """After each try: why the copy is out of date, or nothing if it is not."""

    def __init__(self, parent: QObject, suffix: str, unsaved: Callable[[], Any], text: Callable[[Any], str]) -> None:
        super().__init__(parent)
        self._unsaved, self._text = unsaved, text
        self._copy = Copy(_folder() / f"{uuid.uuid4().hex}{suffix}")
        self._writer = ThreadPoolExecutor(1)
        self._latest: Any = None
        self._timer = QTimer(self, singleShot=True, interval=300)
        self._timer.timeout.connect(self._keep)

    def adopt(self, copy: Copy) -> None:
        """Make a restored copy this window's own. It stays on the disk until its work is saved or given up."""
        self._writer.submit(self._copy.discard)
        self._copy = copy

    def close(self) -> None:
        self._timer.timeout.disconnect()
        self._writer.shutdown(cancel_futures=True)
        self._copy.discard()

    def soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        self._latest = self._unsaved()
        self._writer.submit(self._write, self._copy, self._latest)

    def _write(self, copy: Copy, work: Any) -> None:
        if work is not self._latest:  # a newer one is waiting
            return
        fault = ""
        try:
            if work is None:
                copy.discard()
            else:
                copy.path.parent.mkdir(parents=True, exist_ok=True)
                copy.claim()
                disk.write_text(copy.path, self._text(work))
        except OSError as problem:  # a full or read-only disk must not interrupt painting
            fault = f"Cannot make the folder {copy.path.parent}: {str(problem.strerror).lower()}."
        except Error as problem:
            fault = str(problem)
        except MemoryError:
            fault = "There is not enough memory."
        self.reported.emit(fault)
