"""A child process's end of the pipes to GridLab."""

import contextlib
import os
import pickle
import queue
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn


def take_over() -> tuple[BinaryIO, BinaryIO]:
    """Move the orders and the replies out of reach: what is printed joins standard error, and there is nothing to read.

    On Windows, a library that looks at standard input as it loads would hang while another thread waits on that pipe.
    """
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return orders, replies


def connect() -> tuple[Callable[[], Any], Callable[[object], None]]:
    """What waits for the next order, and what sends a reply. The process ends with GridLab."""
    orders, replies = take_over()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox.put), daemon=True).start()

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply))
        replies.flush()

    return inbox.get, send


def _listen(orders: BinaryIO, pass_on: Callable[[Any], None]) -> NoReturn:
    """When the pipe closes GridLab is gone, even if it was killed. So must this process be, and all that it started."""
    try:
        while True:
            pass_on(pickle.load(orders))
    finally:
        with contextlib.suppress(Exception):
            kill_descendants(os.getpid())
        os._exit(1)


def kill_descendants(pid: int) -> None:
    import psutil

    for descendant in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            descendant.kill()
