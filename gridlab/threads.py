"""Threads on which a kernel may compile."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

STACK_BYTES = 32 * 2**20
"""macOS gives a thread as little as 512 KiB, and one function of LLVM takes nearly that. Unused stack costs nothing."""
_lock = threading.Lock()


class Pool(ThreadPoolExecutor):
    def submit(self, work: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        with _lock:  # the size is a setting of the whole process, and threads start in here
            before = threading.stack_size(STACK_BYTES)
            try:
                return super().submit(work, *arguments, **keywords)
            finally:
                threading.stack_size(before)
