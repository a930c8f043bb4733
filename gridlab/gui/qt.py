"""Starting Qt. It aborts the process when a display or a system library is missing, so those are checked first."""

import contextlib
import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gridlab.errors import Error

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_CURE = (
    "On Debian and Ubuntu: sudo apt-get install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-image0 libxcb-render-util0"
)


def application(window: bool) -> "QApplication":
    """The application that exists, or a new one. Without `window` it needs no display."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as problem:
        raise Error(f"Qt cannot start: {problem}. {_CURE}") from None
    if isinstance(existing := QApplication.instance(), QApplication):
        # One that was started only to draw would open the window where nobody can see or close it.
        if window and (fault := existing.property("displayFault")):
            raise Error(fault)
        return existing
    arguments = ["gridlab"]
    if fault := _display_fault():
        if window:
            raise Error(fault)
        arguments += ["-platform", "offscreen"]
    app = QApplication(arguments)
    app.setProperty("displayFault", fault)
    return app


@contextlib.contextmanager
def collecting_garbage_here() -> Iterator[None]:
    """On this thread's timer only. Python would collect on any thread, and Qt can crash if a widget dies on another."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    enabled, collector = gc.isenabled(), GarbageCollector(interval=0.5)
    try:
        yield
    finally:
        collector.timer.stop()
        collector.timer.timeout.disconnect()
        if enabled:
            gc.enable()


def _display_fault() -> str:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or platform not in ("", "xcb") or (os.environ.get("WAYLAND_DISPLAY") and not platform):
        return ""
    without = "Start GridLab on a desktop or through ssh -X. gridlab solve, run and compare need no display."
    if not os.environ.get("DISPLAY"):
        return f"There is no display to open the window on. {without}"
    from PySide6.QtCore import QLibraryInfo

    try:
        ctypes.CDLL(str(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")))
        ctypes.CDLL("libxcb-cursor.so.0")
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as problem:
        return f"Qt needs a system library: {problem}. {_CURE}"
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server resets when its last client leaves, and Qt would meet it half way.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        return f"The display {os.environ['DISPLAY']} does not answer. {without}"
    return ""
