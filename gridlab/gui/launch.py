"""Opening the window."""

import gc
import signal
import sys
from typing import TYPE_CHECKING, Any

from gridlab.gui.opening import find
from gridlab.gui.qt import application, collecting_garbage_here

if TYPE_CHECKING:
    from gridlab.gui.window import Window

_windows: list["Window"] = []
_SETTLED = 1500
"""Milliseconds after which the window is up and its first frame is drawn."""


def show(world: Any = None) -> "Window":
    """Open the window, on a world, a map or a set-up if one is given.

    It returns once the window is closed, or at once where Qt's loop runs already, as in IPython after `%gui qt`.
    """
    found = find("lecture" if world is None else world)
    app = application(window=True)
    from PySide6.QtCore import QThread, QTimer

    from gridlab.gui.engine.warming import warm_up
    from gridlab.gui.window import Window

    # The window's thread must not wait 5 ms for the GIL each time that it asks while a kernel is interpreted.
    sys.setswitchinterval(0.0005)
    window = Window(found, world)
    _windows[:] = [*(other for other in _windows if other.isVisible()), window]
    window.show()
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    own = QThread.currentThread().loopLevel() == 0 and not str(getattr(shell, "active_eventloop", "")).startswith("qt")
    QTimer.singleShot(_SETTLED, window, lambda: warm_up(freeze=own))
    if own:
        hook, sys.excepthook = sys.excepthook, window.report_bug
        interrupt = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        try:
            with collecting_garbage_here():
                app.exec()
        finally:
            sys.excepthook = hook
            signal.signal(signal.SIGINT, interrupt)
            window.controller.shut_down()
            gc.unfreeze()
    return window
