"""Waiting for work on another thread, while the window goes on drawing."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressDialog, QPushButton, QWidget

from gridlab.gui.widgets import label

T = TypeVar("T")


class _Waiting(QProgressDialog):
    """It keeps the window from being used until the work has ended, whatever key is pressed."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close or (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape):
            if button := self.findChild(QPushButton):
                button.click()
            event.ignore()
            return True
        return super().event(event)


def in_background(parent: QWidget, doing: str, work: Callable[[], T], cancel: Callable[[], None] | None = None) -> T:
    with ThreadPoolExecutor(1) as pool:
        return wait_for(parent, doing, pool.submit(work), cancel)


def wait_for(parent: QWidget, doing: str, future: Future[T], cancel: Callable[[], None] | None = None) -> T:
    """The result of work on another thread. The window goes on drawing, and shows a dialog if the work is long."""
    loop, timer = QEventLoop(), QTimer(interval=5)
    timer.timeout.connect(lambda: loop.quit() if future.done() else None)
    timer.start()
    patience = QTimer(singleShot=True, interval=400)
    patience.timeout.connect(loop.quit)
    patience.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    patience.stop()
    if not future.done():
        dialog = _Waiting(parent, minimum=0, maximum=0)
        dialog.setWindowTitle("GridLab")
        dialog.setLabel(label(doing))
        dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
        if cancel:
            dialog.canceled.disconnect()  # or Qt would hide it before the work has stopped
            dialog.canceled.connect(cancel)
        else:
            dialog.setCancelButton(None)
        dialog.show()
        loop.exec()
        dialog.hide()
        dialog.deleteLater()
    timer.stop()
    timer.timeout.disconnect()  # or a traceback would close a circle through Qt, which is never collected
    return future.result()
