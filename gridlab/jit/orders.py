"""Getting a kernel's machine code, from the cache or from the compiler's process, while other work goes on."""

import contextlib
import hashlib
import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from gridlab.jit import compiler
from gridlab.jit.linking import Hooks, fingerprint
from gridlab.jit.native import cache_folder, kind_of, load

_loading = threading.Lock()


class Order(Future[bool]):
    """Its result says whether the machine code is loaded. Without it, the kernel goes on being interpreted."""

    cached = False


class Native:
    def __init__(self, function: Any, hooks: Hooks) -> None:
        self._function, self._hooks = function, hooks
        self._orders: dict[Any, Order] = {}
        self.call: Any = None
        """Numba's dispatcher, once it has something to run."""

    def order(self, arguments: tuple[Any, ...]) -> Order:
        """Have the code for such arguments loaded, on another thread."""
        signature, new = tuple(map(kind_of, arguments)), Order()
        if (order := self._orders.setdefault(signature, new)) is new:
            name = hashlib.sha256(repr((fingerprint(self._function, self._hooks), signature)).encode()).hexdigest()
            path = cache_folder() / f"{self._function.__name__}-{name[:24]}"
            order.cached = os.path.isfile(path)
            threading.Thread(target=self._fill, args=(order, signature, path), daemon=True).start()
        return order

    def _fill(self, order: Order, signature: Any, path: Path) -> None:
        try:
            with contextlib.suppress(Exception):  # missing, damaged, or made by another Numba or processor
                self._load(path.read_bytes())
                return order.set_result(True)
            order.cached = False
            if code := compiler.ask(self._function.__module__, self._function.__name__, self._hooks, signature, path):
                self._load(code)
            order.set_result(bool(code))
        except BaseException as problem:
            order.set_exception(problem)

    def _load(self, code: bytes) -> None:
        with _loading:
            self.call = load(code, self._function, self.call)
