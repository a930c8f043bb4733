"""What another person's function did, kept so that rewinding replays the very same tables."""

import contextlib
import pickle
import tempfile
import threading
import time
import weakref
import zlib
from array import array
from collections.abc import Callable, Iterator
from typing import Any

from gridlab.own.messages import Ended, Picture, Pictures, Play
from gridlab.own.packing import unpacked
from gridlab.own.program import Convention
from gridlab.own.scenes import meeting
from gridlab.own.supervisor import Child

MOST_YIELDS = 1_000_000
MOST_BYTES = 2**30
_IN_MEMORY = 16 * 2**20


class Pool:
    """The child processes of one function. While it is `keeping` them, one seed's child serves the next."""

    def __init__(self) -> None:
        self.keeps = False
        self.convention: Convention | None = None
        self._idle: list[Child] = []

    @contextlib.contextmanager
    def keeping(self) -> Iterator[None]:
        self.keeps = True
        try:
            yield
        finally:
            self.keeps = False
            while self._idle:
                self._idle.pop().close()

    def lend(self, order: Play, receive: Callable[[Any], None]) -> Child:
        try:
            child = self._idle.pop()
            child.receive = receive
        except IndexError:
            child = Child(order.job.program.source.name, receive)
            child.send(meeting(order.job))
        child.send(order)
        return child

    def take_back(self, child: Child, at_rest: bool) -> None:
        self._idle.append(child) if at_rest and self.keeps else child.close()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Pool, ()


class Archive:
    """The recordings of one run, one for each world that it has met. Past 16 MiB they go to a temporary file."""

    def __init__(self) -> None:
        self.recordings: dict[object, Recording] = {}
        self.size = 0
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def write(self, data: bytes) -> tuple[int, int]:
        data = zlib.compress(data, 1) if len(data) > 8192 else data
        with self._lock:
            start = self._file.seek(self.size)
            self.size += self._file.write(data)
        return start, len(data)

    def read(self, start: int, size: int) -> Picture:
        with self._lock:
            self._file.seek(start)
            data = self._file.read(size)
        return unpacked(data if data.startswith(pickle.PROTO) else zlib.decompress(data))


class Recording:
    """One call of the function. The child runs only as far as it is asked to."""

    def __init__(self, archive: Archive, pool: Pool, order: Play) -> None:
        self._archive, self._pool, self._order = archive, pool, order
        self._name = order.job.program.source.name
        self._places = array("q")
        self._child: Child | None = None
        self._running = False
        self._wanted = self._received = 0
        self._news, self._heard_at = threading.Condition(), 0.0
        self.ended: Ended | None = None

    def __len__(self) -> int:
        return len(self._places) // 2

    def __getitem__(self, iteration: int) -> Picture:
        return self._archive.read(*self._places[2 * iteration : 2 * iteration + 2])

    @property
    def printed(self) -> str:
        return self._child.output if self._child else ""

    @property
    def silence(self) -> float:
        """For how many seconds the next picture has been awaited."""
        awaited = self._running and not self.ended and self._received < self._wanted
        return time.monotonic() - self._heard_at if awaited else 0.0

    def ask(self, iterations: int) -> bool:
        """Let the function run until there are so many pictures. Returns whether it had to be started."""
        with self._news:
            if self.ended or iterations <= len(self):
                return False
            starting = not self._running
            if starting or not self._child:  # after a stop, it goes over the recorded iterations again, unheard
                self._running, self._wanted, self._received = True, 0, 0
                self._child = self._pool.lend(self._order, self._receive)
            if iterations > self._wanted:
                self._heard_at = self._heard_at if self._received < self._wanted else time.monotonic()
                self._wanted = iterations
                self._child.send(iterations)
            return starting

    def wait(self, iteration: int, seconds: float) -> bool:
        """Whether this iteration is there, after waiting for at most so long."""
        with self._news:
            self._news.wait_for(lambda: iteration < len(self) or self.ended, seconds)
            return iteration < len(self)

    def stop(self) -> None:
        if self._child and self._running:
            self._running = False
            at_rest = not self.ended.failure if self.ended else self._received >= self._wanted
            self._pool.take_back(self._child, at_rest)

    def last_words(self) -> str:
        """End the child, and wait for the rest of what it printed."""
        if self._child and not self._pool.keeps:
            self._child.close()
            self._child.drain()
        return self.printed

    def _receive(self, message: Pictures | Ended | Convention) -> None:
        if isinstance(message, Convention):
            self._pool.convention = message
            return
        packed, ended = message if isinstance(message, Pictures) else ([], message)
        places: list[int] = []
        for data in packed[max(len(self) - self._received, 0) :] if self._running else ():
            if full := self._keep(data, places):
                ended = Ended(f"{self._name}: {full}", full)
                break
        if ended:
            self.last_words()
        with self._news:
            self._places.extend(places)
            self._received, self._heard_at = self._received + len(packed), time.monotonic()
            self.ended = self.ended or (ended if self._running else None)
            self._news.notify_all()

    def _keep(self, data: bytes, places: list[int]) -> str:
        """Returns why it cannot be kept, or ''."""
        count = len(self) + len(places) // 2
        if count >= MOST_YIELDS or self._archive.size > MOST_BYTES:
            return f"It was stopped after {count:,} tables, as no more can be kept. Does it ever finish?"
        try:
            places += self._archive.write(data)
        except OSError:
            return "It was stopped, as the disk has no room for more of its tables."
        return ""
