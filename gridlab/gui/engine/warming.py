"""What a tool's first use would wait for, done on another thread once the window is up."""

import contextlib
import gc
import importlib
import threading
from collections.abc import Iterator

from gridlab.jit import native
from gridlab.jit.compiler import compile_ahead
from gridlab.runs.rehearsal import rehearse

_LIBRARIES = ("scipy.ndimage", "scipy.sparse.csgraph", "scipy.sparse.linalg")
"""For the fill tool, the generators and features."""


def warm_up(freeze: bool) -> None:
    """The garbage collector stops all threads for some 70 ms to go over the libraries. `freeze` spares it that."""

    def work() -> None:
        with _uncollected():
            native.warm_up()
            for name in _LIBRARIES:
                importlib.import_module(name)
            if freeze:
                gc.freeze()
        compile_ahead(rehearse)

    threading.Thread(target=work, daemon=True).start()


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
